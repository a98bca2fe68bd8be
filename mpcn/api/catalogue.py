"""Who and what a model knows, and held-out pairs that are worth a look. Everything here goes by id, never by row."""

import re
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from mpcn.data import ITEM, USER, filters
from mpcn.data.corpus import ADDRESS
from mpcn.data.search import matching, searchable
from mpcn.data.split import PART_NAMES
from mpcn.data.window import shown_columns
from mpcn.reading.options import UpdateTarget
from mpcn.reading.variants import ATTRIBUTE
from mpcn.store.bundle import Bundle
from mpcn.wording import drawable


class Pair(NamedTuple):
    user: str
    item: str


class Catalogue:
    def __init__(self, trained: Bundle) -> None:
        self._engine = trained.engine
        self._corpus = trained.engine.corpus
        self._results = trained.results
        self._truth = trained.truth
        self._planted = trained.planted
        self._data = trained.data

    def hide_addresses(self) -> None:
        """For a model that strangers will see, and that is never saved again."""
        self._corpus.id_indexes[USER].hide_addresses()

    def size(self, side: int) -> int:
        return int(np.sum(~self._corpus.id_indexes[side].anonymous))

    def knows(self, side: int, id_: Any) -> bool:
        return self._corpus.id_indexes[side].row(id_) >= 0

    def name(self, side: int, id_: Any) -> str:
        return self._corpus.id_indexes[side].name(self._corpus.known(side, id_))

    def label(self, side: int, id_: str, limit: int = 60) -> str:
        """A name with its id, so that no two labels are alike. A user's e-mail address is never shown."""
        name = self.name(side, id_)
        return name if name == id_ or (side == USER and re.search(ADDRESS, id_)) else f"{name[:limit]} · {id_}"

    def search(self, side: int, query: str, limit: int) -> list[str]:
        """Ids, the best match first. "" matches all."""
        index = self._corpus.id_indexes[side]
        rows = index.search(query) if drawable(query) else np.flatnonzero(~index.anonymous)
        return [index.ids[row] for row in rows[:limit]]

    def tested_pairs(self, query: str) -> np.ndarray:
        """The places, in the report's results, of the pairs whose ids and names hold every word of the query."""
        return matching(self._searchable_pairs, query)

    @cached_property
    def _searchable_pairs(self) -> pa.Array:
        pairs = self._corpus.pairs[self._results.review]
        tables = [index.table.take(pairs[:, side]) for side, index in enumerate(self._corpus.id_indexes)]
        return searchable(*(table[column] for table in tables for column in ("id", "name")))

    @property
    def columns(self) -> list[str]:
        """Those that items can be chosen by."""
        return self._corpus.id_indexes[ITEM].attributes

    @cached_property
    def window_columns(self) -> list[str]:
        """Those that a shop shows to anyone."""
        return shown_columns(self._corpus.id_indexes[ITEM])

    @property
    def update_target(self) -> UpdateTarget:
        """What the reader must know of this model to read an update's files."""
        users, items = self._corpus.id_indexes
        return UpdateTarget(
            columns=self._data.columns,
            reading=self._data.reading,
            scale=self._corpus.scale,
            items=items.ids,
            users=users.ids,
            in_catalogue=list(compress(items.ids, items.in_catalogue)),
            withdrawn=list(compress(items.ids, items.withdrawn)),
            titles=items.names,
        )

    def values(self, column: str) -> list[str]:
        """The commonest first."""
        return filters.values(self._corpus.id_indexes[ITEM], column)

    def cell(self, item: Any, column: str) -> list[str]:
        """The item's values in one column, over all its variants."""
        cell = self._corpus.id_indexes[ITEM].table[ATTRIBUTE + column][self._corpus.known(ITEM, item)]
        return list(dict.fromkeys(filters.parts_of(cell.as_py())))

    def description(self, item: Any) -> str:
        return self._corpus.id_indexes[ITEM].descriptions(np.array([self._corpus.known(ITEM, item)]))[0]

    def reviewed(self, user: Any) -> dict[str, str]:
        """A user's items, each with the part that its review is in: from the latest part to the earliest."""
        corpus = self._corpus
        own = corpus.written_by(corpus.id_indexes[USER].row(user))
        own = own[np.argsort(-corpus.tested_parts[own], kind="stable")]
        return {corpus.ids(review)[ITEM]: PART_NAMES[corpus.tested_parts[review]] for review in own}

    def first_item(self, user: Any) -> str:
        """Where to start with a user: their test review's item, if they have one."""
        return next(iter(self.reviewed(user)), self._corpus.ids(0)[ITEM])

    def random_pair(self, user: str | None = None) -> Pair:
        """A test pair, of someone other than this `user` if there is one."""
        reviews = self._results.review
        others = reviews[self._corpus.pairs[reviews, USER] != self._corpus.id_indexes[USER].row(user)]
        return Pair(*self._corpus.ids(np.random.default_rng().choice(others if len(others) else reviews)))

    @cached_property
    def opening(self) -> Pair:
        """Plenty of evidence on both sides, picks that mattered and a rating that came out about right."""
        results = self._results
        low, high = self._corpus.scale
        evidence = self._engine.bias.sums(self._corpus.pairs[results.review]).counts.min(1)
        errors = np.abs(results.prediction - self._truth)
        picked = results.text if self._planted else results.text + 3 * results.carried
        unclipped = (results.prediction > low) & (results.prediction < high)
        scores = (np.minimum(evidence, 12) + unclipped) * (high - low) + np.abs(picked) - errors
        if planted := self._planted:  # a reader would confuse "noise cancelling" with the pointers' noise
            scores -= 100 * np.array(["noise" in planted.aspects(*self._corpus.ids(one))[0] for one in results.review])
        return Pair(*self._corpus.ids(results.review[scores.argmax()]))
