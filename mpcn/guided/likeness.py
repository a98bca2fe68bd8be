"""Likeness: how alike two items are, or two users, by all that was written of them and by how they are rated.

It is added to a review's logit. For a review by the user, it compares that review's item with the pair's item. For a
review of the item, it compares that review's author with the pair's user.

A profile holds the sum of the TF-IDF rows of an item's, or a user's, training reviews. A pair needs one cosine for each
review that it reads, so no table of item by item is built.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from mpcn.data.evidence import Evidence, ReviewTable
from mpcn.data.split import TRAIN
from mpcn.guided.offsets import Offsets, Sums
from mpcn.ragged import Ragged, heaviest, lengths_of, row_dots, summing
from mpcn.text.words import tfidf

HEAVIEST = 200  # tokens that are kept of an evidence review's profile, which is far quicker and loses little
OFFSET_GAP = 0.05  # what a gap between two offsets takes off a cosine, in standard deviations of a rating's error
PART = 50_000  # reviews at a time
EMPTY = 1e-3  # the length that rounding can leave of a profile without its only review
WEIGHTS = (0.0, 0.25, 0.5, 1.0, 2.0)  # that are tried, in logits for each standard deviation


def _unit(rows: csr_array) -> csr_array:
    lengths = lengths_of(rows)
    rows = rows.copy()
    rows.data *= np.repeat((lengths > EMPTY) / lengths.clip(EMPTY), np.diff(rows.indptr))
    rows.eliminate_zeros()
    return rows


def _has_words(rows: csr_array) -> np.ndarray:
    return np.diff(rows.indptr) > 0


@dataclass(frozen=True)
class Profiles:
    """Of the users, or of the items. The extra last row of each table is empty, and serves -1, the unknown id."""

    bias: Offsets
    side: int
    idf: np.ndarray

    def rows(self, tokens: Ragged) -> csr_array:
        return tfidf(tokens, self.idf)

    @cached_property
    def _sums(self) -> csr_array:
        corpus = self.bias.corpus
        train = corpus.rows(TRAIN)
        own = Ragged.grouped(train, corpus.pairs[train, self.side], len(corpus.id_indexes[self.side]) + 1)
        part_of_owner = own.starts[:-1] // PART
        sums = []
        for part in np.unique(part_of_owner):
            reviews = own.take(np.flatnonzero(part_of_owner == part))
            by_owner = summing(np.repeat(np.arange(len(reviews)), reviews.lengths), len(reviews))
            sums.append(by_owner @ self.rows(corpus.tokens.take(reviews.values)))
        return vstack(sums, "csr")

    @cached_property
    def _short(self) -> csr_array:
        """Every profile, with only its heaviest tokens and at length 1."""
        return _unit(heaviest(self._sums, HEAVIEST))

    @cached_property
    def _centre(self) -> np.ndarray:
        return self._short.sum(0) / max(1, _has_words(self._short).sum())

    def of_pairs(self, evidence: Evidence) -> csr_array:
        """[pair, token]: the whole profile of each pair's own user, or item."""
        reviews, signs = evidence.corrections[self.side]
        return self._sums[evidence.pairs[:, self.side]] + signs @ self.rows(reviews.tokens)

    def of_reviews(self, reviews: ReviewTable, rows: np.ndarray) -> csr_array:
        """[row, token]: the short profile of each one's user, or item. One that has none is known by this review."""
        profiles = self._short[reviews.pairs[rows, self.side]]
        unknown = ~_has_words(profiles)
        if unknown.any():
            return profiles + self.rows(reviews.tokens.take(rows)) * unknown[:, None]
        return profiles

    def likeness(self, evidence: Evidence, sums: Sums) -> np.ndarray:
        """[pair, review], for the reviews of the opposite side.

        The cosine is taken about the mean profile c, or a much reviewed item would be like every other:
        (theirs - c) . (ours - c) = theirs . ours - ours . c - (theirs . c - c . c)
        """
        slots = evidence.slots[:, 1 - self.side]
        pairs, places = np.nonzero(slots)
        rows = slots[pairs, places]
        ours = _unit(self.of_pairs(evidence))
        theirs = self.of_reviews(evidence.reviews, rows)
        centre = self._centre
        # A pair whose own profile has no words is like nothing, so the last term is left out for it.
        last_term = _has_words(ours)[pairs] * (theirs @ centre - centre @ centre)
        cosines = row_dots(theirs, pairs, ours) - (ours @ centre)[pairs] - last_term

        their_offsets = self.bias.of_side(self.side)[evidence.reviews.pairs[rows, self.side]]
        gaps = np.abs(sums.offsets[pairs, self.side] - their_offsets) / self.bias.variance**0.5
        found = np.zeros(slots.shape, np.float32)
        found[pairs, places] = cosines - OFFSET_GAP * gaps
        return found


class LikenessTerm(nn.Module):
    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.idf = nn.Buffer(torch.zeros(vocabulary))  # of the profiles
        self.spread = nn.Buffer(torch.ones(2))  # by side, the standard deviation of likeness
        self.weight = nn.Buffer(torch.zeros(2))

    @property
    def sides(self) -> list[int]:
        """Those on which it has a weight."""
        return [side for side, weight in enumerate(self.weight.tolist()) if weight]

    def forward(self, likeness: Tensor) -> Tensor:
        """[pair, side, review], in logits."""
        return (self.weight / self.spread)[:, None] * likeness


class Weighing(NamedTuple):
    weight: float
    spread: float
    logits: np.ndarray  # [pair, review] with that much likeness in them


def weighings(match: np.ndarray, likeness: np.ndarray, weights: tuple[float, ...]) -> Iterator[Weighing]:
    """One side's logits under each weight. The one to keep is that whose picks carry the most useful surprise."""
    spread = likeness[np.isfinite(match)].std() + 1e-6
    return (Weighing(weight, spread, match + weight * likeness / spread) for weight in weights)
