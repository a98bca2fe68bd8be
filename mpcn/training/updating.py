"""Change the reviews of a trained model without training: adding and removing both end in `rebuild`."""

import copy
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.offsets import Offsets
from mpcn.data.split import ADDED, TRAIN
from mpcn.data.summary import CatalogueReport
from mpcn.errors import MPCNError
from mpcn.interest.ranker import Ranker
from mpcn.interest.vocabulary import Words
from mpcn.model.engine import Engine, chunks
from mpcn.ragged import Ragged
from mpcn.reading.catalogue import ATTRIBUTE, LISTING, described
from mpcn.reading.cleaning import REPEATED_PAIR, REPEATED_TEXT, copy_keys
from mpcn.reading.columns import find
from mpcn.reading.dates import in_the_future
from mpcn.reading.reviews import Reviews
from mpcn.report.records import Results
from mpcn.store.bundle import Bundle
from mpcn.wording import counted


def _renumbered(pairs: np.ndarray, old: Corpus, new: tuple[IdIndex, IdIndex]) -> np.ndarray:
    """The old corpus's pairs in the rows of the new ids, with -1 for an id that is gone."""
    return np.stack([new[side].rows(old.id_indexes[side].ids)[rows] for side, rows in enumerate(pairs.T)], 1)


def _with_ids(old: Corpus, id_indexes: tuple[IdIndex, IdIndex]) -> Corpus:
    pairs, dropped = (_renumbered(each, old, id_indexes) for each in (old.pairs, old.dropped))
    return replace(old, id_indexes=id_indexes, pairs=pairs, dropped=dropped[(dropped >= 0).all(1)])


def _only(corpus: Corpus, rows: np.ndarray) -> Corpus:
    columns = {name: getattr(corpus, name)[rows] for name in ("pairs", "rating", "time", "part")}
    text = pa.chunked_array([corpus.text.take(rows).combine_chunks()])
    return replace(corpus, text=text, tokens=corpus.tokens.take(rows), **columns)


def _results(trained: Bundle, corpus: Corpus) -> Results:
    old = trained.engine.corpus
    rows = corpus.find(_renumbered(old.pairs[trained.results.review], old, corpus.id_indexes))
    results = vars(replace(trained.results, review=rows, rating=trained.truth))
    return Results(**{name: column[rows >= 0] for name, column in results.items() if column is not None})


def rebuild(trained: Bundle, corpus: Corpus, split: np.ndarray) -> Bundle:
    """Offsets, evidence, taste, co-reviews, item text and today all follow the new corpus."""
    old, network = trained.engine, copy.deepcopy(trained.engine.network)
    users, items = corpus.id_indexes
    corpus = replace(corpus, id_indexes=(users.without_addresses(), items), fixed_scale=old.corpus.scale, split=split)
    bias = Offsets.fit(corpus, tuple(old.bias.shrinkage))
    if old.config.offsets:  # they are measured from the mean, so the two move together
        network.mean.fill_(bias.mean)
    engine = Engine.of(old.tokenizer, bias, network)
    ranker = Ranker.of(engine.index, trained.ranker.words, trained.ranker.formula) if trained.ranker else None
    return replace(trained, engine=engine, ranker=ranker, results=_results(trained, corpus))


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
    table = reviews.table.assign(own=corpus.find(corpus.pairs_of(reviews.table)))
    own = table["own"].to_numpy()
    same = _is_stored(corpus, table, own)
    # A stored date that is missing or in the future blocks nothing, and the same review with a date corrects it.
    stored, given = np.where(in_the_future(corpus.time[own]), np.nan, corpus.time[own]), table["time"].to_numpy()
    same &= ~(np.isnan(stored) & ~np.isnan(given)) | np.isnan(corpus.time).all()
    # An anonymous review may have been stored under its shared id, before that id was known to be shared.
    same |= (own < 0) & _is_stored(
        corpus, table, corpus.find(corpus.pairs_of(table.assign(user=table["user_in_file"])))
    )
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
    if taken := reviews.report.get("catalogue"):
        notes.append(f"Catalogue: {CatalogueReport(**taken).summary}.")
    notes += reviews.report["warnings"]
    return _dated(corpus, table[~copy], notes) if not copy.all() else table[:0], notes


def _id_index(
    old: IdIndex, reviewed: set[str], names: Mapping[str, str], listed: Mapping[str, str], rows: pd.DataFrame | None
) -> IdIndex:
    """A name beside a review only fills a gap. `listed` titles and catalogue `rows` correct what is there."""
    known = {id_: name for id_, name in zip(old.ids, old.table["name"].to_pylist(), strict=True) if name != id_}
    catalogue = old.catalogue
    if rows is not None:
        absent = [ATTRIBUTE + name for name in old.attributes if ATTRIBUTE + name not in rows]
        respelled = {own: name for name in absent if (own := find(name, list(rows))) and own not in catalogue}
        catalogue = rows.rename(columns=respelled).combine_first(catalogue).fillna("")
    catalogue = catalogue[list(dict.fromkeys([*old.catalogue, *catalogue]))]
    return IdIndex.of(sorted({*reviewed, *described(catalogue)}), {**names, **known, **listed}, catalogue)


