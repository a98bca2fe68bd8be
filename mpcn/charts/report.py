"""Charts of a model's errors, its training and its data."""

from typing import Any

import numpy as np

from mpcn.bundle import Bundle
from mpcn.charts.plot import Plot, label, plot
from mpcn.charts.style import ACCENT, NEUTRAL
from mpcn.explain.examples import largest_errors

MOST_POINTS = 1500
WORST_KEPT = 50


def learning_curve(history: list[dict[str, float]]) -> Plot:
    epochs = [epoch["epoch"] for epoch in history]
    lines = (("train_mse", "Training", NEUTRAL, "dash"), ("valid_mse", "Validation", ACCENT, "solid"))
    traces: list[dict[str, Any]] = [
        {"type": "scatter", "mode": "lines+markers", "name": name, "x": epochs, "y": [epoch[key] for epoch in history]}
        | {"line": {"color": colour, "dash": dash}, "hovertemplate": "%{y:.4f}"}
        for key, name, colour, dash in lines
    ]
    best = min(history, key=lambda epoch: epoch["valid_mse"])
    note = {"x": best["epoch"], "y": best["valid_mse"], "text": "best", "ay": -26, "ax": 0}
    text = f"Validation MSE is lowest, {best['valid_mse']:.3f}, at epoch {best['epoch']} of {len(history)}."
    x = {"title": "Epoch", "dtick": 1 + len(history) // 15}
    return plot("learning", text, traces, x, {"title": "MSE"}, annotations=[note])


def grouped_errors(name: str, title: str, groups: list[dict[str, Any]]) -> Plot:
    ticks = [f"{group['group']}<br>n={group['pairs']:,}" for group in groups]
    bars = (("model", "This model", ACCENT, ""), ("bias", "Bias baseline", NEUTRAL, "/"))
    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": legend, "x": ticks, "y": [group[key] for group in groups], "hovertemplate": "%{y:.3f}"}
        | {
            "marker": {"color": colour, "pattern": {"shape": shape}},
            "texttemplate": "%{y:.2f}",
            "textposition": "outside",
            "cliponaxis": False,
        }
        for key, legend, colour, shape in bars
    ]
    text = f"MSE by {title.lower()}: " + ", ".join(f"{group['model']:.2f} at {group['group']}" for group in groups)
    return plot(name, text, traces, {"title": title, "type": "category", "tickangle": 0}, {"title": "MSE"})


def predicted_against_true(model: Bundle) -> Plot:
    """Each point's first custom datum is its review's row. A large set is sampled, but keeps its worst errors."""
    corpus, reviews, rng = model.engine.corpus, model.results["review"], np.random.default_rng(0)
    shown = np.union1d(rng.permutation(reviews)[:MOST_POINTS], largest_errors(model, WORST_KEPT))
    predicted, truth = model.results["prediction"][np.searchsorted(reviews, shown)], corpus.rating[shown]
    step = np.diff(np.unique(truth)).min(initial=corpus.scale[1] - corpus.scale[0])
    names = [
        [
            int(review),
            float(rating),
            *(label(corpus.rosters[side].name(row)) for side, row in enumerate(corpus.pairs[review])),
        ]
        for review, rating in zip(shown, truth, strict=True)
    ]
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": (truth + step * rng.uniform(-0.25, 0.25, len(shown))).tolist(),
        "y": predicted.tolist(),
        "customdata": names,
        "marker": {"color": ACCENT, "opacity": 0.45, "size": 6},
        "hovertemplate": (
            "%{customdata[2]}<br>%{customdata[3]}<br>true %{customdata[1]}, predicted %{y:.2f}<extra></extra>"
        ),
    }
    low, high = corpus.scale
    perfect = {"type": "line", "x0": low, "y0": low, "x1": high, "y1": high, "line": {"color": NEUTRAL, "dash": "dot"}}
    text = f"Predicted against true rating for {len(shown):,} of {len(reviews):,} held-out pairs."
    x = {"title": "True rating (spread sideways to show each point)"}
    return plot("predicted", text, [points], x, {"title": "Predicted rating"}, shapes=[perfect], hovermode="closest")


def rating_histogram(bars: list[dict[str, float]]) -> Plot:
    trace = {
        "type": "bar",
        "x": [bar["rating"] for bar in bars],
        "y": [bar["count"] for bar in bars],
        "texttemplate": "%{y:,}",
        "marker": {"color": ACCENT},
    }
    text = "Reviews by rating: " + ", ".join(f"{bar['count']:,} at {bar['rating']:g}" for bar in bars)
    ticks = {"tickvals": trace["x"], "tickformat": ".3~g"}
    return plot("ratings", text, [trace], {"title": "Rating"} | ticks, {"title": "Reviews"}, height=260)
