"""New reviews join a model under the rules that cleaned its training file."""

import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.sides import ITEM, SIDES, USER
from mpcn.data.split import ADDED, TRAIN
from mpcn.errors import MPCNError
from mpcn.ragged import Ragged
from mpcn.reading import Reviews
from mpcn.reading.catalogue import described
from mpcn.reading.cleaning import REPEATED_PAIR, REPEATED_TEXT, copy_keys
from mpcn.reading.dates import in_the_future
from mpcn.store.bundle import Bundle
from mpcn.updating.rebuild import rebuild, renumbered, still_dropped
from mpcn.wording import counted


def _pairs(id_indexes: tuple[IdIndex, IdIndex], table: pd.DataFrame, user: str = "user") -> np.ndarray:
    return np.stack([id_indexes[USER].rows(table[user]), id_indexes[ITEM].rows(table["item"])], 1)


def _is_stored(corpus: Corpus, table: pd.DataFrame, reviews: np.ndarray) -> np.ndarray:
    """Whether each row has the rating and the text of its stored review. -1 stands for no review."""
    same = (reviews >= 0) & (corpus.rating[reviews] == table["rating"].to_numpy())
    same[same] = np.array(corpus.texts(reviews[same]), object) == table["text"][same].to_numpy(object)
    return same


def _copies(corpus: Corpus, table: pd.DataFrame) -> np.ndarray:
    """Rows that are a copy of another review by their author, one that stays in the model."""
    copy, keys = np.zeros(len(table), bool), copy_keys(table["text"], table["rating"], table["time"])
    users, own = corpus.id_indexes[USER].rows(table["user"]), table["own"].to_numpy()
    for user, rows in pd.Series(users).groupby(users).indices.items():
        stored = corpus.written_by(user)
        stored_keys = copy_keys(corpus.texts(stored), corpus.rating[stored], corpus.time[stored])
        having = dict(zip(stored_keys, stored, strict=True))
        same = np.array([having.get(key, -1) if key > 0 else -1 for key in keys[rows]])
        # A row that is left out replaces nothing, which can make a copy of another row.
        for _ in rows:
            found = (same >= 0) & ~np.isin(same, own[rows][~copy[rows]])
            if (found == copy[rows]).all():
                break
            copy[rows] = found
    return copy


