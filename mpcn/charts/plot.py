"""What the Plotly charts share."""

import html
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go

from mpcn.charts.style import short

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
MARKERS = ("circle", "square", "diamond", "triangle-up", "cross", "x")


@dataclass(frozen=True)
class Plot:
    name: str
    alt: str
    figure: go.Figure


def label(text: str, limit: int = 40) -> str:
    """Plotly reads some HTML in its labels, so users' text is escaped."""
    return html.escape(short(text, limit), quote=False)


def plot(
    name: str, alt: str, traces: list[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Plot:
    base = {
        "height": 340,
        "margin": {"l": 10, "r": 10, "t": 24, "b": 10},
        "xaxis": {"automargin": True, "fixedrange": True} | x,
        "yaxis": {"automargin": True, "fixedrange": True} | y,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    }
    return Plot(name, alt, go.Figure(traces, base | layout))
