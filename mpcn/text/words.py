"""Words, their stems and their TF-IDF weights."""

import re
from collections.abc import Sequence

import numpy as np
import regex
import Stemmer
from scipy.sparse import csr_array

from mpcn.ragged import Ragged

# Scripts without spaces count each character as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_SPACED = rf"{_LETTER}+(?:['’]{_LETTER}+)*"

WORD = regex.compile(rf"(?V1){_SPACED}|[{_UNSPACED}]")
ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[A-Za-z0-9]+)*")  # the same on ASCII text, and three times as fast
WORD_OR_PAUSE = regex.compile(rf"{WORD.pattern}|[.,;:!?()。，！？、]")
# What is shaded as one piece on screen: a word with its joiners, or any other whole character.
WORD_OR_SIGN = regex.compile(rf"(?V1){_SPACED}(?:[_\p{{Join_Control}}]+{_SPACED})*|(?=\S)\X")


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
