"""Reviews as unit vectors of whole words, so that a match between two of them is a sum over shared words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mpcn.ragged import Ragged
from mpcn.text.sentences import sentences
from mpcn.text.tfidf import counts, tfidf
from mpcn.text.words import WORD

MOST_WORDS = 60_000
COMMON = 0.3  # a word in this share of reviews, or more, says nothing
CHANCE_REPEATS = 5.0  # repeats within an item that are believed by half
LEAST_TELLING = 0.02
REMEMBERED_TEXTS = 20_000


def _reader(id_of: Callable[[str], int | None]) -> Callable[[str], np.ndarray]:
    """A text's word ids. What stands between two spaces mostly recurs, and remembering it is ten times as fast."""

    @lru_cache(200_000)
    def ids(piece: str) -> tuple[int, ...]:
        return tuple(id_ for id_ in map(id_of, WORD.findall(piece)) if id_ is not None)

    return lambda text: np.fromiter(chain.from_iterable(map(ids, text.lower().split())), np.int32)


class Sentences(NamedTuple):
    spans: list[tuple[int, int]]
    words: np.ndarray  # each sentence's distinct words, end to end
    owners: np.ndarray  # whose they are


@dataclass(frozen=True)
class Words:
    names: list[str]
    weights: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[str], items: np.ndarray) -> "Words":
        """A word weighs more if it is rare, and if the reviews that use it are about the same items."""
        ids: dict[str, int] = {}
        found = list(map(_reader(lambda word: ids.setdefault(word, len(ids))), texts))
        present = counts(Ragged.of(found), len(ids)).sign()
        reviews = present.sum(0)
        owners = np.unique(items, return_inverse=True)[1]
        by_item = csr_array((np.ones(len(owners), np.float32), (owners, np.arange(len(owners))))) @ present
        repeats = by_item.power(2).sum(0) - reviews
        by_chance = (by_item.T @ (np.bincount(owners) - 1.0)) * reviews / len(texts)
        telling = np.log((repeats + CHANCE_REPEATS) / (by_chance + CHANCE_REPEATS)).clip(LEAST_TELLING)
        weights = np.log((COMMON * len(texts) + 3) / reviews) * np.sqrt(telling)
        kept = np.flatnonzero((weights > 0) & (reviews > 1))
        kept = kept[np.argsort(-reviews[kept], kind="stable")[:MOST_WORDS]]
        names = list(ids)
        return cls([names[word] for word in kept], weights[kept].astype(np.float32))

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: word for word, name in enumerate(self.names)}

    @cached_property
    def ids(self) -> Callable[[str], np.ndarray]:
        """A text's words that have a weight. Remembered, since training and a run of lists read the same reviews."""
        return lru_cache(REMEMBERED_TEXTS)(_reader(self._ids.get))

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """[text, word]: each row has length 1, or is empty if the text has no known word."""
        return tfidf(Ragged.of(list(map(self.ids, texts))), self.weights)

    def dense(self, vectors: csr_array, row: int) -> np.ndarray:
        """[word]: one of the vectors. SciPy's own indexing takes twenty times as long."""
        own = slice(*vectors.indptr[row : row + 2])
        return np.bincount(vectors.indices[own], vectors.data[own], len(self.names))

    @cached_property
    def sentences(self) -> Callable[[str], Sentences]:
        """Remembered, since many lists quote the same popular items."""

        read = _reader(self._ids.get)

        @lru_cache(REMEMBERED_TEXTS)
        def split(text: str) -> Sentences:
            spans = sentences(text) or [(0, len(text))]
            held = [list(set(read(text[start:end]).tolist())) for start, end in spans]
            owners = np.repeat(np.arange(len(spans), dtype=np.int32), list(map(len, held)))
            return Sentences(spans, np.fromiter(chain.from_iterable(held), np.int32), owners)

        return split

    def spans(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each word's start, end and id, which is -1 for a word without weight."""
        return ((word.start(), word.end(), self._ids.get(word.group().lower(), -1)) for word in WORD.finditer(text))
