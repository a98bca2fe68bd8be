"""Replay real use: fit once on the past, and then for each period rank, score against what followed, and update."""

from itertools import pairwise
from pathlib import Path
from typing import Any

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
from mpcn.reading.dates import parse_dates
from mpcn.reading.reviews import Reviews, read_reviews
from mpcn.records import plain
from mpcn.research import backtest_files
from mpcn.streams import bar
from mpcn.training.plan import settings_of

STEPS = {"week": {"weeks": 1}, "month": {"months": 1}, "quarter": {"months": 3}, "year": {"years": 1}}
FIRST_SHARE = 0.8  # of the dates, before the first period
ENOUGH_PERIODS = 4
FEWEST_REVIEWS = 20  # to fit on


def _edges(start: float, end: float, every: str) -> list[float]:
    first = pd.Timestamp(start, unit="s")
    edges = [start]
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
        self.reviews = reviews
        self.config = config
        self.least = least
        corpus, _ = assemble(reviews.before(start, least))
        cutter = Cutter(corpus, config)
        self.first = fit_ranker(corpus, cutter)
        self.settings = tuned(corpus, cutter)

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
    folder = Path(out).expanduser() if out else None
    if folder:
        backtest_files.make_room(folder, (reviews, reading.titles, reading.items))

    rows = read_reviews(reviews, reading, repeats=True)
    spans = periods(rows, start, every, reading.date_order)
    trials = []
    found = []
    with bar("Fitting", len(spans), "period", progress) as shown:
        replay = Replay(rows, config, reading.min_reviews, spans[0][0])
        shown.set_description("Replaying")
        for span in spans:
            trial = replay.trial(*span)
            if trial:
                trials.append(trial)
                found.append(summed_up([trial], *span, replay.settings))
            shown.update()
    if not found:
        raise MPCNError("No user with an earlier review reviewed a known item in these periods. Try an earlier --from.")

    overall = summed_up(trials, spans[0][0], spans[-1][1], replay.settings)
    table = backtest_files.table_of(found)
    table.attrs = plain(overall) | {"fitted": replay.first.formula.fitted, "periods": plain(found)}
    if folder:
        backtest_files.write(folder, table, found)
    return table
