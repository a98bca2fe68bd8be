"""Adding a file's reviews to a model, on the page."""

from typing import Any

import streamlit as st

from mpcn import api
from mpcn.errors import with_labels
from mpcn.store import library
from mpcn.ui import address, pickers, selection, show
from mpcn.ui.upload import Source


def target() -> str:
    key = selection.model_key()
    selection.open_model(key)  # says so if it is gone or broken
    show.text(f"They will be added to “{pickers.model_labels()[key]}”. Choose another model in the sidebar.")
    return key


def _update(key: str, source: Source, options: dict[str, Any]) -> None:
    """A folder that the app did not make is never changed from a page."""
    entry = library.models()[key]
    out = entry.folder if entry.own else library.private("models") / library.new_key()
    given = {
        name: value for name, value in options.items() if value is not None and (name, value) != ("min_reviews", 1)
    }
    with st.spinner("Adding the reviews", show_time=True), source.on_disk() as paths:
        done = api.update(entry.folder, paths.pop("reviews"), out=out, progress=False, **given | paths)
        if not entry.own:
            (out / library.NAME_FILE).write_text(f"{entry.label}, updated", "utf-8")
        # Inside the spinner, since a click elsewhere may end this run at the next element.
        st.session_state.updated = (source.keys, out.name), done.lines
        address.update(model=out.name, user=None, item=None)
    st.rerun()


def form(key: str, source: Source, options: dict[str, Any]) -> None:
    own = library.models()[key].own
    st.caption(
        "New reviews become evidence at once, and so do any that were held out. Nothing is trained. "
        + ("The model is changed in place." if own else "The result is a copy, under *Your models*.")
    )
    if st.button("Update" if own else "Update a copy", type="primary", icon=":material/add:"):
        _update(key, source, options)
    done_to, lines = st.session_state.get("updated", (None, []))
    if done_to == (source.keys, key):
        show.notice(with_labels(" ".join(lines)))
