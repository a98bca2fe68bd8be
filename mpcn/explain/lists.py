"""The rating of many pairs at once, and as the order of a list."""

from collections.abc import Iterator

import numpy as np

from mpcn.data import ITEM
from mpcn.data.evidence import Evidence
from mpcn.explain.contributions import TEXT_KINDS, by_kind
from mpcn.explain.output import Explainer, Force
from mpcn.explain.parts import Entry, Probed, Wanted
from mpcn.explain.rating import ABOUT, Rating, rating_of
from mpcn.explain.reason import rating_reason
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import total
from mpcn.guided.network import Trace
from mpcn.guided.taste import TERMS
from mpcn.ragged import chunks

LISTED_PARTS = {
    "User's offset": ["user_offset"],
    "Item's offset": ["item_offset"],
    "Taste": list(TERMS),
    "Reviews": list(TEXT_KINDS),
}


def traces_against(user: Scenario, items: np.ndarray) -> Iterator[Trace]:
    engine = user.engine
    return (engine.run(engine.assemble(user.against(items[chunk]))) for chunk in chunks(len(items)))


def ratings_of(user: Scenario, items: np.ndarray) -> np.ndarray:
    """The unclipped rating of each item row that this user has not reviewed. `user` has no item."""
    return np.concatenate([np.zeros(0), *(trace.unclipped.numpy() for trace in traces_against(user, items))])


class RatingExplainer(Explainer):
    about = ABOUT
    parts = tuple(LISTED_PARTS)
    order = "Ordered by predicted rating: how much this user would like an item, not whether they would choose it."

    @property
    def temperature(self) -> float:
        return self.engine.config.temperature

    def explain(self, scenario: Scenario, force: Force | None, temperature: float, draw: int) -> Rating:
        return Rating(scenario, force, temperature, draw)

    def probe(self, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
        engine = self.engine
        for chunk in chunks(len(pairs)):
            places = np.arange(len(pairs))[chunk]
            evidence = Evidence.of(engine.index, pairs[chunk])
            batch = engine.assemble(evidence, temperature=0)
            for temperature, draw in runs:
                trace = engine.run(engine.redrawn(batch, evidence, temperature, draw))
                logits = trace.logits.masked_fill(~trace.mask, -np.inf).numpy()
                parts = by_kind(engine.network, trace)
                yield Probed(places, temperature, draw, trace.rating.numpy(), trace.picks.numpy(), logits, parts)

    def best(self, user: Scenario, wanted: Wanted) -> list[Entry]:
        ids = self.engine.corpus.id_indexes[ITEM].ids
        items = np.flatnonzero(wanted.allowed & user.unreviewed())
        scores = ratings_of(user, items)
        entries = []
        for place in np.argsort(-scores, kind="stable")[: wanted.top]:
            item = ids[items[place]]
            found = rating_of(user.but(item))
            if wanted.min_rating is not None and found.score < wanted.min_rating:
                continue
            rows = found.contributions
            title = found.scenario.name(ITEM)
            reason = rating_reason(found.scenario, rows, found.picked, found.score, listed=True)
            parts = {name: total(rows, *kinds) for name, kinds in LISTED_PARTS.items() if total(rows, *kinds)}
            entries.append(Entry(item, title, ABOUT.name, float(scores[place]), found.score, reason, parts))
        return entries
