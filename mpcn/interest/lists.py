"""The best items by interest, for one user or for many at once, and an item's nearest neighbours."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from mpcn.config import check_count
from mpcn.data import ITEM, USER
from mpcn.data.filters import Where, matching
from mpcn.data.split import TRAIN
from mpcn.explain.lists import ratings_of
from mpcn.explain.output import Explainer, Force
from mpcn.explain.parts import Entry, Probed, Wanted
from mpcn.explain.scenario import Scenario, floor_of, stored_review
from mpcn.interest.output import Interest, Personal
from mpcn.interest.parts import ABOUT, GROUPS, ItemEvidence, PairScore, UserSignals
from mpcn.interest.ranker import CELLS, History, Ranker, in_turns
from mpcn.interest.reason import common_terms, interest_reason

USERS_AT_ONCE = 100
SPARE = 3  # items of each order that are rated beyond its share of a list

Rate = Callable[[np.ndarray], np.ndarray]  # from items to their predicted ratings


@dataclass
class _Making:
    """One user's list. Ratings are predicted only as far down each order as the list reaches."""

    turns: dict[str, Ranker]
    user: UserSignals
    allowed: np.ndarray
    wanted: Wanted
    floor: float  # unless a least rating is wanted
    rate: Rate

    def __post_init__(self) -> None:
        items, history, self.ratings = np.flatnonzero(self.allowed), self.user.history, dict[int, float]()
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
        top, least = self.wanted.top, self.wanted.min_rating
        self.learn(self.unrated())
        chosen = in_turns([self._reaching(order, self.floor if least is None else least) for order in self.orders], top)
        if least is None and len(chosen) < top:  # nothing else is left, so the least disappointing fill the list
            rest = sorted(self.ratings.keys() - chosen.keys(), key=lambda item: -self.ratings[item])
            chosen |= dict.fromkeys(rest[: top - len(chosen)], 0)
        found, ids = {}, self.user.ranker.index.corpus.id_indexes[ITEM].ids
        for turn, (name, ranker) in enumerate(self.turns.items()):
            user, items = replace(self.user, ranker=ranker), [item for item in chosen if chosen[item] == turn]
            signals, free = user.history.signals[:, :, items].transpose(2, 0, 1), np.full(ranker.formula.pointers, -1)
            parts_of = user.by_row(user.run(signals, np.zeros((len(free), len(user.evidence))), free))
            for item, own, rows in zip(items, signals, parts_of, strict=True):
                scored = PairScore(user, ItemEvidence.stored(ranker, item), own, rows)
                parts = {GROUPS[kind]: value for kind, value in scored.totals.items() if value}
                reason = interest_reason(scored, self.wanted.quotes)
                found[item] = Entry(ids[item], scored.item.title, name, scored.score, self.ratings[item], reason, parts)
        return [found[item] for item in chosen]


@dataclass(frozen=True)
class InterestExplainer(Explainer):
    ranker: Ranker

    output: ClassVar[type[Interest]] = Interest
    about, parts = Interest.about, tuple(GROUPS.values())
    order = "Ordered by interest: how likely this user is to review an item next."

    def explain(self, scenario: Scenario, force: Force | None, temperature: float, draw: int) -> Interest:
        return self.output(self.ranker, scenario, force, temperature, draw)

    def probe(self, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
        corpus, own = self.engine.corpus, self.engine.corpus.find(pairs)
        # A pair's own review must leave every count and link. Other pairs can share the work, as lists do.
        shared = (own < 0) | (corpus.part[own] != TRAIN)
        histories, (users, items) = self.ranker.histories(pairs[shared, USER]), corpus.id_indexes
        for place, (user, item) in enumerate(pairs):
            output = self.output(self.ranker, Scenario(self.engine, users.ids[user], items.ids[item]))
            yield from output.probed(place, runs, next(histories) if shared[place] else None)

    @property
    def turns(self) -> dict[str, Ranker]:
        """The orders that its lists take from, by name."""
        return {self.about.name: self.ranker}

    def best(self, user: Scenario, wanted: Wanted) -> list[Entry]:
        def rate(items: np.ndarray) -> np.ndarray:
            return ratings_of(user, items).clip(*self.engine.corpus.scale)

        signals = UserSignals.of(self.ranker, user)
        return _Making(self.turns, signals, wanted.allowed & user.unreviewed(), wanted, user.floor, rate).entries()

    def best_for_all(self, users: np.ndarray, wanted: Wanted) -> Iterator[list[Entry]]:
        """As `best`, but without a scenario for each user, and with many users' ratings in one pass."""
        engine, corpus, offsets = self.engine, self.engine.corpus, self.engine.bias.of_side(USER)

        def making(row: int, reviews: np.ndarray, history: History) -> _Making:
            user = UserSignals(self.ranker, [stored_review(corpus, one, USER) for one in reviews if one >= 0], history)
            allowed, ratings = wanted.allowed.copy(), corpus.rating[engine.index.eligible(np.array([row, -1]), USER)]
            allowed[corpus.items_reviewed(row)] = False
            floor = floor_of(engine, ratings, offsets[row])
            return _Making(self.turns, user, allowed, wanted, floor, partial(rate, row))

        def rate(rows: Any, items: np.ndarray) -> np.ndarray:
            return engine.predict(np.stack(np.broadcast_arrays(rows, items), 1))

        histories, at_once = self.ranker.histories(users), max(1, min(USERS_AT_ONCE, CELLS // self.ranker.size))
        for part in np.split(users, range(at_once, len(users), at_once)):
            lists = list(map(making, part, engine.index.of_side(USER, part), histories))
            items = [one.unrated() for one in lists]
            ratings = iter(rate(np.repeat(part, list(map(len, items))), np.fromiter(chain(*items), int)).tolist())
            for one, own in zip(lists, items, strict=True):
                one.ratings.update(zip(own, ratings, strict=False))
                yield one.entries()


class PersonalExplainer(InterestExplainer):
    output, about, variant_of = Personal, Personal.about, "interest"
    order = "Ordered by what this user would choose, whatever is new or topical today."


class MixedLists(InterestExplainer):
    """The default order. It has no score of its own, so each entry says which output explains it."""

    about = replace(ABOUT, name="mixed")
    order = "Interest, which knows what is new, takes turns with the items that this user's own liked reviews lead to."

    @property
    def turns(self) -> dict[str, Ranker]:
        return {"interest": self.ranker, "personal": self.ranker.personal}


FEW_REVIEWS = 1.0  # a neighbour with n texts is believed by n / (n + this)


@dataclass(frozen=True)
class Similar:
    item: str
    title: str
    score: float  # a cosine, shrunk where the neighbour has few reviews
    terms: list[str]  # the shared words that add most to it


def similar(ranker: Ranker, item: object, top: int, where: Where | None) -> list[Similar]:
    check_count(top, "--top", 1)
    corpus, heaviest = ranker.index.corpus, ranker.profiles.heaviest
    row, ids, texts = corpus.known(ITEM, item), corpus.id_indexes[ITEM], ranker.tally.supporting.clip(1)
    scores = ranker.profiles.cosines(np.array([row]))[0] * texts / (texts + FEW_REVIEWS) * matching(ids, where or {})
    scores[row], own, found = 0, ItemEvidence.stored(ranker, row), []
    for other in np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))].tolist():
        terms = common_terms(heaviest, row, ItemEvidence.stored(ranker, other), own)
        found.append(Similar(ids.ids[other], ids.name(other), float(scores[other]), terms))
    return found
