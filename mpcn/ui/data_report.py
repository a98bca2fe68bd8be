"""What was read, dropped and cut."""

import streamlit as st

from mpcn.charts.report import rating_histogram
from mpcn.data import describe
from mpcn.data.records import DataReport
from mpcn.errors import with_labels
from mpcn.ui import figures, show


def draw(report: DataReport) -> None:
    for warning in describe.warnings(report):
        show.notice(with_labels(warning), "warning")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.table(describe.facts(report), "What the file holds")
    with right:
        figures.plot(rating_histogram(report.rating_histogram), "The ratings in the file")
    show.table(describe.dropped(report), "Dropped rows")
