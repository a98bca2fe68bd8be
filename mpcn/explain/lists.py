"""The best items that a user has not reviewed, each with its reason."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.filters import Where, matching
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.explain.output import Explainer
from mpcn.explain.parts import Entry, NewReview, Wanted
from mpcn.explain.passes import against, summaries
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import Engine, chunks
from mpcn.reading.options import ANONYMOUS
from mpcn.wording import counted


@dataclass(frozen=True)
class Recommendation:
    item: str
    title: str
    by: str  # the output that gave it its place, score and reason
    score: float  # interest in points, or the rating before it is clipped to the scale
    rating: float
    reason: str
    user_quote: str | None  # the reason's two quotes
    item_quote: str | None
    text_stars: float  # how much of the rating comes from text
    summary: str  # of the rating
    because: str | None = None  # these five are `Reason.details`
    because_item: str | None = None
    terms: list[str] = field(default_factory=list)
    quote: str | None = None
    quote_rating: float | None = None


class Recommender:
    """Makes lists in one order and under one set of limits, for one user or many."""

    def __init__(
        self,
        order: Explainer,
        top: int,
        among: Sequence[Any] | None = None,
        where: Where | None = None,
        min_rating: float | None = None,
        strict: bool = True,
    ) -> None:
        self.engine = engine = order.engine
        self.order, self.strict = order, strict
        if top < 1:
            raise MPCNError(f"--top must be at least 1, not {top}.")
        (low, high), items = engine.corpus.scale, engine.corpus.id_indexes[ITEM]
        if min_rating is not None and not min_rating <= high:
            raise MPCNError(f"--min-rating must be on this model's scale, {low:g} to {high:g}, not {min_rating}.")
        allowed = matching(items, where or {}, strict)
        if among is not None:
            allowed &= np.isin(np.arange(len(items)), known_rows(engine, ITEM, among, "--among", strict))
        self.wanted = Wanted(allowed, top, min_rating)

    def _scenario(self, user: Any, reviews: Sequence[NewReview]) -> Scenario:
        if any(not isinstance(review, NewReview) or review.side != "user" for review in reviews):
            raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
        if str(user).startswith(ANONYMOUS):
            raise MPCNError("This is the anonymous author of one review, who gets no list. Choose another user.")
        known = user is not None and (self.strict or self.engine.corpus.id_indexes[USER].row(user) >= 0)
        return Scenario(self.engine, user if known else None, None, reviews)

    def entries(self, user: Any, reviews: Sequence[NewReview] = ()) -> list[Entry]:
        return self.order.best(self._scenario(user, reviews), self.wanted)

    def for_all(self, users: Sequence[Any] | None, quotes: bool) -> tuple[list[str], Iterator[list[Entry]]]:
        """The users, or all of them, and their lists. Unless `strict`, an unknown one gets a new user's list."""
        ids, wanted = self.engine.corpus.id_indexes[USER], replace(self.wanted, quotes=quotes)
        rows = np.arange(len(ids)) if users is None else known_rows(self.engine, USER, users, "--users", self.strict)
        rows = rows[~ids.anonymous[rows]]
        given = [] if self.strict or users is None else [users] if isinstance(users, str) else list(users)
        unknown = list(dict.fromkeys(str(id_) for id_, row in zip(given, ids.rows(given), strict=True) if row < 0))
        lists = self.order.best_for_all(rows, wanted) if len(rows) else iter(())
        newcomers = [self.entries(None)] * len(unknown) if unknown else []
        return [ids.ids[row] for row in rows] + unknown, chain(lists, newcomers)

    def recommend(self, user: Any, reviews: Sequence[NewReview]) -> Iterator[Recommendation]:
        if not (entries := self.order.best(scenario := self._scenario(user, reviews), self.wanted)):
            return
        items = self.engine.corpus.id_indexes[ITEM].rows(entry.item for entry in entries)
        traces = (self.engine.run(against(scenario, items[chunk])) for chunk in chunks(len(items)))
        for entry, (summary, text) in zip(
            entries, chain(*(summaries(self.engine, one) for one in traces)), strict=True
        ):
            named, reason = (entry.item, entry.title, entry.by, entry.score, entry.rating), entry.reason
            ours, theirs = (quote.text if quote else None for quote in reason.quotes)
            yield Recommendation(*named, reason.text, ours, theirs, text, summary, **reason.details)


def known_rows(engine: Engine, side: int, ids: Sequence[Any], source: str, strict: bool) -> np.ndarray:
    """The rows of the ids that the model knows, each once and in order. If `strict`, the others are named."""
    given = [ids] if isinstance(ids, str) else list(ids)
    rows = engine.corpus.id_indexes[side].rows(given)
    if strict and (unknown := [str(given[place]) for place in np.flatnonzero(rows < 0)]):
        if len(unknown) == len(given):
            examples = ", ".join(map(repr, engine.corpus.id_indexes[side].ids[:3]))
            raise MPCNError(f"{source} names no {SIDES[side]} that this model knows. Its ids look like {examples}.")
        named = ", ".join(map(repr, unknown[:5])) + ", …" * (len(unknown) > 5)
        count = counted(len(unknown), f"unknown {SIDES[side]}")
        warnings.warn(f"Left out {count} of {source}: {named}.", MPCNWarning, 4)
    return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())), np.int64)
