"""Finding users and items by what a person types. The pickers, Browse and the messages about unknown ids share it."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

LONGEST_QUERY = 200  # characters
SHORTEST_RUN_TOGETHER = 4  # letters; fewer would match across two words by accident


def searchable(*columns: Any) -> pa.Array:
    """Each row's words, without capitals, accents or punctuation, and with a space on both sides of each."""
    texts = pc.binary_join_element_wise("", *(pc.cast(column, pa.string()) for column in columns), "", " ")
    bare = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKD"), "[\u0300-\u036f'’]", "")
    return pc.replace_substring_regex(pc.utf8_lower(bare), r"\s*\pP[\pP\s]*", " ")


def _words(query: str) -> list[str]:
    return searchable([query[:LONGEST_QUERY]])[0].as_py().split()


def _holding(texts: pa.Array, word: str) -> np.ndarray:
    """A typed word may run several together, as "spiderman" does."""
    found = np.asarray(pc.match_substring(texts, word))
    if len(word) < SHORTEST_RUN_TOGETHER or not word.isalnum():
        return found
    return found | np.asarray(pc.match_substring_regex(texts, " " + " ?".join(map(re.escape, word))))


def matching(texts: pa.Array, query: str) -> np.ndarray:
    """The rows of `searchable` texts that hold every word of the query, in any order."""
    found = [_holding(texts, word) for word in _words(query)]
    return np.flatnonzero(np.all(found, 0) if found else [])


def fit(texts: pa.Array, query: str) -> np.ndarray:
    """Higher for a text in which more of the query's words begin a word, are whole words, or open the text."""
    words = _words(query)
    tests = [pc.match_substring(texts, f" {word}{end}") for word in words for end in ("", " ")]
    tests.append(pc.starts_with(texts, f" {' '.join(words)} "))
    return np.sum([np.asarray(test) for test in tests], 0)
