"""What other people's training reviews say without their text: who reviewed what together, and when.

Co-reviews are worked out from the histories on each request, so no table of item by item is ever built. The constants
and exponents were chosen on validation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mpcn.data.corpus import Corpus
from mpcn.data.ragged import Ragged
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import TRAIN, latest_first

WINDOW = 20  # two reviews by one author are linked if at most this many places apart
LINKING_REVIEWS = 1000  # of an item, the latest; this bounds the work for a bestseller
EARLIER = 0.7  # a link to what the author reviewed before, beside one to what came after
PERIODS = 100  # each holds as many reviews
REACH = 2.0  # periods
BEFORE = 0.1  # the weight of the periods before a date, beside those after it
UNDATED = 0.25  # the weight of a link that lacks a date
FEW_LINKED, FEW_TIMED = 3, 10  # added to an item's count, so that a handful of reviews proves little
DAY = 86_400
NOBODY = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Habits:
    """`without` names reviews of one item that must not count: a pair's own, and those that a what-if leaves out."""

    corpus: Corpus
    split_seed: int

    @cached_property
    def _latest(self) -> np.ndarray:
        order = latest_first(self.corpus.time, self.corpus.keys, self.split_seed)
        return order[self.corpus.part[order] == TRAIN]

    @cached_property
    def _histories(self) -> Ragged:
        return Ragged.grouped(self._latest, self.corpus.pairs[self._latest, USER], len(self.corpus.rosters[USER]))

    @cached_property
    def _places(self) -> Ragged:
        """For each item, where its reviews stand in the histories, latest first."""
        place = np.zeros(len(self.corpus), np.int64)
        place[self._histories.values] = np.arange(len(self._latest))
        return Ragged.grouped(
            place[self._latest], self.corpus.pairs[self._latest, ITEM], len(self.corpus.rosters[ITEM])
        )

    def counts(self, without: np.ndarray = NOBODY) -> np.ndarray:
        """[item]: its training reviews."""
        counts = self._places.lengths
        return counts - np.bincount(self.corpus.pairs[without, ITEM], minlength=len(counts))

    def links(self, sources: np.ndarray, without: np.ndarray = NOBODY) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each link from a source item's review to another by its author: the source, that review and a weight."""
        corpus, histories = self.corpus, self._histories
        heads = self._places.head(sources, min(LINKING_REVIEWS, self._places.lengths[sources].max(initial=0)))
        source, here = np.nonzero(heads >= 0)[0], heads[heads >= 0]
        author = corpus.pairs[histories.values[here], USER]
        first = np.maximum(histories.starts[author], here - WINDOW)
        sizes = np.minimum(histories.starts[author + 1], here + WINDOW + 1) - first
        there = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        source, here, author = (np.repeat(column, sizes) for column in (source, here, author))
        kept = (there != here) & ~np.isin(histories.values[there], without)
        source, here, there, author = source[kept], here[kept], there[kept], author[kept]
        days = np.abs(corpus.time[histories.values[there]] - corpus.time[histories.values[here]]) / DAY
        # Without dates the order of a history is arbitrary, so it must not count.
        nearness = np.where(there < here, 1, EARLIER) * np.abs(there - here) ** -0.5 * (1 + days) ** -0.15
        weight = np.where(np.isnan(days), UNDATED, nearness) * histories.lengths[author] ** -0.25
        return source, histories.values[there], weight

    def coreview(self, sources: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: how closely people reviewed the row's item and this one together. Source -1 is unknown."""
        counts = self.counts(without)
        distinct, rows = np.unique(sources, return_inverse=True)
        source, review, weight = self.links(distinct, without)
        cells = source * len(counts) + self.corpus.pairs[review, ITEM]
        sums = np.bincount(cells, weight, len(distinct) * len(counts)).reshape(-1, len(counts))
        linking = np.minimum(counts[distinct], LINKING_REVIEWS)[:, None]
        return np.sqrt(sums / ((linking + FEW_LINKED) ** 0.5 * (counts + FEW_LINKED) ** 0.25), dtype=np.float32)[rows]

    @cached_property
    def _dated(self) -> np.ndarray:
        return self._latest[~np.isnan(self.corpus.time[self._latest])]

    @cached_property
    def _edges(self) -> np.ndarray:
        times = self.corpus.time[self._dated]
        return np.quantile(times, np.arange(1, PERIODS) / PERIODS) if len(times) else np.zeros(0)

    def _nearby(self, reviews: np.ndarray) -> np.ndarray:
        """[period, item]: these reviews, each weighted by how soon after the period it was written."""
        items = len(self.corpus.rosters[ITEM])
        cells = np.searchsorted(self._edges, self.corpus.time[reviews]) * items + self.corpus.pairs[reviews, ITEM]
        ahead = np.arange(PERIODS) - np.arange(PERIODS)[:, None]
        kernel = np.exp(-np.abs(ahead) / REACH) * np.where(ahead < 0, BEFORE, 1)
        return (kernel @ np.bincount(cells, minlength=PERIODS * items).reshape(PERIODS, items)).astype(np.float32)

    @cached_property
    def _all_nearby(self) -> np.ndarray:
        return self._nearby(self._dated)

    def nearby(self, times: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: the item's reviews from about the row's date and soon after it. 0 for an undated row."""
        periods = np.searchsorted(self._edges, np.nan_to_num(times))
        found = self._all_nearby[periods]
        if len(without := without[~np.isnan(self.corpus.time[without])]):
            found = (found - self._nearby(without)[periods]).clip(0)
        return found * np.isfinite(times)[:, None]

    def timing(self, times: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: as a share of the item's reviews, so that popularity is not counted twice."""
        return np.sqrt(self.nearby(times, without) / (self.counts(without) + FEW_TIMED), dtype=np.float32)
