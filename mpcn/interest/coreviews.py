"""What other people's reviews say without their text: who reviewed what together, and when.

Co-reviews are worked out from the histories on each request, so no table of item by item is ever built.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mpcn.data.corpus import Corpus
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import latest_first
from mpcn.interest.constants import Constants
from mpcn.ragged import Ragged

DAY = 86_400
NOBODY = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Coreviews:
    """`without` names reviews of one item that must not count: a pair's own, and those that a what-if leaves out."""

    corpus: Corpus
    split_seed: int
    constants: Constants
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
        corpus, histories, rules = self.corpus, self._histories, self.constants
        heads = self._places.head(sources, min(rules.linking_reviews, self._places.lengths[sources].max(initial=0)))
        source, here = np.nonzero(heads >= 0)[0], heads[heads >= 0]
        author = corpus.pairs[histories.values[here], USER]
        first = np.maximum(histories.starts[author], here - rules.window)
        sizes = np.minimum(histories.starts[author + 1], here + rules.window + 1) - first
        there = np.arange(sizes.sum()) + np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        source, here, author = (np.repeat(column, sizes) for column in (source, here, author))
        kept = (there != here) & ~np.isin(histories.values[there], without)
        source, here, there, author = source[kept], here[kept], there[kept], author[kept]
        days = np.abs(corpus.time[histories.values[there]] - corpus.time[histories.values[here]]) / DAY
        # Without dates the order of a history is arbitrary, so it must not count.
        apart = np.abs(there - here) ** rules.places_apart * (1 + days) ** rules.days_apart
        nearness = np.where(there < here, 1, rules.earlier) / apart
        weight = np.where(np.isnan(days), rules.undated, nearness) * histories.lengths[author] ** -rules.author_reviews
        return source, histories.values[there], weight

    def coreview(self, sources: np.ndarray, without: np.ndarray = NOBODY) -> np.ndarray:
        """[row, item]: how closely people reviewed the row's item and this one together. Source -1 is unknown."""
        counts, rules = self.counts(without), self.constants
        distinct, rows = np.unique(sources, return_inverse=True)
        source, review, weight = self.links(distinct, without)
        cells = source * len(counts) + self.corpus.pairs[review, ITEM]
        sums = np.bincount(cells, weight, len(distinct) * len(counts)).reshape(-1, len(counts))
        linking = np.minimum(counts[distinct], rules.linking_reviews)[:, None]
        sizes = (linking + rules.few_linked) ** rules.source_reviews * (
            counts + rules.few_linked
        ) ** rules.target_reviews
        return np.sqrt(sums / sizes, dtype=np.float32)[rows]

    @cached_property
    def _dated(self) -> np.ndarray:
        return self._latest[~np.isnan(self.corpus.time[self._latest])]

    @cached_property
    def _edges(self) -> np.ndarray:
        times, rules = self.corpus.time[self._dated], self.constants
        return np.quantile(times, np.arange(1, rules.periods) / rules.periods) if len(times) else np.zeros(0)

    def _nearby(self, reviews: np.ndarray) -> np.ndarray:
        """[period, item]: these reviews, each weighted by how soon after the period it was written."""
        items, rules = len(self.corpus.id_indexes[ITEM]), self.constants
        cells = np.searchsorted(self._edges, self.corpus.time[reviews]) * items + self.corpus.pairs[reviews, ITEM]
        ahead = np.arange(rules.periods) - np.arange(rules.periods)[:, None]
        kernel = np.exp(-np.abs(ahead) / rules.reach) * np.where(ahead < 0, rules.before, 1)
        return (kernel @ np.bincount(cells, minlength=rules.periods * items).reshape(rules.periods, items)).astype(
            np.float32
        )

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
        return np.sqrt(
            self.nearby(times, without) / (self.counts(without) + self.constants.few_timed), dtype=np.float32
        )
