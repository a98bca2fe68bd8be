"""Plotly charts on the page, each with its downloads, and the data report."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mpcn.data import summary
from mpcn.data.summary import DataReport
from mpcn.errors import with_labels
from mpcn.store import library
from mpcn.ui import selection, show
from mpcn.view.plots import Plot, label, rating_histogram


def plot(figure: Plot, caption: str = "", on_select: Callable[[Any], None] | None = None, key: str = "") -> None:
    """A saved file carries the `caption`, or else the model's name."""
    box = f"plot_{figure.name}"
    entry = library.models().get(selection.model_key())
    with st.container(gap=None, key=f"{box}_box"):
        st.plotly_chart(
            figure.figure,
            key=box + key,
            alt=figure.alt,
            on_select=(lambda: on_select(st.session_state[box + key]["selection"])) if on_select else "ignore",
            selection_mode="box",
            config={"displayModeBar": False},
        )
        named = label(caption or (f"Model {entry.label}" if entry else ""), 200)
        show.mount("save_plot", f"{box}_save", {"container": f"{box}_box", "name": figure.name, "caption": named})


def grid(plots: list[Plot], caption: str = "") -> None:
    for first in range(0, len(plots), 2):
        for column, figure in zip(st.columns(2, gap="medium"), plots[first : first + 2], strict=False):
            with column:
                plot(figure, caption)


def data(report: DataReport) -> None:
    for warning in summary.warnings(report):
        show.notice(with_labels(warning), "warning")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.table(summary.facts(report), "What the file holds")
    with right:
        plot(rating_histogram(report.rating_histogram), "The ratings in the file")
    show.table(summary.dropped(report), "Dropped rows")
