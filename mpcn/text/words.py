"""Words, their stems and their TF-IDF weights."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import methodcaller

import numpy as np
import regex
import Stemmer
from icu4py.breakers import WordBreaker
from scipy.sparse import csr_array

from mpcn.ragged import Ragged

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
ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*")  # the same as WORD on ASCII text, and three times as fast


def _cut(found: Iterator[regex.Match[str]]) -> Iterator[tuple[int, int]]:
    for run in found:
        # ICU's own offsets count UTF-16 units, so the lengths of its words are used.
        lengths = map(len, WordBreaker(run[0], "") if UNSPACED.match(run[0]) else [run[0]])
        yield from pairwise(accumulate(lengths, initial=run.start()))


def spans(text: str, pattern: regex.Pattern[str] = WORD) -> Iterator[tuple[int, int]]:
    """Where each word starts and ends."""
    if text.isascii():
        return map(methodcaller("span"), (ASCII_WORD if pattern is WORD else pattern).finditer(text))
    return _cut(pattern.finditer(text)) if UNSPACED.search(text) else map(methodcaller("span"), pattern.finditer(text))


def words_of(text: str, pattern: regex.Pattern[str] = WORD) -> list[str]:
    if text.isascii():
        return (ASCII_WORD if pattern is WORD else pattern).findall(text)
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


def tfidf(terms: Ragged, weights: np.ndarray) -> csr_array:
    """[text, term]: each row has length 1, or is empty."""
    matrix = counts(terms, len(weights))
    matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
    return matrix
