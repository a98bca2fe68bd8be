"""The Plotly charts of a model's pairs, errors, training and data."""

import html
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mpcn.data.summary import Bar
from mpcn.interest.report import RANKERS, Forecast
from mpcn.intervals import FEWEST_PAIRS, Interval
from mpcn.report.methods import LABELS, Methods
from mpcn.report.records import Epoch, Group
from mpcn.view.style import ACCENT, NEUTRAL, SEQUENTIAL
from mpcn.wording import short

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


def scatter(table: pd.DataFrame, x: str, y: str, titles: dict[str, str], inside: pd.Index) -> Plot:
    """The dots are in the table's order, and the first custom datum of each is its row there."""
    names = list(zip(table.index.tolist(), map(label, table["user_name"]), map(label, table["title"]), strict=True))
    marker = {
        "color": table.index.isin(inside) * 1,
        "colorscale": [NEUTRAL, ACCENT],
        "cmin": 0,
        "cmax": 1,
        "opacity": 0.5,
    }
    dots = {"mode": "markers", "x": table[x], "y": table[y], "customdata": names, "marker": marker}
    dots["hovertemplate"] = "%{customdata[1]}<br>%{customdata[2]}<extra></extra>"
    text = f"{titles[y]} against {titles[x].lower()}, for {len(table):,} pairs. The table below has the numbers."
    across, up = ({"title": titles[name], "fixedrange": False} for name in (x, y))
    return plot("pairs", text, [dots], across, up, hovermode="closest", dragmode="select", height=300)


def learning_curve(history: list[Epoch]) -> Plot:
    epochs = [epoch.epoch for epoch in history]
    lines = (("train_mse", "Training", NEUTRAL, "dash"), ("valid_mse", "Validation", ACCENT, "solid"))
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": name,
            "x": epochs,
            "y": [getattr(epoch, key) for epoch in history],
        }
        | {"line": {"color": colour, "dash": dash}, "hovertemplate": "%{y:.4f}"}
        for key, name, colour, dash in lines
    ]
    best = min(history, key=lambda epoch: epoch.valid_mse)
    note = {"x": best.epoch, "y": best.valid_mse, "text": "best", "ay": -26, "ax": 0}
    text = f"Validation MSE is lowest, {best.valid_mse:.3f}, at epoch {best.epoch} of {len(history)}."
    x = {"title": "Epoch", "dtick": 1 + len(history) // 15}
    return plot("learning", text, traces, x, {"title": "MSE"}, annotations=[note])


def grouped_errors(name: str, title: str, groups: list[Group]) -> Plot:
    ticks = [f"{group.group}<br>n={group.pairs:,}" for group in groups]
    bars = (("model", "This model", ACCENT, ""), ("bias", "Bias baseline", NEUTRAL, "/"))
    traces: list[dict[str, Any]] = [
        {
            "type": "bar",
            "name": legend,
            "x": ticks,
            "y": [getattr(group, key) for group in groups],
            "hovertemplate": "%{y:.3f}",
        }
        | {
            "marker": {"color": colour, "pattern": {"shape": shape}},
            "texttemplate": "%{y:.2f}",
            "textposition": "outside",
            "cliponaxis": False,
        }
        for key, legend, colour, shape in bars
    ]
    text = f"MSE by {title.lower()}: " + ", ".join(f"{group.model:.2f} at {group.group}" for group in groups)
    return plot(name, text, traces, {"title": title, "type": "category", "tickangle": 0}, {"title": "MSE"})


def rating_histogram(bars: list[Bar]) -> Plot:
    trace = {
        "type": "bar",
        "x": [bar.rating for bar in bars],
        "y": [bar.count for bar in bars],
        "texttemplate": "%{y:,}",
        "marker": {"color": ACCENT},
    }
    text = "Reviews by rating: " + ", ".join(f"{bar.count:,} at {bar.rating:g}" for bar in bars)
    ticks = {"tickvals": trace["x"], "tickformat": ".3~g"}
    return plot("ratings", text, [trace], {"title": "Rating"} | ticks, {"title": "Reviews"}, height=260)


def forecast(found: Forecast) -> Plot:
    """A baseline's whiskers are the paired interval of the model's lead, so they cross its line if that is unclear."""
    names = sorted(found.ndcg.keys() & RANKERS.keys(), key=lambda name: (found.ndcg[name], name))
    leads = [found.lead.get(name, Interval(0, 0, 0)) for name in names]
    enough = found.users >= FEWEST_PAIRS
    above, below = [one.mean - one.low for one in leads], [one.high - one.mean for one in leads]
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": [RANKERS[name] for name in names],
        "x": [found.ndcg[name] for name in names],
        "marker": {"color": [ACCENT if name == "model" else "rgba(138, 143, 156, 0.5)" for name in names]},
        "error_x": {"array": above, "arrayminus": below, "color": NEUTRAL, "width": 3, "visible": enough},
        "hovertemplate": "%{x:.4f}<extra></extra>",
    }
    own = found.ndcg["model"]
    line = {"type": "line", "x0": own, "x1": own, "y0": 0, "y1": 1, "yref": "paper"}
    text = "NDCG@10 as a forecast: " + ", ".join(f"{RANKERS[name]} {found.ndcg[name]:.3f}" for name in names[::-1])
    x = {"title": "NDCG@10 (higher is better)", "rangemode": "nonnegative"}
    return plot(
        "forecast", text, [trace], x, {}, shapes=[line | {"line": {"color": ACCENT, "dash": "dot"}}], height=290
    )


def methods(found: Methods) -> list[Plot]:
    """What deleting each method's top words does, and how far the methods agree."""
    names, moves = [LABELS[method].partition(" (")[0] for method in found.deletion], list(found.deletion.values())
    errors = {
        "array": [one.difference.high - one.difference.mean for one in moves],
        "arrayminus": [one.difference.mean - one.difference.low for one in moves],
    }
    values = [*(one.chosen for one in moves), moves[0].random]
    bars: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "y": [*names, "Random words"],
        "x": values,
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    bars |= {"marker": {"color": [ACCENT] * len(names) + [NEUTRAL]}, "error_x": errors | {"color": NEUTRAL}}
    cells: dict[str, Any] = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": [list(row.values()) for row in found.agreement.values()],
    }
    cells |= {
        "zmin": 0,
        "zmax": 1,
        "colorscale": [SEQUENTIAL[0], SEQUENTIAL[-1]],
        "texttemplate": "%{z:.2f}",
        "showscale": False,
    }
    down = {"autorange": "reversed"}
    return [
        plot("deletion", found.verdict, [bars], {"title": "Stars moved by deleting the top fifth"}, down, height=300),
        plot(
            "agreement",
            "The rank correlation between each two methods.",
            [cells],
            {"title": "Rank agreement (Spearman)"},
            down,
            height=300,
        ),
    ]
