"""The parts of an explanation that several pages show."""

from functools import partial

import streamlit as st

from mpcn.api import Explanation
from mpcn.errors import MPCNError
from mpcn.ui import address, show
from mpcn.ui.selection import Selection, kept
from mpcn.view.figure_names import FIGURES, FORMS, file_name


def unforced(chosen: Selection) -> None:
    """For a page that lets the pointers choose, whatever the link forces."""
    if "force" in chosen.link:
        show.notice("The pointers that are forced on Explain are free on this page, so its numbers differ from those.")


def pointer_picker(chosen: Selection) -> int:
    labels = {number: f"Pointer {number}" for number in range(1, chosen.model.config.pointers + 1)}
    show.switch("Pointer", labels, address.bound("pointer", chosen.pointer + 1))
    return chosen.pointer


def _figure(chosen: Selection, explanation: Explanation) -> None:
    """Made before it is offered, so that a failure shows here and not only in the server's log."""
    names = [chosen.shown(explanation).about.prefix + name for name in FIGURES]
    name = st.selectbox("Figure", names, None, placeholder="Choose a figure", width=200, label_visibility="collapsed")
    if not name:
        return
    for suffix in FORMS:
        try:
            draw = partial(explanation.figure, name, suffix, chosen.pointer)
            drawn = kept(f"figure{suffix}", explanation, (name, chosen.pointer), draw)
        except MPCNError as error:
            show.notice(error.with_flags, "error")
            return
        show.download(suffix[1:].upper(), drawn, file_name(name, chosen.pointer) + suffix)


def downloads(chosen: Selection, explanation: Explanation) -> None:
    box = st.expander("Download", key="downloads_open", on_change="rerun")
    if not box.open:
        return
    with box, st.container(horizontal=True):
        show.download("HTML page", partial(explanation.to_html, pointer=chosen.pointer), "explanation.html")
        show.download("JSON", explanation.to_json, "explanation.json")
        show.download("CSV", explanation.to_csv, "explanation.csv")
        _figure(chosen, explanation)
    box.caption(f"These files hold {explanation.holds}. The JSON and the CSV also hold user ids.")
