"""The best items by interest, for one user or for many at once, and an item's nearest neighbours."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from mpcn.data import ITEM
from mpcn.data.filters import Where, matching
from mpcn.errors import MPCNError
from mpcn.explain.parts import Entry, Wanted
from mpcn.explain.passes import ratings_of
from mpcn.explain.scenario import Scenario
from mpcn.interest.evidence import ItemEvidence, UserSignals, stored_users
from mpcn.interest.parts import GROUPS, PairScore, by_row, run
from mpcn.interest.ranker import CELLS, Ranker
from mpcn.interest.reason import interest_reason
from mpcn.interest.terms import common_terms
from mpcn.model.engine import Engine

USERS_AT_ONCE = 100
Rate = Callable[[np.ndarray], np.ndarray]  # from items to their predicted ratings


def _in_order(user: UserSignals, allowed: np.ndarray, personal: bool) -> np.ndarray:
    """The allowed items, best first. Ties go to the earlier id."""
    items = np.flatnonzero(allowed)
    return items[np.argsort(-user.ranker.scores(user.history, personal)[items], kind="stable")]


def _entries(
    user: UserSignals, order: np.ndarray, ratings: np.ndarray, rate: Rate, personal: bool, wanted: Wanted
) -> list[Entry]:
    """`ratings` are those of the first items in `order`. More are predicted only if too few reach the least rating."""
    while np.sum(ratings >= wanted.min_rating) < wanted.top and len(ratings) < len(order):
        ratings = np.append(ratings, rate(order[len(ratings) : 2 * len(ratings) + wanted.top]))
    kept = np.flatnonzero(ratings >= wanted.min_rating)[: wanted.top]
    items, ids, found = order[kept], user.ranker.index.corpus.id_indexes[ITEM], []
    signals, pointers = user.history.signals[:, :, items].transpose(2, 0, 1), user.ranker.formula.pointers
    parts_of = by_row(user, run(user, signals, np.zeros((pointers, len(user.evidence))), np.full(pointers, -1)))
    for item, own, rating, rows in zip(items.tolist(), signals, ratings[kept].tolist(), parts_of, strict=True):
        scored = PairScore(user, user.item(item), own, personal, rows)
        parts = {GROUPS[kind]: value for kind, value in scored.totals.items() if value}
        reason = interest_reason(scored, wanted.quotes)
        found.append(Entry(ids.ids[item], scored.item.title, scored.score, rating, reason, parts))
    return found


def best(ranker: Ranker, scenario: Scenario, wanted: Wanted, personal: bool) -> list[Entry]:
    def rate(items: np.ndarray) -> np.ndarray:
        return ratings_of(scenario, items).clip(*scenario.engine.corpus.scale)

    user = UserSignals.of(ranker, scenario)
    order = _in_order(user, wanted.allowed & scenario.unreviewed(), personal)
    return _entries(user, order, np.zeros(0), rate, personal, wanted)


def best_for_all(
    engine: Engine, ranker: Ranker, users: np.ndarray, wanted: Wanted, personal: bool
) -> Iterator[list[Entry]]:
    """As `best`, but without a scenario for each user, and with many users' ratings in one pass."""

    def rate(user: int, items: np.ndarray) -> np.ndarray:
        return engine.predict(np.stack([np.full(len(items), user), items], 1))

    everyone, at_once = stored_users(ranker, users), max(1, min(USERS_AT_ONCE, CELLS // ranker.size))
    for part in np.split(users, range(at_once, len(users), at_once)):
        signals, orders = list(islice(everyone, len(part))), []
        for row, user in zip(part, signals, strict=True):
            allowed = wanted.allowed.copy()
            allowed[engine.corpus.items_reviewed(row)] = False
            orders.append(_in_order(user, allowed, personal))
        tops = [order[: wanted.top] for order in orders]
        sizes = list(map(len, tops))
        ratings = engine.predict(np.stack([np.repeat(part, sizes), np.concatenate(tops)], 1))
        by_user = np.split(ratings, np.cumsum(sizes)[:-1])
        for row, user, order, known in zip(part, signals, orders, by_user, strict=True):
            yield _entries(user, order, known, partial(rate, row), personal, wanted)


FEW_REVIEWS = 1.0  # a neighbour with n texts is believed by n / (n + this)


@dataclass(frozen=True)
class Similar:
    item: str
    title: str
    score: float  # a cosine, shrunk where the neighbour has few reviews
    terms: list[str]  # the shared words that add most to it


def similar(ranker: Ranker, item: object, top: int, where: Where | None) -> list[Similar]:
    if top < 1:
        raise MPCNError(f"--top must be at least 1, not {top}.")
    corpus, heaviest = ranker.index.corpus, ranker.profiles.heaviest
    row, ids, texts = corpus.known(ITEM, item), corpus.id_indexes[ITEM], ranker.tally.supporting.clip(1)
    scores = ranker.profiles.cosines(np.array([row]))[0] * texts / (texts + FEW_REVIEWS) * matching(ids, where or {})
    scores[row], own, found = 0, ItemEvidence.stored(ranker, row), []
    for other in np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))].tolist():
        terms = common_terms(heaviest, row, ItemEvidence.stored(ranker, other), own)
        found.append(Similar(ids.ids[other], ids.name(other), float(scores[other]), terms))
    return found
