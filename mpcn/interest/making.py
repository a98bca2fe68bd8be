"""One user's list, from one order or from two that take turns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mpcn.data import ITEM
from mpcn.explain.lists import ratings_of
from mpcn.explain.parts import Entry, Wanted
from mpcn.explain.scenario import Bars, Scenario
from mpcn.interest.choosing import TURNS, Queue, in_turns, like_a_dislike, queues_of, taking_turns
from mpcn.interest.parts import GROUPS, ItemEvidence, PairScore, UserSignals
from mpcn.interest.reason import interest_reason

SPARE = 3  # items of each order that are rated beyond its share of a list

Rate = Callable[[np.ndarray], np.ndarray]  # from items to their predicted ratings


def clipped_ratings(user: Scenario, items: np.ndarray) -> np.ndarray:
    return ratings_of(user, items).clip(*user.engine.corpus.scale)


@dataclass
class Making:
    """Ratings are predicted only as far down each order as the list reaches."""

    by: str
    user: UserSignals  # with the ranker of interest
    wanted: Wanted  # of the items that this user may be given
    bars: Bars  # unless a least rating is wanted
    rate: Rate

    @classmethod
    def of(cls, by: str, signals: UserSignals, user: Scenario, wanted: Wanted) -> "Making":
        """For a scenario without an item."""
        wanted = replace(wanted, allowed=wanted.allowed & user.unreviewed())
        return cls(by, signals, wanted, user.bars, partial(clipped_ratings, user))

    def __post_init__(self) -> None:
        history = self.user.history
        least = self.wanted.min_rating
        self.bars = self.bars if least is None else Bars(least, least)
        self.ratings: dict[int, float] = {}
        self.disliked = like_a_dislike(history)
        open_items = self.wanted.allowed & ~self.disliked
        self.queues = taking_turns(queues_of(self.by, self.user.ranker, history, open_items), self.by)

    def likely(self) -> list[int]:
        """The items whose ratings the list will probably need."""
        share = self.wanted.top // len(self.queues) + SPARE
        return list(dict.fromkeys(item for queue in self.queues for item in queue.items[:share].tolist()))

    def _learn(self, items: Iterable[int]) -> None:
        unrated = [item for item in items if item not in self.ratings]
        if unrated:
            self.ratings.update(zip(unrated, self.rate(np.array(unrated)).tolist(), strict=True))

    def _reaching(self, queue: Queue) -> Iterator[int]:
        least = queue.least(self.bars, self.by)
        for place, item in enumerate(map(int, queue.items)):
            if item not in self.ratings:
                self._learn(queue.items[: 2 * place + SPARE].tolist())
            if self.ratings[item] >= least[place]:
                yield item

    def _passed_over(self) -> list[int]:
        """To fill a list that runs short. Last comes what would disappoint, and then what is like a dislike."""
        rest = [*self.queues[-1].items.tolist(), *np.flatnonzero(self.wanted.allowed & self.disliked).tolist()]
        self._learn(rest)
        shortfalls = {item: max(self.bars.own - self.ratings[item], 0) for item in rest}
        if self.wanted.min_rating is not None:
            rest = [item for item in rest if not shortfalls[item]]
        return sorted(rest, key=lambda item: (self.disliked[item], shortfalls[item]))

    def chosen(self) -> dict[int, str]:
        """The list's items, each with the order that gave it."""
        top = self.wanted.top
        orders = TURNS[self.by]
        self._learn(self.likely())
        turns = in_turns(list(map(self._reaching, self.queues)), top)
        chosen = {item: orders[turn] for item, turn in turns.items()}
        if len(chosen) < top:
            rest = [item for item in self._passed_over() if item not in chosen]
            chosen |= dict.fromkeys(rest[: top - len(chosen)], orders[-1])
        return chosen

    def entries(self) -> list[Entry]:
        chosen = self.chosen()
        found = {}
        ids = self.user.ranker.index.corpus.id_indexes[ITEM].ids
        for order in TURNS[self.by]:
            ranker = self.user.ranker.of_order(order)
            user = replace(self.user, ranker=ranker)
            items = [item for item in chosen if chosen[item] == order]
            signals = user.history.signals[:, :, items].transpose(2, 0, 1)
            free = np.full(ranker.formula.pointers, -1)
            parts_of = user.by_row(user.run(signals, np.zeros((len(free), len(user.evidence))), free))
            for item, own, rows in zip(items, signals, parts_of, strict=True):
                scored = PairScore(user, ItemEvidence.stored(ranker, item), own, rows)
                parts = {GROUPS[kind]: value for kind, value in scored.totals.items() if value}
                reason = interest_reason(scored, self.wanted.quotes)
                found[item] = Entry(
                    ids[item], scored.item.title, order, scored.score, self.ratings[item], reason, parts
                )
        return [found[item] for item in chosen]
