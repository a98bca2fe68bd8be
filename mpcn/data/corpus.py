"""All the reviews of one model, with outside ids kept apart from row numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mpcn.data import ITEM, SIDES, USER, search
from mpcn.data.hashing import mix, text_keys
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.errors import MPCNError
from mpcn.ragged import Ragged
from mpcn.reading.options import ANONYMOUS
from mpcn.reading.people import caseless
from mpcn.reading.texts import clean_id_list, other_spelling
from mpcn.reading.variants import ATTRIBUTE, LISTING, WITHDRAWN
from mpcn.wording import drawable, listed

ADDRESS = r"[^\s@]@[^\s@]+\.[^\s@]{2}"  # found inside any e-mail address
SHARED_ID = "shared_id"  # a column of the users: the id that an anonymous author had in the file; one a line if unsure
LOW = 0.4  # of the rating scale
LIKED = 5 / 8  # of the rating scale: only such a review is a reason to try something


def low_rating(scale: tuple[float, float]) -> float:
    """A rating below this is low."""
    return scale[0] + LOW * (scale[1] - scale[0])


def liked_rating(scale: tuple[float, float]) -> float:
    """The least rating that counts as liked."""
    return scale[0] + LIKED * (scale[1] - scale[0])


class IdIndex:
    """The users, or the items. Row -1 stands for an id that is not here."""

    def __init__(self, table: pa.Table, spare: pa.Table | None = None) -> None:
        self.table = table
        # The catalogue's rows for ids that are no items: each waits for a review, or remembers a withdrawal.
        self.spare = table.slice(0, 0) if spare is None else spare
        self.ids: list[str] = table["id"].to_pylist()
        self.keys: np.ndarray = table["key"].to_numpy()
        self._rows = {id_: row for row, id_ in enumerate(self.ids)}

    @classmethod
    def of(cls, ids: Sequence[str], names: Mapping[str, str], catalogue: pd.DataFrame | None = None) -> "IdIndex":
        """`catalogue` is by id, with any of `description`, `LISTING` and columns that begin with `ATTRIBUTE`."""
        rows = pd.DataFrame() if catalogue is None else catalogue
        filled = rows.index[rows.fillna("").ne("").any(axis=1)]
        every = [*ids, *sorted(set(filled) - set(ids))]
        columns = {
            "id": pa.array(every, pa.string()),
            "name": pa.array([names.get(id_) or id_ for id_ in every], pa.string()),
            "key": text_keys(every),
        }
        columns |= {name: pa.array(cells, pa.string()) for name, cells in rows.reindex(every).fillna("").items()}
        table = pa.table(columns)
        return cls(table[: len(ids)], table[len(ids) :])

    @classmethod
    def of_users(cls, ids: Sequence[str], names: Mapping[str, str], shared_ids: Mapping[str, str]) -> "IdIndex":
        shared = {id_: shared_ids[id_] for id_ in ids if id_ in shared_ids}
        return cls.of(ids, names, pd.DataFrame({SHARED_ID: shared}) if shared else None).without_addresses()

    @property
    def names(self) -> dict[str, str]:
        """Of those that have one besides their id."""
        rows = pa.concat_tables([self.table, self.spare]).select(["id", "name"])
        return {id_: name for id_, name in zip(*rows.to_pydict().values(), strict=True) if name != id_}

    @cached_property
    def shared_ids(self) -> dict[str, str]:
        """By anonymous author."""
        if SHARED_ID not in self.table.column_names:
            return {}
        return {id_: shared for id_, shared in zip(self.ids, self.table[SHARED_ID].to_pylist(), strict=True) if shared}

    @property
    def examples(self) -> str:
        """A sentence on what its ids look like. Visitors may see it, so it shows no e-mail address."""
        shown = (id_ for id_, hidden in zip(self.ids, self.anonymous | self.withdrawn, strict=True) if not hidden)
        first = list(islice((id_ for id_ in shown if "@" not in id_), 3))
        if first:
            return f"Its ids look like {', '.join(map(repr, first))}."
        return "Its ids are e-mail addresses." if "@" in self.ids[0] else "Check the id."

    @cached_property
    def _searchable(self) -> pa.Array:
        return search.searchable(self.table["name"], self.table["id"])

    def search(self, query: str) -> np.ndarray:
        """Rows, the best match first: an exact id, then whole words, then short names."""
        query = drawable(query)
        exact = self.row(query)
        rows = search.matching(self._searchable, query)
        if exact >= 0:
            rows = np.union1d(rows, [exact])
        rows = rows[~self.anonymous[rows]]
        fit = search.fit(self._searchable.take(rows), query)
        lengths = np.asarray(pc.binary_length(self.table["name"]))[rows]
        return rows[np.lexsort((lengths, -fit, rows != exact))]

    def advice(self, unknown: str) -> str:
        """A sentence for someone who gave this id. Like `examples`, it shows no e-mail address."""
        found = (self.ids[row] for row in self.search(unknown) if not self.withdrawn[row])
        near = list(islice((id_ for id_ in found if "@" not in id_), 3))
        return f"Did you mean {listed(list(map(repr, near)), 'or')}?" if near else self.examples

    @cached_property
    def anonymous(self) -> np.ndarray:
        """[row]: it stands for the unknown author of one review, and for nobody who could be given a list."""
        return pc.starts_with(self.table["id"], ANONYMOUS).to_numpy()

    def without_addresses(self) -> "IdIndex":
        """For users. A name that holds an e-mail address, as an id often is, gives way to a pseudonym."""
        names = self.table["name"].to_pandas()
        addressed = names.str.contains(ADDRESS).to_numpy()
        if not addressed.any():
            return self
        names[addressed] = [f"Reviewer {key % 16**6:06x}" for key in self.keys[addressed].tolist()]
        return IdIndex(self.table.set_column(1, "name", pa.array(names, pa.string())))

    @property
    def catalogue(self) -> pd.DataFrame:
        """By id: the items' rows, and then the spare ones."""
        return pa.concat_tables([self.table, self.spare]).drop_columns(["name", "key"]).to_pandas().set_index("id")

    @cached_property
    def withdrawn(self) -> np.ndarray:
        """[row]: a whole catalogue lacked it, or its status says that it is not for sale. It is in no list."""
        has_any = LISTING in self.table.column_names
        return pc.equal(self.table[LISTING], WITHDRAWN).to_numpy() if has_any else np.zeros(len(self), bool)

    @cached_property
    def in_catalogue(self) -> np.ndarray:
        return self.catalogue[: len(self)].ne("").any(axis=1).to_numpy(bool) & ~self.withdrawn

    @property
    def attributes(self) -> list[str]:
        return [name.removeprefix(ATTRIBUTE) for name in self.table.column_names if name.startswith(ATTRIBUTE)]

    def attribute(self, name: str) -> pd.Series:
        return self.table[ATTRIBUTE + name].to_pandas()

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, id_: Any) -> int:
        return int(self.rows([id_])[0])

    def rows(self, ids: Iterable[Any]) -> np.ndarray:
        """The one place where a caller's id becomes a row. One that is not found as given is read as a file's is."""
        given = list(ids)
        rows = np.array([self._rows.get(str(id_), -1) for id_ in given], np.int64)
        missed = np.flatnonzero(rows < 0)
        if len(missed):
            cleaned = clean_id_list(given[place] for place in missed)
            rows[missed] = list(map(self._row_of_any_spelling, cleaned))
        return rows

    def hide_addresses(self) -> None:
        """From now on, a code stands for each id that is an e-mail address.

        The address finds nothing any more, or a visitor could type one to learn whether its owner is a customer.
        """
        hidden = np.flatnonzero(pc.match_substring_regex(self.table["id"], ADDRESS).to_numpy())
        for row in hidden.tolist():
            del self._rows[self.ids[row]]
            self.ids[row] = f"reviewer-{self.keys[row]:016x}"
            self._rows[self.ids[row]] = row
        self.table = self.table.set_column(0, "id", pa.array(self.ids, pa.string()))
        for made_from_ids in ("_searchable", "_addresses"):
            vars(self).pop(made_from_ids, None)

    def _row_of_any_spelling(self, id_: str) -> int:
        row = self._rows.get(id_, self._rows.get(other_spelling(id_), -1))
        return self._addresses.get(caseless(id_), -1) if row < 0 and "@" in id_ else row

    @cached_property
    def _addresses(self) -> dict[str, int]:
        return {caseless(id_): row for id_, row in self._rows.items() if "@" in id_}

    def name(self, row: int) -> str:
        return self.table["name"][int(row)].as_py()

    def descriptions(self, rows: np.ndarray) -> list[str]:
        has_any = "description" in self.table.column_names
        return self.table["description"].take(rows).to_pylist() if has_any else [""] * len(rows)


