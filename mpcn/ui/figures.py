"""Figures on the page, each with its downloads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import streamlit as st

from mpcn.api import Output
from mpcn.charts import prose as prose_chart
from mpcn.charts.figure import Figure

if TYPE_CHECKING:
    from mpcn.charts.plot import Plot

_PROSE: dict[str, Any] = {
    "html": '<div class="prose"></div>',
    "css": prose_chart.STYLE,
    "js": prose_chart.SCRIPT
    + 'export default ({ parentElement, data }) => drawProse(parentElement.querySelector(".prose"), data);',
}
_SAVE_PLOT: dict[str, Any] = {
    "html": "<div><button>SVG</button><button>PNG</button></div>",
    "css": "div { text-align: right } button { font: inherit; font-size: 0.85rem; color: inherit; background: none; "
    "border: 0; padding: 2px 8px; cursor: pointer } button::before { content: '↓ ' }",
    "js": Path(__file__).with_name("save_plot.js").read_text("utf-8"),
}

# Streamlit rebuilds a chart, slowly, whenever its alt text changes. So these are fixed, and name where the numbers are.
_ALT = {
    "affinity": (
        "How well each review by the user matches each review of the item. The evidence tables have the numbers."
    ),
    "effect": "The score with the pointer forced to each cell. The form above the evidence tables tries any cell.",
    "waterfall": "The steps from the average to this pair's score, each labelled with its value.",
    "parts": "The parts of the opened row, each labelled with its value.",
    "difference": "The steps from item B's score to item A's, each labelled with its value.",
    "words": "How the words of the user's pointed review match the item's.",
}


def chart(figure: Figure, key: str = "", on_click: Callable[[dict[str, Any]], None] | None = None) -> None:
    key = f"chart_{figure.name}{key}"

    def selected() -> None:
        for points in st.session_state[key]["selection"].values():
            if points and on_click:
                on_click(points[0])

    spec = figure.template | {"datasets": {name: pa.Table.from_pylist(rows) for name, rows in figure.data.items()}}
    with st.container(gap=None, key=f"{key}_box"):
        st.vega_lite_chart(
            spec=spec,
            key=key,
            alt=_ALT[figure.name.rpartition("-")[2]],
            on_select=selected if on_click else "ignore",
            width="stretch",
        )
        with st.container(horizontal=True, horizontal_alignment="right"):
            for kind, draw, mime in (("svg", figure.svg, "image/svg+xml"), ("png", figure.png, "image/png")):
                st.download_button(
                    f":small[↓ {kind.upper()}]",
                    draw,
                    f"{figure.name}.{kind}",
                    mime,
                    f"{key}_{kind}",
                    on_click="ignore",
                    type="tertiary",
                )


def plot(figure: "Plot", on_click: Callable[[dict[str, Any]], None] | None = None) -> None:
    key = f"plot_{figure.name}"

    def selected() -> None:
        if on_click and (points := st.session_state[key]["selection"]["points"]):
            on_click(points[0])

    with st.container(gap=None, key=f"{key}_box"):
        st.plotly_chart(
            figure.figure,
            key=key,
            alt=figure.alt,
            on_select=selected if on_click else "ignore",
            selection_mode="points",
            config={"displayModeBar": False},
        )
        st.components.v2.component("save_plot", **_SAVE_PLOT)(
            key=f"{key}_save", data={"container": f"{key}_box", "name": figure.name}
        )


def prose(output: Output, pointer: int, key: str = "") -> None:
    st.components.v2.component("prose", **_PROSE)(key=f"prose{key}", data=prose_chart.prose(output, pointer))
