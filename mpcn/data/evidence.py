"""Which reviews a pair is predicted from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.split import TRAIN, latest_first
from mpcn.ragged import Ragged, starts_of


def own_reviews(corpus: Corpus, pairs: np.ndarray) -> np.ndarray:
    """[pair]: the review that must be left out of all that predicts this pair, or -1.

    It is the pair's own, which holds the answer. A held-out review is in nothing, so it need not be left out.
    """
    own = corpus.find(pairs)
    return np.where(corpus.part[own] == TRAIN, own, -1)


class EvidenceIndex:
    """Each user's and each item's training reviews, latest first."""

    def __init__(self, corpus: Corpus, max_reviews: int, split_seed: int) -> None:
        self.corpus = corpus
        self.max_reviews = max_reviews
        self.split_seed = split_seed
        order = latest_first(corpus.time, corpus.keys, split_seed)
        rated = order[corpus.part[order] == TRAIN]
        self._rated = self._by_side(rated)
        self._written = self._by_side(rated[corpus.tokens.lengths[rated] > 0])

    def _by_side(self, reviews: np.ndarray) -> list[Ragged]:
        owners = self.corpus.pairs[reviews]
        indexes = self.corpus.id_indexes
        return [Ragged.grouped(reviews, owners[:, side], len(indexes[side])) for side in (USER, ITEM)]

    def evidence(self, pairs: np.ndarray) -> np.ndarray:
        """[pair, side, review]: the latest reviews with text, without the pair's own, padded with -1."""
        # One spare place, in case the pair's own review is among the latest.
        width = self.max_reviews + 1
        latest = np.stack([self._written[side].head(pairs[:, side], width) for side in (USER, ITEM)], 1)
        is_own = latest == own_reviews(self.corpus, pairs)[:, None, None]
        moves_up = np.logical_or.accumulate(is_own, axis=2)[..., :-1]
        return np.where(moves_up, latest[..., 1:], latest[..., :-1])

    def of_side(self, side: int, rows: np.ndarray) -> np.ndarray:
        """[row, review]: the evidence of these users or items, whoever is opposite."""
        return self._written[side].head(rows, self.max_reviews)

    def eligible(self, pair: np.ndarray, side: int) -> np.ndarray:
        """All the reviews behind one side's offset, with or without text."""
        if pair[side] < 0:
            return np.zeros(0, np.int64)
        reviews = self._rated[side][pair[side]]
        return reviews[reviews != own_reviews(self.corpus, pair[None])[0]]


@dataclass(frozen=True)
class ReviewTable:
    """Some reviews as the model takes them, whether stored, edited or new."""

    stored: np.ndarray  # [review] the corpus row that it is, or is an edit of; -1 for a new one, and for padding
    pairs: np.ndarray  # [review, side] with -1 for a party that the model does not know
    rating: np.ndarray
    keys: np.ndarray  # from which its noise is hashed
    tokens: Ragged

    @classmethod
    def of(cls, corpus: Corpus, rows: np.ndarray) -> "ReviewTable":
        """Row -1 gives a review without tokens."""
        tokens = corpus.tokens.take(rows[rows >= 0])
        lengths = np.zeros(len(rows), np.int64)
        lengths[rows >= 0] = tokens.lengths
        padded = Ragged(tokens.values, starts_of(lengths))
        return cls(rows, corpus.pairs[rows], corpus.rating[rows], corpus.keys[rows], padded)

    def __len__(self) -> int:
        return len(self.stored)

    def take(self, rows: np.ndarray) -> "ReviewTable":
        return ReviewTable(
            self.stored[rows], self.pairs[rows], self.rating[rows], self.keys[rows], self.tokens.take(rows)
        )

    def __add__(self, other: "ReviewTable") -> "ReviewTable":
        return ReviewTable(
            stored=np.concatenate([self.stored, other.stored]),
            pairs=np.concatenate([self.pairs, other.pairs]),
            rating=np.concatenate([self.rating, other.rating]),
            keys=np.concatenate([self.keys, other.keys]),
            tokens=Ragged.joined(self.tokens, other.tokens),
        )


class Corrections(NamedTuple):
    """How one side of some pairs differs from what is stored of that user or item.

    Offsets and profiles are sums over all of a side's reviews. A pair's sum is the stored one plus `signs` times what
    each of these reviews adds to it, so a much reviewed item costs no more than any other.
    """

    reviews: ReviewTable
    signs: csr_array  # [pair, review]: -1 takes a stored review out, and 1 puts an edited or a new one in

    @classmethod
    def without_own(cls, corpus: Corpus, pairs: np.ndarray) -> tuple["Corrections", "Corrections"]:
        """By side."""
        own = own_reviews(corpus, pairs)
        reviews = ReviewTable.of(corpus, own[own >= 0])
        columns = np.arange(len(reviews), dtype=np.int32)
        entries = np.full(len(reviews), -1, np.float32), columns, starts_of(own >= 0).astype(np.int32)
        corrections = cls(reviews, csr_array(entries, (len(pairs), len(reviews))))
        return corrections, corrections


@dataclass(frozen=True)
class Evidence:
    """Some pairs with all that they are predicted from. Every batch is assembled from one of these."""

    pairs: np.ndarray  # [pair, side]
    reviews: ReviewTable  # those that the network reads, each once; row 0 is empty and stands for padding
    slots: np.ndarray  # [pair, side, review] rows of `reviews`
    corrections: tuple[Corrections, ...]  # by side

    @classmethod
    def of(cls, index: EvidenceIndex, pairs: np.ndarray, rows: np.ndarray | None = None) -> "Evidence":
        """As it is stored. `rows` are read in place of the index's own choice."""
        rows = index.evidence(pairs) if rows is None else rows
        distinct, slots = np.unique(np.append(-1, rows), return_inverse=True)
        reviews = ReviewTable.of(index.corpus, distinct)
        return cls(pairs, reviews, slots[1:].reshape(rows.shape), Corrections.without_own(index.corpus, pairs))

    def with_side(self, side: int, read: ReviewTable, corrections: Corrections) -> "Evidence":
        """With one edited user, or item, in every pair. `corrections` are of a single pair."""
        missing = max(0, len(read) - self.slots.shape[2])
        slots = np.pad(self.slots, [(0, 0), (0, 0), (0, missing)])
        slots[:, side] = 0
        slots[:, side, : len(read)] = len(self.reviews) + np.arange(len(read))
        by_side = list(self.corrections)
        by_side[side] = corrections._replace(signs=corrections.signs[np.zeros(len(self.pairs), int)])
        return Evidence(self.pairs, self.reviews + read, slots, tuple(by_side))

    def trimmed(self) -> "Evidence":
        """Without the reviews that no pair reads, and the slots that none uses."""
        width = max(1, int((self.slots > 0).sum(2).max()))
        slots = self.slots[..., :width]
        used, places = np.unique(np.append(0, slots), return_inverse=True)
        return replace(self, reviews=self.reviews.take(used), slots=places[1:].reshape(slots.shape))
