"""Every pair as a dot."""

import pandas as pd

from mpcn.charts.plot import Plot, label, plot
from mpcn.charts.style import ACCENT, NEUTRAL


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
