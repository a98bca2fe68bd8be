"""Whether this model is any good, and whether its pictures can be trusted."""

import streamlit as st

from mpcn.report import tables
from mpcn.ui import address, comparison, figures, selection, show, verdict
from mpcn.view import plots as charts
from mpcn.wording import counted

chosen = selection.current()
model, report = chosen.model, chosen.model.report
show.title("Can this model be trusted?", generated=model.planted is not None)
if model.changes.notes:
    show.notice(" ".join(model.changes.notes))
verdict.verdicts(model)

errors, ranking, faithfulness, pointers, against, data = address.tabs(
    "Errors", "Ranking", "Faithfulness", "Pointers", "Compare models", "Data"
)
if ranking.open:
    with ranking:
        verdict.ranking(model)
if errors.open:
    with errors:
        pairs = counted(report.pairs, f"{report.part} pair") + " of the held-out run" * bool(model.changes.notes)
        st.caption(f"On {pairs}. Lower is better; intervals are paired bootstraps.")
        show.table(tables.errors(report), "Errors beside the baselines")
        if report.ranges:
            st.markdown(
                "**Does the 80% range hold 80% of true ratings?** The interval score is the width plus a penalty "
                "for misses, so lower is better."
            )
            show.table(tables.ranges(report), "Coverage of the 80% range")
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown("**Where the errors are.** *Browse* has each pair.")
            figures.plot(charts.grouped_errors("by_rating", "True rating", report.by_rating))
        with right:
            st.markdown("**Learning curve.** The best epoch is kept.")
            figures.plot(charts.learning_curve(model.history))
        for column, (side, groups) in zip(st.columns(2, gap="medium"), report.by_evidence.items(), strict=True):
            with column:
                figures.plot(charts.grouped_errors(f"by_{side}", f"The {side}'s training reviews", groups))
if faithfulness.open:
    with faithfulness:
        st.caption("These tests are of the rating's pointers. Those of interest are under *Ranking*.")
        st.markdown("**Does the choice matter?** If it does, replacing it moves the rating and raises the error.")
        show.table(tables.replaced_pointers(report), "Replaced pointers")
        st.markdown(
            "**Are the highlights what the rating rests on?** If so, deleting them moves it *more* than deleting as "
            "many at random, and keeping only them moves it *less*. The numbers are mean moves in stars, except the "
            "last, a rank correlation."
        )
        show.table(tables.erasure(report), "Deleting and keeping reviews and words")
        verdict.methods(model)
if pointers.open:
    with pointers:
        if model.planted:
            st.markdown("**Against the planted truth**, which training never saw.")
            show.table(tables.planted(report), "Scores against the planted truth")
        st.markdown(
            "**Relevance** is the TF-IDF cosine between the picked review and the one that the user really wrote."
            + " This model is trained towards it, so it is no independent proof." * bool(model.config.guidance)
            + " A long review resembles any other, so the **gain corrected for length** leaves out what the same pick "
            "gains on an unrelated review."
        )
        show.table(tables.relevance(report), "Relevance beside simple rules")
        st.markdown("**How the rating's pointers behave**")
        show.table(tables.habits(report), "How the pointers behave")
if against.open:
    with against:
        st.caption("Both sides are judged on the same held-out reviews. Intervals are paired bootstraps.")
        comparison.outside(chosen)
        comparison.side_by_side(chosen)
if data.open:
    with data:
        if model.changes.updates:
            show.table(model.changes.rows, "Updates since the report")
            st.markdown("**The file that the model was trained on**")
        figures.data(model.data)
