"""Texts as one stream of whole words, which themes need because the network's tokens are often parts of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from mpcn.ragged import Ragged, starts_of
from mpcn.text.words import WORD_OR_PAUSE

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
        rows = [WORD_OR_PAUSE.findall(chunk) for chunk in distinct.dictionary.to_pylist()]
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


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)


def ridge(x: csr_array, y: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(x, y.astype(np.float32), damp=penalty**0.5, iter_lim=25)[0]
