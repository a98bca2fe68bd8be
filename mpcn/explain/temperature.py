"""Sampling temperature T moves the pick. Relaxation tau only sharpens the soft weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, softmax

from mpcn.explain.explanation import Explanation
from mpcn.model.pointer import point

DRAWS = 200


@dataclass(frozen=True)
class Sweep:
    temperatures: np.ndarray
    logits: list[np.ndarray]  # by side
    picks: np.ndarray  # [temperature, side, pointer] on the chosen draw
    rating: np.ndarray  # [temperature] on the chosen draw
    sampled_picks: np.ndarray  # [temperature, draw, side] the first pointer's
    sampled_ratings: np.ndarray  # [temperature, draw]

    def frequency(self, side: int) -> np.ndarray:
        """[temperature, review]: how often the first pointer picked each review."""
        return (self.sampled_picks[:, :, side, None] == np.arange(len(self.logits[side]))).mean(1)


def sweep(explanation: Explanation, temperatures: Sequence[float], draw: int, draws: int = DRAWS) -> Sweep:
    """Every temperature meets the same noise, so that any difference is the temperature's."""
    scenario = explanation.scenario
    numbers = np.append(draw, np.arange(1, draws + 1))
    batch = scenario.batch(
        len(temperatures) * len(numbers), np.repeat(temperatures, len(numbers)), np.tile(numbers, len(temperatures))
    )
    trace = scenario.engine.run(batch)
    picks = trace.picks.numpy().reshape(len(temperatures), len(numbers), 2, -1)
    ratings = trace.rating.numpy().reshape(len(temperatures), -1)
    logits = [trace.logits[0, side, : len(scenario.sides[side].evidence)].double().numpy() for side in range(2)]
    return Sweep(np.array(temperatures, float), logits, picks[:, 0], ratings[:, 0], picks[:, 1:, :, 0], ratings[:, 1:])


def pick_probability(logits: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    """[temperature, review]: softmax(logit / T) for the first pointer; at T = 0, the best match for certain."""
    cold = temperatures[:, None] == 0
    spread = softmax(logits / np.where(cold, 1, temperatures[:, None]), axis=1)
    return np.where(cold, np.arange(len(logits)) == logits.argmax(), spread)


def entropy(probability: np.ndarray) -> np.ndarray:
    """In bits, over the last axis."""
    return entr(probability).sum(-1) / np.log(2)


def relaxation(explanation: Explanation, taus: Sequence[float], draw: int) -> tuple[np.ndarray, np.ndarray]:
    """Soft weights [tau, side, pointer, review] and picks [tau, side, pointer] at T = 1, as training samples."""
    scenario = explanation.scenario
    trace = scenario.engine.run(scenario.batch(1, 1.0, draw))
    pointed = [point(trace.scores, trace.mask, tau, scenario.engine.config.replacement, None) for tau in taus]
    return np.stack([soft[0].numpy() for _, soft in pointed]), np.stack([picks[0].numpy() for picks, _ in pointed])
