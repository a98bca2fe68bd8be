"""Texts as one stream of whole words, which themes need because the network's tokens are often parts of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import regex
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[\w--[{_UNSPACED}]]"
_WORD = regex.compile(rf"(?V1){_SPACED}++(?:['’]{_SPACED}++)*+|\w|[.,;:!?()\n。，！？、]")
PAUSE = 0  # the id of every punctuation mark, and of the end of a text


@dataclass(frozen=True)
class Stream:
    words: list[str]  # distinct, in lower case
    ids: np.ndarray  # [place] into `words`
    owner: np.ndarray  # [place] which text
    capital: np.ndarray  # [place] written with a capital

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Stream":
        rows = [_WORD.findall(text + ".") for text in texts]
        coded = pa.array(chain(["."], *rows), pa.string()).dictionary_encode()
        forms, places = coded.dictionary.to_pylist(), coded.indices.to_numpy()[1:]
        words: dict[str, int] = {}
        ids = np.array([words.setdefault(form.lower() if form[0].isalnum() else ".", len(words)) for form in forms])
        capital = np.array([form[0].isupper() for form in forms])
        owner = np.repeat(np.arange(len(rows)), np.array([len(row) for row in rows], np.int64))
        return cls(list(words), ids[places], owner, capital[places])


def same_word(first: str, second: str) -> bool:
    """They differ only in a short ending, as "string" and "strings", or "muzyka" and "muzyki"."""
    shared = len(commonprefix([first, second]))  # noqa: RUF071 (letters are what is wanted)
    shorter, longer = sorted((len(first) - shared, len(second) - shared))
    return longer == 0 or shared >= {(0, 1): 3, (1, 3): 4}.get((shorter, longer), 5 if longer <= 2 else np.inf)


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def ridge(x: csr_array, y: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(x, y.astype(np.float32), damp=penalty**0.5, iter_lim=25)[0]
