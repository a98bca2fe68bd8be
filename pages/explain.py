"""The home page: the rating, where the model looked, and what that was worth."""

import streamlit as st

from mpcn.charts import review_map
from mpcn.ui import address, explanation, figures, selection, show

chosen = selection.current()
scenario, pointer = chosen.scenario(), chosen.pointer
account = chosen.explain(scenario, chosen.force)
original = chosen.explain(scenario) if chosen.force else None

explanation.title(chosen, scenario, "How would {} rate {}?")
show.answer(explanation.ratings(account, original), account.summary, *account.notes, explanation.trust(chosen))

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    explanation.pointer_picker(chosen)
    effect = account.affinity.size and st.toggle(
        "Effect map",
        help="The rating with this pointer forced to each cell. Do the bright cells matter?",
        **address.bound("effect", "effect" in address.current(), lambda on: address.update(effect=1 if on else None)),
    )
    if original:
        st.button("Back to the model's own picks", icon=":material/undo:", on_click=lambda: address.update(force=None))
    else:
        st.caption("A pointer picks one of the user's reviews (a row) and one of the item's (a column).")

left, right = st.columns([11, 9] if not effect else 2, gap="medium")
if account.affinity.size:
    with left:
        explanation.review_heatmap(chosen, account)
if effect:
    with right:
        explanation.review_heatmap(chosen, account, effect=True)
with right if account.affinity.size and not effect else st.container():
    figures.prose(account, pointer)
    explanation.planted_truth(chosen, account, pointer)
if account.affinity.size:
    st.caption(
        f"Affinity is how well two reviews match. {review_map.KEY} **Click a cell** to force the chosen pointer."
    )

st.subheader("Where the stars came from", anchor=False)
explanation.contributions(account)

if (words := st.expander("Word by word", key="words_open", on_change="rerun")).open:
    with words:
        explanation.word_heatmap(account, pointer)
if (listed := st.expander("All the evidence, as tables", key="evidence_open", on_change="rerun")).open:
    with listed:
        explanation.evidence(chosen, account)

explanation.downloads(account)
st.caption("To share this pair and pointer, copy the page's address.")