def _changed(old: IdIndex, new: IdIndex) -> int:
    """How many of the old rows have another title or catalogue row now, or are gone."""
    before, after = (each.table.to_pandas().set_index("id").drop(columns="key") for each in (old, new))
    after = after.drop(columns=LISTING, errors="ignore")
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
    named = _with_ids(old, id_indexes)
    was_out, is_out = ({*compress(one.ids, one.withdrawn)} for one in (old.id_indexes[ITEM], id_indexes[ITEM]))
    counts = {
        "withdrawn_items": len(is_out - was_out),
        "returned_items": len(was_out - is_out),
        "new_users": len(id_indexes[USER]) - len(old.id_indexes[USER]),
        "new_items": len({*id_indexes[ITEM].ids} - {*old.id_indexes[ITEM].ids}),
        "changed_items": _changed(old.id_indexes[ITEM], id_indexes[ITEM]),
    }
    if table.empty and not any(counts.values()):
        return trained, {}, notes
    # The next update may have too few rows to tell these.
    learned = {name: one for name, one in reviews.report["reading"].items() if name in ("shared_ids", "catalogue")}
    trained = replace(trained, data=msgspec.structs.replace(trained.data, reading=trained.data.reading | learned))
    if table.empty:
        return rebuild(trained, named, trained.engine.corpus.tested_parts), counts, notes
    pairs = np.concatenate([named.pairs, named.pairs_of(table)])
    rows = np.setdiff1d(np.arange(len(pairs)), table["own"])
    rows = rows[np.lexsort(pairs[rows].T[::-1])]
    # Every row of the file was reviewed, so one that is left out must not be recommended either.
    dropped = np.concatenate([named.pairs_of(reviews.dropped), named.pairs_of(reviews.table)])
    text = pa.chunked_array([*old.text.chunks, pa.array(table["text"].tolist(), pa.large_string())])
    tokens = engine.tokenizer.encode(table["text"].tolist(), engine.config.max_tokens)[0]
    columns: dict[str, Any] = {name: np.append(getattr(old, name), table[name]) for name in ("rating", "time")}
    joined = replace(named, pairs=pairs, text=text, tokens=Ragged.joined(old.tokens, tokens), **columns)
    corpus = _only(joined.all_in_training(), rows)
    dropped = dropped[(dropped >= 0).all(1) & (corpus.find(dropped) < 0)]
    corpus = replace(corpus, dropped=np.unique(np.concatenate([corpus.dropped, dropped]), axis=0))
    counts |= {
        "added": len(corpus) - len(old),
        "replaced": int((table["own"] >= 0).sum()),
        "released": int((old.part[rows[rows < len(old)]] != TRAIN).sum()),
    }
    split = np.append(old.tested_parts, np.full(len(table), ADDED, np.int8))[rows]
    # The demo's planted truth says nothing of these reviews.
    return replace(rebuild(trained, corpus, split), planted=None), counts, notes


def _without_their_words(ranker: Ranker) -> Ranker:
    """Only words that a remaining text holds stay. An update may have edited a signature out of their reviews."""
    words, corpus = ranker.words, ranker.index.corpus
    used = np.diff(ranker.item_text.indptr) > 0
    for chunk in chunks(len(corpus)):
        used[words.vectors(corpus.text[chunk].to_pylist()).indices] = True
    kept = np.flatnonzero(used)
    fewer = Words([words.names[word] for word in kept], words.weights[kept])
    return replace(ranker, words=fewer, item_text=ranker.item_text[kept])


def remove(trained: Bundle, users: Sequence[Any]) -> tuple[Bundle, dict[str, int]]:
    """An item that only they reviewed goes too, unless it has a description."""
    old = trained.engine.corpus
    gone = sorted({old.known(USER, user) for user in users})
    removed = trained.removed.plus(old.id_indexes[USER].ids[user] for user in gone)
    gone = np.flatnonzero(removed.holds(old.id_indexes[USER].ids)).tolist()  # an id may be there as 100 and as 100.0
    theirs = np.isin(old.pairs[:, USER], gone)
    rows = np.flatnonzero(~theirs)
    if theirs[trained.results.review].all() or not (old.part[rows] == TRAIN).any():
        raise MPCNError("Too little of this model would be left. Train a new one without these users, and delete it.")
    items = old.id_indexes[ITEM]
    user_id_index = IdIndex(old.id_indexes[USER].table.take(np.unique(old.pairs[rows, USER])))
    item_id_index = IdIndex(items.table.take(np.union1d(old.pairs[rows, ITEM], items.rows(described(items.catalogue)))))
    corpus = _only(_with_ids(old, (user_id_index, item_id_index)), rows)
    left = rebuild(trained, corpus, old.tested_parts[rows])
    # A cell that a warning quotes does not say whose it is, so all such warnings go.
    harmless = [one for one in trained.data.warnings if not re.search(r"(?<!\w)['\"]", one)]
    left = replace(left, data=msgspec.structs.replace(trained.data, warnings=harmless), removed=removed)
    if left.ranker:
        left = replace(left, ranker=_without_their_words(left.ranker))
    if planted := left.planted:
        interests = {user: planted.interests[user] for user in user_id_index.ids}
        left = replace(left, planted=replace(planted, interests=interests))
    return left, {"removed_users": len(gone), "removed_reviews": int(theirs.sum())}


def restore(trained: Bundle, users: list[str]) -> Bundle:
    """Their reviews are gone for good, but new files may bring them again."""
    if not (known := trained.removed.holds(users)).all():
        raise MPCNError(f"No user with the id {users[known.argmin()]!r} was removed from this model. Check the id.")
    return replace(trained, removed=trained.removed.minus(users))
