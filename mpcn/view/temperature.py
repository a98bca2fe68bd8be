"""Charts of sampling temperature T and relaxation tau."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mpcn.data import SIDES
from mpcn.explain.temperature import Sweep, entropy, pick_probability
from mpcn.view.plots import MARKERS, Plot, label, line, plot
from mpcn.view.style import ACCENT, NEUTRAL, SERIES, SIDE_COLOURS
from mpcn.wording import counted

NAMED = 4  # reviews with a line of their own; the rest share one
MEASURES = {
    "picks_changed": "Share of picks that change",
    "entropy": "Entropy (bits)",
    "relevance_change": "Change in relevance (cosine)",
    "mse_change": "Change in MSE",
    "right": "Share on the right topic",
}


def _grid(sweep: Sweep) -> np.ndarray:
    """Temperatures for a smooth line. A log scale has no 0, so the first of them stands for it."""
    warm = sweep.temperatures[sweep.temperatures > 0]
    return np.geomspace(warm.min(initial=0.1) / 10, max(warm.max(initial=0), 10) * 3, 70)


def _curve(sweep: Sweep, side: int) -> np.ndarray:
    """[temperature, review]: the first pointer's chances along the grid."""
    return pick_probability(sweep.logits[side][0], np.append(0, _grid(sweep)[1:]))


def _along_t(sweep: Sweep, name: str, alt: str, traces: list[Any], y: str, **layout: Any) -> Plot:
    zero, ticks = _grid(sweep)[0], np.union1d(sweep.temperatures, [0, 0.1, 1, 10])
    axis = {"type": "log", "tickvals": ticks.clip(zero), "ticktext": [f"{tick:g}" for tick in ticks]}
    drawn = plot(name, alt, traces, "Sampling temperature T (log scale)", y, xaxis=axis, showlegend=True, **layout)
    mark = {"text": "T on Explain", "textangle": -90, "xanchor": "right"}
    drawn.figure.add_vline(max(sweep.own, zero), line_color=NEUTRAL, line_dash="dot", line_width=1, label=mark)
    return drawn


def probability(sweep: Sweep, side: int, names: Sequence[str]) -> Plot:
    grid, theory, sampled = _grid(sweep), _curve(sweep, side), sweep.frequency(side)
    order = np.argsort(-sweep.logits[side][0], kind="stable")[: sweep.choices(side)]
    series = [(f"{label(names[slot], 22)} ({slot + 1})", [slot], SERIES[at]) for at, slot in enumerate(order[:NAMED])]
    if len(order) > NAMED:
        series.append((f"The other {len(order) - NAMED}", list(order[NAMED:]), NEUTRAL))
    traces = []
    for rank, (name, slots, colour) in enumerate(series):
        draw = partial(line, name, colour=colour, dash=rank, legendgroup=name, hovertemplate="%{y:.1%}")
        traces.append(draw(grid, theory[:, slots].sum(1)))
        marks = draw(sweep.temperatures.clip(grid[0]), sampled[:, slots].sum(1), mode="markers", showlegend=False)
        traces.append(marks.update(marker_symbol=MARKERS[rank], marker_size=8))
    reviews = f"the {SIDES[side]}'s {counted(len(order), 'review')}"
    text = f"As T rises, the best of {reviews} goes from certain to {theory[-1, order[0]]:.0%}."
    title, y = f"Chance of picking this {SIDES[side]} review", {"tickformat": ".0%", "range": [-0.04, 1.04]}
    return _along_t(sweep, f"probability_{SIDES[side]}", text, traces, title, yaxis=y, height=380)


def uncertainty(sweep: Sweep, sides: Sequence[int]) -> Plot:
    traces = []
    for side in sides:
        name = f"{SIDES[side].title()}'s side (at most {np.log2(sweep.choices(side)):.1f})"
        traces.append(line(name, _grid(sweep), entropy(_curve(sweep, side)), SIDE_COLOURS[side], side))
    text = "The first pointer's entropy rises with T from 0 towards that of a uniform pick."
    return _along_t(sweep, "entropy", text, traces, "Entropy of the pick (bits)", yaxis_hoverformat=".2f")


def spread(scale: tuple[float, float], sweep: Sweep) -> Plot:
    names, about, sampled = [f"T = {one:g}" for one in sweep.temperatures], sweep.about, sweep.sampled_scores
    draws, diamond = sampled.shape[1], {"color": ACCENT, "symbol": "diamond", "size": 11}
    traces = [
        go.Box(name=f"{draws} draws", x=np.repeat(names, draws), y=sampled.ravel(), marker_color=NEUTRAL),
        go.Scatter(name="This draw", x=names, y=sweep.scores, mode="markers", marker=diamond),
    ]
    deviations = ", ".join(f"{value:.2f} at {at}" for at, value in zip(names, sampled.std(1), strict=True))
    # A long axis, so that a small spread looks small.
    low, high = scale
    if about.unit != "stars":  # it has no bounds, so the axis follows the scores
        scores = np.append(sampled, sweep.scores)
        spare = max((high - low) / 2 - np.ptp(scores), 0) / 2
        low, high = scores.min() - spare, scores.max() + spare
    y = {"range": [low - (high - low) / 40, high + (high - low) / 40], "hoverformat": ".2f"}
    text = f"Standard deviation of the {about.noun}: {deviations}"
    return plot("spread", text, traces, "", f"{about.title} ({about.unit})", yaxis=y)


def soft_weights(side: int, taus: Sequence[float], weights: np.ndarray, pick: int, names: Sequence[str]) -> Plot:
    """`weights` is [tau, review]."""
    traces = [go.Bar(name=f"tau {tau:g}", y=weights[rank], marker_color=SERIES[rank]) for rank, tau in enumerate(taus)]
    inward = 70 if pick < len(names) / 2 else -70  # keeps the words inside the chart
    note = {"x": pick, "y": weights[:, pick].max(), "text": "picked at every tau", "ax": inward, "ay": -20}
    span = f"from {weights[0, pick]:.2f} to {weights[-1, pick]:.2f}"
    text = f"The {SIDES[side]}'s review {pick + 1} is picked at every tau; its soft weight goes {span}."
    x = {"tickvals": np.arange(len(names)), "ticktext": [label(name, 18) for name in names], "tickangle": -90}
    y = {"range": [0, 1.15], "hoverformat": ".3f"}
    titles = f"The {SIDES[side]}'s reviews", "Rating pointer's soft weight"
    return plot(f"tau_{SIDES[side]}", text, traces, *titles, xaxis=x, yaxis=y, annotations=[note], height=400)


def over_pairs(sweeps: dict[str, pd.DataFrame]) -> list[Plot]:
    """A chart for each measure. `sweeps` are by model, as `Overview.sweep` gives them."""
    plots, layout = [], {"xaxis_type": "category", "yaxis_rangemode": "tozero", "height": 270, "showlegend": True}
    for measure, title in MEASURES.items():
        traces = []
        for rank, (name, table) in enumerate(sweeps.items()):
            if len(rows := table[table["measure"] == measure]):
                x, means = [f"{one:g}" for one in rows["temperature"]], rows["mean"].to_numpy()
                whiskers = {"array": rows["high"] - means, "arrayminus": means - rows["low"], "thickness": 1}
                traces.append(line(label(name), x, means, SERIES[rank], rank, error_y=whiskers))
        if traces:
            text = f"{title} goes from {traces[0].y[0]:.2f} to {traces[0].y[-1]:.2f} as T rises."
            plots.append(plot(f"{measure}_over_pairs", text, traces, "Sampling temperature T", title, **layout))
    return plots
