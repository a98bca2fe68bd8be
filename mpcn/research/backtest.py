"""A backtest as a table, a chart and files."""

import json
from itertools import product
from math import nan
from pathlib import Path
from typing import Any

import altair as alt
import pandas as pd

from mpcn.config import Config
from mpcn.errors import MPCNError
from mpcn.interest.backtest import Replay, periods
from mpcn.interest.forecast import summed_up
from mpcn.interest.report import RANKERS, Forecast
from mpcn.intervals import Interval
from mpcn.reading.reviews import read_reviews
from mpcn.records import plain
from mpcn.store.files import check_results_folder, spare, write_file
from mpcn.store.table import to_csv
from mpcn.streams import bar
from mpcn.training.pipeline import settings_of
from mpcn.view.figure import Figure, layer
from mpcn.view.style import SERIES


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
    return Figure(chart, {"rows": rows}, key, 620, 320)


def _table(found: list[Forecast]) -> pd.DataFrame:
    columns = ["start", "end", "ranker", "users", "ndcg", "ndcg_liked", "coverage", "lead", "lead_low", "lead_high"]
    rows = []
    for one, name in product(found, RANKERS):
        if name in one.ndcg:
            lead = one.lead.get(name, Interval(nan, nan, nan))
            scores = one.ndcg[name], one.ndcg_liked[name], one.coverage[name], lead.mean, lead.low, lead.high
            rows.append((one.start, one.end, name, one.users, *scores))
    return pd.DataFrame(rows, columns=columns).astype({"ndcg_liked": float})


def backtest(
    reviews: str | Path | pd.DataFrame,
    *,
    start: Any = None,
    every: str | None = None,
    out: str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """A row for each period and ranker; `attrs` has the figures over all periods. `options` are those of `train`.

    Lists do not depend on the rating network, so none is trained, and `device` and its settings change nothing.
    """
    reading, settings = settings_of(options)
    config = Config.of(**settings)
    if not config.interest:
        raise MPCNError("A backtest judges interest, which these settings leave out. Add --interest.")
    if folder := Path(out).expanduser() if out else None:
        check_results_folder(folder, "backtest")
        files = (folder / f"backtest.{suffix}" for suffix in ("csv", "json", "svg"))
        spare(files, (reviews, reading.titles, reading.items))
        folder.mkdir(parents=True, exist_ok=True)
    rows = read_reviews(reviews, reading, repeats=True)
    spans, scored, found = periods(rows, start, every, reading.date_order), [], []
    with bar("Fitting", len(spans), "period", progress) as shown:
        replay = Replay(rows, config, reading.min_reviews, spans[0][0])
        shown.set_description("Replaying")
        for span in spans:
            if trial := replay.trial(*span):
                scored.append(trial.scored())
                found.append(summed_up(scored[-1:], *span, replay.settings))
            shown.update()
    if not found:
        raise MPCNError("No user with an earlier review reviewed a known item in these periods. Try an earlier --from.")
    table, overall = _table(found), summed_up(scored, spans[0][0], spans[-1][1], replay.settings)
    table.attrs = plain(overall) | {"fitted": replay.first.formula.fitted, "periods": plain(found)}
    if folder:
        write_file(folder / "backtest.csv", to_csv(table))
        write_file(folder / "backtest.json", json.dumps(table.attrs, indent=1))
        write_file(folder / "backtest.svg", over_time(found).file(".svg"))
    return table
