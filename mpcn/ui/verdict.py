"""The report's verdict on each output, and the figures behind the one on interest."""

import streamlit as st

from mpcn.api import Model
from mpcn.interest import report
from mpcn.intervals import FEWEST_PAIRS
from mpcn.report.methods import LABELS
from mpcn.ui import figures, show
from mpcn.view import plots as charts

_ANSWER = '<div class="mpcn-notice mpcn-{0.answer}"><b>{0.question}</b><br>{0.text}</div>'
_RESTS_ON = "**What does the list rest on?** Each row changes one thing, without fitting again."
_METRICS = "HR@10 is how often the item is in the top ten, and MRR is the mean of 1 / rank."
_TERMS = (
    "Held-out reviews were kept out of training, and every figure here is measured on them.",
    "A pointer is the part of the model that picks one review to read closely. That review is its pick.",
    "MSE is the mean squared error of the predicted rating, so lower is better. The baseline that reads no text is the "
    "average rating plus an offset for the user and one for the item.",
    "Interest is the score that orders recommendations. NDCG@10 measures that order: it is 1 if the items that the "
    "user really reviewed next come first, less for lower places, and 0 if none is in the top ten.",
    "A forecast fits interest again on the reviews before one date, and scores its lists on those after it.",
    "A 95% interval that includes 0 means that the difference could be chance.",
)


def verdicts(model: Model) -> None:
    columns = (
        show.html(
            '<div class="mpcn-terms"><div><b>{}.</b> {}</div>{}</div>',
            name.title(),
            found.headline,
            show.grid((show.html(_ANSWER, one) for one in found.answers), 380),
        )
        for name, found in model.verdicts.items()
    )
    show.put(show.grid(columns, 380))
    show.help_text("", "What the terms mean", *_TERMS)


def ranking(model: Model) -> None:
    if not (lists := model.list_report):
        st.info("This model has no interest output, so its lists were not tested. Train it again to get one.")
        return
    show.text(" ".join(model.notes), quiet=True)
    if ahead := lists.forecast:
        st.markdown(f"**{report.forecast_heading(ahead)}.**")
        figures.plot(charts.forecast(ahead))
        st.caption(
            "Where a baseline's whiskers (a paired 95% interval) cross the dotted line, the gap could be chance."
            if ahead.users >= FEWEST_PAIRS
            else "There are too few lists to say whether any gap is more than chance."
        )
        show.table(report.forecast(ahead), "The forecast beside the baselines")
        st.markdown(_RESTS_ON)
        show.table(report.forecast(ahead, report.CHANGES), "The forecast with one thing changed")
    with st.expander(report.heading(lists.ranking, model.report.part), not ahead):
        show.table(report.baselines(lists.ranking), "Ranking beside the baselines")
        st.markdown(_RESTS_ON)
        show.table(report.changes(lists.ranking), "Ranking with one thing changed")
        st.caption(" ".join([_METRICS, *report.remarks(lists.ranking)]))


def methods(model: Model) -> None:
    st.markdown("**Is attention an explanation here?**")
    with st.spinner("Scoring words by five methods"):
        found = model.overview.methods
    if not found:
        st.caption("No pair has words to score.")
        return
    show.notice(found.verdict)
    figures.grid(charts.methods(found))
    st.caption(f"On {found.pairs} pairs, with pointers held. Occlusion is itself a deletion, so that test favours it.")
    if found.planted:
        row = {LABELS.get(name, "By chance"): f"{share:.0%}" for name, share in found.planted.items()}
        show.table([{"": "The top word is a planted one"} | row], "Each method against the planted words")
