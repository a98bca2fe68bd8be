"""Taste: what a side's other ratings say about this particular partner, beyond the two offsets.

A profile is the direction of a user's, or an item's, review vectors. A rating counts for a pair by how far it lies
from its side's offset, times how alike its partner's profile and the pair's are. So text decides only what is alike,
and stars decide the direction. Every review adds one share to its side's sums, which keeps time and memory linear.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from torch import Tensor, nn

from mpcn.data import ITEM, USER
from mpcn.data.evidence import Corrections, Evidence, ReviewTable
from mpcn.data.pair import Side
from mpcn.data.split import TRAIN
from mpcn.guided.contribution import Contribution, by_review
from mpcn.guided.offsets import Offsets, Sums
from mpcn.intervals import LEAST_GAIN, proven
from mpcn.model.packed import Packed
from mpcn.ragged import Ragged, chunks, summing

# By kind. All are made of star ratings; in the first two, text decides which items or users are alike.
LABELS = {
    "user_taste": "User's taste for items like this",
    "item_appeal": "Item's appeal to users like this",
    "offset_slope": "User's weight on the item's offset",
}
TERMS = tuple(LABELS)
TERM_SIDES = [USER, ITEM, USER]  # whose ratings each term is made of
SLOPE = 2  # the one term that reads no text
SHRINKAGE = np.array([25, 100, 10])  # in reviews, for each term
PART = 50_000  # reviews at a time
# A share is [3, dim]: the review's vector; its partner's profile, with that partner's offset in the last place; and
# the same times the review's residual.
VECTOR, PARTNER, WEIGHTED = range(3)


def _scaled(vectors: np.ndarray, slack: float) -> np.ndarray:
    return vectors / np.sqrt(np.square(vectors).sum(-1, keepdims=True) + slack)


def _profile(sums: np.ndarray) -> np.ndarray:
    """Shorter than 1 where reviews are few, and 0 where there are none."""
    return _scaled(sums, 1.0)


def _directions(embeddings: Tensor, tokens: Ragged) -> np.ndarray:
    """[review, dim] of length 1, without the last place: that starts as a token's tone, which comes from stars."""
    sums = Packed(tokens, len(embeddings), embeddings.device).sum(embeddings.detach()).numpy()
    sums[:, -1] = 0
    return _scaled(sums, 1e-12)


class Tables(NamedTuple):
    """By side. The extra last row of each serves -1, the unknown id."""

    sums: list[np.ndarray]  # [row, 3, dim] of the shares of its reviews
    as_partner: list[np.ndarray]  # [row, dim] its profile, with its offset in the last place


@dataclass(frozen=True)
class Taste:
    """Derived from the training reviews and the learned embeddings; nothing here is stored."""

    bias: Offsets
    embeddings: Tensor
    centre: np.ndarray  # the mean direction of a review

    def _vectors(self, tokens: Ragged) -> np.ndarray:
        centred = _directions(self.embeddings, tokens) - self.centre
        return _scaled(centred, 1e-12) * (tokens.lengths > 0)[:, None]

    @cached_property
    def _tables(self) -> Tables:
        bias = self.bias
        corpus = self.bias.corpus
        train = corpus.rows(TRAIN)
        parts = np.array_split(train, math.ceil(len(train) / PART))
        sums = [np.zeros((len(counts), 3, len(self.centre)), np.float32) for counts in bias.counts]

        def add(side: int, place: int, reviews: np.ndarray, values: np.ndarray) -> None:
            rows, owners = np.unique(corpus.pairs[reviews, side], return_inverse=True)
            sums[side][rows, place] += summing(owners, len(rows)) @ values

        # The vectors come first, since the rest of a share is made of the profiles that they give.
        for reviews in parts:
            vectors = self._vectors(corpus.tokens.take(reviews))
            add(USER, VECTOR, reviews, vectors)
            add(ITEM, VECTOR, reviews, vectors)
        as_partner = [_profile(table[:, VECTOR]) for table in sums]
        for side in (USER, ITEM):
            as_partner[side][:, -1] = bias.of_side(side)
        for reviews, side in product(parts, (USER, ITEM)):
            partners = as_partner[1 - side][corpus.pairs[reviews, 1 - side]]
            add(side, PARTNER, reviews, partners)
            add(side, WEIGHTED, reviews, partners * bias.residuals[reviews, side, None])
        return Tables(sums, as_partner)

    def _shares(self, reviews: ReviewTable, side: int) -> np.ndarray:
        """[review, 3, dim]. A partner that is unknown, or has no text, is known by this one review."""
        vectors = self._vectors(reviews.tokens)
        partners = self._tables.as_partner[1 - side][reviews.pairs[:, 1 - side]]
        unread = ~partners[:, :-1].any(1)
        partners[unread, :-1] = _profile(vectors[unread, :-1])
        return np.stack([vectors, partners, partners * self.bias.residuals_of(reviews, side)[:, None]], 1)

    def _sums(self, pairs: np.ndarray, corrections: tuple[Corrections, ...]) -> np.ndarray:
        """[pair, side, 3, dim]."""
        sums = np.stack([self._tables.sums[side][pairs[:, side]] for side in (USER, ITEM)], 1)
        for side, (reviews, signs) in enumerate(corrections):
            shares = self._shares(reviews, side).reshape(len(reviews), 3 * len(self.centre))
            sums[:, side] += (signs @ shares).reshape(sums[:, side].shape)
        return sums

    def _terms(self, shares: np.ndarray, whole: np.ndarray, sums: Sums) -> np.ndarray:
        """[pair, term]: the part that these `shares` of the `whole` make. Both are [pair, side, 3, dim]."""
        # The sum over a side's reviews of (residual - the side's offset) times the review's partner.
        leaning = shares[:, :, WEIGHTED] - sums.offsets[..., None] * shares[:, :, PARTNER]
        opposite = _profile(whole[:, ::-1, VECTOR])
        alike = (leaning * opposite).sum(-1)
        slope = leaning[:, USER, -1] * sums.offsets[:, ITEM]
        return (np.column_stack([alike, slope]) / (sums.counts[:, TERM_SIDES] + SHRINKAGE)).astype(np.float32)

    def terms(self, pairs: np.ndarray, corrections: tuple[Corrections, ...] | None = None) -> np.ndarray:
        """[pair, term], before their weights. Without `corrections`, the pairs are as they are stored."""
        corrections = corrections or Corrections.without_own(self.bias.corpus, pairs)
        whole = self._sums(pairs, corrections)
        return self._terms(whole, whole, self.bias.sums(pairs, corrections))

    def terms_by_review(self, evidence: Evidence, side: Side) -> np.ndarray:
        """[review, term]: the part of a single pair's terms that each review of this side's evidence makes."""
        whole = self._sums(evidence.pairs, evidence.corrections)
        shares = np.zeros((len(side.read), *whole.shape[1:]))
        shares[:, side.index] = self._shares(side.read, side.index)
        return self._terms(shares, whole, self.bias.sums(evidence.pairs, evidence.corrections))


