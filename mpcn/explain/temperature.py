"""Sampling temperature T moves the pick. Relaxation tau only sharpens the soft weights."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, softmax

from mpcn.explain.parts import About, noticeable

DRAWS = 200
SLIDER = (0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, 100.0)  # under the picture; an offline page holds each
_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
STOPS = (0.0, 0.02, 0.05, *(round(step * size, 2) for size in (0.1, 1.0, 10.0) for step in _STEPS), 100.0)


@dataclass(frozen=True)
class Sweep:
    """One output at several temperatures. Only the sides that its pointers pick on are here."""

    about: About
    scale: tuple[float, float]
    own: float  # the T at which the model predicts
    temperatures: np.ndarray
    logits: list[np.ndarray]  # by side, [pointer, review]
    picks: np.ndarray  # [temperature, side, pointer] on the chosen draw; -1 on an empty side
    scores: np.ndarray  # [temperature] on the chosen draw
    sampled_picks: np.ndarray  # [temperature, draw, side] the first pointer's
    sampled_scores: np.ndarray  # [temperature, draw]

    def choices(self, side: int) -> int:
        return int(np.isfinite(self.logits[side][0]).sum())

    def frequency(self, side: int) -> np.ndarray:
        """[temperature, review]: how often the first pointer picked each review."""
        return (self.sampled_picks[:, :, side, None] == np.arange(self.logits[side].shape[1])).mean(1)

    @property
    def summary(self) -> str:
        """Of a sweep that starts at T = 0."""
        noun, cold, hottest = self.about.noun, self.about.written(self.scores[0]), self.temperatures[-1]
        if all(self.choices(side) < 2 for side in range(len(self.logits))):
            return f"No pointer has two reviews to choose from, so the {noun} is {cold} at every temperature."
        start = f"At T = 0 the pointers take their best matches, and the {noun} is {cold}."
        moved = (self.picks != self.picks[0]).any((1, 2))
        if not moved.any():
            return f"{start} On this draw of the noise no pick changes, even at T = {hottest:g}."
        low, high = self.about.written(self.scores.min()), self.about.written(self.scores.max())
        span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
        if low != high and np.ptp(self.scores) < noticeable(self.scale):
            span = f"hardly moves ({low} to {high})"
        return (
            f"{start} Along the slider, on this draw of the noise, the picks first change at "
            f"T = {self.temperatures[moved.argmax()]:g} and the {noun} {span}."
        )


def pick_probability(logits: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    """[temperature, review]: softmax(logit / T); at T = 0, the best match for certain."""
    cold = temperatures[:, None] == 0
    spread = softmax(logits / np.where(cold, 1, temperatures[:, None]), axis=1)
    return np.where(cold, np.arange(logits.shape[-1]) == logits.argmax(-1, keepdims=True), spread)


def entropy(probability: np.ndarray) -> np.ndarray:
    """In bits, over the last axis."""
    return entr(probability).sum(-1) / np.log(2)
