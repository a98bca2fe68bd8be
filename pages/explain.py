"""The home page: one output's answer, where its pointers looked, and what that was worth."""

import streamlit as st

from mpcn.ui import browse, panels, selection, view

chosen = selection.current()
explanation = chosen.forced()
output = chosen.shown(explanation)

panels.heading(chosen, output, output.about.question)
with st.container():
    browse.stepper(chosen)
view.explorer(chosen, explanation, [panels.origin(chosen, output)])
if (listed := st.expander("All the evidence, as tables", key="evidence_open", on_change="rerun")).open:
    with listed:
        panels.evidence(chosen, output)
panels.downloads(chosen, explanation)
