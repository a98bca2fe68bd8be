"""A backtest's NDCG over time."""

import altair as alt

from mpcn.charts.figure import Figure, layer, template
from mpcn.charts.style import SERIES
from mpcn.report.ranking_tables import RANKERS
from mpcn.report.records import Forecast


def over_time(periods: list[Forecast]) -> Figure:
    names = [name for name in RANKERS if name in periods[0].ndcg and name != "random"]
    rows = [
        {"start": one.start, "ranker": RANKERS[name], "ndcg": one.ndcg[name], "weight": 3 if name == "model" else 1.2}
        for one in periods
        for name in names
        if name in one.ndcg
    ]
    colours = alt.Scale(domain=[RANKERS[name] for name in names], range=[*SERIES, "#555"])
    lines = layer("rows").encode(
        x=alt.X("start:T", title="The day on which the lists were made", scale=alt.Scale(type="utc")),
        y=alt.Y("ndcg:Q", title="NDCG@10 on the reviews of the period"),
        color=alt.Color("ranker:N", title=None, scale=colours),
    )
    chart = lines.mark_line().encode(strokeWidth=alt.StrokeWidth("weight:Q", scale=None)) + lines.mark_circle(opacity=1)
    fewest, most = min(one.users for one in periods), max(one.users for one in periods)
    key = f"Higher is better. A period has {fewest:,} to {most:,} users, so single points are noisy."
    return Figure(template(chart, 320), {"rows": rows}, key, 620)
