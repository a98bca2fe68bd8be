"""The home page: one output's answer, where its pointers looked, and what that was worth."""

import streamlit as st

from mpcn.charts import interest as interest_charts
from mpcn.charts import review_map
from mpcn.ui import address, figures, panels, selection, shell
from mpcn.ui import interest as interest_panels


def page() -> None:
    chosen = selection.current()
    pointer = chosen.pointer
    explanation = chosen.explain(force=chosen.force)
    original = chosen.explain() if chosen.force else None

    question = "How would {} rate {}?" if chosen.output == "rating" else "Will {} review {} next?"
    interest = panels.heading(chosen, explanation, question)
    shown = interest or explanation
    panels.answer(chosen, explanation, original, panels.trust(chosen))

    mapped = bool(shown.affinity.size)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        panels.pointer_picker(chosen)
        effect = (
            mapped
            and not interest
            and st.toggle(
                "Effect map",
                help="Shows the rating with this pointer forced to each cell, to test whether high affinity matters.",
                **address.bound(
                    "effect", "effect" in address.current(), lambda on: address.update(effect=1 if on else None)
                ),
            )
        )
        if original:
            st.button(
                "Back to the model's own picks", icon=":material/undo:", on_click=lambda: address.update(force=None)
            )
        elif interest:
            st.caption(
                "An interest pointer picks one of the user's reviews (a row) and compares it with all the item's."
            )
        else:
            st.caption("A rating pointer picks one of the user's reviews (a row) and one of the item's (a column).")

    left, right = st.columns([11, 9] if not effect else 2, gap="medium")
    if mapped:
        with left:
            panels.review_heatmap(chosen, shown)
    if effect:
        with right:
            panels.review_heatmap(chosen, explanation, effect=True)
    with right if mapped and not effect else st.container():
        figures.prose(shown, pointer)
        if not interest:
            panels.planted_truth(chosen, explanation, pointer)
    if mapped:
        key = interest_charts.KEY if interest else f"Affinity is how well two reviews match. {review_map.KEY}"
        st.caption(f"{key} **Click a cell** to force the chosen pointer.")

    if interest:
        st.subheader("Where the interest came from", anchor=False)
        interest_panels.contributions(interest)
    else:
        st.subheader("Where the stars came from", anchor=False)
        panels.contributions(explanation)

    if (words := st.expander("Word by word", key="words_open", on_change="rerun")).open:
        with words:
            if interest:
                interest_panels.shared_words(interest, pointer)
            else:
                panels.word_heatmap(explanation, pointer)
    if (listed := st.expander("All the evidence, as tables", key="evidence_open", on_change="rerun")).open:
        with listed:
            panels.evidence(chosen, shown)

    panels.downloads(explanation)
    st.caption("To share this pair and pointer, copy the page's address.")


shell.alone(page)
