"""The report's verdict on each output, and the figures behind the one on interest."""

import streamlit as st

from mpcn.report import ranking_tables
from mpcn.report.records import Report
from mpcn.ui import show

_ANSWER = '<div class="mpcn-notice mpcn-{0.answer}"><b>{0.question}</b><br>{0.text}</div>'
_TERMS = (
    "Held-out reviews were kept out of training, and every figure here is measured on them.",
    "A pointer is the part of the model that picks one review to read closely. That review is its pick.",
    "MSE is the mean squared error of the predicted rating, so lower is better. The baseline that reads no text is the "
    "average rating plus an offset for the user and one for the item.",
    "Interest is the score that orders recommendations. NDCG@10 measures that order: it is 1 if the item that the user "
    "really reviewed next comes first, less for a lower place, and 0 outside the top ten.",
    "A 95% interval that includes 0 means that the difference could be chance.",
)


def draw(report: Report) -> None:
    columns = (
        show.html(
            '<div class="mpcn-terms"><div><b>{}.</b> {}</div>{}</div>',
            name.title(),
            found.headline,
            show.grid((show.html(_ANSWER, one) for one in found.answers), 380),
        )
        for name, found in report.verdicts.items()
    )
    show.put(show.grid(columns, 380))
    show.help_text("", "What the terms mean", *_TERMS)


def ranking(report: Report) -> None:
    if not (found := report.ranking):
        st.info("This model has no interest output, so its lists were not tested. Train it again to get one.")
        return
    st.markdown(f"{ranking_tables.heading(found, report.part)}. Higher is better.")
    metric = st.segmented_control(
        "Show the model's lead in",
        list(ranking_tables.METRICS),
        format_func=ranking_tables.METRICS.__getitem__,
        default="ndcg",
        required=True,
        help="HR@10 is how often the item is in the top ten, and NDCG@10 also rewards a higher place there. MRR is the "
        "mean of 1 / rank. The intervals are paired bootstraps.",
        key="metric",
        persist_state="session",
    )
    show.table(ranking_tables.baselines(found, metric), "Ranking beside the baselines")
    st.markdown("**What does the list rest on?** Each row changes one thing, without training again.")
    show.table(ranking_tables.changes(found, metric), "Ranking with one thing changed")
    st.caption(" ".join(ranking_tables.remarks(found)))
