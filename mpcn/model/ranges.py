"""How sure a rating is: a range that holds the true rating four times in five."""

from dataclasses import dataclass

import numpy as np

from mpcn.data.offsets import Offsets
from mpcn.data.split import TRAIN

COVERAGE = 0.8
SCATTER_SHRINKAGE = 5  # in reviews: with fewer, a side is taken to scatter about as everyone does
PENALTY = 30.0  # in pairs: as if this many had shown one width for all
NARROWEST = 0.25  # of the mean width
CALIBRATION = 6  # numbers: a weight for each sign, and the least half-width


def conformal(scores: np.ndarray) -> float:
    """The value that a new score stays within, with the wanted chance."""
    return float(np.sort(scores)[min(len(scores), int(np.ceil(COVERAGE * (len(scores) + 1)))) - 1])


@dataclass(frozen=True)
class RangeModel:
    """What makes some pairs harder to predict than others."""

    ratings: np.ndarray  # [pair]
    scale: tuple[float, float]
    signs: np.ndarray  # [pair, sign]: 1; how much each side's ratings scatter; the rating's place, and its square
    scarcity: np.ndarray  # [pair]: falls towards 1 as both sides gain reviews

    @classmethod
    def of(
        cls, bias: Offsets, ratings: np.ndarray, totals: np.ndarray, counts: np.ndarray, squares: np.ndarray
    ) -> "RangeModel":
        """The sums are [pair, side], over each side's residuals."""
        offsets, usual = bias.shrink(totals, counts), bias.variance
        about_offset = np.maximum(squares - 2 * offsets * totals + counts * offsets**2, 0)
        scatter = np.sqrt((about_offset / usual + SCATTER_SHRINKAGE) / (counts + SCATTER_SHRINKAGE))
        low, high = bias.corpus.scale
        place = 4 * (ratings - bias.mean) / (high - low)
        signs = np.column_stack([np.ones(len(ratings)), scatter - 1, place, place**2])
        # An offset from n ratings is itself unsure, by 1 / (n + shrinkage) of one rating's variance.
        return cls(ratings, (low, high), signs, np.sqrt(1 + (1 / (counts + bias.shrinkage)).sum(1)))

    @classmethod
    def of_pairs(cls, bias: Offsets, pairs: np.ndarray, ratings: np.ndarray) -> "RangeModel":
        own = bias.corpus.find(pairs)
        counted = ((own >= 0) & (bias.corpus.part[own] == TRAIN))[:, None]
        squares = np.stack([table[rows] for table, rows in zip(bias.squares, pairs.T, strict=True)], 1)
        return cls.of(bias, ratings, *bias.sums(pairs), squares - counted * bias.residuals[own] ** 2)

    def _half_widths(self, calibration: np.ndarray) -> np.ndarray:
        return np.maximum(self.signs @ calibration[:-1], calibration[-1]) * self.scarcity

    def calibrate(self, truth: np.ndarray) -> np.ndarray:
        """Ridge regression gives the widths their shape, and one factor then gives them their coverage."""
        errors = np.abs(truth - self.ratings)
        sizes, signs = errors / self.scarcity, self.signs
        penalty = np.append(0, PENALTY * signs[:, 1:].var(0) + 1e-3)
        weights = np.linalg.solve(signs.T @ signs + np.diag(penalty), signs.T @ sizes)
        shape = np.append(weights, NARROWEST * sizes.mean() + 1e-9)
        return shape * conformal(errors / self._half_widths(shape))

    def ranges(self, calibration: np.ndarray) -> np.ndarray:
        """[pair, 2]: the lower and the upper end, within the scale."""
        return np.clip(self.ratings[:, None] + np.outer(self._half_widths(calibration), [-1, 1]), *self.scale)
