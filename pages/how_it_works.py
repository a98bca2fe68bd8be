"""From reviews to a rating or an interest score, step by step, on the chosen pair."""

from functools import partial

import streamlit as st

from mpcn.ui import panels, selection, show, view

chosen = selection.current()
explanation = chosen.forced()
output = chosen.shown(explanation)
panels.heading(chosen, output, "How it works, on {} and {}")
st.markdown(output.about.introduction)
for note in output.notes:
    show.notice(note)
with st.container(horizontal=True, vertical_alignment="center"):
    pointer, page = panels.pointer_picker(chosen), partial(explanation.to_html, True, chosen.pointer)
    show.download("Offline lesson", page, "lesson.html")
    st.caption(f"The file holds {explanation.holds}.")
view.part("lesson", explanation, output, pointer)