def _dated(corpus: Corpus, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    if np.isnan(corpus.time).all():
        notes.append(
            "This model has no dates, so a new review is not preferred to an old one where a side has more than it "
            "reads. To change that, train on a file with dates."
        )
        return table.assign(time=np.nan)
    if undated := int(table["undated"].sum()):
        notes.append(f"Today's date was given to {counted(undated, 'review')} without one.")
    return table.assign(time=table["time"].mask(table["undated"], float(int(time.time()))))


def _fresh(corpus: Corpus, reviews: Reviews) -> tuple[pd.DataFrame, list[str]]:
    """The rows that change the model, each with the review that it replaces in `own`, and what became of the rest."""
    table = reviews.table.assign(own=corpus.find(_pairs(corpus.id_indexes, reviews.table)))
    own = table["own"].to_numpy()
    same = _is_stored(corpus, table, own)
    # A stored date that is missing or in the future blocks nothing, and the same review with a date corrects it.
    stored, given = np.where(in_the_future(corpus.time[own]), np.nan, corpus.time[own]), table["time"].to_numpy()
    same &= ~(np.isnan(stored) & ~np.isnan(given)) | np.isnan(corpus.time).all()
    # An anonymous review may have been stored under its shared id, before that id was known to be shared.
    same |= (own < 0) & _is_stored(corpus, table, corpus.find(_pairs(corpus.id_indexes, table, "user_in_file")))
    older = (own >= 0) & ~same & (given < stored)
    table = table[~same & ~older]
    low, high = corpus.scale
    if len(off := table[~table["rating"].between(low, high)]):
        first = off.iloc[0]
        raise MPCNError(
            f"This model's scale is {low:g} to {high:g}, and the file has {counted(len(off), 'rating')} off it, such "
            f"as {first['rating']:g} by {first['user']!r} for {first['item']!r}. Nothing was changed. Fix the file, "
            "give --unrated if that value means 'not rated', or train a new model."
        )
    copy = _copies(corpus, table)
    found = {"already in the model": same.sum(), REPEATED_PAIR: older.sum(), REPEATED_TEXT: copy.sum()}
    left_out = Counter(reviews.report["dropped"]) + Counter(found)
    notes = [f"Left out: {counted(int(count), 'row')} ({reason})." for reason, count in left_out.items()]
    notes += reviews.report["warnings"]
    return _dated(corpus, table[~copy], notes) if not copy.all() else table[:0], notes


def _id_index(
    old: IdIndex, reviewed: set[str], names: Mapping[str, str], listed: Mapping[str, str], rows: pd.DataFrame | None
) -> IdIndex:
    """A name beside a review only fills a gap. `listed` titles and catalogue `rows` correct what is there."""
    known = {id_: name for id_, name in zip(old.ids, old.table["name"].to_pylist(), strict=True) if name != id_}
    catalogue = old.catalogue if rows is None else rows.combine_first(old.catalogue).fillna("")
    catalogue = catalogue[list(dict.fromkeys([*old.catalogue, *catalogue]))]
    return IdIndex.of(sorted({*reviewed, *described(catalogue)}), {**names, **known, **listed}, catalogue)


def _changed(old: IdIndex, new: IdIndex) -> int:
    """How many of the old rows have another title or catalogue row now, or are gone."""
    before, after = (each.table.to_pandas().set_index("id").drop(columns="key") for each in (old, new))
    return int(before.reindex(columns=after.columns, fill_value="").ne(after.reindex(before.index)).any(axis=1).sum())


def add(trained: Bundle, reviews: Reviews) -> tuple[Bundle, dict[str, int], list[str]]:
    """The model with these reviews, the counts of its `Update`, and notes. With nothing new it is the same object."""
    engine, old = trained.engine, trained.engine.corpus
    table, notes = _fresh(old, reviews)
    users, items = (
        {*table[name], *np.array(old.id_indexes[side].ids, object)[np.unique(old.pairs[:, side])]}
        for side, name in enumerate(SIDES)
    )
    id_indexes = (
        _id_index(old.id_indexes[USER], users, reviews.user_names, {}, None),
        _id_index(old.id_indexes[ITEM], items, reviews.item_titles, reviews.listed_titles, reviews.catalogue),
    )
    named = replace(old, id_indexes=id_indexes)
    counts = {
        "new_users": len(id_indexes[USER]) - len(old.id_indexes[USER]),
        "new_items": len({*id_indexes[ITEM].ids} - {*old.id_indexes[ITEM].ids}),
        "changed_items": _changed(old.id_indexes[ITEM], id_indexes[ITEM]),
    }
    if table.empty:
        if not any(counts.values()):
            return trained, {}, notes
        corpus = replace(named, pairs=renumbered(old.pairs, old, named), dropped=still_dropped(old, named))
        return rebuild(trained, corpus, trained.tested_parts), counts, notes
    pairs = np.concatenate([renumbered(old.pairs, old, named), _pairs(id_indexes, table)])
    rows = np.setdiff1d(np.arange(len(pairs)), table["own"])
    rows = rows[np.lexsort(pairs[rows].T[::-1])]
    # Every row of the file was reviewed, so one that is left out must not be recommended either.
    dropped = np.concatenate([_pairs(id_indexes, reviews.dropped), _pairs(id_indexes, reviews.table)])
    text = pa.chunked_array([*old.text.chunks, pa.array(table["text"].tolist(), pa.large_string())])
    tokens = engine.tokenizer.encode(table["text"].tolist(), engine.config.max_tokens)[0]
    corpus = Corpus(
        id_indexes=id_indexes,
        pairs=pairs[rows],
        rating=np.append(old.rating, table["rating"])[rows],
        time=np.append(old.time, table["time"])[rows],
        part=np.full(len(rows), TRAIN, np.int8),
        text=pa.chunked_array([text.take(rows).combine_chunks()]),
        tokens=Ragged.joined(old.tokens, tokens).take(rows),
        dropped=still_dropped(old, named),
    )
    dropped = dropped[(dropped >= 0).all(1) & (corpus.find(dropped) < 0)]
    corpus = replace(corpus, dropped=np.unique(np.concatenate([corpus.dropped, dropped]), axis=0))
    counts |= {
        "added": len(corpus) - len(old),
        "replaced": int((table["own"] >= 0).sum()),
        "released": int((old.part[rows[rows < len(old)]] != TRAIN).sum()),
    }
    split = np.append(trained.tested_parts, np.full(len(table), ADDED, np.int8))[rows]
    if shared_ids := reviews.report["reading"].get("shared_ids"):  # The next update may have too few rows to tell.
        data = msgspec.structs.replace(trained.data, reading=trained.data.reading | {"shared_ids": shared_ids})
        trained = replace(trained, data=data)
    # The demo's planted truth says nothing of these reviews.
    return replace(rebuild(trained, corpus, split), planted=None), counts, notes
