"""The best items by interest, for one user or for many at once."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from mpcn.data.sides import ITEM
from mpcn.explain.interest.about import GROUPS
from mpcn.explain.interest.passes import Scored, by_row, run
from mpcn.explain.interest.reason import interest_reason
from mpcn.explain.interest.signals import UserSignals, stored_users
from mpcn.explain.many import ratings_of
from mpcn.explain.parts import Entry, Wanted
from mpcn.explain.scenario import Scenario
from mpcn.interest.ranker import CELLS, Ranker
from mpcn.interest.search import Rate, Search
from mpcn.model.engine import Engine

USERS_AT_ONCE = 100


def search(engine: Engine, user: UserSignals, allowed: np.ndarray, personal: bool, rate: Rate) -> Search:
    bias, ranker = engine.bias, user.ranker
    guesses = user.usual_rating + (bias.totals[ITEM] / (bias.counts[ITEM] + bias.shrinkage[ITEM]))[:-1]
    before = np.where(allowed, ranker.scores(user.history, personal), -np.inf)
    return Search(before, ranker.scorer.rating, guesses, engine.corpus.scale, rate)


def rater(scenario: Scenario) -> Rate:
    return lambda items: ratings_of(scenario, items).clip(*scenario.engine.corpus.scale)


def _entries(user: UserSignals, items: np.ndarray, ratings: np.ndarray, personal: bool, wanted: Wanted) -> list[Entry]:
    ids, found = user.ranker.index.corpus.id_indexes[ITEM], []
    signals, pointers = user.history.signals[:, :, items].transpose(2, 0, 1), user.ranker.scorer.pointers
    parts_of = by_row(user, run(user, signals, np.zeros((pointers, len(user.evidence))), np.full(pointers, -1)))
    for item, own, rating, rows in zip(items.tolist(), signals, ratings.tolist(), parts_of, strict=True):
        scored = Scored(user, user.item(item), own, rating, personal, rows)
        parts = {GROUPS[kind]: value for kind, value in scored.totals.items() if value}
        reason = interest_reason(scored, wanted.quotes)
        found.append(Entry(ids.ids[item], scored.item.title, scored.score, rating, reason, parts))
    return found


def best(scenario: Scenario, wanted: Wanted, personal: bool) -> list[Entry]:
    assert scenario.ranker
    user = UserSignals.of(scenario.ranker, scenario)
    found = search(scenario.engine, user, wanted.allowed & scenario.unreviewed(), personal, rater(scenario))
    items = found.best(wanted.top, wanted.min_rating)
    return _entries(user, items, found.ratings[items], personal, wanted)


def best_for_all(
    engine: Engine, ranker: Ranker, users: np.ndarray, wanted: Wanted, personal: bool
) -> Iterator[list[Entry]]:
    """As `best`, but without a scenario for each user, and with many users' ratings in one pass."""
    corpus, at_once = engine.corpus, max(1, min(USERS_AT_ONCE, CELLS // ranker.size))

    def rate(user: int, items: np.ndarray) -> np.ndarray:
        return engine.predict(np.stack([np.full(len(items), user), items], 1))

    everyone = stored_users(engine, ranker, users)
    for part in np.split(users, range(at_once, len(users), at_once)):
        searches = []
        for row, user in zip(part.tolist(), islice(everyone, len(part)), strict=True):
            allowed = wanted.allowed.copy()
            allowed[corpus.items_reviewed(row)] = False
            searches.append((row, user, search(engine, user, allowed, personal, partial(rate, row))))
        likely = [found.likely(wanted.top) for *_, found in searches]
        pairs = np.stack([np.repeat(part, list(map(len, likely))), np.concatenate(likely)], 1)
        rated = np.split(engine.predict(pairs), np.cumsum(list(map(len, likely)))[:-1])
        for (_, user, found), items, ratings in zip(searches, likely, rated, strict=True):
            found.learn(items, ratings)
            items = found.best(wanted.top, wanted.min_rating)
            yield _entries(user, items, found.ratings[items], personal, wanted)
