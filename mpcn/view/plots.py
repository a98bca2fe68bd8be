"""The Plotly charts of a model's pairs, errors, training and data."""

import html
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from mpcn.data.summary import Bar
from mpcn.interest.report import RANKERS, Forecast
from mpcn.intervals import FEWEST_PAIRS, Interval
from mpcn.report.methods import LABELS
from mpcn.view.style import ACCENT, NEUTRAL, SEQUENTIAL
from mpcn.wording import short

DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
MARKERS = ("circle", "square", "diamond", "triangle-up", "cross", "x")


class Plot(NamedTuple):
    name: str
    alt: str
    figure: go.Figure


def label(text: str, limit: int = 40) -> str:
    """Plotly reads some HTML in its labels, so users' text is escaped."""
    return html.escape(short(text, limit), quote=False)


def plot(name: str, alt: str, traces: list[Any], x: str, y: str, **layout: Any) -> Plot:
    """`x` and `y` are the titles of the axes."""
    across, up = ({"title": title, "automargin": True, "fixedrange": True} for title in (x, y))
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
    margin = {"l": 10, "r": 10, "t": 24, "b": 10}
    figure = go.Figure(traces, {"height": 340, "margin": margin, "xaxis": across, "yaxis": up, "legend": legend})
    return Plot(name, alt, figure.update_layout(**layout))


def line(name: str, x: Any, y: Any, colour: str, dash: int, **more: Any) -> go.Scatter:
    return go.Scatter(name=name, x=x, y=y, mode="lines", line_color=colour, line_dash=DASHES[dash]).update(**more)


def _whiskered(bars: dict[str, float], colours: list[str], intervals: list[Interval]) -> go.Bar:
    """Horizontal bars. The whiskers show how far each interval reaches from its mean."""
    above = [one.high - one.mean for one in intervals]
    below = [one.mean - one.low for one in intervals]
    whiskers = {"array": above, "arrayminus": below, "color": NEUTRAL, "width": 3}
    trace = go.Bar(x=list(bars.values()), y=list(bars), orientation="h", marker_color=colours, error_x=whiskers)
    return trace.update(hovertemplate="%{x:.4f}<extra></extra>")


def scatter(table: pd.DataFrame, x: str, y: str, titles: dict[str, str], inside: pd.Index) -> Plot:
    """The dots are in the table's order, and the first custom datum of each is its row there."""
    names = list(zip(table.index.tolist(), map(label, table["user_name"]), map(label, table["title"]), strict=True))
    marker = {"color": table.index.isin(inside) * 1, "colorscale": [NEUTRAL, ACCENT], "cmin": 0, "cmax": 1}
    dots = {"mode": "markers", "x": table[x], "y": table[y], "customdata": names, "marker": marker | {"opacity": 0.5}}
    dots["hovertemplate"] = "%{customdata[1]}<br>%{customdata[2]}<extra></extra>"
    text = f"{titles[y]} against {titles[x].lower()}, for {len(table):,} pairs. The table of pairs has the numbers."
    free = {"xaxis_fixedrange": False, "yaxis_fixedrange": False}
    return plot("pairs", text, [dots], titles[x], titles[y], hovermode="closest", dragmode="select", height=300, **free)


def rating_histogram(bars: list[Bar]) -> Plot:
    ratings = [bar.rating for bar in bars]
    trace = go.Bar(x=ratings, y=[bar.count for bar in bars], texttemplate="%{y:,}", marker_color=ACCENT)
    text = "Reviews by rating: " + ", ".join(f"{bar.count:,} at {bar.rating:g}" for bar in bars)
    ticks = {"tickvals": ratings, "tickformat": ".3~g"}
    return plot("ratings", text, [trace], "Rating", "Reviews", xaxis=ticks, height=260)


def forecast(found: Forecast) -> Plot:
    """A baseline's whiskers are the paired interval of the model's lead, so they cross its line if that is unclear."""
    names = sorted(found.ndcg.keys() & RANKERS.keys(), key=lambda name: (found.ndcg[name], name))
    leads = [found.lead.get(name, Interval(0, 0, 0)) for name in names] if found.users >= FEWEST_PAIRS else []
    colours = [ACCENT if name == "model" else "rgba(138, 143, 156, 0.5)" for name in names]
    gaps = [Interval(-one.mean, -one.high, -one.low) for one in leads]
    trace = _whiskered({RANKERS[name]: found.ndcg[name] for name in names}, colours, gaps)
    text = "NDCG@10 as a forecast: " + ", ".join(f"{RANKERS[name]} {found.ndcg[name]:.3f}" for name in names[::-1])
    drawn = plot("forecast", text, [trace], "NDCG@10 (higher is better)", "", xaxis_rangemode="nonnegative", height=290)
    drawn.figure.add_vline(found.ndcg["model"], line_color=ACCENT, line_dash="dot")
    return drawn


def methods(found: pd.DataFrame) -> list[Plot]:
    """What deleting each method's top words does, and how far the methods agree."""
    names = [LABELS[method] for method in found["method"]]
    scored = found["method"][:-1]
    whiskers = {"array": found["moved_high"] - found["moved"], "arrayminus": found["moved"] - found["moved_low"]}
    bars = go.Bar(x=found["moved"], y=names, orientation="h", error_x=whiskers | {"color": NEUTRAL})
    bars.update(marker_color=[ACCENT] * len(scored) + [NEUTRAL], hovertemplate="%{x:.3f}<extra></extra>")
    cells = go.Heatmap(x=names[:-1], y=names[:-1], z=found["agreement_" + scored][:-1], zmin=0, zmax=1, showscale=False)
    cells.update(colorscale=SEQUENTIAL[::2], texttemplate="%{z:.2f}")
    layout: dict[str, Any] = {"yaxis_autorange": "reversed", "height": 300}
    return [
        plot("deletion", found.attrs["verdict"], [bars], "Stars moved by deleting the top fifth", "", **layout),
        plot(
            "agreement", "The rank correlation of each two methods.", [cells], "Rank agreement (Spearman)", "", **layout
        ),
    ]
