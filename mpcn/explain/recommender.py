"""The best items that a user has not reviewed, in any order and under any limits, each with its reason."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from mpcn.config import check_count
from mpcn.data import ITEM, SIDES, USER
from mpcn.data.filters import Where, matching
from mpcn.data.review import NewReview, as_edits
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.explain.contributions import summaries
from mpcn.explain.lists import traces_against
from mpcn.explain.output import Explainer
from mpcn.explain.parts import Entry, Wanted
from mpcn.explain.scenario import Scenario
from mpcn.reading import columns
from mpcn.reading.files import in_pandas
from mpcn.reading.options import ANONYMOUS
from mpcn.wording import counted

Ids: TypeAlias = Sequence[Any] | pd.DataFrame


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


def _id_column(table: pd.DataFrame, side: int, source: str) -> pd.Series:
    if any(name is not None and name not in table for name in table.index.names):
        table = table.reset_index()  # a named index is often the id
    names = [str(name) for name in table]
    named = columns.candidates(SIDES[side], names) or [name for name in names if columns.fold(name) == "id"] or names
    if len(named) != 1:
        raise MPCNError(f"{source} is a table with no one column of {SIDES[side]} ids. Give that column alone.")
    return table.iloc[:, names.index(named[0])]


def _listed_ids(given: Any, side: int, source: str) -> list[Any]:
    """From one id, several, or a table. A loop over a DataFrame would give the names of its columns."""
    given = in_pandas(given)
    if isinstance(given, pd.DataFrame):
        return _id_column(given, side, source).tolist()
    ids = list(given) if is_list_like(given) else [given]
    if any(map(is_list_like, ids)):
        raise MPCNError(f"{source} holds rows, not {SIDES[side]} ids. Give a flat list of ids.")
    return ids


class Recommender:
    """Makes lists in one order and under one set of limits, for one user or many."""

    def __init__(
        self,
        order: Explainer,
        top: int,
        among: Ids | None = None,
        where: Where | None = None,
        min_rating: float | None = None,
        strict: bool = True,
    ) -> None:
        self.engine = order.engine
        self.order = order
        self.strict = strict
        check_count(top, "--top", 1)
        low, high = self.engine.corpus.scale
        items = self.engine.corpus.id_indexes[ITEM]
        if min_rating is not None and not (isinstance(min_rating, Real) and float(min_rating) <= high):
            scale = f"{low:g} to {high:g}"
            raise MPCNError(f"--min-rating must be a number on this model's scale, {scale}, not {min_rating!r}.")
        allowed = matching(items, where or {}, strict)
        if among is not None:
            rows = self._known_rows(ITEM, _listed_ids(among, ITEM, "--among"), "--among")
            allowed &= np.isin(np.arange(len(items)), rows)
        self.wanted = Wanted(allowed, top, min_rating)

    def _known_rows(self, side: int, given: list[Any], source: str) -> np.ndarray:
        """The rows of the ids that the model knows, each once and in order. If `strict`, the others are named."""
        index = self.engine.corpus.id_indexes[side]
        rows = index.rows(given)
        unknown = [str(given[place]) for place in np.flatnonzero(rows < 0)]
        if self.strict and unknown:
            if len(unknown) == len(given):
                raise MPCNError(f"{source} names no {SIDES[side]} that this model knows. {index.examples}")
            named = ", ".join(map(repr, unknown[:5])) + (", …" if len(unknown) > 5 else "")
            count = counted(len(unknown), f"unknown {SIDES[side]}")
            warnings.warn(f"Left out {count} of {source}: {named}.", MPCNWarning, 4)
        return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())), np.int64)

    def _scenario(self, user: Any, reviews: Sequence[NewReview]) -> Scenario:
        if any(not isinstance(review, NewReview) or review.side != "user" for review in as_edits(reviews)):
            raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
        if str(user).startswith(ANONYMOUS):
            raise MPCNError("This is the anonymous author of one review, who gets no list. Choose another user.")
        known = user is not None and (self.strict or self.engine.corpus.id_indexes[USER].row(user) >= 0)
        return Scenario(self.engine, user if known else None, None, reviews)

    def entries(self, user: Any, reviews: Sequence[NewReview] = ()) -> list[Entry]:
        return self.order.best(self._scenario(user, reviews), self.wanted)

    def for_all(self, users: Ids | None, quotes: bool) -> tuple[list[str], Iterator[list[Entry]]]:
        """The users, or all of them, and their lists. Unless `strict`, an unknown one gets a new user's list."""
        ids = self.engine.corpus.id_indexes[USER]
        wanted = replace(self.wanted, quotes=quotes)
        asked = [] if users is None else _listed_ids(users, USER, "--users")
        rows = np.arange(len(ids)) if users is None else self._known_rows(USER, asked, "--users")
        rows = rows[~ids.anonymous[rows]]
        given = [] if self.strict else asked
        unknown = list(dict.fromkeys(str(id_) for id_, row in zip(given, ids.rows(given), strict=True) if row < 0))
        lists = self.order.best_for_all(rows, wanted) if len(rows) else iter(())
        newcomers = [self.entries(None)] * len(unknown) if unknown else []
        return [ids.ids[row] for row in rows] + unknown, chain(lists, newcomers)

    def recommend(self, user: Any, reviews: Sequence[NewReview]) -> Iterator[Recommendation]:
        scenario = self._scenario(user, reviews)
        entries = self.order.best(scenario, self.wanted)
        items = self.engine.corpus.id_indexes[ITEM].rows(entry.item for entry in entries)
        said = chain.from_iterable(summaries(self.engine, trace) for trace in traces_against(scenario, items))
        for entry, (summary, text) in zip(entries, said, strict=True):
            named = (entry.item, entry.title, entry.by, entry.score, entry.rating)
            reason = entry.reason
            ours, theirs = (quote.text if quote else None for quote in reason.quotes)
            yield Recommendation(*named, reason.text, ours, theirs, text, summary, **reason.details)
