"""Whether this model is any good, and whether its pictures can be trusted."""

import streamlit as st

from mpcn.report import tables
from mpcn.ui import address, comparison, figures, groups, pickers, selection, show, verdict, view
from mpcn.wording import counted

chosen = selection.current()
model = chosen.model
report = chosen.model.report
show.title("Can this model be trusted?", generated=model.planted is not None)
show.answer(asides=[model.kind, *model.changes.notes, model.list_report.caveat if model.list_report else ""])
verdict.verdicts(model)


def errors() -> None:
    groups.picture(model)
    pairs = counted(report.pairs, f"{report.part} pair")
    st.markdown(f"**Beside every baseline**, on {pairs}. Lower is better; intervals are paired bootstraps.")
    show.table(tables.errors(report), "Errors beside the baselines")
    if report.ranges:
        st.markdown(
            "**Does the 80% range hold 80% of true ratings?** The interval score is the width plus a penalty for "
            "misses, so lower is better."
        )
        show.table(tables.ranges(report), "Coverage of the 80% range")


def faithfulness() -> None:
    st.caption("These tests are of the rating's pointers. Those of interest are under *Ranking*.")
    st.markdown("**Does the choice matter?** If it does, replacing it moves the rating and raises the error.")
    show.table(tables.replaced_pointers(report), "Replaced pointers")
    st.markdown(
        "**Are the pointed reviews what the rating rests on?** If so, deleting them moves it *more* than deleting "
        "as many at random, and keeping only them moves it *less*. The numbers are mean moves in stars."
    )
    show.table(tables.erasure(report), "Deleting and keeping reviews")
    verdict.methods(model)


def pointers() -> None:
    if model.planted:
        st.markdown("**Against the planted truth**, which training never saw.")
        show.table(tables.planted(report), "Scores against the planted truth")
    st.markdown(
        "**Relevance** is the TF-IDF cosine between the picked review and the one that the user really wrote."
        + (" This model is trained towards it, so it is no independent proof." if model.config.guidance else "")
        + " A long review resembles any other, so the **gain corrected for length** leaves out what the same pick "
        "gains on an unrelated review."
    )
    show.table(tables.relevance(report), "Relevance beside simple rules")
    st.markdown("**How the rating's pointers behave**")
    show.table(tables.habits(report), "How the pointers behave")


def learning() -> None:
    view.films({pickers.model_labels()[chosen.key]: model.film})


def data() -> None:
    if model.changes.updates:
        show.table(model.changes.rows, "Updates since the report")
        st.markdown("**The file that the model was trained on**")
    figures.data(model.data)


tabs = {"Errors": errors, "Ranking": lambda: verdict.ranking(model), "Faithfulness": faithfulness, "Pointers": pointers}
address.draw_tabs(tabs | {"Learning": learning, "Compare": lambda: comparison.tables_of(chosen), "Data": data})
