"""Taste: what a side's other ratings say about this particular partner, beyond the two offsets.

A profile is the direction of a user's, or an item's, review vectors. A rating counts for a pair by how far it lies
from its side's offset, times how alike its partner's profile and the pair's are. So text decides only what is alike,
and stars decide the direction. Every review adds one share to its side's sums, which makes it cheap to leave a review
out, and keeps time and memory linear.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from mpcn.data import ITEM, USER
from mpcn.data.offsets import Offsets
from mpcn.data.split import TRAIN
from mpcn.model.packed import Packed
from mpcn.ragged import Ragged, summing

TERMS = ("user_taste", "item_appeal", "offset_slope")
TERM_SIDES = [USER, ITEM, USER]  # whose ratings each term is made of
SLOPE = 2  # the one term that reads no text
SHRINKAGE = np.array([25, 100, 10])  # in reviews, for each term
PART = 50_000  # reviews at a time
# A share is [3, dim]: the review's vector; its partner's profile, with that partner's offset in the last place; and
# the same times the review's residual.
VECTOR, PARTNER, WEIGHTED = range(3)


def _scaled(vectors: np.ndarray, slack: float) -> np.ndarray:
    return vectors / np.sqrt(np.square(vectors).sum(-1, keepdims=True) + slack)


def profile(sums: np.ndarray) -> np.ndarray:
    """Shorter than 1 where reviews are few, and 0 where there are none."""
    return _scaled(sums, 1.0)


def directions(embeddings: torch.Tensor, tokens: Ragged) -> np.ndarray:
    """[review, dim] of length 1, without the last place: that starts as a token's tone, which comes from stars."""
    sums = Packed(tokens, len(embeddings), embeddings.device).sum(embeddings.detach()).numpy()
    sums[:, -1] = 0
    return _scaled(sums, 1e-12)


@dataclass(frozen=True)
class Taste:
    """Derived from the training reviews and the learned embeddings; nothing here is stored."""

    bias: Offsets
    embeddings: torch.Tensor
    centre: np.ndarray  # the mean direction of a review

    def _vectors(self, tokens: Ragged) -> np.ndarray:
        return _scaled(directions(self.embeddings, tokens) - self.centre, 1e-12) * (tokens.lengths > 0)[:, None]

    @cached_property
    def _tables(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """By side, each row's sums and what it is as a partner. The extra last row serves -1, the unknown id."""
        bias, corpus = self.bias, self.bias.corpus
        train = corpus.rows(TRAIN)
        parts = np.array_split(train, -(-len(train) // PART))
        sums = [np.zeros((len(counts), 3, len(self.centre)), np.float32) for counts in bias.counts]

        def add(side: int, place: int, reviews: np.ndarray, values: np.ndarray) -> None:
            rows, owners = np.unique(corpus.pairs[reviews, side], return_inverse=True)
            sums[side][rows, place] += summing(owners, len(rows)) @ values

        for reviews in parts:
            vectors = self._vectors(corpus.tokens.take(reviews))
            for side in (USER, ITEM):
                add(side, VECTOR, reviews, vectors)
        partners = [profile(table[:, VECTOR]) for table in sums]
        for side in (USER, ITEM):
            partners[side][:, -1] = bias.of_side(side)
        for reviews in parts:
            for side in (USER, ITEM):
                theirs = partners[1 - side][corpus.pairs[reviews, 1 - side]]
                add(side, PARTNER, reviews, theirs)
                add(side, WEIGHTED, reviews, theirs * bias.residuals[reviews, side, None])
        return sums, partners

    def shares(self, side: int, tokens: Ragged, partners: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """[review, 3, dim]. A partner that is unknown, or has no text, is known by this one review."""
        vectors, theirs = self._vectors(tokens), self._tables[1][1 - side][partners]
        unread = ~theirs[:, :-1].any(1)
        theirs[unread, :-1] = profile(vectors[unread, :-1])
        return np.stack([vectors, theirs, theirs * residuals[:, None]], 1)

    def stored_shares(self, side: int, reviews: np.ndarray) -> np.ndarray:
        corpus, residuals = self.bias.corpus, self.bias.residuals[reviews, side]
        return self.shares(side, corpus.tokens.take(reviews), corpus.pairs[reviews, 1 - side], residuals)

    def sums(self, pairs: np.ndarray) -> np.ndarray:
        """[pair, side, 3, dim], without the pair's own review."""
        corpus = self.bias.corpus
        own = corpus.find(pairs)
        counted = np.flatnonzero((own >= 0) & (corpus.part[own] == TRAIN))
        sums = np.stack([self._tables[0][side][pairs[:, side]] for side in (USER, ITEM)], 1)
        for side in (USER, ITEM):
            sums[counted, side] -= self.stored_shares(side, own[counted])
        return sums

    def terms(
        self, sums: np.ndarray, totals: np.ndarray, counts: np.ndarray, shares: np.ndarray | None = None
    ) -> np.ndarray:
        """[pair, term], before their weights. With `shares` in the shape of `sums`, the part that those make."""
        shares = sums if shares is None else shares
        offsets = self.bias.shrink(totals, counts)
        leaning = shares[..., WEIGHTED, :] - offsets[..., None] * shares[..., PARTNER, :]
        alike = (leaning * profile(sums[..., ::-1, VECTOR, :])).sum(-1)
        slope = leaning[..., USER, -1:] * offsets[..., [ITEM]]
        return (np.concatenate([alike, slope], -1) / (counts[..., TERM_SIDES] + SHRINKAGE)).astype(np.float32)

    def of_pairs(self, pairs: np.ndarray) -> np.ndarray:
        return self.terms(self.sums(pairs), *self.bias.sums(pairs))
