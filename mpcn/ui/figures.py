"""Figures on the page, each with its downloads."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import streamlit as st

from mpcn.charts import prose as prose_chart
from mpcn.charts.figure import Figure
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import Interest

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
    "effect": "The rating with the pointer forced to each cell. The form above the evidence tables tries any cell.",
    "interest-affinity": "The text match of each review by the user with each of the item, and each row's logit.",
    "interest-waterfall": "The steps from an average item's interest to this item's, each labelled with its points.",
    "interest-words": "The words that both sides use, each labelled with its points.",
    "waterfall": "The steps from the average rating to the prediction, each labelled with its stars.",
    "parts": "The parts of the opened row, each labelled with its value.",
    "difference": "The steps from item B's score to item A's, each labelled with its value.",
    "words": "The affinity between each word of the user's pointed review and each of the item's.",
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
            spec=spec, key=key, alt=_ALT[figure.name], on_select=selected if on_click else "ignore", width="stretch"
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


def prose(output: Explanation | Interest, pointer: int, key: str = "") -> None:
    data = (
        prose_chart.matched_prose(output, pointer)
        if isinstance(output, Interest)
        else prose_chart.prose(output, pointer)
    )
    st.components.v2.component("prose", **_PROSE)(key=f"prose{key}", data=data)
