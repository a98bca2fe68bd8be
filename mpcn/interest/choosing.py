"""From scores to a list: what comes first, and what is passed over. Lists, ranks and the report all follow this."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mpcn.explain.parts import noticeable
from mpcn.explain.scenario import Bars
from mpcn.interest.formula import SIMILAR, TEXT, TIMING
from mpcn.interest.parts import SCALE
from mpcn.interest.ranker import History, Ranker

# An entry of the user's own is often a little-known item, far down its order. So where the first items hold too few,
# as they do for someone who has written little, the personal order looks further.
TRIED = {"personal": (400, 4000), "interest": (60,)}
ENOUGH_OWN = 20
# Likeness is in standard deviations over the items. Both were chosen on forecasts of the early reviews.
CLEARLY_ALIKE = 2.5
MUCH_MORE = 2.0  # times

# Each list takes turns from these orders.
TURNS = {"mixed": ("personal", "interest"), "interest": ("interest",), "personal": ("personal",)}


def like_a_dislike(history: History) -> np.ndarray:
    """[item]: it is much more like something that the user disliked than like anything that they liked."""
    if not history.disliked.any():
        return np.zeros(history.signals.shape[2], bool)
    signals = history.signals[[TEXT, SIMILAR]]
    usual = signals[:, :, history.averaged]
    standard = (signals - usual.mean(2, keepdims=True)) / (usual.std(2, keepdims=True) + 1e-9)
    likeness = standard.max(0)  # [row, item]
    to_liked = likeness[history.supporting].max(0, initial=0)
    return likeness[history.disliked].max(0) > np.maximum(CLEARLY_ALIKE, MUCH_MORE * to_liked)


def rests_on_the_user(ranker: Ranker, history: History, items: np.ndarray) -> np.ndarray:
    """Whether the largest part of each item's score comes from the user's own liked reviews."""
    formula = ranker.formula
    parts = formula.shares @ (history.picked(formula, items) - history.average(formula)[..., None])  # [signal, item]
    own = np.delete(parts, TIMING, 0).max(0)
    # Timing says only when the user wrote, and nothing of what they like.
    general = np.maximum(parts[TIMING], ranker.item_points[:, items].max(0))
    return own > general.clip(noticeable(SCALE))


class Queue(NamedTuple):
    """The items of one order, each of which is listed if its predicted rating is high enough."""

    items: np.ndarray
    is_own: np.ndarray  # its place rests on this user's reviews, and not on what holds for everyone

    @classmethod
    def of(cls, order: str, ranker: Ranker, history: History, scores: np.ndarray, allowed: np.ndarray) -> "Queue":
        """By score, with ties going to the earlier id. In the personal order, the user's own come before all others."""
        items = np.flatnonzero(allowed)
        items = items[np.argsort(-scores[items], kind="stable")]
        is_own = np.zeros(len(items), bool)
        for tried in TRIED[order]:
            is_own[:tried] = rests_on_the_user(ranker, history, items[:tried])
            if is_own.sum() >= ENOUGH_OWN or not history.supporting.any():
                break
        queue = cls(items, is_own)
        return queue.at(np.argsort(~is_own, kind="stable")) if order == "personal" else queue

    def at(self, places: np.ndarray | slice) -> "Queue":
        return Queue(self.items[places], self.is_own[places])

    def least(self, bars: Bars, by: str) -> np.ndarray:
        """The rating that each item must reach. Whoever asks for one order alone gets its middling items too."""
        return np.where(self.is_own, bars.own, bars.general if by == "mixed" else bars.own)


def queues_of(by: str, ranker: Ranker, history: History, allowed: np.ndarray) -> dict[str, Queue]:
    """By order, those that this list takes from. `ranker` is that of interest."""
    rankers = {order: ranker.of_order(order) for order in TURNS[by]}
    return {order: Queue.of(order, own, history, own.scores(history), allowed) for order, own in rankers.items()}


def taking_turns(queues: dict[str, Queue], by: str) -> list[Queue]:
    """Those of one list. Beside interest, the personal order gives only what rests on the user."""
    if by != "mixed":
        return [queues[by]]
    personal = queues["personal"]
    return [personal.at(personal.is_own), queues["interest"]]


def in_turns(orders: Sequence[Iterable[int]], top: int) -> dict[int, int]:
    """Each item of a list, with the order that gave it. One that runs out loses its turns.

    The first order begins and ends the list, and gives half of it or more. What is new is mostly chosen from the very
    top of its order, so the second gets two early places.
    """
    waiting = list(map(iter, orders))
    found: dict[int, int] = {}
    for place in range(top):
        is_of_the_second = place == 1 or (place > 0 and place % 2 == 0)
        first_try = int(is_of_the_second and place < top - 1)
        for later in range(len(waiting)):
            turn = (first_try + later) % len(waiting)
            item = next((one for one in waiting[turn] if one not in found), None)
            if item is not None:
                found[item] = turn
                break
    return found
