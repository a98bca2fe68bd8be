"""Order items by their whole score while predicting few ratings.

A rating lies within the scale, so its part of the score has bounds. Only an item whose bounds leave its place in
doubt goes through the rating network.
"""

from collections.abc import Callable

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.interest.ranker import Ranker

Rate = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Search:
    """`before` is [list, item], the scores before the rating and -inf for an item that may not be listed."""

    def __init__(self, ranker: Ranker, rate: Rate, user_offsets: np.ndarray) -> None:
        """`rate` predicts for (list, item) pairs. What it returns is kept, so several searches can share it."""
        bias, self._ranker, self._rate = ranker.engine.bias, ranker, rate
        low, high = ranker.engine.corpus.scale
        item_offsets = (bias.totals[ITEM] / (bias.counts[ITEM] + bias.shrinkage[ITEM]))[:-1]
        self.ratings = np.clip(bias.mean + user_offsets[:, None] + item_offsets, low, high)  # a guess, until `known`
        self.known = np.zeros(self.ratings.shape, bool)
        self._least, self._most = ranker.rating_part(low), ranker.rating_part(high)

    @classmethod
    def stored(cls, ranker: Ranker, users: np.ndarray) -> "Search":
        def rate(lists: np.ndarray, items: np.ndarray) -> np.ndarray:
            return ranker.engine.predict(np.stack([users[lists], items], 1))

        return cls(ranker, rate, np.array([ranker.engine.bias.offset(USER, user) for user in users]))

    def learn(self, lists: np.ndarray, items: np.ndarray) -> None:
        new = ~self.known[lists, items]
        lists, items = lists[new], items[new]
        self.ratings[lists, items] = self._rate(lists, items)
        self.known[lists, items] = True

    def scores(self, before: np.ndarray) -> np.ndarray:
        return before + self._ranker.rating_part(self.ratings)

    def _bounded(self, before: np.ndarray, bound: float) -> np.ndarray:
        return np.where(self.known, self.scores(before), before + bound)

    def _settle(self, before: np.ndarray, doubtful: np.ndarray, most: int) -> bool:
        """Rate the most promising doubtful items of each list, if there are any."""
        lists = np.flatnonzero((doubtful := doubtful & ~self.known).any(1))
        guesses = np.where(doubtful[lists], self.scores(before)[lists], -np.inf)
        items = np.argpartition(-guesses, min(most, before.shape[1]) - 1, 1)[:, :most]
        chosen = np.take_along_axis(guesses, items, 1) > -np.inf
        self.learn(lists[np.nonzero(chosen)[0]], items[chosen])
        return bool(len(lists))

    def best(self, before: np.ndarray, top: int) -> list[np.ndarray]:
        """Each list's best items, in order; ties go to the earlier id."""
        top = min(top, before.shape[1])
        most = 2 * top if len(before) == 1 else top  # for one list, a pass costs more than the ratings in it
        while True:
            bar = np.partition(self._bounded(before, self._least), -top, 1)[:, -top, None]
            if not self._settle(before, (before + self._most >= bar) & (before > -np.inf), most):
                break
            most *= 2
        found = []
        for scores, least in zip(np.where(self.known, self.scores(before), -np.inf), bar, strict=True):
            items = np.flatnonzero((scores >= least) & (scores > -np.inf))
            found.append(items[np.argsort(-scores[items], kind="stable")[:top]])
        return found

    def places(self, before: np.ndarray, items: np.ndarray, depth: int) -> np.ndarray:
        """Where one item stands in each list, from 1. Past `depth` the other items' ratings are partly guessed."""
        lists, most = np.arange(len(items)), depth
        self.learn(lists, items)
        bar = self.scores(before)[lists, items, None]
        while True:
            above = self._bounded(before, self._least) > bar
            doubtful = ~above & (before + self._most >= bar) & (above.sum(1, keepdims=True) < depth)
            if not self._settle(before, doubtful, most):
                return places(self.scores(before), items)
            most *= 2


def places(scores: np.ndarray, items: np.ndarray) -> np.ndarray:
    """From 1. An item stands in the middle of those that it ties with, so a tie never favours it."""
    own = scores[np.arange(len(items)), items, None]
    return (scores > own).sum(1) + (scores == own).sum(1) // 2 + 1
