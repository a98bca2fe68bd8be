"""The best items that a user has not reviewed, each with its reason, and the rating as an order for them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from mpcn.config import check_count
from mpcn.data import ITEM, SIDES, USER
from mpcn.data.filters import Where, matching
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.explain.contributions import TASTE_LABELS, TEXT_KINDS, by_kind, summaries
from mpcn.explain.output import Explainer, Force
from mpcn.explain.parts import Entry, NewReview, Probed, Wanted, total
from mpcn.explain.rating import ABOUT, Rating, rating_of
from mpcn.explain.reason import rating_reason
from mpcn.explain.scenario import Scenario
from mpcn.model.engine import chunks
from mpcn.model.trace import Batch
from mpcn.ragged import Ragged
from mpcn.reading import columns
from mpcn.reading.options import ANONYMOUS
from mpcn.wording import counted

Ids: TypeAlias = Sequence[Any] | pd.DataFrame
LISTED_PARTS = {
    "User's offset": ["user_offset"],
    "Item's offset": ["item_offset"],
    "Taste": list(TASTE_LABELS),
    "Reviews": list(TEXT_KINDS),
}


def against(user: Scenario, items: np.ndarray) -> Batch:
    """This user's side, new reviews included, opposite each item's stored evidence."""
    engine, pairs = user.engine, np.stack([np.full(len(items), user.pair[USER]), items], 1)
    if not user.edits:
        return engine.batch(pairs)
    own = user.batch()
    width = max(user.width, engine.config.max_reviews)
    evidence = np.full((len(items), 2, width), -1)
    evidence[:, ITEM, : engine.config.max_reviews] = engine.index.evidence(pairs)[:, ITEM]
    batch = engine.batch(pairs, evidence)
    batch.slots[:, USER, : user.width] = np.where(own.slots[0, USER] > 0, own.slots[0, USER] + len(batch.tokens), 0)
    batch.offsets[:, USER] = own.offsets[0, USER]
    batch.surprise[:, USER, : user.width] = user.surprise[USER]
    if USER in engine.likened:
        profiles, slots = engine.profiles[USER], np.tile(np.arange(len(user.sides[USER].read)), (len(items), 1))
        found = profiles.likeness(profiles.of_pairs(pairs), user.sides[USER].partner_profiles(profiles), slots)
        batch.likeness[:, USER, : slots.shape[1]] = found
    if ITEM in engine.likened:
        profiles, authors = engine.profiles[ITEM], np.where(evidence >= 0, engine.corpus.pairs[evidence, USER], -1)
        batch.likeness[:, ITEM] = profiles.likeness(user.profile(USER), profiles.short, authors[:, ITEM])
    if engine.taste:
        sums, (totals, counts) = engine.taste.sums(pairs), engine.bias.sums(pairs)
        sums[:, USER], totals[:, USER], counts[:, USER] = user.taste_sums[USER], user.totals[USER], user.counts[USER]
        batch.taste[:] = engine.taste.terms(sums, totals, counts)
    if engine.config.temperature > 0:
        noise = engine.noise(engine.corpus.pair_keys(pairs), user.keys[None], 0)
        batch.noise[:, USER, :, : user.width] = noise[:, USER]
    return replace(batch, tokens=Ragged.joined(batch.tokens, own.tokens))


def ratings_of(user: Scenario, items: np.ndarray) -> np.ndarray:
    """The unclipped rating of each item row that this user has not reviewed. `user` has no item."""
    scores = [user.engine.run(against(user, items[chunk])).unclipped.numpy() for chunk in chunks(len(items))]
    return np.concatenate([np.zeros(0), *scores])


class RatingExplainer(Explainer):
    about, parts = ABOUT, tuple(LISTED_PARTS)
    order = "Ordered by predicted rating: how much this user would like an item, not whether they would choose it."

    @property
    def temperature(self) -> float:
        return self.engine.config.temperature

    def explain(self, scenario: Scenario, force: Force | None, temperature: float, draw: int) -> Rating:
        return Rating(scenario, force, temperature, draw)

    def probe(self, pairs: np.ndarray, runs: list[tuple[float, int]]) -> Iterator[Probed]:
        engine, corpus = self.engine, self.engine.corpus
        for chunk in chunks(len(pairs)):
            evidence = engine.index.evidence(part := pairs[chunk])
            batch, keys = engine.batch(part, evidence, 0), (corpus.pair_keys(part), corpus.keys[evidence])
            for temperature, draw in runs:
                noise = engine.noise(*keys, draw) if temperature else batch.noise
                trace = engine.run(replace(batch, noise=noise, temperature=batch.temperature + np.float32(temperature)))
                logits = trace.logits.masked_fill(~trace.mask, -np.inf).numpy()
                found = trace.rating.numpy(), trace.picks.numpy(), logits, by_kind(engine.network, trace)
                yield Probed(np.arange(len(pairs))[chunk], temperature, draw, *found)

    def best(self, user: Scenario, wanted: Wanted) -> list[Entry]:
        items, ids = np.flatnonzero(wanted.allowed & user.unreviewed()), self.engine.corpus.id_indexes[ITEM].ids
        scores, entries = ratings_of(user, items), []
        for place in np.argsort(-scores, kind="stable")[: wanted.top]:
            found = rating_of(user.but(item := ids[items[place]]))
            if wanted.min_rating is None or found.score >= wanted.min_rating:
                rows, title = found.contributions, found.scenario.name(ITEM)
                reason = rating_reason(found.scenario, rows, found.picked, found.score, listed=True)
                parts = {name: total(rows, *kinds) for name, kinds in LISTED_PARTS.items() if total(rows, *kinds)}
                entries.append(Entry(item, title, ABOUT.name, float(scores[place]), found.score, reason, parts))
        return entries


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
        self.engine, self.order, self.strict = order.engine, order, strict
        check_count(top, "--top", 1)
        (low, high), items = self.engine.corpus.scale, self.engine.corpus.id_indexes[ITEM]
        if min_rating is not None and not min_rating <= high:
            raise MPCNError(f"--min-rating must be on this model's scale, {low:g} to {high:g}, not {min_rating}.")
        allowed = matching(items, where or {}, strict)
        if among is not None:
            rows = self._known_rows(ITEM, _listed_ids(among, ITEM, "--among"), "--among")
            allowed &= np.isin(np.arange(len(items)), rows)
        self.wanted = Wanted(allowed, top, min_rating)

    def _known_rows(self, side: int, given: list[Any], source: str) -> np.ndarray:
        """The rows of the ids that the model knows, each once and in order. If `strict`, the others are named."""
        index = self.engine.corpus.id_indexes[side]
        rows = index.rows(given)
        if self.strict and (unknown := [str(given[place]) for place in np.flatnonzero(rows < 0)]):
            if len(unknown) == len(given):
                raise MPCNError(f"{source} names no {SIDES[side]} that this model knows. {index.examples}")
            named = ", ".join(map(repr, unknown[:5])) + ", …" * (len(unknown) > 5)
            count = counted(len(unknown), f"unknown {SIDES[side]}")
            warnings.warn(f"Left out {count} of {source}: {named}.", MPCNWarning, 4)
        return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())), np.int64)

    def _scenario(self, user: Any, reviews: Sequence[NewReview]) -> Scenario:
        if any(not isinstance(review, NewReview) or review.side != "user" for review in reviews):
            raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
        if str(user).startswith(ANONYMOUS):
            raise MPCNError("This is the anonymous author of one review, who gets no list. Choose another user.")
        known = user is not None and (self.strict or self.engine.corpus.id_indexes[USER].row(user) >= 0)
        return Scenario(self.engine, user if known else None, None, reviews)

    def entries(self, user: Any, reviews: Sequence[NewReview] = ()) -> list[Entry]:
        return self.order.best(self._scenario(user, reviews), self.wanted)

    def for_all(self, users: Ids | None, quotes: bool) -> tuple[list[str], Iterator[list[Entry]]]:
        """The users, or all of them, and their lists. Unless `strict`, an unknown one gets a new user's list."""
        ids, wanted = self.engine.corpus.id_indexes[USER], replace(self.wanted, quotes=quotes)
        asked = [] if users is None else _listed_ids(users, USER, "--users")
        rows = np.arange(len(ids)) if users is None else self._known_rows(USER, asked, "--users")
        rows = rows[~ids.anonymous[rows]]
        given = [] if self.strict else asked
        unknown = list(dict.fromkeys(str(id_) for id_, row in zip(given, ids.rows(given), strict=True) if row < 0))
        lists = self.order.best_for_all(rows, wanted) if len(rows) else iter(())
        newcomers = [self.entries(None)] * len(unknown) if unknown else []
        return [ids.ids[row] for row in rows] + unknown, chain(lists, newcomers)

    def recommend(self, user: Any, reviews: Sequence[NewReview]) -> Iterator[Recommendation]:
        entries = self.order.best(scenario := self._scenario(user, reviews), self.wanted)
        items = self.engine.corpus.id_indexes[ITEM].rows(entry.item for entry in entries)
        traces = (self.engine.run(against(scenario, items[chunk])) for chunk in chunks(len(items)))
        said = chain.from_iterable(summaries(self.engine, trace) for trace in traces)
        for entry, (summary, text) in zip(entries, said, strict=True):
            named, reason = (entry.item, entry.title, entry.by, entry.score, entry.rating), entry.reason
            ours, theirs = (quote.text if quote else None for quote in reason.quotes)
            yield Recommendation(*named, reason.text, ours, theirs, text, summary, **reason.details)
