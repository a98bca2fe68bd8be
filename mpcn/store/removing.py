"""Taking reviews out of a trained model, with all that only they had put there."""

import re
from dataclasses import replace

import msgspec
import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.corpus import IdIndex
from mpcn.data.removed import Removed
from mpcn.data.split import TRAIN
from mpcn.errors import MPCNError
from mpcn.interest.ranker import Ranker
from mpcn.interest.vocabulary import Words
from mpcn.ragged import chunks
from mpcn.reading.variants import described
from mpcn.store.bundle import Bundle
from mpcn.store.rebuilding import only, rebuild, with_ids


def _without_their_words(ranker: Ranker) -> Ranker:
    """Only words that a remaining text holds stay. An update may have edited a signature out of their reviews."""
    words = ranker.words
    corpus = ranker.index.corpus
    used = np.diff(ranker.item_text.indptr) > 0
    for chunk in chunks(len(corpus)):
        used[words.vectors(corpus.text[chunk].to_pylist()).indices] = True
    kept = np.flatnonzero(used)
    fewer = Words([words.names[word] for word in kept], words.weights[kept])
    return replace(ranker, words=fewer, item_text=ranker.item_text[kept])


def without_reviews(trained: Bundle, gone: np.ndarray) -> Bundle:
    """`gone` is [review]. A user with no review left goes too, and so does an item that has no description."""
    old = trained.engine.corpus
    rows = np.flatnonzero(~gone)
    if gone[trained.results.review].all() or not (old.part[rows] == TRAIN).any():
        raise MPCNError("Too little of this model would be left. Train a new one without these reviews, and delete it.")
    users, items = old.id_indexes
    catalogue = items.catalogue
    reviewed = {items.ids[row] for row in np.unique(old.pairs[rows, ITEM])}
    leaving = {items.ids[row] for row in np.unique(old.pairs[gone, ITEM])} - reviewed - set(described(catalogue))
    staying = [id_ for id_ in items.ids if id_ not in leaving]
    left_users = IdIndex(users.table.take(np.unique(old.pairs[rows, USER])))
    corpus = only(with_ids(old, (left_users, IdIndex.of(staying, items.names, catalogue))), rows)
    left = rebuild(trained, corpus, old.tested_parts[rows])
    if left.ranker:
        left = replace(left, ranker=_without_their_words(left.ranker))
    if left.planted:
        interests = {user: left.planted.interests[user] for user in left_users.ids}
        left = replace(left, planted=replace(left.planted, interests=interests))
    return left


def are_removed(users: IdIndex, removed: Removed) -> np.ndarray:
    """[user]: by their own id, or by the shared one under which they wrote."""
    shared = {cell: removed.holds(cell.split("\n")).any() for cell in set(users.shared_ids.values())}
    return removed.holds(users.ids) | np.array([shared.get(users.shared_ids.get(id_, ""), False) for id_ in users.ids])


def without_users(trained: Bundle, removed: Removed) -> tuple[Bundle, dict[str, int]]:
    """The model with this list of removed users and none of their reviews, and the counts of its `Update`."""
    corpus = trained.engine.corpus
    if not any(removed.by_salt.values()):
        return replace(trained, removed=removed), {}
    gone = are_removed(corpus.id_indexes[USER], removed)
    if not gone.any():
        return replace(trained, removed=removed), {}
    theirs = gone[corpus.pairs[:, USER]]
    # A cell that a warning quotes does not say whose it is, so all such warnings go.
    harmless = [one for one in trained.data.warnings if not re.search(r"(?<!\w)['\"]", one)]
    data = msgspec.structs.replace(trained.data, warnings=harmless)
    left = replace(without_reviews(trained, theirs), data=data, removed=removed)
    return left, {"removed_users": int(gone.sum()), "removed_reviews": int(theirs.sum())}
