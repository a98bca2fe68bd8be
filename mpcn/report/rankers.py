"""The usual ways to rank items without pointers. Each sees the training reviews, and is tuned on validation."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import product

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from mpcn.data.hashing import gumbel, mix
from mpcn.data.sides import USER
from mpcn.data.split import TRAIN, latest_first
from mpcn.interest.ranker import Ranker, one_side

Scores = Callable[[np.ndarray], np.ndarray]  # users to [user, item]
Variants = Iterator[tuple[str, Scores]]  # each with its settings in words

MOST_ITEMS = 4000  # item-kNN and EASE need a dense table of item by item
FADINGS = (0.0, 0.5, 1.0)  # a review counts (1 + how many are later) to the power of minus this


class Baselines:
    def __init__(self, ranker: Ranker) -> None:
        self.ranker, self.corpus = ranker, ranker.engine.corpus
        self.counts = ranker.coreviews.counts().astype(np.float32)

    def families(self) -> dict[str, Variants | None]:
        """None where the catalogue is too large."""
        fits = len(self.counts) <= MOST_ITEMS
        return {
            "random": iter([("", self._random)]),
            "popularity": iter([("", lambda users: np.tile(self.counts, (len(users), 1)))]),
            "trending": iter([("", self._trending)]),
            "item_knn": self._neighbours() if fits else None,
            "ease": self._ease() if fits else None,
            "tfidf": self._profiles(),
        }

    def _random(self, users: np.ndarray) -> np.ndarray:
        return gumbel(mix(users[:, None], np.arange(len(self.counts))))

    def _trending(self, users: np.ndarray) -> np.ndarray:
        """Popularity around the date of the user's latest review."""
        latest = one_side(self.ranker.engine, USER, users)[:, 0]
        return (
            self.ranker.coreviews.nearby(np.where(latest >= 0, self.corpus.time[latest], np.nan)) + 1e-6 * self.counts
        )

    @cached_property
    def _histories(self) -> dict[float, csr_array]:
        """[user, item], by fading."""
        corpus = self.corpus
        order = latest_first(corpus.time, corpus.keys, self.ranker.engine.config.split_seed)
        order = order[corpus.part[order] == TRAIN]
        users, items = corpus.pairs[order[np.argsort(corpus.pairs[order, USER], kind="stable")]].T
        ages = np.arange(len(users)) - np.searchsorted(users, users)
        shape = len(corpus.id_indexes[USER]), len(self.counts)
        return {fading: csr_array(((1.0 + ages) ** -fading, (users, items)), shape, np.float32) for fading in FADINGS}

    @cached_property
    def _together(self) -> np.ndarray:
        return (self._histories[0].T @ self._histories[0]).toarray()

    def _through(self, table: np.ndarray, settings: str) -> Variants:
        np.fill_diagonal(table, 0)
        for fading, history in self._histories.items():
            scores = partial(lambda users, history: history[users] @ table + 1e-9 * self.counts, history=history)
            yield f"{settings}, recency {fading:g}", scores

    def _neighbours(self) -> Variants:
        for shrinkage, most in product((10, 100), (100, MOST_ITEMS)):
            table = self._together / (np.sqrt(np.outer(self.counts, self.counts)) + shrinkage)
            if most < len(table):
                table *= table >= np.partition(table, -most, 1)[:, -most, None]
            yield from self._through(table, f"shrinkage {shrinkage}, {most if most < len(table) else 'all'} neighbours")

    def _ease(self) -> Variants:
        """Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019."""
        for penalty in (30, 100, 300, 1000, 5000):
            inverse = inv(self._together + penalty * np.eye(len(self.counts), dtype=np.float32))
            yield from self._through(np.ascontiguousarray(-inverse / inverse.diagonal()), f"penalty {penalty}")

    def _profiles(self) -> Variants:
        """The cosine between all of a user's words and all of an item's, with the model's own word weights."""
        ranker, known = self.ranker, dict[bytes, np.ndarray]()
        lengths = np.sqrt(ranker.item_text.power(2).sum(0)) + 1e-9

        def cosines(users: np.ndarray) -> np.ndarray:
            if users.tobytes() not in known:
                evidence = one_side(ranker.engine, USER, users)
                owners = np.nonzero(evidence >= 0)[0]
                adding = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (len(users), len(owners)))
                profiles = adding.astype(np.float32) @ ranker.words.vectors(self.corpus.texts(evidence[evidence >= 0]))
                sizes = np.sqrt(profiles.power(2).sum(1))[:, None] + 1e-9
                known[users.tobytes()] = (profiles @ ranker.item_text).toarray() / sizes / lengths
            return known[users.tobytes()]

        for weight in (0.0, 0.003, 0.01, 0.03, 0.1):
            scores = partial(lambda users, weight: cosines(users) + weight * np.log1p(self.counts), weight=weight)
            yield f"popularity weight {weight:g}", scores