@dataclass(frozen=True)
class Corpus:
    """Reviews sorted by user and then item, at most one for each pair."""

    id_indexes: tuple[IdIndex, IdIndex]
    pairs: np.ndarray  # [review, side]
    rating: np.ndarray
    time: np.ndarray
    part: np.ndarray
    text: pa.ChunkedArray
    tokens: Ragged
    dropped: np.ndarray  # [pair, side]: reviewed in the file, though the reader did not keep the row
    fixed_scale: tuple[float, float] | None = None  # that of the trained network, which an update can only widen
    split: np.ndarray | None = None  # each review's part when the report was made, if it may differ now

    def __len__(self) -> int:
        return len(self.rating)

    def rows(self, part: int) -> np.ndarray:
        return np.flatnonzero(self.part == part)

    @property
    def tested_parts(self) -> np.ndarray:
        return self.part if self.split is None else self.split

    @cached_property
    def judged(self) -> np.ndarray:
        """The reviews that errors are reported on: test, or validation where a given split has no test."""
        has_test = (self.tested_parts == TEST).any()
        return np.flatnonzero(self.tested_parts == (TEST if has_test else VALID))

    @cached_property
    def holds_out(self) -> bool:
        return bool((self.part != TRAIN).any())

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The rating scale, from training alone so that a held-out rating cannot move a prediction."""
        ratings = self.rating[self.part == TRAIN]
        return self.fixed_scale or (float(ratings.min()), float(ratings.max()))

    def all_in_training(self) -> "Corpus":
        return replace(self, part=np.full(len(self), TRAIN, np.int8))

    @cached_property
    def keys(self) -> np.ndarray:
        return self.pair_keys(self.pairs)

    @cached_property
    def authors(self) -> np.ndarray:
        """[review]: its user's row. One guest may have written all the anonymous ones, so they share the row -1."""
        users = self.pairs[:, USER]
        return np.where(self.id_indexes[USER].anonymous[users], -1, users)

    def known(self, side: int, id_: Any) -> int:
        """The row of an id that must be here."""
        row = self.id_indexes[side].row(id_)
        if row < 0:
            advice = self.id_indexes[side].advice(str(id_))
            raise MPCNError(f"This model has no {SIDES[side]} with the id {str(id_)!r}. {advice}")
        return row

    def pairs_of(self, table: pd.DataFrame) -> np.ndarray:
        """[row, side], with -1 for an unknown id."""
        return np.stack([self.id_indexes[side].rows(table[name]) for side, name in enumerate(SIDES)], 1)

    def pair_keys(self, pairs: np.ndarray) -> np.ndarray:
        """A stable hash of each pair's two ids. An unknown id counts as 0."""
        keys = [np.where(rows >= 0, self.id_indexes[side].keys[rows], 0) for side, rows in enumerate(pairs.T)]
        return mix(*keys)

    @cached_property
    def _codes(self) -> np.ndarray:
        """Ascending, since the reviews are sorted."""
        return self._code(self.pairs)

    def _code(self, pairs: np.ndarray) -> np.ndarray:
        """One number for each pair."""
        return pairs[:, USER] * len(self.id_indexes[ITEM]) + pairs[:, ITEM]

    def find(self, pairs: np.ndarray) -> np.ndarray:
        """Each pair's own review, or -1."""
        codes = self._code(pairs)
        rows = np.minimum(np.searchsorted(self._codes, codes), len(self) - 1)
        both_known = (pairs >= 0).all(1)
        return np.where(both_known & (self._codes[rows] == codes), rows, -1)

    def written_by(self, user: int) -> np.ndarray:
        """Every review of a user, held-out ones too."""
        width = len(self.id_indexes[ITEM])
        first, end = np.searchsorted(self._codes, [user * width, (user + 1) * width])
        return np.arange(first, end)

    def items_reviewed(self, user: int) -> np.ndarray:
        """Counting the reviews that the reader dropped."""
        kept = self.pairs[self.written_by(user), ITEM]
        dropped = self.dropped[self.dropped[:, USER] == user, ITEM]
        return np.union1d(kept, dropped)

    def ids(self, review: int) -> tuple[str, str]:
        user, item = self.pairs[review]
        return self.id_indexes[USER].ids[user], self.id_indexes[ITEM].ids[item]

    def texts(self, reviews: np.ndarray) -> list[str]:
        return [self.text[review].as_py() for review in reviews.tolist()]

    def fingerprint(self) -> str:
        """Equal for two corpora when the same ratings of the same pairs fall in the same parts."""
        digest = blake2b(digest_size=8)
        for array in (self.keys, self.part, self.rating):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def date(self, review: int) -> str | None:
        time = self.time[review]
        return None if np.isnan(time) else str(np.datetime64(int(time) // 86_400, "D"))


@dataclass(frozen=True)
class Planted:
    interests: dict[str, list[str]]  # user -> the aspects that they care about
    qualities: dict[str, dict[str, float]]  # item -> aspect -> stars above or below par
    words: list[str]  # aspect and opinion words, lower case

    def aspects(self, user: str, item: str) -> list[str]:
        """What decides this pair's rating. A pair with a review has exactly one such aspect, the review's topic."""
        return [aspect for aspect in self.interests.get(user, []) if aspect in self.qualities.get(item, {})]
