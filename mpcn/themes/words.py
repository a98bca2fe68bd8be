"""Texts as one stream of whole words, which themes need because the network's tokens are often parts of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from os.path import commonprefix

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from mpcn.data.ragged import Ragged, starts_of
from mpcn.data.tokenizer import UNSPACED

_SPACED = rf"[\w--[{UNSPACED}]]"
_WORD = regex.compile(rf"(?V1){_SPACED}++(?:['’]{_SPACED}++)*+|\w|[.,;:!?()。，！？、]")
PAUSE = 0  # the id of every punctuation mark, and of the end of a text


@dataclass(frozen=True)
class Stream:
    words: list[str]  # distinct, in lower case
    ids: np.ndarray  # [place] into `words`
    owner: np.ndarray  # [place] which text
    capital: np.ndarray  # [place] written with a capital

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Stream":
        chunks = pc.utf8_split_whitespace(pa.array([text.replace("\n", " . ") + " ." for text in texts], pa.string()))
        distinct = chunks.flatten().dictionary_encode()
        # The pattern is slow, so it sees each distinct run of characters once.
        rows = [_WORD.findall(chunk) for chunk in distinct.dictionary.to_pylist()]
        coded = pa.array(chain(["."], *rows), pa.string()).dictionary_encode()
        forms, starts = coded.dictionary.to_pylist(), starts_of(np.array([len(row) for row in rows], np.int64))
        places = Ragged(coded.indices.to_numpy()[1:], starts).take(distinct.indices.to_numpy())
        words: dict[str, int] = {}
        ids = np.array([words.setdefault(form.lower() if form[0].isalnum() else ".", len(words)) for form in forms])
        capital = np.array([form[0].isupper() for form in forms])
        owner = np.repeat(chunks.value_parent_indices().to_numpy(), places.lengths)
        return cls(list(words), ids[places.values], owner, capital[places.values])

    def places(self, words: list[str]) -> np.ndarray:
        return np.flatnonzero(np.array([word in words for word in self.words])[self.ids])


def same_word(first: str, second: str) -> bool:
    """They differ only in a short ending, as "string" and "strings", or "muzyka" and "muzyki"."""
    shared = len(commonprefix([first, second]))  # noqa: RUF071 (letters are what is wanted)
    shorter, longer = sorted((len(first) - shared, len(second) - shared))
    return longer == 0 or shared >= {(0, 1): 3, (1, 3): 4}.get((shorter, longer), 5 if longer <= 2 else np.inf)


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def ridge(x: csr_array, y: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(x, y.astype(np.float32), damp=penalty**0.5, iter_lim=25)[0]
