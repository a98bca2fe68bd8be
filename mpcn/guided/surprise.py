"""Surprise: a review's stars, less what the offsets expected. A picked review carries some of it into the rating.

What a side carries is a weighted mean of its picks' surprises, and of a zero:

    sum of c u / (1 + sum of c),  where u is a pick's surprise and its weight c = scale * exp(slope * logit)

The zero has the weight 1. So a review counts for more the higher its logit, and for nothing when nothing matches.
"""

from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from torch import Tensor, nn

from mpcn.data import ITEM, USER
from mpcn.data.evidence import Evidence
from mpcn.data.review import Review
from mpcn.guided.contribution import Contribution, total
from mpcn.guided.offsets import Offsets, Sums
from mpcn.intervals import LEAST_GAIN, proven
from mpcn.wording import signed

KIND = "surprise"
LARGEST_EXPONENT = 30  # g is then so large that the zero no longer counts, and a larger one could overflow
LEAST_SPREAD = 0.1  # of the logits; it keeps the slope finite where all are alike
# The fit is of log g = slope * (a logit in standard deviations) + intercept. It starts with little carried. The slope
# is never negative, since a better match must not count for less.
START = (0.3, -2.5)
LOWEST = (0, -12)
HIGHEST = (3, 2)


def surprises(bias: Offsets, evidence: Evidence, sums: Sums) -> np.ndarray:
    """[pair, side, review], 0 where padded."""
    by_side = [bias.residuals_of(evidence.reviews, side)[evidence.slots[:, side]] for side in (USER, ITEM)]
    surprise = np.stack(by_side, 1) - sums.offsets[..., None]
    return (surprise * (evidence.slots > 0)).astype(np.float32)


class SurpriseTerm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.scale = nn.Buffer(torch.zeros(2))  # by side
        self.slope = nn.Buffer(torch.zeros(2))

    @property
    def sides(self) -> list[int]:
        """Those on which picks carry anything."""
        return [side for side, scale in enumerate(self.scale.tolist()) if scale]

    def forward(self, surprise: Tensor, logits: Tensor, counts: Tensor) -> Tensor:
        """[pair, side, review], in stars. `counts` is 1 for a picked review and 0 for any other."""
        return self._mean(surprise, self._weights(logits) * counts)

    def without_a_choice(self, surprise: Tensor, logits: Tensor, mask: Tensor, pointers: int) -> Tensor:
        """The same if the pointers did not choose: every review counts as the average one does."""
        even = mask / mask.sum(2, keepdim=True).clamp(min=1)
        average = (self._weights(logits) * even).sum(2, keepdim=True)
        return self._mean(surprise, average * even * pointers)

    def _weights(self, logits: Tensor) -> Tensor:
        return self.scale[:, None] * (self.slope[:, None] * logits).clamp(max=LARGEST_EXPONENT).exp()

    def _mean(self, surprise: Tensor, weights: Tensor) -> Tensor:
        return weights * surprise / (1 + weights.sum(2, keepdim=True))


class Fit(NamedTuple):
    """Of one side."""

    slope: float
    scale: float
    stars: np.ndarray  # [pair] what it carries


def fit(logits: np.ndarray, surprise: np.ndarray, unexplained: np.ndarray, pointers: int) -> Fit:
    """By least squares. `logits` are -inf where padded.

    The training pairs come first, and `unexplained` holds only their errors. What is carried comes back for all pairs.
    """
    picks = np.argsort(-logits, 1)[:, :pointers]
    logits = np.take_along_axis(logits, picks, 1)
    surprise = np.take_along_axis(surprise, picks, 1)
    real = np.isfinite(logits)
    middle = logits[real].mean()
    spread = logits[real].std() + LEAST_SPREAD
    standard = np.where(real, logits - middle, 0) / spread

    def carried(line: np.ndarray) -> np.ndarray:
        slope, intercept = line
        weights = np.exp((slope * standard + intercept).clip(max=LARGEST_EXPONENT)) * real
        return (weights * surprise).sum(1) / (1 + weights.sum(1))

    def errors(line: np.ndarray) -> np.ndarray:
        return carried(line)[: len(unexplained)] - unexplained

    line = scipy.optimize.least_squares(errors, START, bounds=(LOWEST, HIGHEST), ftol=1e-6).x
    # From standard deviations about the middle, back to the logits themselves.
    slope = line[0] / spread
    return Fit(slope, np.exp(line[1] - slope * middle), carried(line))


def earns_its_place(stars: np.ndarray, unexplained: np.ndarray, training: int) -> bool:
    """The first `training` pairs are training pairs, and the rest are validation pairs.

    A training pair's rating is part of the offsets from which its evidence's surprises are measured. That leak can look
    like a gain, so the validation pairs must show one too.
    """
    gains = np.square(unexplained) - np.square(unexplained - stars)
    gains_in_training = gains[:training].mean() > LEAST_GAIN * np.square(unexplained[:training]).mean()
    return bool(gains_in_training) and proven(gains[training:])


def contribution(review: Review, surprise: float, carried: float) -> Contribution:
    """A part of that picked review's own."""
    return Contribution(KIND, f"Its {review.rating:g}★, {signed(surprise, 1)} from what was expected", carried)


def by_stars(*rows: Contribution) -> float:
    """What these picked reviews carry."""
    return sum(total(row.parts, KIND) for row in rows)
