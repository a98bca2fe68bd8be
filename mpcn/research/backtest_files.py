"""A backtest's results as a table, a figure and files."""

import json
from collections.abc import Iterable
from itertools import product
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from mpcn.interest.report import RANKERS, Forecast
from mpcn.intervals import Interval
from mpcn.store.files import check_results_folder, spare, write_file
from mpcn.store.table import to_csv
from mpcn.view.style import SERIES


def _over_time(periods: list[Forecast]) -> bytes:
    """As SVG."""
    import altair as alt

    from mpcn.view.figure import Figure, layer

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
    fewest = min(one.users for one in periods)
    most = max(one.users for one in periods)
    key = f"Higher is better. A period has {fewest:,} to {most:,} users, so single points are noisy."
    return Figure(chart.properties(width=620, height=320), {"rows": rows}, key).file(".svg")


def table_of(found: list[Forecast]) -> pd.DataFrame:
    columns = ["start", "end", "ranker", "users", "ndcg", "ndcg_liked", "coverage", "lead", "lead_low", "lead_high"]
    rows = []
    for one, name in product(found, RANKERS):
        if name in one.ndcg:
            lead = one.lead.get(name, Interval(nan, nan, nan))
            scores = one.ndcg[name], one.ndcg_liked[name], one.coverage[name], lead.mean, lead.low, lead.high
            rows.append((one.start, one.end, name, one.users, *scores))
    return pd.DataFrame(rows, columns=columns).astype({"ndcg_liked": float})


def make_room(folder: Path, inputs: Iterable[Any]) -> None:
    """Before the work starts. No file may replace one of the `inputs`."""
    check_results_folder(folder, "backtest")
    spare((folder / f"backtest.{suffix}" for suffix in ("csv", "json", "svg")), inputs)
    folder.mkdir(parents=True, exist_ok=True)


def write(folder: Path, table: pd.DataFrame, periods: list[Forecast]) -> None:
    write_file(folder / "backtest.csv", to_csv(table))
    write_file(folder / "backtest.json", json.dumps(table.attrs, indent=1))
    write_file(folder / "backtest.svg", _over_time(periods))
