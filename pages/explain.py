"""The home page: the rating, where the model looked, and what that was worth."""

import streamlit as st

from mpcn.charts import review_map
from mpcn.ui import address, figures, panels, selection, show

chosen = selection.current()
pointer = chosen.pointer
explanation = chosen.explain(force=chosen.force)
original = chosen.explain() if chosen.force else None

panels.title(chosen, explanation, "How would {} rate {}?")
show.answer(panels.ratings(explanation, original), explanation.summary, *explanation.notes, panels.trust(chosen))

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    panels.pointer_picker(chosen)
    effect = explanation.affinity.size and st.toggle(
        "Effect map",
        help="The rating with this pointer forced to each cell. Do the bright cells matter?",
        **address.bound("effect", "effect" in address.current(), lambda on: address.update(effect=1 if on else None)),
    )
    if original:
        st.button("Back to the model's own picks", icon=":material/undo:", on_click=lambda: address.update(force=None))
    else:
        st.caption("A pointer picks one of the user's reviews (a row) and one of the item's (a column).")

left, right = st.columns([11, 9] if not effect else 2, gap="medium")
if explanation.affinity.size:
    with left:
        panels.review_heatmap(chosen, explanation)
if effect:
    with right:
        panels.review_heatmap(chosen, explanation, effect=True)
with right if explanation.affinity.size and not effect else st.container():
    figures.prose(explanation, pointer)
    panels.planted_truth(chosen, explanation, pointer)
if explanation.affinity.size:
    st.caption(
        f"Affinity is how well two reviews match. {review_map.KEY} **Click a cell** to force the chosen pointer."
    )

st.subheader("Where the stars came from", anchor=False)
panels.contributions(explanation)

if (words := st.expander("Word by word", key="words_open", on_change="rerun")).open:
    with words:
        panels.word_heatmap(explanation, pointer)
if (listed := st.expander("All the evidence, as tables", key="evidence_open", on_change="rerun")).open:
    with listed:
        panels.evidence(chosen, explanation)

panels.downloads(explanation)
st.caption("To share this pair and pointer, copy the page's address.")