class TasteTerm(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.zeros(len(TERMS)))
        self.centre = nn.Buffer(torch.zeros(dim))

    @property
    def weighted(self) -> list[int]:
        """The terms that have a weight."""
        return [term for term, weight in enumerate(self.weight.tolist()) if weight]

    def forward(self, terms: Tensor) -> Tensor:
        """[pair, term], in stars."""
        return self.weight * terms

    def contributions(self, taste: Taste, evidence: Evidence, sides: list[Side], stars: Tensor) -> list[Contribution]:
        """Of a single pair, whose `stars` are [term]."""
        parts = {
            side: taste.terms_by_review(evidence, sides[side]) for side in {TERM_SIDES[at] for at in self.weighted}
        }
        found = []
        for term in self.weighted:
            side = TERM_SIDES[term]
            kind = TERMS[term]
            of_evidence = (self.weight[term].item() * parts[side][:, term]).tolist()
            found.append(by_review(kind, LABELS[kind], sides[side], stars[term].item(), of_evidence))
        return found


def _weights(terms: np.ndarray, predicted: np.ndarray, reviews: np.ndarray, training: int, bias: Offsets) -> np.ndarray:
    """[term], for the set of terms that does best on validation. The first `reviews` are of `training`."""
    corpus = bias.corpus
    rating = corpus.rating[reviews]
    # Held-out pairs are one for each user, so a user with many reviews must not decide the weights alone.
    importance = bias.counts[USER][corpus.pairs[reviews[:training], USER]] ** -0.25
    unexplained = (rating - predicted)[:training]

    def fitted(used: tuple[bool, ...]) -> np.ndarray:
        return scipy.optimize.nnls(terms[:training] * used * importance[:, None], unexplained * importance)[0]

    def errors(weights: np.ndarray) -> np.ndarray:
        ratings = np.clip(predicted[training:] + terms[training:] @ weights, *corpus.scale)
        return np.square(ratings - rating[training:])

    def cost(weights: np.ndarray) -> float:
        return errors(weights).mean() * (1 + LEAST_GAIN * np.count_nonzero(weights))

    every_set = product((False, True), repeat=len(TERMS))
    best = min(map(fitted, every_set), key=cost)
    none = np.zeros(len(TERMS))
    return best if proven(errors(none) - errors(best)) else none


def fit(
    bias: Offsets, embeddings: Tensor, reviews: np.ndarray, training: int, predicted: np.ndarray
) -> tuple[TasteTerm, np.ndarray]:
    """The term for what is still unexplained, and the stars that it adds to each of these reviews' pairs."""
    term = TasteTerm(embeddings.shape[1])
    tokens = bias.corpus.tokens.take(reviews[:training])
    centre = _directions(embeddings, tokens).sum(0) / max(1, np.count_nonzero(tokens.lengths))
    term.centre.copy_(torch.from_numpy(centre))
    taste = Taste(bias, embeddings, term.centre.numpy())
    terms = np.concatenate([taste.terms(bias.corpus.pairs[reviews[chunk]]) for chunk in chunks(len(reviews))])
    weights = _weights(terms, predicted, reviews, training, bias)
    term.weight.copy_(torch.from_numpy(weights))
    return term, terms @ weights
