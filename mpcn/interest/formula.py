"""From signals to an interest score, through hard pointers. Axes: row (a review by the user), item, signal."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mpcn.records import Record

LATER_POINTER = 0.7  # each pointer's weight beside the one before it
DAY = 86_400

# logit(r, i) = sum over signals of weight * (1 + age of r)^-fading * signal(r, i)

TEXT, COREVIEW, TIMING, SIMILAR = range(4)
SIGNALS = ("text", "coreview", "timing", "similar")


@cache
def _shares(pointers: int) -> np.ndarray:
    shares = LATER_POINTER ** np.arange(pointers, dtype=np.float32)
    return shares / shares.sum()


@dataclass(frozen=True)
class Pass:
    """Every intermediate of the pointers' part of one pair's score."""

    gain: np.ndarray  # [signal, row] what one unit of each signal is worth in each row
    parts: np.ndarray  # [..., signal, row] the logit's terms
    logits: np.ndarray  # [..., row]
    picks: np.ndarray  # [..., pointer]
    taken: np.ndarray  # [..., pointer, row] a pointer's weight in the score, at the review that it took
    pointed: Any  # [...] the weighted mean of the picked logits


class Formula(Record):
    """All that an interest score depends on, beside the reviews."""

    pointers: int
    low: float  # a review rated below this says nothing for its item
    weights: tuple[float, ...] = (10.0, 8.0, 3.0, 3.0)  # by signal
    fading: tuple[float, ...] = (0.3, 0.3, 0.3, 0.3)
    popularity: float = 0.0
    mean_rating: float = 0.0  # for each star of the item's shrunk mean
    novelty: float = 0.0
    trend: tuple[float, ...] = (0.0, 0.0, 0.0)  # by half-life
    today: float | None = None  # in Unix seconds; None where the score is no forecast
    fitted: str = ""  # how, in a sentence
    personal: "Formula | None" = None  # weights of their own for the order that ignores today's date

    def supports(self, ratings: ArrayLike) -> np.ndarray:
        return np.asarray(ratings) >= self.low

    @staticmethod
    def ages(times: np.ndarray, supporting: np.ndarray) -> np.ndarray:
        """How many of the supporting reviews are later. Without dates none is."""
        days = np.floor(np.where(np.isnan(times), -np.inf, times) / DAY)
        return (days[supporting] > days[:, None]).sum(1).astype(np.float32)

    @property
    def shares(self) -> np.ndarray:
        """[pointer]: its weight in the score."""
        return _shares(self.pointers)

    def gain(self, ages: np.ndarray) -> np.ndarray:
        return (np.array(self.weights)[:, None] * (1 + ages) ** -np.array(self.fading)[:, None]).astype(np.float32)

    def logits(self, signals: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """[signal, row, item] to [row, item]."""
        return np.einsum("sr,sri->ri", self.gain(ages), signals)

    def in_order(self, logits: np.ndarray) -> Any:
        """[item]: the pointers' part if pointer 1 takes row 1, and so on. With too few rows they repeat."""
        if not len(logits):
            return np.zeros(logits.shape[1], np.float32)
        return self.shares @ logits[np.arange(self.pointers) % len(logits)]

    def at_best(self, logits: np.ndarray) -> Any:
        """[item]: what `run` gives without noise or forcing, for all items at once."""
        best: list[np.ndarray] = []
        for row in logits:  # insertion keeps the few highest far sooner than a sort
            for place, held in enumerate(best):
                best[place] = np.maximum(row, held)
                if place + 1 < self.pointers:
                    row = np.minimum(row, held)
            if len(best) < self.pointers:
                best.append(row)
        return self.in_order(np.array(best) if best else logits)

    def run(
        self, signals: np.ndarray, ages: np.ndarray, closed: np.ndarray, noise: np.ndarray, forced: np.ndarray
    ) -> Pass:
        """`signals` is [..., signal, row]. `noise` is T * g, [..., pointer, row]; `forced` is [..., pointer].

        A free pointer has -1 in `forced`. A `closed` row is worth nothing, and only forcing takes it.
        """
        gain = self.gain(ages) * ~closed
        parts = gain * signals.astype(float)
        logits = parts.sum(-2)
        shape = np.broadcast_shapes(noise.shape[:-1], forced.shape, (*logits.shape[:-1], 1))
        picks = np.broadcast_to(forced, shape).copy()
        taken = np.zeros((*shape[:-1], len(ages)), bool)
        for pointer in range(0 if closed.all() else self.pointers):
            free = np.where(taken | closed, -np.inf, logits + noise[..., pointer, :]).argmax(-1)
            picks[..., pointer] = np.where(forced[..., pointer] >= 0, forced[..., pointer], free)
            taken |= picks[..., pointer, None] == np.arange(len(ages))
            taken &= ~(taken | closed).all(-1, keepdims=True)  # with every review taken, start over
        chosen = picks[..., None] == np.arange(len(ages))
        pointed = (logits[..., None, :] * chosen).sum(-1) @ self.shares
        return Pass(gain, parts, logits, picks, self.shares[:, None] * chosen, pointed)
