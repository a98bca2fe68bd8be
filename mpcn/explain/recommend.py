"""The best items that a user has not reviewed, each with its reason."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.edits import NewReview
from mpcn.explain.explanation import Explanation, outline
from mpcn.explain.interest import Interest
from mpcn.explain.interest_reason import interest_reason
from mpcn.explain.many import ratings_of
from mpcn.explain.outlook import Outlook, Subject, unreviewed
from mpcn.explain.reason import Reason
from mpcn.explain.scenario import Scenario
from mpcn.explain.waterfall import TEXT_KINDS, summarise, total
from mpcn.interest.ranker import Ranker
from mpcn.model.engine import Engine
from mpcn.wording import counted

OUTPUTS = ("interest", "rating")
REMEMBERED_ITEMS = 1500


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


@dataclass(frozen=True)
class Entry:
    item: str
    title: str
    score: float
    rating: float
    reason: Reason


class Recommender:
    """For one question, about one user or many. `among` limits the items that may be listed."""

    def __init__(
        self, engine: Engine, ranker: Ranker | None, top: int, by: str | None, among: Sequence[Any] | None
    ) -> None:
        if top < 1:
            raise MPCNError(f"--top must be at least 1, not {top}.")
        self.engine, self.top, self.by = engine, top, check_output(by, ranker, "--by")
        self.ranker = ranker if self.by == "interest" else None
        if ranker:
            self._subject = lru_cache(REMEMBERED_ITEMS)(partial(Subject.stored, ranker))
        self._allowed = np.full(len(engine.corpus.rosters[ITEM]), among is None)
        if among is not None:
            self._allowed[known_rows(engine, ITEM, among, "--among")] = True

    def entries(self, user: Scenario) -> Iterator[Entry]:
        ids, name = (roster := self.engine.corpus.rosters[ITEM]).ids, roster.name
        if self.ranker is None:
            items = np.flatnonzero(unreviewed(user) & self._allowed)
            scores = ratings_of(user, items)
            for place in np.argsort(-scores, kind="stable")[: self.top]:
                explanation = Explanation.of(Scenario(self.engine, user.ids[USER], ids[items[place]], user.edits))
                named = ids[items[place]], name(items[place])
                yield Entry(*named, float(scores[place]), explanation.rating, explanation.reasoning)
            return
        outlook = Outlook(self.ranker, user)
        search = outlook.search()
        (best,) = search.best(np.where(self._allowed, outlook.before_rating(), -np.inf), self.top)
        for rank, item in enumerate(best.tolist(), 1):
            interest = Interest(outlook, self._subject(item), float(search.ratings[0, item]))
            yield Entry(ids[item], name(item), interest.score, interest.rating, interest_reason(interest, rank))

    def shortlist(self, user: Any, reviews: Sequence[NewReview]) -> list[Entry]:
        if any(not isinstance(review, NewReview) or review.side != "user" for review in reviews):
            raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
        return list(self.entries(Scenario(self.engine, user, None, reviews)))

    def recommend(self, user: Any, reviews: Sequence[NewReview]) -> list[Recommendation]:
        found = []
        for entry in self.shortlist(user, reviews):
            pair, reason = Scenario(self.engine, user, entry.item, reviews), entry.reason
            rating, rows = outline(pair)
            ours, theirs = reason.quotes
            named = entry.item, entry.title, self.by, entry.score, rating
            text = total(rows, *TEXT_KINDS)
            found.append(
                Recommendation(
                    *named, reason.text, ours, theirs, text, summarise(rows, rating, self.engine.corpus.scale)
                )
            )
        return found


def check_output(output: str | None, ranker: Ranker | None, name: str) -> str:
    """None is interest, if the model has that output."""
    if output not in (None, *OUTPUTS):
        raise MPCNError(f"{name} must be interest or rating, not {output!r}.")
    if output == "interest" and ranker is None:
        raise MPCNError(
            "This model has no interest output: it is older, or was trained without one. Use the rating, or train "
            "again with --interest."
        )
    return output or ("interest" if ranker else "rating")


def known_rows(engine: Engine, side: int, ids: Sequence[Any], source: str) -> np.ndarray:
    """The rows of the ids that the model knows, each once and in order. The others are named in a warning."""
    given = [ids] if isinstance(ids, str) else list(ids)
    rows = engine.corpus.rosters[side].rows(given)
    unknown = [str(given[place]) for place in np.flatnonzero(rows < 0)]
    if len(unknown) == len(given):
        examples = ", ".join(map(repr, engine.corpus.rosters[side].ids[:3]))
        raise MPCNError(f"{source} names no {SIDES[side]} that this model knows. Its ids look like {examples}.")
    if unknown:
        named = ", ".join(map(repr, unknown[:5])) + ", …" * (len(unknown) > 5)
        warnings.warn(f"Left out {counted(len(unknown), f'unknown {SIDES[side]}')} of {source}: {named}.", stacklevel=4)
    return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())))
