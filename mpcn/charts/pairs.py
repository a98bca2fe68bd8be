"""Every pair as a dot."""

import pandas as pd

from mpcn.charts.plot import Plot, label, plot
from mpcn.charts.style import ACCENT, NEUTRAL, SIDE_COLOURS


def scatter(table: pd.DataFrame, x: str, y: str, titles: dict[str, str], inside: pd.Index, chosen: pd.Index) -> Plot:
    """Each dot's first custom datum is its row in the table."""

    def dots(rows: pd.DataFrame, **marker: object) -> dict[str, object]:
        names = list(zip(rows.index.tolist(), map(label, rows["user_name"]), map(label, rows["title"]), strict=True))
        hover = "%{customdata[1]}<br>%{customdata[2]}<extra></extra>"
        return {
            "mode": "markers",
            "x": rows[x],
            "y": rows[y],
            "customdata": names,
            "hovertemplate": hover,
            "marker": marker,
        }

    traces = [
        dots(table.drop(index=inside), color=NEUTRAL, opacity=0.25, size=5),
        dots(table.loc[inside], color=ACCENT, opacity=0.5, size=6),
        dots(table.loc[chosen], color=SIDE_COLOURS[1], symbol="diamond", size=12),
    ]
    text = f"{titles[y]} against {titles[x].lower()}, for {len(table):,} pairs. The table below has the numbers."
    layout = {"hovermode": "closest", "dragmode": "select", "showlegend": False, "height": 300}
    return plot(
        "pairs",
        text,
        traces,
        {"title": titles[x], "fixedrange": False},
        {"title": titles[y], "fixedrange": False},
        **layout,
    )
