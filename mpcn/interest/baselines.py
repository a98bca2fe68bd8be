"""The usual ways to rank items without pointers. Each sees the reviews that the model sees, low ratings included."""

import weakref
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from itertools import product

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from mpcn.data import ITEM, USER
from mpcn.data.hashing import gumbel, mix
from mpcn.data.split import TRAIN, latest_first
from mpcn.interest.counts import Coreviews, today_of
from mpcn.interest.formula import DAY
from mpcn.interest.ranker import Ranker
from mpcn.ragged import lengths_of, summing

Scores = Callable[[np.ndarray], np.ndarray]  # users to [user, item]

MOST_ITEMS = 4000  # item-kNN and EASE need a dense table of item by item
TABLED = ("item_knn", "ease", "ease_recent")
FADINGS = (0.0, 0.5, 1.0)  # a review counts (1 + how many are later) to the power of minus this
PENALTIES = (30, 100, 300, 1000, 5000)
POPULARITY = (0, 0.003, 0.01, 0.03, 0.1)  # its weight beside the cosine of words
HALF_LIVES = (3, 7, 14, 30, 90, 180, 365, 730)  # in days


class Baselines:
    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker
        self.corpus = ranker.index.corpus
        self.counts = ranker.tally.reviews.astype(np.float32)
        self._train = self.corpus.rows(TRAIN)
        self._timing = Coreviews(self.corpus, ranker.index.split_seed, self.corpus.part == TRAIN)
        # Neighbouring variants share their costly part, so small caches are enough. They hold this object weakly:
        # a reference cycle would keep its ranker in memory until the next garbage collection.
        weak = weakref.proxy(self)
        self._table = lru_cache(2)(lambda build, *settings: build(weak, *settings))
        self._base = lru_cache(12)(lambda work, users, *settings: work(weak, np.frombuffer(users, np.int64), *settings))

    def family(self, name: str) -> dict[str, Scores]:
        """Its variants, by their settings in words. Empty where the catalogue is too large."""
        if name in TABLED and len(self.counts) > MOST_ITEMS:
            return {}
        variants: dict[str, dict[str, Scores]] = {
            "random": {"": lambda users: gumbel(mix(users[:, None], self.corpus.id_indexes[ITEM].keys))},
            "popularity": {"": lambda users: np.tile(self.counts, (len(users), 1))},
            "trending": {"": self._trending},
            "recent_popularity": {f"half-life {days} days": partial(self._recent, days) for days in HALF_LIVES},
            "item_knn": {
                f"shrinkage {shrinkage}, {most or 'all'} neighbours, recency {fading:g}": partial(
                    self._through, (Baselines._neighbours, shrinkage, most), fading
                )
                for shrinkage, most, fading in product((10, 100), (100, 0), FADINGS)
            },
            "ease": {
                f"penalty {penalty}, recency {fading:g}": partial(self._through, (Baselines._ease, penalty), fading)
                for penalty, fading in product(PENALTIES, FADINGS)
            },
            "ease_recent": {
                f"penalty {penalty}, half-life {days} days, weight {weight:g}": partial(
                    self._blend, penalty, days, weight
                )
                for penalty, days, weight in product((100, 1000), (7, 30, 90, 365), (0.5, 1, 2, 4, 8))
            },
            "tfidf": {f"popularity weight {weight:g}": partial(self._profiles, weight) for weight in POPULARITY},
        }
        return variants[name]

    def _trending(self, users: np.ndarray) -> np.ndarray:
        """Popularity around the date of the user's latest review."""
        latest = self.ranker.index.of_side(USER, users)[:, 0]
        return self._timing.nearby(np.where(latest >= 0, self.corpus.time[latest], np.nan)) + 1e-6 * self.counts

    def _lately(self, days: float) -> np.ndarray:
        times = self.corpus.time[self._train]
        ages = ((today_of(times) or np.nan) - times) / DAY
        weights = 0.5 ** (np.where(ages >= 0, ages, np.inf) / days)
        return np.bincount(self.corpus.pairs[self._train, ITEM], weights, len(self.counts))

    def _recent(self, days: float, users: np.ndarray) -> np.ndarray:
        return np.tile(self._lately(days) + 1e-12 * self.counts, (len(users), 1))

    @cached_property
    def _histories(self) -> dict[float, csr_array]:
        """[user, item], by fading."""
        corpus = self.corpus
        order = latest_first(corpus.time, corpus.keys, self.ranker.index.split_seed)
        order = order[corpus.part[order] == TRAIN]
        users, items = corpus.pairs[order[np.argsort(corpus.pairs[order, USER], kind="stable")]].T
        ages = np.arange(len(users)) - np.searchsorted(users, users)
        shape = len(corpus.id_indexes[USER]), len(self.counts)
        return {fading: csr_array(((1.0 + ages) ** -fading, (users, items)), shape, np.float32) for fading in FADINGS}

    @cached_property
    def _together(self) -> np.ndarray:
        return (self._histories[0].T @ self._histories[0]).toarray()

    def _through(self, table: tuple, fading: float, users: np.ndarray) -> np.ndarray:
        """Each user's history times a table of item by item, which is given as its method and settings."""
        return self._histories[fading][users] @ self._table(*table) + 1e-9 * self.counts

    def _neighbours(self, shrinkage: float, most: int) -> np.ndarray:
        table = self._together / (np.sqrt(np.outer(self.counts, self.counts)) + shrinkage)
        if 0 < most < len(table):
            table *= table >= np.partition(table, -most, 1)[:, -most, None]
        np.fill_diagonal(table, 0)
        return table

    def _ease(self, penalty: float) -> np.ndarray:
        """Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019."""
        inverse = inv(self._together + penalty * np.eye(len(self.counts), dtype=np.float32))
        table = np.ascontiguousarray(-inverse / inverse.diagonal())
        np.fill_diagonal(table, 0)
        return table

    def _standard_ease(self, users: np.ndarray, penalty: float) -> np.ndarray:
        scores = self._through((Baselines._ease, penalty), 0, users)
        return scores / (scores[:, self.counts > 0].std(1, keepdims=True) + 1e-9)

    def _blend(self, penalty: float, days: float, weight: float, users: np.ndarray) -> np.ndarray:
        lately = weight * np.log(self._lately(days) + 0.1).astype(np.float32)
        return self._base(Baselines._standard_ease, users.tobytes(), penalty) + lately

    def _cosines(self, users: np.ndarray) -> np.ndarray:
        ranker = self.ranker
        evidence = self.ranker.index.of_side(USER, users)
        vectors = ranker.words.of_reviews(self.corpus, evidence[evidence >= 0])
        profiles = summing(np.nonzero(evidence >= 0)[0], len(users)) @ vectors
        sizes = lengths_of(profiles) + 1e-9
        return ranker.profiles.matches(profiles) / sizes[:, None] / ranker.profiles.lengths

    def _profiles(self, weight: float, users: np.ndarray) -> np.ndarray:
        """The cosine between all of a user's words and all of an item's, with the model's own word weights."""
        return self._base(Baselines._cosines, users.tobytes()) + weight * np.log1p(self.counts)
