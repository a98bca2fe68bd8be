"""Mean + user offset + item offset: the bias baseline, and the base that `guided` builds on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus
from mpcn.data.evidence import Corrections, ReviewTable
from mpcn.data.pair import Side
from mpcn.data.split import TRAIN, VALID
from mpcn.guided.contribution import Contribution, by_review
from mpcn.intervals import proven

SHRINKAGES = (0.5, 1, 2, 3, 5, 8, 12, 20, 35, 60, 100, 300)
USUAL_SHRINKAGE = (5.0, 5.0)
SWEEPS = 12  # of fitting one side while the other is held
KINDS = ("user_offset", "item_offset")


class Sums(NamedTuple):
    """Each is [pair, side], over that side's reviews."""

    totals: np.ndarray  # of the residuals
    counts: np.ndarray
    offsets: np.ndarray


@dataclass(frozen=True)
class Offsets:
    """An offset is the sum of its reviews' residuals over (their number + the side's shrinkage)."""

    corpus: Corpus
    mean: float
    shrinkage: np.ndarray  # [side]
    residuals: np.ndarray  # [review, side]: rating - mean - the other party's offset; 0 when held out
    totals: tuple[np.ndarray, ...]  # by side; the extra last entry serves row -1, the unknown id
    counts: tuple[np.ndarray, ...]

    @classmethod
    def fit(cls, corpus: Corpus, shrinkage: tuple[float, float]) -> "Offsets":
        train = corpus.rows(TRAIN)
        owners = [corpus.pairs[train, side] for side in (USER, ITEM)]
        mean = float(corpus.rating[train].mean())
        centred = corpus.rating[train] - mean
        counts = [np.bincount(owners[side], minlength=len(corpus.id_indexes[side]) + 1) for side in (USER, ITEM)]
        totals = [np.zeros(len(count)) for count in counts]
        left = [centred, centred]
        for side in (ITEM, USER) * SWEEPS:
            other = 1 - side
            other_offsets = totals[other] / (counts[other] + shrinkage[other])
            left[side] = centred - other_offsets[owners[other]]
            totals[side] = np.bincount(owners[side], left[side], len(counts[side])).astype(np.float64)
        residuals = np.zeros((len(corpus), 2))
        residuals[train] = np.stack(left, 1)
        return cls(corpus, mean, np.array(shrinkage, np.float64), residuals, tuple(totals), tuple(counts))

    @classmethod
    def tuned(cls, corpus: Corpus) -> "Offsets":
        """Choose the two shrinkages on validation, one at a time until neither moves. Few pairs may choose badly."""
        valid = corpus.rows(VALID)

        def errors(shrinkage: tuple[float, float]) -> np.ndarray:
            return np.square(cls.fit(corpus, shrinkage).predict(corpus.pairs[valid]) - corpus.rating[valid])

        @cache
        def error(shrinkage: tuple[float, float]) -> float:
            return float(errors(shrinkage).mean())

        best = USUAL_SHRINKAGE
        before = None
        while best != before:
            before = best
            best = min([best, *((value, best[ITEM]) for value in SHRINKAGES)], key=error)
            best = min([best, *((best[USER], value) for value in SHRINKAGES)], key=error)
        return cls.fit(corpus, best if proven(errors(USUAL_SHRINKAGE) - errors(best)) else USUAL_SHRINKAGE)

    @cached_property
    def variance(self) -> float:
        """Of the training ratings about the baseline."""
        train = self.corpus.rows(TRAIN)
        offsets = self.of_side(USER)[self.corpus.pairs[train, USER]]
        return float(np.mean((self.residuals[train, USER] - offsets) ** 2)) + 1e-12

    @cached_property
    def _by_row(self) -> list[np.ndarray]:
        return [self.totals[side] / (self.counts[side] + self.shrinkage[side]) for side in (USER, ITEM)]

    @cached_property
    def _squares(self) -> list[np.ndarray]:
        owners = self.corpus.pairs
        squared = self.residuals**2
        return [np.bincount(owners[:, side], squared[:, side], len(self.counts[side])) for side in (USER, ITEM)]

    @cached_property
    def of_an_average_item(self) -> float:
        """It is not 0, since every item counts once here, and the much-reviewed ones tend to be rated higher."""
        return float(self.of_side(ITEM)[self.counts[ITEM] > 0].mean())

    def of_side(self, side: int) -> np.ndarray:
        """[row]: each offset, with every training review in it."""
        return self._by_row[side]

    def residuals_of(self, reviews: ReviewTable, side: int) -> np.ndarray:
        """[review]. An edited rating moves a stored review's residual by as much."""
        of_stored = self.residuals[reviews.stored, side] + (reviews.rating - self.corpus.rating[reviews.stored])
        of_new = reviews.rating - self.mean - self.of_side(1 - side)[reviews.pairs[:, 1 - side]]
        return np.where(reviews.stored >= 0, of_stored, of_new)

    def _corrected(
        self, stored: Sequence[np.ndarray], power: int, pairs: np.ndarray, corrections: Sequence[Corrections]
    ) -> np.ndarray:
        """[pair, side]: the sum of a side's residuals to this power, from the `stored` sum of the same."""
        by_side = [
            stored[side][pairs[:, side]] + signs @ self.residuals_of(reviews, side) ** power
            for side, (reviews, signs) in enumerate(corrections)
        ]
        return np.stack(by_side, 1)

    def sums(self, pairs: np.ndarray, corrections: Sequence[Corrections] | None = None) -> Sums:
        """Without `corrections`, the pairs are as they are stored."""
        corrections = corrections or Corrections.without_own(self.corpus, pairs)
        totals = self._corrected(self.totals, 1, pairs, corrections)
        counts = self._corrected(self.counts, 0, pairs, corrections).astype(np.int64)
        return Sums(totals, counts, totals / (counts + self.shrinkage))

    def squares(self, pairs: np.ndarray, corrections: Sequence[Corrections]) -> np.ndarray:
        return self._corrected(self._squares, 2, pairs, corrections)

    def rating(self, sums: Sums) -> np.ndarray:
        return np.clip(self.mean + sums.offsets.sum(1), *self.corpus.scale)

    def predict(self, pairs: np.ndarray) -> np.ndarray:
        return self.rating(self.sums(pairs))


class OffsetTerm(nn.Module):
    """The refit says how far each side's offset is to be trusted."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Buffer(torch.ones(2))

    def forward(self, offsets: Tensor) -> Tensor:
        """[pair, side], in stars."""
        return self.weight * offsets

    def contribution(self, bias: Offsets, sums: Sums, side: Side) -> Contribution:
        """Of the first pair. Each review has its residual's part in it."""
        share = self.weight[side.index].item() / (side.count + float(bias.shrinkage[side.index]))
        of_evidence = (share * bias.residuals_of(side.read, side.index)).tolist()
        whole = share * float(sums.totals[0, side.index])
        return by_review(KINDS[side.index], f"{SIDES[side.index].title()}'s offset", side, whole, of_evidence)
