"""Sampling temperature T moves the pick. Relaxation tau only sharpens the soft weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, softmax

from mpcn.data.sides import ITEM, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import Interest
from mpcn.explain.waterfall import noticeable, signed
from mpcn.model.pointer import point

DRAWS = 200
NOTICEABLE_POINTS = 0.05  # about 5% in an item's odds of coming next
_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
STOPS = (0.0, 0.02, 0.05, *(round(step * size, 2) for size in (0.1, 1.0, 10.0) for step in _STEPS), 100.0)


@dataclass(frozen=True)
class Sweep:
    """One output at several temperatures. The rating has pointers on both sides, and interest on the user's alone."""

    output: Explanation | Interest
    temperatures: np.ndarray
    logits: list[np.ndarray]  # by side, [pointer, review]
    picks: np.ndarray  # [temperature, side, pointer] on the chosen draw; -1 on an empty side
    scores: np.ndarray  # [temperature] on the chosen draw
    sampled_picks: np.ndarray  # [temperature, draw, side] the first pointer's
    sampled_scores: np.ndarray  # [temperature, draw]

    @property
    def name(self) -> str:
        return "interest score" if isinstance(self.output, Interest) else "predicted rating"

    @property
    def replacement(self) -> bool:
        return isinstance(self.output, Explanation) and self.output.config.replacement

    def written(self, score: float) -> str:
        return signed(score) if isinstance(self.output, Interest) else f"{score:.2f}"

    def place(self, temperature: float) -> int:
        return self.temperatures.tolist().index(temperature)

    def frequency(self, side: int) -> np.ndarray:
        """[temperature, review]: how often the first pointer picked each review."""
        return (self.sampled_picks[:, :, side, None] == np.arange(self.logits[side].shape[1])).mean(1)

    def chances(self, side: int, pointer: int) -> np.ndarray:
        """[temperature, review]: one pointer's chances, given what the pointers before it took on the chosen draw."""
        logits = np.tile(self.logits[side][pointer], (len(self.temperatures), 1))
        if not logits.size:
            return logits
        if not self.replacement:  # once every review is taken, they start over
            np.put_along_axis(logits, self.picks[:, side, pointer - pointer % logits.shape[1] : pointer], -np.inf, 1)
        return pick_probability(logits, self.temperatures)

    @property
    def summary(self) -> str:
        """Of a sweep that starts at T = 0."""
        cold, hottest = self.written(self.scores[0]), self.temperatures[-1]
        if all(logits.shape[1] < 2 for logits in self.logits):
            return f"No pointer has two reviews to choose between, so the {self.name} is {cold} at every temperature."
        start = f"At T = 0 the pointers take their best matches, and the {self.name} is {cold}."
        moved = (self.picks != self.picks[0]).any((1, 2))
        if not moved.any():
            return f"{start} On this draw of the noise no pick changes, even at T = {hottest:g}."
        low, high = self.written(self.scores.min()), self.written(self.scores.max())
        least = NOTICEABLE_POINTS if isinstance(self.output, Interest) else noticeable(self.output.scale)
        span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
        if low != high and np.ptp(self.scores) < least:
            span = f"hardly moves ({low} to {high})"
        return (
            f"{start} Along the slider, on this draw of the noise, the picks first change at "
            f"T = {self.temperatures[moved.argmax()]:g} and the {self.name} {span}."
        )


def own_temperature(output: Explanation | Interest) -> float:
    """The T at which the model predicts this output."""
    return 0.0 if isinstance(output, Interest) else output.config.temperature


def sweep(output: Explanation | Interest, temperatures: Sequence[float], draw: int, draws: int = DRAWS) -> Sweep:
    """Every temperature meets the same noise, so that any difference is the temperature's. `output` is unforced."""
    heat, numbers = np.array(temperatures, float), np.append(draw, np.arange(1, draws + 1))
    if isinstance(output, Interest):
        passes = output.run(heat[:, None, None, None] * output.gumbel(numbers))
        picks, scores = passes.picks[:, :, None], output.scores(passes)
        logits = [np.tile(passes.logits, (picks.shape[-1], 1))]
    else:
        scenario = output.scenario
        batch = scenario.batch(len(heat) * len(numbers), np.repeat(heat, len(numbers)), np.tile(numbers, len(heat)))
        trace = scenario.engine.run(batch)
        picks = trace.picks.numpy().reshape(len(heat), len(numbers), 2, -1)
        scores = trace.rating.double().numpy().reshape(len(heat), -1)
        views = [output.at(pointer) for pointer in range(picks.shape[-1])]
        logits = [np.array([view.logits(side) for view in views], float) for side in (USER, ITEM)]
    return Sweep(output, heat, logits, picks[:, 0], scores[:, 0], picks[:, 1:, :, 0], scores[:, 1:])


def pick_probability(logits: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    """[temperature, review]: softmax(logit / T); at T = 0, the best match for certain."""
    cold = temperatures[:, None] == 0
    spread = softmax(logits / np.where(cold, 1, temperatures[:, None]), axis=1)
    return np.where(cold, np.arange(logits.shape[-1]) == logits.argmax(-1, keepdims=True), spread)


def entropy(probability: np.ndarray) -> np.ndarray:
    """In bits, over the last axis."""
    return entr(probability).sum(-1) / np.log(2)


def relaxation(explanation: Explanation, taus: Sequence[float], draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Soft weights [tau, side, pointer, review] and picks [tau, side, pointer] at T = 1, as training samples."""
    scenario = explanation.scenario
    trace = scenario.engine.run(scenario.batch(1, 1.0, draw))
    pointed = [point(trace.scores, trace.mask, tau, scenario.engine.config.replacement, None) for tau in taus]
    return np.stack([soft[0].numpy() for _, soft in pointed]), np.stack([picks[0].numpy() for picks, _ in pointed])
