"""Plotly charts on the page, each with its downloads."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import streamlit as st

from mpcn.store import library
from mpcn.ui import components, selection

if TYPE_CHECKING:
    from mpcn.charts.plot import Plot


def plot(
    figure: "Plot", caption: str = "", on_select: Callable[[dict[str, Any]], None] | None = None, key: str = ""
) -> None:
    """A saved file carries the `caption`, or else the model's name."""
    from mpcn.charts.plot import label

    box, entry = f"plot_{figure.name}", library.models().get(selection.model_key())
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
        components.mount("save_plot", f"{box}_save", {"container": f"{box}_box", "name": figure.name, "caption": named})
