"""Order one user's items by their whole score while predicting few ratings.

A predicted rating may bar an item, and in a model of format 2 it is a part of the score. That part has bounds, since a
rating lies within the scale. So only an item whose place is in doubt goes through the rating network.
"""

from collections.abc import Callable

import numpy as np

Rate = Callable[[np.ndarray], np.ndarray]  # items to their predicted ratings


class Search:
    def __init__(
        self,
        before: np.ndarray,
        weight: float,
        guesses: np.ndarray,
        scale: tuple[float, float],
        rate: Rate,
    ) -> None:
        """`before` is [item]: the score before `weight` times the rating, or -inf for an item that is barred."""
        self._before, self._weight, self._scale, self._rate = before, weight, scale, rate
        self.ratings, self.known = guesses.clip(*scale), np.zeros(len(before), bool)

    def _scores(self, unknown: float | None = None) -> np.ndarray:
        """With a guess, or else this, for each rating that is not known."""
        ratings = self.ratings if unknown is None else np.where(self.known, self.ratings, unknown)
        return self._before + self._weight * ratings

    def likely(self, most: int, among: np.ndarray | bool = True) -> np.ndarray:
        """The most promising items whose rating is not known."""
        items = np.flatnonzero(among & ~self.known & (self._before > -np.inf))
        return items[np.argsort(-self._scores()[items], kind="stable")[:most]]

    def learn(self, items: np.ndarray, ratings: np.ndarray) -> None:
        self.ratings[items], self.known[items] = ratings, True

    def _settle(self, doubtful: np.ndarray, most: int) -> bool:
        if len(items := self.likely(most, doubtful)):
            self.learn(items, self._rate(items))
        return bool(len(items))

    def best(self, top: int, least: float = -np.inf) -> np.ndarray:
        """The best items that are predicted at `least` or more, in order. Ties go to the earlier id."""
        most, (low, high) = top, self._scale
        while True:
            sure = np.where(np.where(self.known, self.ratings, low) >= least, self._scores(low), -np.inf)
            items = np.argsort(-sure, kind="stable")[:top]
            if not self._settle(self._scores(high) >= sure[items[-1]], most):
                return items[sure[items] > -np.inf]
            most *= 2

    def place(self, item: int, before: float, rating: float, depth: int) -> int:
        """Of an item with these numbers, from 1. Past `depth` the other items' ratings are partly guessed."""
        self._before[item] = before
        self.learn(np.array([item]), np.array([rating]))
        most, bar, (low, high) = depth, self._scores()[item], self._scale
        while self._weight and (above := self._scores(low) > bar).sum() < depth:
            if not self._settle(~above & (self._scores(high) >= bar), most):
                break
            most *= 2
        return int(places(self._scores()[None], np.array([item]))[0])


def places(scores: np.ndarray, items: np.ndarray) -> np.ndarray:
    """From 1. An item stands in the middle of those that it ties with, so a tie never favours it."""
    own = scores[np.arange(len(items)), items, None]
    return (scores > own).sum(1) + (scores == own).sum(1) // 2 + 1
