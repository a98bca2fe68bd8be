"""Interest and the personal score as outputs of a model, and as orders of a list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from mpcn.data import USER
from mpcn.data.evidence import own_reviews
from mpcn.data.review import stored_review
from mpcn.explain.output import Explainer, Force
from mpcn.explain.parts import Entry, Probed, Wanted
from mpcn.explain.scenario import Bars, Scenario
from mpcn.interest.making import Making
from mpcn.interest.output import Interest, Personal
from mpcn.interest.parts import ABOUT, GROUPS, UserSignals
from mpcn.interest.ranker import CELLS, History, Ranker

USERS_AT_ONCE = 100


@dataclass(frozen=True)
class InterestExplainer(Explainer):
    ranker: Ranker  # that of interest, which holds the personal one

    output: ClassVar[type[Interest]] = Interest
    about = Interest.about
    parts = tuple(GROUPS.values())
    order = "Ordered by interest: how likely this user is to review an item next."

    def explain(self, scenario: Scenario, force: Force | None, temperature: float, draw: int) -> Interest:
        return self.output(self.ranker, scenario, force, temperature, draw)

    def probe(self, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
        corpus = self.engine.corpus
        # A pair's own review must leave every count and link. Other pairs can share the work, as lists do.
        shared = own_reviews(corpus, pairs) < 0
        histories = self.ranker.histories(pairs[shared, USER])
        users, items = corpus.id_indexes
        for place, (user, item) in enumerate(pairs):
            output = self.output(self.ranker, Scenario(self.engine, users.ids[user], items.ids[item]))
            yield from output.probed(place, runs, next(histories) if shared[place] else None)

    def best(self, user: Scenario, wanted: Wanted) -> list[Entry]:
        return Making.of(self.about.name, UserSignals.of(self.ranker, user), user, wanted).entries()

    def best_for_all(self, users: np.ndarray, wanted: Wanted) -> Iterator[list[Entry]]:
        """As `best`, but without a scenario for each user, and with many users' ratings in one pass."""
        engine = self.engine
        corpus = self.engine.corpus
        offsets = self.engine.bias.of_side(USER)

        def making(row: int, reviews: np.ndarray, history: History) -> Making:
            user = UserSignals(self.ranker, [stored_review(corpus, one, USER) for one in reviews if one >= 0], history)
            allowed = wanted.allowed.copy()
            ratings = corpus.rating[engine.index.eligible(np.array([row, -1]), USER)]
            allowed[corpus.items_reviewed(row)] = False
            bars = Bars.of(engine.bias, offsets[row], ratings)
            return Making(self.about.name, user, replace(wanted, allowed=allowed), bars, partial(rate, row))

        def rate(rows: Any, items: np.ndarray) -> np.ndarray:
            return engine.predict(np.stack(np.broadcast_arrays(rows, items), 1))

        histories = self.ranker.histories(users)
        at_once = max(1, min(USERS_AT_ONCE, CELLS // self.ranker.size))
        for part in np.split(users, range(at_once, len(users), at_once)):
            lists = list(map(making, part, engine.index.of_side(USER, part), histories))
            items = [one.likely() for one in lists]
            ratings = iter(rate(np.repeat(part, list(map(len, items))), np.fromiter(chain(*items), int)).tolist())
            for one, own in zip(lists, items, strict=True):
                one.ratings.update(zip(own, ratings, strict=False))
                yield one.entries()


class PersonalExplainer(InterestExplainer):
    output = Personal
    about = Personal.about
    variant_of = "interest"
    order = (
        "First what this user's own liked reviews lead to, whatever is new today. Only then come items for everyone."
    )


class MixedLists(InterestExplainer):
    """The default order. It has no score of its own, so each entry says which output explains it."""

    about = replace(ABOUT, name="mixed")
    order = "The items that this user's own liked reviews lead to take turns with interest, which knows what is new."
