"""Charts of sampling temperature T and relaxation tau."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mpcn.data import SIDES
from mpcn.explain.temperature import Sweep, entropy, pick_probability
from mpcn.view.plots import DASHES, MARKERS, Plot, label, plot
from mpcn.view.style import ACCENT, NEUTRAL, SERIES, SIDE_COLOURS
from mpcn.wording import counted

NAMED = 4  # reviews with a line of their own; the rest share one
MEASURES = {
    "picks_changed": "Share of picks that change",
    "entropy": "Entropy (bits)",
    "relevance": "Relevance (cosine)",
    "squared_error": "Squared error",
    "right": "Share on the right topic",
}


class _Axis:
    """T on a log scale, with 0 at the left end."""

    def __init__(self, sweep: Sweep) -> None:
        warm = sweep.temperatures[sweep.temperatures > 0]
        self.zero, self.top = warm.min(initial=0.1) / 10, max(warm.max(initial=0), 10) * 3
        self.grid = np.append(0, np.geomspace(self.zero * 1.2, self.top, 70))
        self.ticks = np.union1d(sweep.temperatures, [0, 0.1, 1, 10])
        self.own = sweep.own

    def at(self, temperatures: np.ndarray) -> np.ndarray:
        return np.maximum(temperatures, self.zero)

    def layout(self) -> dict[str, Any]:
        x = float(self.at(np.array(self.own)))
        ticks = {"tickvals": self.at(self.ticks), "ticktext": [f"{tick:g}" for tick in self.ticks]}
        line = {"color": NEUTRAL, "dash": "dot", "width": 1}
        mark = {"text": "T on Explain", "showarrow": False, "xanchor": "right", "textangle": -90}
        return {
            "x": {"title": "Sampling temperature T (log scale)", "type": "log"} | ticks,
            "shapes": [{"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}],
            "annotations": [mark | {"x": np.log10(x), "y": 0.5, "yref": "paper"}],
        }


def probability(sweep: Sweep, side: int, names: Sequence[str]) -> Plot:
    axis, logits = _Axis(sweep), sweep.logits[side][0]
    theory, sampled = pick_probability(logits, axis.grid), sweep.frequency(side)
    order = np.argsort(-logits, kind="stable")[: sweep.choices(side)]
    series = [
        (f"{label(names[slot], 22)} ({slot + 1})", [slot], SERIES[rank]) for rank, slot in enumerate(order[:NAMED])
    ]
    if len(order) > NAMED:
        series.append((f"The other {len(order) - NAMED}", list(order[NAMED:]), NEUTRAL))
    traces: list[dict[str, Any]] = []
    for rank, (name, slots, colour) in enumerate(series):
        shared = {"type": "scatter", "name": name, "legendgroup": name, "hovertemplate": "%{y:.1%}"}
        line, marker = {"color": colour, "dash": DASHES[rank]}, {"color": colour, "symbol": MARKERS[rank], "size": 8}
        traces.append(shared | {"x": axis.at(axis.grid), "y": theory[:, slots].sum(1), "mode": "lines", "line": line})
        points = {"x": axis.at(sweep.temperatures), "y": sampled[:, slots].sum(1), "mode": "markers", "marker": marker}
        traces.append(shared | points | {"showlegend": False})
    text = (
        f"As T rises, the best of the {SIDES[side]}'s {counted(len(order), 'review')} goes from certain to "
        f"{theory[-1, order[0]]:.0%}."
    )
    y = {"title": f"Chance of picking this {SIDES[side]} review", "tickformat": ".0%", "range": [-0.04, 1.04]}
    return plot(f"probability_{SIDES[side]}", text, traces, y=y, height=380, **axis.layout())


def uncertainty(sweep: Sweep) -> Plot:
    axis = _Axis(sweep)
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{SIDES[side].title()}'s side (at most {np.log2(sweep.choices(side)):.1f})",
            "x": axis.at(axis.grid),
            "y": entropy(pick_probability(logits, axis.grid)),
            "line": {"color": SIDE_COLOURS[side], "dash": DASHES[side]},
            "hovertemplate": "%{y:.2f} bits",
        }
        for side, logits in enumerate(by_pointer[0] for by_pointer in sweep.logits)
        if len(logits)
    ]
    text = "The first pointer's entropy rises with T from 0 towards that of a uniform pick."
    return plot("entropy", text, traces, y={"title": "Entropy of the pick (bits)"}, showlegend=True, **axis.layout())


def spread(scale: tuple[float, float], sweep: Sweep) -> Plot:
    names = [f"T = {temperature:g}" for temperature in sweep.temperatures]
    draws = sweep.sampled_scores.shape[1]
    boxes = {"type": "box", "name": f"{draws} draws", "x": np.repeat(names, draws), "y": sweep.sampled_scores.ravel()}
    this = {"type": "scatter", "mode": "markers", "name": "This draw", "x": names, "y": sweep.scores}
    traces: list[dict[str, Any]] = [
        boxes | {"marker": {"color": NEUTRAL, "size": 3}, "yhoverformat": ".2f"},
        this | {"marker": {"color": ACCENT, "symbol": "diamond", "size": 11}, "yhoverformat": ".2f"},
    ]
    deviations = zip(names, sweep.sampled_scores.std(1), strict=True)
    text = f"Standard deviation of the {sweep.about.noun}: " + ", ".join(
        f"{value:.2f} at {at}" for at, value in deviations
    )
    # A long axis, so that a small spread looks small.
    low, high = scale
    if sweep.about.unit != "stars":  # it has no bounds, so the axis follows the scores
        scores = np.append(sweep.sampled_scores, sweep.scores)
        spare = max((high - low) / 2 - np.ptp(scores), 0) / 2
        low, high = scores.min() - spare, scores.max() + spare
    pad = (high - low) / 40
    return plot(
        "spread",
        text,
        traces,
        {},
        {"title": f"{sweep.about.title} ({sweep.about.unit})", "range": [low - pad, high + pad]},
    )


def soft_weights(side: int, taus: Sequence[float], weights: np.ndarray, pick: int, names: Sequence[str]) -> Plot:
    """`weights` is [tau, review]."""
    traces = [
        {
            "type": "bar",
            "name": f"tau {tau:g}",
            "x": np.arange(1, len(row) + 1),
            "y": row,
            "marker": {"color": SERIES[rank]},
            "hovertemplate": "%{x}: %{y:.3f}",
        }
        for rank, (tau, row) in enumerate(zip(taus, weights, strict=True))
    ]
    note = {
        "x": pick + 1,
        "y": 1.06,
        "text": "▼ picked at every tau",
        "showarrow": False,
        "xanchor": "left",
        "xshift": -7,
    }
    if pick > weights.shape[1] / 2:  # keep the words inside the chart
        note |= {"text": "picked at every tau ▼", "xanchor": "right", "xshift": 7}
    text = (
        f"The {SIDES[side]}'s review {pick + 1} is picked at every tau; its soft weight goes from "
        f"{weights[0, pick]:.2f} to {weights[-1, pick]:.2f}."
    )
    x = {
        "title": f"The {SIDES[side]}'s reviews",
        "tickvals": np.arange(1, len(names) + 1),
        "ticktext": [label(topic, 18) for topic in names],
        "tickangle": -90,
        "range": [0.4, weights.shape[1] + 0.6],
    }
    y = {"title": "Rating pointer's soft weight", "range": [0, 1.12]}
    return plot(f"tau_{SIDES[side]}", text, traces, x, y, annotations=[note], height=400)


def over_pairs(sweeps: dict[str, pd.DataFrame], own: pd.DataFrame) -> list[Plot]:
    """`sweeps` are by model, as `Overview.sweep` gives them. `own` is one pair's probe."""
    plots, marks = [], own.groupby("temperature").mean(numeric_only=True)
    for measure, title in MEASURES.items():
        traces: list[dict[str, Any]] = []
        for rank, (name, table) in enumerate(sweeps.items()):
            if len(rows := table[table["measure"] == measure]):
                x, band = [f"{one:g}" for one in rows["temperature"]], {"line": {"width": 0}, "showlegend": False}
                outline = {"x": x + x[::-1], "y": [*rows["high"], *rows["low"][::-1]], "hoverinfo": "skip"}
                traces.append(
                    band | outline | {"mode": "lines", "fill": "toself", "fillcolor": SERIES[rank], "opacity": 0.2}
                )
                line = {"color": SERIES[rank], "dash": DASHES[rank]}
                traces.append({"x": x, "y": rows["mean"], "name": label(name), "mode": "lines", "line": line})
        if traces and measure in marks and marks[measure].notna().any():
            diamonds = {"mode": "markers", "marker": {"symbol": "diamond", "color": SIDE_COLOURS[1]}}
            traces.append({"x": x, "y": marks[measure], "name": "This pair"} | diamonds)
        if traces:
            means = traces[1]["y"]
            text = f"{title} goes from {means.iloc[0]:.2f} to {means.iloc[-1]:.2f} as T rises."
            axes = {"title": "Sampling temperature T", "type": "category"}, {"title": title, "rangemode": "tozero"}
            plots.append(plot(measure + "_over_pairs", text, traces, *axes, height=270, showlegend=True))
    return plots
