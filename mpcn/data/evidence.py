"""Which reviews a pair may be explained by. Every rule against leakage lives here."""

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.split import TRAIN, latest_first
from mpcn.ragged import Ragged


class EvidenceIndex:
    def __init__(self, corpus: Corpus, max_reviews: int, split_seed: int) -> None:
        self.corpus = corpus
        self.max_reviews, self.split_seed = max_reviews, split_seed
        order = latest_first(corpus.time, corpus.keys, split_seed)
        rated = order[corpus.part[order] == TRAIN]
        self._rated = self._by_side(rated)
        self._written = self._by_side(rated[corpus.tokens.lengths[rated] > 0])

    def _by_side(self, reviews: np.ndarray) -> list[Ragged]:
        owners, indexes = self.corpus.pairs[reviews], self.corpus.id_indexes
        return [Ragged.grouped(reviews, owners[:, side], len(indexes[side])) for side in (USER, ITEM)]

    def evidence(self, pairs: np.ndarray) -> np.ndarray:
        """[pair, side, review]: the latest training reviews with text, never the pair's own, padded with -1."""
        # One spare place, in case the pair's own review is among the latest.
        width = self.max_reviews + 1
        latest = np.stack([self._written[side].head(pairs[:, side], width) for side in (USER, ITEM)], 1)
        past_own = np.logical_or.accumulate(latest == self.corpus.find(pairs)[:, None, None], axis=2)
        return np.where(past_own[..., :-1], latest[..., 1:], latest[..., :-1])

    def of_side(self, side: int, rows: np.ndarray) -> np.ndarray:
        """[row, review]: the evidence of these users or items, whoever is opposite."""
        return self._written[side].head(rows, self.max_reviews)

    def eligible(self, pair: np.ndarray, side: int) -> np.ndarray:
        """All the reviews behind one side's offset, latest first, with or without text."""
        if pair[side] < 0:
            return np.zeros(0, np.int64)
        reviews = self._rated[side][pair[side]]
        return reviews[reviews != self.corpus.find(pair[None])[0]]
