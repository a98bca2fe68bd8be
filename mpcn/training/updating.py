"""Bring a file's reviews and catalogue into a trained model, without training."""

import time
from collections import Counter
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from mpcn.data import ITEM, SIDES, USER
from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.guests import stored_authors
from mpcn.data.split import ADDED, TRAIN
from mpcn.data.summary import CatalogueReport
from mpcn.errors import MPCNError
from mpcn.ragged import Ragged
from mpcn.reading.cleaning import REPEATED_PAIR, REPEATED_TEXT, copy_keys
from mpcn.reading.dates import in_the_future
from mpcn.reading.people import quoted
from mpcn.reading.reviews import Reviews
from mpcn.reading.scales import off_scale
from mpcn.reading.texts import folded
from mpcn.reading.variants import LISTING, WITHDRAWN, described, merged
from mpcn.store.bundle import Bundle
from mpcn.store.rebuilding import only, rebuild, with_ids
from mpcn.store.removing import without_reviews
from mpcn.wording import counted


def _with_stored_guests(corpus: Corpus, reviews: Reviews) -> Reviews:
    """A guest's review that was corrected, sent again or withdrawn gets the author that the model has for it."""
    authors = stored_authors(corpus, pd.concat([reviews.table, reviews.withdrawn]))

    def renamed(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(user=rows["user"].map(authors).fillna(rows["user"]).astype("str"))

    if not authors:
        return reviews
    withdrawn = None if reviews.withdrawn is None else renamed(reviews.withdrawn)
    shared_ids = {authors.get(author, author): id_ for author, id_ in reviews.shared_ids.items()}
    names = {authors.get(author, author): name for author, name in reviews.user_names.items()}
    return replace(reviews, table=renamed(reviews.table), withdrawn=withdrawn, shared_ids=shared_ids, user_names=names)


def _withdrawn(corpus: Corpus, reviews: Reviews) -> np.ndarray:
    """[review]: the file marks it as withdrawn. A row with another text and another date is about another review."""
    gone = np.zeros(len(corpus), bool)
    if reviews.withdrawn is None or reviews.withdrawn.empty:
        return gone
    marked = reviews.withdrawn
    own = corpus.find(corpus.pairs_of(marked))
    # An anonymous review may have been stored under its shared id, before that id was known to be shared.
    under_shared_id = corpus.find(corpus.pairs_of(marked.assign(user=marked["user_in_file"])))
    own = np.where((own < 0) & _is_stored(corpus, marked, under_shared_id), under_shared_id, own)
    for review, text, date in zip(own, marked["text"], marked["time"], strict=True):
        if review >= 0:
            has_other_text = text and folded(text) != folded(corpus.text[review].as_py())
            has_other_date = abs(date - corpus.time[review]) > 0  # false if either is undated
            gone[review] |= not (has_other_text and has_other_date)
    # A shop may have deleted a duplicate, and kept the review itself.
    standing = corpus.find(corpus.pairs_of(reviews.table))
    gone[standing[_is_stored(corpus, reviews.table, standing)]] = False
    return gone


def _is_stored(corpus: Corpus, table: pd.DataFrame, reviews: np.ndarray) -> np.ndarray:
    """Whether each row has the rating and the text of its stored review. -1 stands for no review."""
    same = (reviews >= 0) & (corpus.rating[reviews] == table["rating"].to_numpy())
    same[same] = np.array(corpus.texts(reviews[same]), object) == table["text"][same].to_numpy(object)
    return same


def _copies(corpus: Corpus, table: pd.DataFrame) -> np.ndarray:
    """Rows that are a copy of another review by their author, one that stays in the model."""
    copy = np.zeros(len(table), bool)
    keys = copy_keys(table["text"], table["rating"], table["time"])
    users = corpus.id_indexes[USER].rows(table["user"])
    own = table["own"].to_numpy()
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


def _check_scale(trained: Bundle, fresh: pd.DataFrame, file: pd.DataFrame) -> None:
    """A rating beyond those that the model has seen is welcome if it fits the same whole scale."""
    corpus = trained.engine.corpus
    is_off = off_scale(file["rating"].to_numpy(), corpus.scale, corpus.rating, trained.data.reading.get("top"))
    off = file[is_off & file.index.isin(fresh.index)]
    if len(off):
        low, high = corpus.scale
        first = off.iloc[0]
        raise MPCNError(
            f"This model's scale is {low:g} to {high:g}, and the file has {counted(len(off), 'rating')} from another "
            f"scale, such as {first['rating']:g} by {quoted(first['user'])} for {first['item']!r}. Nothing was "
            "changed. Fix the file, give --unrated if that value means 'not rated', or train a new model."
        )


def _fresh(trained: Bundle, reviews: Reviews) -> tuple[pd.DataFrame, list[str]]:
    """The rows that change the model, each with the review that it replaces in `own`, and what became of the rest."""
    corpus = trained.engine.corpus
    table = reviews.table.assign(own=corpus.find(corpus.pairs_of(reviews.table)))
    own = table["own"].to_numpy()
    same = _is_stored(corpus, table, own)
    # A stored date that is missing or in the future blocks nothing, and the same review with a date corrects it.
    stored = np.where(in_the_future(corpus.time[own]), np.nan, corpus.time[own])
    given = table["time"].to_numpy()
    same &= ~(np.isnan(stored) & ~np.isnan(given)) | np.isnan(corpus.time).all()
    # An anonymous review may have been stored under its shared id, before that id was known to be shared.
    same |= (own < 0) & _is_stored(
        corpus, table, corpus.find(corpus.pairs_of(table.assign(user=table["user_in_file"])))
    )
    older = (own >= 0) & ~same & (given < stored)
    table = table[~same & ~older]
    _check_scale(trained, table, reviews.table)
    copy = _copies(corpus, table)
    found = {"already in the model": same.sum(), REPEATED_PAIR: older.sum(), REPEATED_TEXT: copy.sum()}
    left_out = Counter(reviews.report["dropped"]) + Counter(found)
    notes = [f"Left out: {counted(int(count), 'row')} ({reason})." for reason, count in left_out.items()]
    if taken := reviews.report.get("catalogue"):
        notes.append(f"Catalogue: {CatalogueReport(**taken).summary}.")
    notes += reviews.report["warnings"]
    return _dated(corpus, table[~copy], notes) if not copy.all() else table[:0], notes


def _user_index(old: IdIndex, reviewers: set[str], reviews: Reviews) -> IdIndex:
    """A name beside a review only fills a gap."""
    return IdIndex.of_users(sorted(reviewers), reviews.user_names | old.names, old.shared_ids | reviews.shared_ids)


def _item_index(old: IdIndex, reviewed: set[str], reviews: Reviews, extent: str | None) -> IdIndex:
    """A title beside a review only fills a gap. A titles file and a catalogue correct what is there."""
    catalogue = old.catalogue
    if reviews.catalogue is not None:
        unlisted = sorted(reviewed - set(catalogue.index))  # A whole catalogue withdraws these too, if it lacks them.
        catalogue = merged(catalogue.reindex([*catalogue.index, *unlisted]), reviews.catalogue, extent)
    # An item that has been on offer stays known when it is withdrawn. A draft never becomes one.
    known = set(described(catalogue.drop(columns=LISTING, errors="ignore"))) & set(old.ids)
    ids = sorted({*reviewed, *known, *described(catalogue)})
    return IdIndex.of(ids, reviews.item_titles | old.names | reviews.listed_titles, catalogue)


def _rows(items: IdIndex) -> pd.DataFrame:
    """Each catalogue row with its title, and with whether it is withdrawn in place of its listing."""
    rows = items.catalogue
    names = items.names
    withdrawn = rows[LISTING].eq(WITHDRAWN) if LISTING in rows else False
    return rows.assign(name=[names.get(id_, "") for id_ in rows.index], **{LISTING: withdrawn})


def _item_counts(old: IdIndex, new: IdIndex) -> dict[str, int]:
    before = _rows(old)
    after = _rows(new)
    was_out = before[LISTING].reindex(after.index, fill_value=False)
    is_out = after.pop(LISTING)
    is_item = after.index.isin(new.ids)
    was_item = after.index.isin(old.ids)
    earlier = before.reindex(index=after.index, columns=after.columns).astype("str").fillna("")
    differs = earlier.ne(after).any(axis=1) | (~is_item & (is_out != was_out))
    return {
        "withdrawn_items": int((is_out & ~was_out & is_item).sum()),
        "returned_items": int((was_out & ~is_out & was_item).sum()),
        "new_items": int((is_item & ~was_item).sum()),
        "changed_items": int((differs & (was_item | ~is_item)).sum()),
    }


def add(trained: Bundle, reviews: Reviews, extent: str | None = None) -> tuple[Bundle, dict[str, int], list[str]]:
    """The model with these reviews, the counts of its `Update`, and notes. With nothing new it is the same object.

    `extent` says whether the catalogue that comes with them is whole or partial.
    """
    old = trained.engine.corpus
    reviews = _with_stored_guests(old, reviews)
    gone = _withdrawn(old, reviews)
    if gone.any():
        trained = without_reviews(trained, gone)
    trained, counts, notes = _with_fresh_rows(trained, reviews, extent)
    if gone.any():
        counts["withdrawn_reviews"] = int(gone.sum())
    if trained.engine.corpus.scale != old.scale:
        notes.append("The model's scale is now {:g} to {:g}.".format(*trained.engine.corpus.scale))
    return trained, counts, notes


def _with_fresh_rows(trained: Bundle, reviews: Reviews, extent: str | None) -> tuple[Bundle, dict[str, int], list[str]]:
    engine = trained.engine
    old = trained.engine.corpus
    table, notes = _fresh(trained, reviews)
    users, items = (
        {*table[name], *np.array(old.id_indexes[side].ids, object)[np.unique(old.pairs[:, side])]}
        for side, name in enumerate(SIDES)
    )
    id_indexes = (
        _user_index(old.id_indexes[USER], users, reviews),
        _item_index(old.id_indexes[ITEM], items, reviews, extent),
    )
    named = with_ids(old, id_indexes)
    counts = _item_counts(old.id_indexes[ITEM], id_indexes[ITEM])
    counts["new_users"] = len(id_indexes[USER]) - len(old.id_indexes[USER])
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
    corpus = only(joined.all_in_training(), rows)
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
