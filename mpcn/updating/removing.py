"""Take users out of everything that a model folder lists. What was learned from them stays."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.data.records import DataReport
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import TRAIN
from mpcn.errors import MPCNError
from mpcn.interest.ranker import Ranker
from mpcn.interest.words import Words
from mpcn.model.engine import chunks
from mpcn.reading.catalogue import described
from mpcn.store.bundle import Bundle
from mpcn.updating.rebuild import rebuild, renumbered, still_dropped

_QUOTES_A_CELL = re.compile(r"(?<!\w)['\"]")


def _without_quoted_cells(data: DataReport) -> DataReport:
    """A cell that a warning quotes does not say whose it is, so all such warnings go."""
    return msgspec.structs.replace(data, warnings=[one for one in data.warnings if not _QUOTES_A_CELL.search(one)])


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
    named = replace(old, id_indexes=(user_id_index, item_id_index))
    corpus = Corpus(
        id_indexes=named.id_indexes,
        pairs=renumbered(old.pairs[rows], old, named),
        rating=old.rating[rows],
        time=old.time[rows],
        part=old.part[rows],
        text=pa.chunked_array([old.text.take(rows).combine_chunks()]),
        tokens=old.tokens.take(rows),
        dropped=still_dropped(old, named),
    )
    left = rebuild(trained, corpus, trained.tested_parts[rows])
    left = replace(left, data=_without_quoted_cells(trained.data), removed=removed)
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
