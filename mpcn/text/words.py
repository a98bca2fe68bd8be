"""Words, their stems and their TF-IDF weights."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import methodcaller
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
import Stemmer
from icu4py.breakers import WordBreaker
from scipy.sparse import csr_array, vstack

from mpcn.ragged import Ragged, lengths_of

READ_TOGETHER = 10_000  # texts

# Scripts without spaces, with the length and voicing marks that Japanese shares between its two syllabaries.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰﾞﾟ\u3099\u309a"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_SPACED = rf"{_LETTER}+(?:['’]{_LETTER}+)*"

# These match a whole run of a script without spaces, which `spans` and `words_of` then cut into words.
UNSPACED = regex.compile(rf"[{_UNSPACED}]+")
WORD = regex.compile(rf"(?V1){_SPACED}|{UNSPACED.pattern}")
WORD_OR_PAUSE = regex.compile(rf"{WORD.pattern}|[.,;:!?()。，！？、；]")
# What is shaded as one piece on screen: a word with its joiners, or any other whole character.
WORD_OR_SIGN = regex.compile(rf"(?V1){_SPACED}(?:[_\p{{Join_Control}}]+{_SPACED})*|{UNSPACED.pattern}|(?=\S)\X")
# The same on ASCII text, and three times as fast.
_ASCII = r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*"
_QUICK: dict[Any, Any] = {WORD: re.compile(_ASCII), WORD_OR_SIGN: re.compile(rf"{_ASCII}(?:_+{_ASCII})*|\S", re.ASCII)}


def _cut(found: Iterator[regex.Match[str]]) -> Iterator[tuple[int, int]]:
    for run in found:
        # ICU's own offsets count UTF-16 units, so the lengths of its words are used.
        lengths = map(len, WordBreaker(run[0], "") if UNSPACED.match(run[0]) else [run[0]])
        yield from pairwise(accumulate(lengths, initial=run.start()))


def spans(text: str, pattern: regex.Pattern[str] = WORD) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends."""
    if text.isascii():
        return map(methodcaller("span"), _QUICK.get(pattern, pattern).finditer(text))
    return _cut(pattern.finditer(text)) if UNSPACED.search(text) else map(methodcaller("span"), pattern.finditer(text))


def words_of(text: str, pattern: regex.Pattern[str] = WORD) -> list[str]:
    if text.isascii():
        return _QUICK.get(pattern, pattern).findall(text)
    return [text[start:end] for start, end in spans(text, pattern)]


def stems(words: Sequence[str], language: str) -> list[str]:
    return Stemmer.Stemmer(language, 0).stemWords(words)


def stemmer_for(common_words: Sequence[str]) -> str:
    """Review files do not name their language. Its stemmer is the one that finds most forms of the same words."""
    return min(Stemmer.algorithms(), key=lambda language: len(set(stems(common_words, language))))


def counts(terms: Ragged, vocabulary: int) -> csr_array:
    """[text, term]."""
    entries = np.ones(len(terms.values), np.float32), terms.values.astype(np.int32), terms.starts.astype(np.int32)
    matrix = csr_array(entries, shape=(len(terms), vocabulary))
    if matrix.nnz > vocabulary:  # there and back is a counting sort, which is quicker than sorting each row
        matrix = matrix.tocsc().tocsr()
    matrix.sum_duplicates()
    return matrix


def weighted(matrix: csr_array, weights: np.ndarray) -> csr_array:
    """From counts to TF-IDF, in place: each row has length 1, or is empty."""
    matrix.data = (1 + np.log(matrix.data, dtype=np.float32)) * weights.take(matrix.indices)
    matrix.data /= np.repeat(lengths_of(matrix).clip(1e-30), np.diff(matrix.indptr))
    return matrix


def tfidf(terms: Ragged, weights: np.ndarray) -> csr_array:
    return weighted(counts(terms, len(weights)), weights)


def _ones(columns: pa.Array, starts: pa.Array, width: int) -> csr_array:
    return csr_array(
        (np.ones(len(columns), np.uint16), columns.to_numpy(), starts.to_numpy()), (len(starts) - 1, width)
    )


class WordCounter:
    """From texts to [text, word]. It counts the `known` words, or else gives every word that it meets an id."""

    def __init__(self, known: dict[str, int] | None = None, words_in: Callable[[str], list[str]] = words_of) -> None:
        self.known = ids = known or {}

        @lru_cache(200_000)  # what stands between two spaces mostly recurs
        def ids_in(piece: str) -> list[int]:
            return [ids.setdefault(word, len(ids)) for word in words_in(piece.lower()) if known is None or word in ids]

        self._ids_in = ids_in

    def __call__(self, texts: pa.Array | pa.ChunkedArray) -> csr_array:
        parts = []
        for first in range(0, max(1, len(texts)), READ_TOGETHER):
            pieces = pc.utf8_split_whitespace(pa.chunked_array([texts[first : first + READ_TOGETHER]]).combine_chunks())
            distinct = pieces.values.dictionary_encode()
            words = pa.array(map(self._ids_in, distinct.dictionary.to_pylist()), pa.list_(pa.int32()))
            parts.append(
                _ones(distinct.indices, pieces.offsets, len(words))
                @ _ones(words.values, words.offsets, len(self.known))
            )
        for part in parts:
            part.resize(part.shape[0], len(self.known))
        return vstack(parts, "csr")
