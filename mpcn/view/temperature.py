"""Charts of what the sampling temperature does over many pairs."""

import pandas as pd

from mpcn.view.plots import Plot, label, line, plot
from mpcn.view.style import SERIES

MEASURES = {
    "picks_changed": "Share of picks that change",
    "entropy": "Entropy (bits)",
    "relevance_change": "Change in relevance (cosine)",
    "mse_change": "Change in MSE",
    "right": "Share on the right topic",
}


def over_pairs(sweeps: dict[str, pd.DataFrame]) -> list[Plot]:
    """A chart for each measure. `sweeps` are by model, as `Overview.sweep` gives them."""
    plots = []
    layout = {"xaxis_type": "category", "yaxis_rangemode": "tozero", "height": 270, "showlegend": True}
    for measure, title in MEASURES.items():
        traces = []
        for rank, (name, table) in enumerate(sweeps.items()):
            rows = table[table["measure"] == measure]
            if len(rows):
                x = [f"{one:g}" for one in rows["temperature"]]
                means = rows["mean"].to_numpy()
                whiskers = {"array": rows["high"] - means, "arrayminus": means - rows["low"], "thickness": 1}
                traces.append(line(label(name), x, means, SERIES[rank], rank, error_y=whiskers))
        if traces:
            text = f"{title} goes from {traces[0].y[0]:.2f} to {traces[0].y[-1]:.2f} as T rises."
            plots.append(plot(f"{measure}_over_pairs", text, traces, "Sampling temperature T", title, **layout))
    return plots
