"""Replay real use: fit once on the past, and then for each period rank, score against what followed, and update."""

import json
from itertools import pairwise, product
from math import nan
from pathlib import Path
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from mpcn.config import Config
from mpcn.data.evidence import EvidenceIndex
from mpcn.data.prepare import assemble
from mpcn.errors import MPCNError
from mpcn.interest.counts import dates_at, today_of, written
from mpcn.interest.cuts import Cut, Cutter
from mpcn.interest.fitting import fit_ranker
from mpcn.interest.forecast import USERS, Trial, summed_up, tuned
from mpcn.interest.ranker import Ranker
from mpcn.interest.report import RANKERS, Forecast
from mpcn.intervals import Interval
from mpcn.reading.dates import parse_dates
from mpcn.reading.reviews import Reviews, read_reviews
from mpcn.records import plain
from mpcn.store.files import check_results_folder, spare, write_file
from mpcn.store.table import to_csv
from mpcn.streams import bar
from mpcn.training.pipeline import settings_of
from mpcn.view.figure import Figure, layer
from mpcn.view.style import SERIES

STEPS = {"week": {"weeks": 1}, "month": {"months": 1}, "quarter": {"months": 3}, "year": {"years": 1}}
FIRST_SHARE = 0.8  # of the dates, before the first period
ENOUGH_PERIODS = 4
FEWEST_REVIEWS = 20  # to fit on


def _edges(start: float, end: float, every: str) -> list[float]:
    first, edges = pd.Timestamp(start, unit="s"), [start]
    while edges[-1] < end:  # counted from the first, so that the 31st comes back after a short month
        step = pd.DateOffset(**{unit: count * len(edges) for unit, count in STEPS[every].items()})
        edges.append(min((first + step).timestamp(), end))
    return edges


def periods(reviews: Reviews, start: Any, every: str | None, date_order: str | None) -> list[tuple[float, float]]:
    if every not in (None, *STEPS):
        raise MPCNError(f"--every must be {', '.join(STEPS)}, not {every!r}.")
    times = reviews.table["time"].to_numpy()
    if today_of(times) is None:
        raise MPCNError("A backtest needs dates, and these reviews have none. Name their column with --time-col.")
    first, end = dates_at(times, np.array([FIRST_SHARE, 1])).tolist()
    first = pd.Timestamp(first, unit="s").normalize().timestamp()
    if start is not None:
        try:
            (first,) = parse_dates(pd.Series([str(start)], dtype="str"), date_order, {}, [])
        except MPCNError:
            first = np.nan
    if np.isnan(first):
        raise MPCNError(f"--from must be a date such as 2024-01-31, not {start!r}.")
    if first >= end or np.sum(times < first) < FEWEST_REVIEWS:
        raise MPCNError(
            f"A backtest needs {FEWEST_REVIEWS} reviews before {written(first)} and some after it, but they run from "
            f"{written(np.nanmin(times))} to {written(end - 1)}. Give --from a date well between those."
        )
    longest = next((name for name in reversed(STEPS) if len(_edges(first, end, name)) > ENOUGH_PERIODS), "week")
    return list(pairwise(_edges(first, end, every or longest)))


class Replay:
    """Each day's corpus is made of the rows before it, so nothing later can reach a list."""

    def __init__(self, reviews: Reviews, config: Config, least: int, start: float) -> None:
        self.reviews, self.config, self.least = reviews, config, least
        cutter = Cutter(corpus := assemble(reviews.before(start, least))[0], config)
        self.first, self.settings = fit_ranker(corpus, cutter), tuned(corpus, cutter)

    def ranker(self, day: float) -> Ranker:
        """As an update leaves it: the weights and the words stay, and the reviews and today move on."""
        corpus = assemble(self.reviews.before(day, self.least))[0]
        index = EvidenceIndex(corpus, self.config.max_reviews, self.config.split_seed)
        return Ranker.of(index, self.first.words, self.first.formula)

    def trial(self, start: float, end: float) -> Trial | None:
        """None where no known user reviewed a known item in this period."""
        later = self.reviews.before(end).table.query("time >= @start")
        if later.empty:
            return None
        ranker = self.ranker(start)
        cut = Cut.of(ranker, ranker.index.corpus.pairs_of(later), later["rating"].to_numpy(), USERS)
        return Trial.of(cut, self.settings) if len(cut.users) else None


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
    return Figure(chart.properties(width=620, height=320), {"rows": rows}, key)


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
                scored.append(trial)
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
