"""The parts of a page that only interest has."""

import streamlit as st

from mpcn.charts import interest as charts
from mpcn.charts.style import short
from mpcn.explain.interest import GLOSSARY, Interest
from mpcn.explain.waterfall import signed
from mpcn.ui import figures, show


def contributions(interest: Interest) -> None:
    whole, detail = st.columns(2, gap="medium")
    with whole:
        figures.chart(charts.waterfall(interest))
    with detail:
        rows = {
            f"{number}. {short(part.label, 70)}": part
            for number, part in enumerate(interest.contributions, 1)
            if part.parts
        }
        hint = "Choose one to see each review's share"
        label = st.selectbox(
            "Break a text match down", list(rows), None, placeholder=hint, key="opened_match", persist_state="session"
        )
        if label:
            figures.chart(charts.opened_part(rows[label]))
        terms = show.joined(show.html("<div><b>{}</b> {}</div>", *entry) for entry in GLOSSARY.items())
        show.put(show.html('<div class="mpcn-quiet mpcn-terms">{}</div>', terms))
        chance = interest.at_random()
        st.markdown(
            f"With **random pointers** this pair gets {signed(chance.mean())} on average, from {signed(chance.min())} "
            f"to {signed(chance.max())} over {len(chance)} draws."
        )


def shared_words(interest: Interest, pointer: int) -> None:
    if figure := charts.shared_words(interest, pointer):
        st.caption("The words of the pointed review that the item's reviews use too, and what each adds to the score.")
        figures.chart(figure)
    else:
        st.caption("The pointed review shares no distinctive word with the item's reviews.")
