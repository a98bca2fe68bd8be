"""A guest has no id, so only a review's content can tell that a model has an earlier version of it."""

from collections import defaultdict
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import pandas as pd

from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus
from mpcn.reading.options import ANONYMOUS
from mpcn.reading.people import SHORT_NOTE_CHARS, is_own_words
from mpcn.reading.texts import folded

MOSTLY = 0.9  # of two texts' words
ZONE_STEP = 900  # seconds; a date without a time falls on a multiple of this, in any time zone


class _Version(NamedTuple):
    author: str
    item: str
    text: str  # folded
    time: float
    own_words: bool


def _versions(authors: list[str], items: list[str], texts: list[str], times: np.ndarray) -> list[_Version]:
    words = pd.Series(list(map(folded, texts)), dtype="str")
    return list(map(_Version, authors, items, words, times, is_own_words(words, pd.Series(times))))


def _is_same_review(new: _Version, old: _Version) -> bool:
    """Both are of one item."""
    if new.text == old.text and new.own_words and old.own_words:
        return True
    if new.time != old.time:
        return False
    if new.time % ZONE_STEP or (new.text and new.text == old.text):
        return True
    are_long = min(len(new.text), len(old.text)) > SHORT_NOTE_CHARS
    return are_long and SequenceMatcher(None, new.text.split(), old.text.split()).ratio() >= MOSTLY


def stored_authors(corpus: Corpus, table: pd.DataFrame) -> dict[str, str]:
    """By a file's anonymous author, the model's author of the same review, where the two differ."""
    users, items = corpus.id_indexes
    rows = table[table["user"].str.startswith(ANONYMOUS)]
    stored = np.flatnonzero(users.anonymous[corpus.pairs[:, USER]])
    if rows.empty or not len(stored):
        return {}
    authors = [users.ids[row] for row in corpus.pairs[stored, USER]]
    reviewed = [items.ids[row] for row in corpus.pairs[stored, ITEM]]
    in_file = set(rows["user"])
    # Two versions share their item, and their text or their time.
    candidates = defaultdict(list)
    for old in _versions(authors, reviewed, corpus.texts(stored), corpus.time[stored]):
        if old.author not in in_file:  # Otherwise the file has that review beside the new one.
            candidates[old.item, old.text].append(old)
            candidates[old.item, str(old.time)].append(old)
    found: dict[str, str] = {}
    claimed: set[str] = set()
    rows = rows[users.rows(rows["user"]) < 0]
    for new in _versions(rows["user"].tolist(), rows["item"].tolist(), rows["text"].tolist(), rows["time"].to_numpy()):
        alike = [old for key in (new.text, str(new.time)) for old in candidates[new.item, key]]
        same = [old for old in alike if old.author not in claimed and _is_same_review(new, old)]
        # A bulk import gives many reviews one time, and then only the text can tell.
        likely = {old.author for old in same if old.text == new.text} or {old.author for old in same}
        if len(likely) == 1:
            found[new.author] = likely.pop()
            claimed.add(found[new.author])
    return found
