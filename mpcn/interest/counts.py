"""What reviews say without their text: who reviewed what together, how often, and when."""

import time
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.split import TEST, TRAIN, latest_first
from mpcn.interest.formula import DAY, Formula
from mpcn.ragged import Ragged

# Co-reviews are worked out from the histories on each request, so no table of item by item is ever built.

# These are added to an item's number of reviews, so that a handful proves little.
FEW_LINKED = 3
FEW_TIMED = 10
FEW_RATED = 5
FEW_RECENT = 0.3

HALF_LIVES = (7, 30, 365)  # in days, of the counts of recent reviews
WINDOW = 20  # two reviews by one author are linked if at most this many places apart
LINKING_REVIEWS = 1000  # of an item, the latest; this bounds the work for a bestseller
BACKWARD = 0.7  # a link to what the author reviewed before, beside one to what came after
UNDATED = 0.25  # the weight of a link that lacks a date

# A link's weight is divided by each of these quantities to the given power.
PLACES_APART = 0.5
DAYS_APART = 0.15
AUTHOR_REVIEWS = 0.25
SOURCE_REVIEWS = 0.5
TARGET_REVIEWS = 0.25

PERIODS = 100  # timing cuts the calendar into this many, each with as many reviews
REACH = 2.0  # periods, over which timing fades
BEFORE = 0.1  # the weight of the periods before a date, beside those after it
_AHEAD = np.arange(PERIODS) - np.arange(PERIODS)[:, None]
_SOON = np.exp(-np.abs(_AHEAD) / REACH) * np.where(_AHEAD < 0, BEFORE, 1)  # [period, a review's period]
NOBODY = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Coreviews:
    """`without` names reviews of one item that must not count: a pair's own, and those that a what-if leaves out."""

    corpus: Corpus
    split_seed: int
    counted: np.ndarray  # [review]: whether it takes part

    @cached_property
    def _latest(self) -> np.ndarray:
        order = latest_first(self.corpus.time, self.corpus.keys, self.split_seed)
        return order[self.counted[order]]

    @cached_property
    def _histories(self) -> Ragged:
        return Ragged.grouped(self._latest, self.corpus.pairs[self._latest, USER], len(self.corpus.id_indexes[USER]))

    @cached_property
    def _places(self) -> Ragged:
        """For each item, where its reviews stand in the histories, latest first."""
        place = np.zeros(len(self.corpus), np.int64)
        place[self._histories.values] = np.arange(len(self._latest))
        return Ragged.grouped(
            place[self._latest], self.corpus.pairs[self._latest, ITEM], len(self.corpus.id_indexes[ITEM])
        )

    def counts(self, without: np.ndarray = NOBODY) -> np.ndarray:
        """[item]: its counted reviews."""
        counts = self._places.lengths
        return counts - np.bincount(self.corpus.pairs[without, ITEM], minlength=len(counts))

    def links(self, sources: np.ndarray, without: np.ndarray = NOBODY) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each link from a source item's review to another by its author: the source, that review and a weight."""
        corpus = self.corpus
        histories = self._histories
        heads = self._places.head(sources, min(LINKING_REVIEWS, self._places.lengths[sources].max(initial=0)))
        source = np.nonzero(heads >= 0)[0]
        here = heads[heads >= 0]
        author = corpus.pairs[histories.values[here], USER]
        first = np.maximum(histories.starts[author], here - WINDOW)
        sizes = np.minimum(histories.starts[author + 1], here + WINDOW + 1) - first
        there = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        source, here, author = (np.repeat(column, sizes) for column in (source, here, author))
        kept = (there != here) & ~np.isin(histories.values[there], without)
        source = source[kept]
        here = here[kept]
        there = there[kept]
        author = author[kept]
        days = np.abs(corpus.time[histories.values[there]] - corpus.time[histories.values[here]]) / DAY
        # Without dates the order of a history is arbitrary, so it must not count.
        apart = np.abs(there - here) ** PLACES_APART * (1 + days) ** DAYS_APART
        nearness = np.where(there < here, 1, BACKWARD) / apart
        weight = np.where(np.isnan(days), UNDATED, nearness) * histories.lengths[author] ** -AUTHOR_REVIEWS
        return source, histories.values[there], weight

    def coreview(self, sources: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: how closely people reviewed the row's item and this one together. Source -1 is unknown."""
        counts = self.counts(without)
        distinct, rows = np.unique(sources, return_inverse=True)
        source, review, weight = self.links(distinct, without)
        cells = source * len(counts) + self.corpus.pairs[review, ITEM]
        sums = np.bincount(cells, weight, len(distinct) * len(counts)).reshape(-1, len(counts))
        linking = np.minimum(counts[distinct], LINKING_REVIEWS)[:, None]
        sizes = (linking + FEW_LINKED) ** SOURCE_REVIEWS * (counts + FEW_LINKED) ** TARGET_REVIEWS
        return np.sqrt(sums / sizes, dtype=np.float32)[rows]

    @cached_property
    def _dated(self) -> np.ndarray:
        return self._latest[~np.isnan(self.corpus.time[self._latest])]

    @cached_property
    def _edges(self) -> np.ndarray:
        times = self.corpus.time[self._dated]
        return np.quantile(times, np.arange(1, PERIODS) / PERIODS) if len(times) else np.zeros(0)

    @cached_property
    def _nearby(self) -> np.ndarray:
        """[period, item]: its reviews, each weighted by how soon after the period it was written."""
        items = len(self.corpus.id_indexes[ITEM])
        dated = self._dated
        cells = np.searchsorted(self._edges, self.corpus.time[dated]) * items + self.corpus.pairs[dated, ITEM]
        return (_SOON @ np.bincount(cells, minlength=PERIODS * items).reshape(PERIODS, items)).astype(np.float32)

    def nearby(self, times: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: the item's reviews from about the row's date and soon after it. 0 for an undated row."""
        periods = np.searchsorted(self._edges, np.nan_to_num(times))
        found = self._nearby[periods]
        for review in without[~np.isnan(self.corpus.time[without])]:
            own = _SOON[periods, np.searchsorted(self._edges, self.corpus.time[review])]
            found[:, self.corpus.pairs[review, ITEM]] -= own.astype(np.float32)
        return found.clip(0) * np.isfinite(times)[:, None]

    def timing(self, times: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: as a share of the item's reviews, so that popularity is not counted twice."""
        return np.sqrt(self.nearby(times, without) / (self.counts(without) + FEW_TIMED), dtype=np.float32)


STRAYS = 3  # so many dates alone, long after all the others, are taken for slips
LEAST_GAP = 30 * DAY
USUAL_REVIEWS = 100  # a gap is long if this many reviews took less time


def today_of(times: np.ndarray) -> float | None:
    """The latest date that can be trusted: not in the future, and no stray."""
    times = np.sort(times[times <= time.time() + DAY])
    for first in range(max(USUAL_REVIEWS, len(times) - STRAYS), len(times)):
        if times[first] - times[first - 1] > max(LEAST_GAP, times[first - 1] - times[first - USUAL_REVIEWS]):
            return float(times[first - 1])
    return float(times[-1]) if len(times) else None


def dates_at(times: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The dates before which these shares of the trusted reviews lie. From a share of 1 on, it is just after today."""
    today = today_of(times)
    assert today is not None
    return np.where(
        shares < 1 - 1e-9, np.quantile(times[times <= today], shares.clip(0, 1), method="higher"), today + 1
    )


def knowing(corpus: Corpus, known: np.ndarray) -> Corpus:
    """With only these reviews in training, and so in any evidence, count or weight."""
    return replace(corpus, part=np.where(known, TRAIN, TEST).astype(np.int8), fixed_scale=None)


def written(moment: float) -> str:
    return pd.Timestamp(int(moment), unit="s").date().isoformat()


KINDS = ("popularity", "rating", "novelty", "trend")
DATED = 2  # the kinds from here on depend on today's date
MONTH = 30
YEAR = 365


class Tally(NamedTuple):
    """Each is [item]."""

    reviews: np.ndarray
    supporting: np.ndarray  # those that are not rated low
    stars: np.ndarray  # the sum of all their ratings
    days: np.ndarray  # since the first review, or NaN
    recent: np.ndarray  # [half-life, item] supporting reviews, each fading with its age
    this_month: np.ndarray
    this_year: np.ndarray

    @classmethod
    def of(cls, formula: Formula, items: np.ndarray, ratings: np.ndarray, times: np.ndarray, size: int) -> "Tally":
        """A date after today is not believed."""
        ages = ((np.nan if formula.today is None else formula.today) - times) / DAY
        dated = ages >= 0
        supporting = formula.supports(ratings)
        days = np.full(size, np.nan)
        ages = np.where(dated, ages, np.inf)
        np.fmax.at(days, items[dated], ages[dated])
        summed = partial(np.bincount, items, minlength=size)
        recent = np.array([summed(supporting * 0.5 ** (ages / life)) for life in HALF_LIVES])
        return cls(
            summed(None), summed(supporting), summed(ratings), days, recent, summed(ages < MONTH), summed(ages < YEAR)
        )

    def features(self, mean: float) -> np.ndarray:
        """[feature, item], in the order of `weights`."""
        above_mean = (self.stars - mean * self.reviews) / (self.reviews + FEW_RATED)
        return np.vstack(
            [np.log1p(self.supporting), above_mean, -np.log1p(self.days), np.log(self.recent + FEW_RECENT)]
        )


def weights(formula: Formula) -> np.ndarray:
    return np.array([formula.popularity, formula.mean_rating, formula.novelty, *formula.trend])


def points(formula: Formula, features: np.ndarray) -> np.ndarray:
    """[kind, item]. The half-lives add up to one part."""
    return np.add.reduceat(weights(formula)[:, None] * features, np.arange(len(KINDS)))
