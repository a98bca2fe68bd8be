"""The files of an explanation with edits, which no link can name, and so no route can serve."""

from functools import partial

import streamlit as st

from mpcn.api import Explanation
from mpcn.errors import MPCNError
from mpcn.ui import show
from mpcn.ui.selection import Selection, kept
from mpcn.view.figure_names import FIGURES, FORMS, file_name


def _figure(chosen: Selection, explanation: Explanation, pointer: int) -> None:
    """Made before it is offered, so that a failure shows here and not only in the server's log."""
    names = [chosen.shown(explanation).about.prefix + name for name in FIGURES]
    name = st.selectbox("Figure", names, None, placeholder="Choose a figure", width=200, **show.UNLABELLED)
    if not name:
        return
    for suffix in FORMS:
        try:
            draw = partial(explanation.figure, name, suffix, pointer)
            drawn = kept(f"figure{suffix}", explanation, (name, pointer), draw)
        except MPCNError as error:
            show.notice(error.with_flags, "error")
            return
        show.download(suffix[1:].upper(), drawn, file_name(name, pointer) + suffix)


def offer(chosen: Selection, explanation: Explanation, pointer: int) -> None:
    box = st.expander("Download", key="downloads_open", on_change="rerun")
    if not box.open:
        return
    with box, st.container(horizontal=True):
        show.download("HTML page", partial(explanation.to_html, pointer=pointer), "explanation.html")
        show.download("JSON", explanation.to_json, "explanation.json")
        show.download("CSV", explanation.to_csv, "explanation.csv")
        _figure(chosen, explanation, pointer)
    box.caption(f"These files hold {explanation.holds}. The JSON and the CSV also hold user ids.")
