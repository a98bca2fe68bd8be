"""The home page: one output's answer, where its pointers looked, and what that was worth."""

import streamlit as st

from mpcn.charts import review_map
from mpcn.ui import address, figures, panels, selection, shell


def page() -> None:
    chosen = selection.current()
    pointer, explanation = chosen.pointer, chosen.explain(force=chosen.force)
    output, original = chosen.shown(explanation), chosen.shown(chosen.explain()) if chosen.force else None
    about, mapped = output.about, bool(output.affinity.size)

    panels.heading(chosen, output, about.question)
    panels.answer(output, original, chosen.model.report.headline(about.name))

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        panels.pointer_picker(chosen)
        effect = mapped and st.toggle(
            "Effect map",
            help=f"Shows the {about.noun} with this pointer forced to each cell, to test whether a high cell matters.",
            **address.bound(
                "effect", "effect" in address.current(), lambda on: address.update(effect=1 if on else None)
            ),
        )
        if original:
            st.button(
                "Back to the model's own picks", icon=":material/undo:", on_click=lambda: address.update(force=None)
            )
        else:
            st.caption(about.pointing)

    left, right = st.columns([11, 9] if not effect else 2, gap="medium")
    with left:
        panels.review_heatmap(chosen, output)
    if effect:
        with right:
            panels.review_heatmap(chosen, output, effect=True)
    with right if mapped and not effect else st.container():
        figures.prose(output, pointer)
        panels.planted_truth(chosen, output, pointer)
    if mapped:
        st.caption(f"{review_map.key(output)} **Click a cell** to force the chosen pointer.")

    st.subheader(f"Where the {about.unit} came from", anchor=False)
    panels.contributions(output)

    if (words := st.expander("Word by word", key="words_open", on_change="rerun")).open:
        with words:
            panels.word_heatmap(output, pointer)
    if (listed := st.expander("All the evidence, as tables", key="evidence_open", on_change="rerun")).open:
        with listed:
            panels.evidence(chosen, output)

    panels.downloads(explanation)
    st.caption("To share this pair and pointer, copy the page's address.")


shell.alone(page)
