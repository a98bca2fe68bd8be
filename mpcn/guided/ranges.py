"""How sure a rating is: a range that holds the true rating four times in five."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from mpcn.data.evidence import Corrections
from mpcn.guided.offsets import Offsets

COVERAGE = 0.8
SCATTER_SHRINKAGE = 5  # in reviews: with fewer, a side is taken to scatter about as everyone does
PENALTY = 30.0  # in pairs: as if this many had shown one width for all
NARROWEST = 0.25  # of the mean width
SIGNS = 5


def conformal(scores: np.ndarray) -> float:
    """The value that a new score stays within, with the wanted chance."""
    rank = int(np.ceil(COVERAGE * (len(scores) + 1)))
    return float(np.sort(scores)[min(len(scores), rank) - 1])


@dataclass(frozen=True)
class Difficulty:
    """What makes some pairs harder to predict than others."""

    ratings: np.ndarray  # [pair] as predicted
    scale: tuple[float, float]
    signs: np.ndarray  # [pair, sign]: 1; how much each side's ratings scatter; the rating's place, and its square
    scarcity: np.ndarray  # [pair]: falls towards 1 as both sides gain reviews

    @classmethod
    def of(
        cls, bias: Offsets, pairs: np.ndarray, ratings: np.ndarray, corrections: tuple[Corrections, ...] | None = None
    ) -> "Difficulty":
        corrections = corrections or Corrections.without_own(bias.corpus, pairs)
        totals, counts, offsets = bias.sums(pairs, corrections)
        # The sum of (residual - offset)^2 over each side's reviews.
        about_offset = np.maximum(bias.squares(pairs, corrections) - 2 * offsets * totals + counts * offsets**2, 0)
        scatter = np.sqrt((about_offset / bias.variance + SCATTER_SHRINKAGE) / (counts + SCATTER_SHRINKAGE))
        low, high = bias.corpus.scale
        place = 4 * (ratings - bias.mean) / (high - low)  # in quarters of the scale
        signs = np.column_stack([np.ones(len(ratings)), scatter - 1, place, place**2])
        # An offset from n ratings is itself unsure, by 1 / (n + shrinkage) of one rating's variance.
        scarcity = np.sqrt(1 + (1 / (counts + bias.shrinkage)).sum(1))
        return cls(ratings, (low, high), signs, scarcity)

    def half_widths(self, calibration: np.ndarray) -> np.ndarray:
        *weights, least = calibration
        return np.maximum(self.signs @ weights, least) * self.scarcity


class Widths(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # A weight for each sign, and then the least half-width.
        self.calibration = nn.Buffer(torch.full((SIGNS + 1,), torch.nan))

    def around(self, pairs: Difficulty) -> np.ndarray:
        """[pair, 2]: the lower and the upper end, within the scale."""
        half_widths = pairs.half_widths(self.calibration.double().numpy())
        return np.clip(pairs.ratings[:, None] + np.outer(half_widths, [-1, 1]), *pairs.scale)


def fit(pairs: Difficulty, truth: np.ndarray) -> Widths:
    """On held-out pairs. Ridge regression gives the widths their shape, and one factor then their coverage."""
    errors = np.abs(truth - pairs.ratings)
    sizes = errors / pairs.scarcity
    signs = pairs.signs
    penalty = np.append(0, PENALTY * signs[:, 1:].var(0) + 1e-3)  # the constant is not penalised
    weights = np.linalg.solve(signs.T @ signs + np.diag(penalty), signs.T @ sizes)
    shape = np.append(weights, NARROWEST * sizes.mean() + 1e-9)
    widths = Widths()
    widths.calibration.copy_(torch.from_numpy(shape * conformal(errors / pairs.half_widths(shape))))
    return widths
