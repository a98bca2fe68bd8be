"""Words, their stems and their TF-IDF weights."""

import re
from collections.abc import Callable, Iterator, Sequence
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

READ_TOGETHER = 50_000  # texts
_AROUND_WORDS = ".,;:!?()\"'*-"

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


def in_parts(texts: pa.Array | pa.ChunkedArray, size: int = READ_TOGETHER) -> Iterator[pa.Array]:
    """At least one, and each small enough to be cut up in memory."""
    for first in range(0, max(1, len(texts)), size):
        yield pa.chunked_array([texts[first : first + size]]).combine_chunks()


def between_spaces(texts: pa.Array) -> tuple[Ragged, pa.Array]:
    """Each text's runs of characters, as places among the distinct runs; and those. Most runs recur."""
    runs = pc.split_pattern(texts, " ")
    coded = runs.values.dictionary_encode()
    return Ragged(coded.indices.to_numpy(), runs.offsets.to_numpy()), coded.dictionary


def _ones(rows: Ragged, width: int) -> csr_array:
    return csr_array((np.ones(len(rows.values), np.uint16), rows.values, rows.starts), (len(rows), width))


class WordCounter:
    """From texts to [text, word]. It counts the `known` words, or else gives every word that it meets an id."""

    def __init__(self, known: dict[str, int] | None = None, words_in: Callable[[str], list[str]] = words_of) -> None:
        self.known = {} if known is None else known
        self._takes_any = known is None
        self._words_in = words_in

    def _ids_in(self, run: str) -> list[int]:
        words = self._words_in(run.lower())
        if self._takes_any:
            return [self.known.setdefault(word, len(self.known)) for word in words]
        return [self.known[word] for word in words if word in self.known]

    def _counted(self, texts: pa.Array) -> csr_array:
        runs, distinct = between_spaces(texts)
        # Finding words is the slow part, and "Great," has the same ones as "great".
        bare = pc.ascii_lower(pc.ascii_trim(distinct, _AROUND_WORDS)).dictionary_encode()
        ids = pa.array(map(self._ids_in, bare.dictionary.to_pylist()), pa.list_(pa.int32()))
        has_bare = _ones(Ragged(bare.indices.to_numpy()[runs.values], runs.starts), len(ids))
        return has_bare @ _ones(Ragged(ids.values.to_numpy(), ids.offsets.to_numpy()), len(self.known))

    def __call__(self, texts: pa.Array | pa.ChunkedArray) -> csr_array:
        parts = list(map(self._counted, in_parts(texts)))
        for part in parts:
            part.resize(part.shape[0], len(self.known))
        return vstack(parts, "csr")
