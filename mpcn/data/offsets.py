"""Mean + user offset + item offset: the bias baseline, and the base that `guided` builds on."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.data.split import TRAIN, VALID
from mpcn.intervals import proven

SHRINKAGES = (0.5, 1, 2, 3, 5, 8, 12, 20, 35, 60, 100, 300)
USUAL_SHRINKAGE = (5.0, 5.0)
SWEEPS = 12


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
            left[side] = centred - (totals[other] / (counts[other] + shrinkage[other]))[owners[other]]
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

        best, before = USUAL_SHRINKAGE, None
        while best != before:
            before = best
            best = min([best, *((value, best[ITEM]) for value in SHRINKAGES)], key=error)
            best = min([best, *((best[USER], value) for value in SHRINKAGES)], key=error)
        return cls.fit(corpus, best if proven(errors(USUAL_SHRINKAGE) - errors(best)) else USUAL_SHRINKAGE)

    @cached_property
    def squares(self) -> tuple[np.ndarray, ...]:
        """As `totals`, of the squared residuals."""
        owners, squared = self.corpus.pairs, self.residuals**2
        return tuple(np.bincount(owners[:, side], squared[:, side], len(self.counts[side])) for side in (USER, ITEM))

    @cached_property
    def variance(self) -> float:
        """Of the training ratings about the baseline."""
        train = self.corpus.rows(TRAIN)
        offsets = self.of_side(USER)[self.corpus.pairs[train, USER]]
        return float(np.mean((self.residuals[train, USER] - offsets) ** 2)) + 1e-12

    def sums(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[pair, side]: the residuals' total and their number, without the pair's own review."""
        own = self.corpus.find(pairs)
        counted = ((own >= 0) & (self.corpus.part[own] == TRAIN))[:, None]
        totals = np.stack([self.totals[side][pairs[:, side]] for side in (USER, ITEM)], 1)
        counts = np.stack([self.counts[side][pairs[:, side]] for side in (USER, ITEM)], 1)
        return totals - counted * self.residuals[own], counts - counted

    def shrink(self, totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return totals / (counts + self.shrinkage)

    def of_side(self, side: int) -> np.ndarray:
        """[row]: each offset, with every training review in it."""
        return self.totals[side] / (self.counts[side] + self.shrinkage[side])

    def rating(self, totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.clip(self.mean + self.shrink(totals, counts).sum(-1), *self.corpus.scale)

    def predict(self, pairs: np.ndarray) -> np.ndarray:
        return self.rating(*self.sums(pairs))
