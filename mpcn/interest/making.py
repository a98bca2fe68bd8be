"""One user's list, from one order or from two that take turns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from mpcn.data import ITEM
from mpcn.explain.parts import Entry, Wanted
from mpcn.interest.parts import GROUPS, ItemEvidence, PairScore, UserSignals
from mpcn.interest.ranker import Ranker, in_turns
from mpcn.interest.reason import interest_reason

SPARE = 3  # items of each order that are rated beyond its share of a list

Rate = Callable[[np.ndarray], np.ndarray]  # from items to their predicted ratings


@dataclass
class Making:
    """One user's list. Ratings are predicted only as far down each order as the list reaches."""

    turns: dict[str, Ranker]
    user: UserSignals
    allowed: np.ndarray
    wanted: Wanted
    floor: float  # unless a least rating is wanted
    rate: Rate

    def __post_init__(self) -> None:
        items = np.flatnonzero(self.allowed)
        history = self.user.history
        self.ratings = dict[int, float]()
        # Ties go to the earlier id.
        self.orders = [items[np.argsort(-one.scores(history)[items], kind="stable")] for one in self.turns.values()]
        if len(self.orders) > 1:
            self.orders[1] = self.turns["personal"].for_this_user(history, self.orders[1])

    def unrated(self, *items: np.ndarray) -> list[int]:
        """By default, those that the list is likely to need."""
        likely = (order[: self.wanted.top // len(self.orders) + SPARE] for order in self.orders)
        return [item for item in dict.fromkeys(np.concatenate(items or [*likely]).tolist()) if item not in self.ratings]

    def learn(self, items: list[int]) -> None:
        self.ratings.update(zip(items, self.rate(np.array(items, int)).tolist() if items else (), strict=True))

    def _reaching(self, order: np.ndarray, least: float) -> Iterator[int]:
        for place, item in enumerate(map(int, order)):
            if item not in self.ratings:
                self.learn(self.unrated(order[: 2 * place + SPARE]))
            if self.ratings[item] >= least:
                yield item

    def entries(self) -> list[Entry]:
        top = self.wanted.top
        least = self.wanted.min_rating
        self.learn(self.unrated())
        chosen = in_turns([self._reaching(order, self.floor if least is None else least) for order in self.orders], top)
        if least is None and len(chosen) < top:  # nothing else is left, so the least disappointing fill the list
            rest = sorted(self.ratings.keys() - chosen.keys(), key=lambda item: -self.ratings[item])
            chosen |= dict.fromkeys(rest[: top - len(chosen)], 0)
        found = {}
        ids = self.user.ranker.index.corpus.id_indexes[ITEM].ids
        for turn, (name, ranker) in enumerate(self.turns.items()):
            user = replace(self.user, ranker=ranker)
            items = [item for item in chosen if chosen[item] == turn]
            signals = user.history.signals[:, :, items].transpose(2, 0, 1)
            free = np.full(ranker.formula.pointers, -1)
            parts_of = user.by_row(user.run(signals, np.zeros((len(free), len(user.evidence))), free))
            for item, own, rows in zip(items, signals, parts_of, strict=True):
                scored = PairScore(user, ItemEvidence.stored(ranker, item), own, rows)
                parts = {GROUPS[kind]: value for kind, value in scored.totals.items() if value}
                reason = interest_reason(scored, self.wanted.quotes)
                found[item] = Entry(ids[item], scored.item.title, name, scored.score, self.ratings[item], reason, parts)
        return [found[item] for item in chosen]
