"""The best items that a user has not reviewed, each with its reason."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, SIDES
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.explain import outputs
from mpcn.explain.parts import Entry, total
from mpcn.explain.rating.output import Rating
from mpcn.explain.rating.waterfall import TEXT_KINDS, summarise
from mpcn.explain.review import NewReview
from mpcn.explain.scenario import Scenario
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.wording import counted


@dataclass(frozen=True)
class Recommendation:
    item: str
    title: str
    by: str  # the output that orders the list
    score: float  # interest in points, or the rating before it is clipped to the scale
    rating: float
    reason: str
    user_quote: str | None  # the reason's two quotes
    item_quote: str | None
    text_stars: float  # how much of the rating comes from text
    summary: str  # of the rating


class Recommender:
    """For one question, about one user or many. `among` limits the items that may be listed."""

    def __init__(
        self, engine: Engine, ranker: Ranker | None, top: int, by: str | None, among: Sequence[Any] | None
    ) -> None:
        if top < 1:
            raise MPCNError(f"--top must be at least 1, not {top}.")
        self.engine, self.ranker, self.top, self.output = engine, ranker, top, outputs.named(by, ranker, "--by")
        self._memo: dict = {}
        self._allowed = np.full(len(engine.corpus.id_indexes[ITEM]), among is None)
        if among is not None:
            self._allowed[known_rows(engine, ITEM, among, "--among")] = True

    def entries(self, user: Any, reviews: Sequence[NewReview] = ()) -> Iterator[Entry]:
        if any(not isinstance(review, NewReview) or review.side != "user" for review in reviews):
            raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
        scenario = Scenario(self.engine, user, None, reviews, self.ranker)
        return self.output.best(scenario, scenario.unreviewed() & self._allowed, self.top, self._memo)

    def recommend(self, user: Any, reviews: Sequence[NewReview]) -> Iterator[Recommendation]:
        for entry in self.entries(user, reviews):
            rated, (ours, theirs) = Rating(Scenario(self.engine, user, entry.item, reviews)), entry.reason.quotes
            rows, named = rated.outline(), (entry.item, entry.title, self.output.about.name, entry.score, rated.rating)
            summary = summarise(rows, rated.rating, rated.scale)
            yield Recommendation(*named, entry.reason.text, ours, theirs, total(rows, *TEXT_KINDS), summary)


def known_rows(engine: Engine, side: int, ids: Sequence[Any], source: str) -> np.ndarray:
    """The rows of the ids that the model knows, each once and in order. The others are named in a warning."""
    given = [ids] if isinstance(ids, str) else list(ids)
    rows = engine.corpus.id_indexes[side].rows(given)
    unknown = [str(given[place]) for place in np.flatnonzero(rows < 0)]
    if len(unknown) == len(given):
        examples = ", ".join(map(repr, engine.corpus.id_indexes[side].ids[:3]))
        raise MPCNError(f"{source} names no {SIDES[side]} that this model knows. Its ids look like {examples}.")
    if unknown:
        named = ", ".join(map(repr, unknown[:5])) + ", …" * (len(unknown) > 5)
        warnings.warn(
            f"Left out {counted(len(unknown), f'unknown {SIDES[side]}')} of {source}: {named}.", MPCNWarning, 4
        )
    return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())))
