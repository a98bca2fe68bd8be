"""From signals to a score, through hard pointers.

logit(r, i) = sum over signals of weight * (1 + age of r)^-fading * signal(r, i)  -  recency * log(1 + age of r)
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mpcn.interest.constants import Constants
from mpcn.records import Record

TEXT, COREVIEW, TIMING = 0, 1, 2
SIGNALS = ("text", "coreview", "timing")


@dataclass(frozen=True)
class Pass:
    """Every intermediate of the pointers' part of one pair's score."""

    gain: np.ndarray  # [signal, row] what one unit of each signal is worth in each row
    parts: np.ndarray  # [signal + 1, row] the logit's terms, the last of which is recency
    logits: np.ndarray  # [row]
    picks: np.ndarray  # [..., pointer]
    shares: np.ndarray  # [pointer]
    pointed: Any  # [...] the weighted mean of the picked logits


class Scorer(Record):
    """All that an interest score depends on, beside the reviews. The defaults are where training starts."""

    pointers: int
    weights: tuple[float, ...] = (15.0, 8.0, 3.0)  # by signal
    fading: tuple[float, ...] = (0.3, 0.3, 0.5)
    recency: float = 0.1
    popularity: float = 0.5
    rating: float = 0.0  # for each star
    constants: Constants = Constants()

    @property
    def shares(self) -> np.ndarray:
        """[pointer]: its weight in the score."""
        shares = self.constants.later_pointer ** np.arange(self.pointers, dtype=np.float32)
        return shares / shares.sum()

    def gain(self, ages: np.ndarray) -> np.ndarray:
        return (np.array(self.weights)[:, None] * (1 + ages) ** -np.array(self.fading)[:, None]).astype(np.float32)

    def logits(self, signals: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """[signal, row, item] to [row, item]."""
        return np.einsum("sr,sri->ri", self.gain(ages), signals) - self.recency * np.log1p(ages)[:, None]

    def in_order(self, logits: np.ndarray) -> Any:
        """[item]: the pointers' part when they take the rows as they come, starting over if there are too few."""
        if not len(logits):
            return np.zeros(logits.shape[1], np.float32)
        return self.shares @ logits[np.arange(self.pointers) % len(logits)]

    def at_best(self, logits: np.ndarray) -> Any:
        """[item]: what `run` gives without noise or forcing, for all items at once."""
        best = np.full((min(self.pointers, len(logits)), logits.shape[1]), -np.inf, np.float32)
        for row in logits:
            for kept in best:  # an insertion sort in every column at once
                row, kept[:] = np.minimum(kept, row), np.maximum(kept, row)
        return self.in_order(best)

    def run(self, signals: np.ndarray, ages: np.ndarray, noise: np.ndarray, forced: np.ndarray) -> Pass:
        """One pair's [signal, row]. `noise` is T * g, [..., pointer, row]; `forced` is [..., pointer], -1 if free."""
        gain, shares = self.gain(ages), self.shares
        parts = np.vstack([gain * signals.astype(float), -self.recency * np.log1p(ages)])
        logits, shape = parts.sum(0), np.broadcast_shapes(noise.shape[:-1], forced.shape)
        picks, taken = np.full(shape, -1), np.zeros((*shape[:-1], len(ages)), bool)
        if not len(ages):
            return Pass(gain, parts, logits, picks, shares, np.zeros(shape[:-1]))
        for pointer in range(self.pointers):
            free = np.where(taken, -np.inf, logits + noise[..., pointer, :]).argmax(-1)
            picks[..., pointer] = np.where(forced[..., pointer] >= 0, forced[..., pointer], free)
            taken |= picks[..., pointer, None] == np.arange(len(ages))
            taken &= ~taken.all(-1, keepdims=True)  # with every review taken, start over
        return Pass(gain, parts, logits, picks, shares, logits[picks] @ shares)
