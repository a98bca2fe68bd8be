"""Reviews as unit vectors of whole words, so that a match between two of them is a sum over shared words."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from mpcn.ragged import Ragged
from mpcn.text.tfidf import counts, tfidf
from mpcn.text.words import ASCII_WORD, WORD

MOST_WORDS = 60_000
COMMON = 0.3  # a word in this share of reviews, or more, says nothing
CHANCE_REPEATS = 5.0  # repeats within an item that are believed by half
LEAST_TELLING = 0.02
TELLING = 1.0  # a weight
REMEMBERED_TEXTS = 20_000


def _reader(id_of: Callable[[str], int | None]) -> Callable[[str], np.ndarray]:
    """A text's word ids. What stands between two spaces mostly recurs, and remembering it is ten times as fast."""

    @lru_cache(200_000)
    def ids(piece: str) -> bytes:
        found = map(id_of, (ASCII_WORD if piece.isascii() else WORD).findall(piece))
        return array("i", [id_ for id_ in found if id_ is not None]).tobytes()

    return lambda text: np.frombuffer(b"".join(map(ids, text.lower().split())), np.intc)


class Reader:
    """Gives every word that it meets an id. Several fits can share one, and so read each review once."""

    def __init__(self) -> None:
        self.known: dict[str, int] = {}
        known = self.known
        self.ids = lru_cache(3 * REMEMBERED_TEXTS)(_reader(lambda word: known.setdefault(word, len(known))))


@dataclass(frozen=True)
class Words:
    names: list[str]
    weights: np.ndarray
    reader: Reader | None = None  # only while training

    @classmethod
    def fit(cls, texts: Sequence[str], authors: np.ndarray, items: np.ndarray, reader: Reader) -> "Words":
        """A word weighs more if it is rare, and if the reviews that use it are about the same items.

        A word that only one author uses gets no weight: it matches nobody else, and would outlast their removal.
        """
        if not texts:
            return cls([], np.zeros(0, np.float32))
        present = counts(Ragged.of(list(map(reader.ids, texts))), len(reader.known) + 1).sign()
        reviews = present.sum(0).clip(1)
        owners = np.unique(items, return_inverse=True)[1]
        by_item, by_author = (
            csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows))))) @ present
            for rows in (owners, authors)
        )
        repeats = by_item.power(2).sum(0) - reviews
        by_chance = (by_item.T @ (np.bincount(owners) - 1.0)) * reviews / len(texts)
        telling = np.log((repeats + CHANCE_REPEATS) / (by_chance + CHANCE_REPEATS)).clip(LEAST_TELLING)
        weights = np.log((COMMON * len(texts) + 3) / reviews) * np.sqrt(telling)
        kept = np.flatnonzero((weights > 0) & (by_author.sign().sum(0) > 1))
        names = np.array(list(reader.known), object)[kept]
        order = np.lexsort((names, -reviews[kept]))[:MOST_WORDS]  # the reader's own order depends on what it has read
        return cls(names[order].tolist(), weights[kept[order]].astype(np.float32), reader)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {name: word for word, name in enumerate(self.names)}

    @cached_property
    def telling(self) -> dict[str, int]:
        """The words that are tied to particular items, as "the" and "great" are not."""
        return {name: word for name, word in self._ids.items() if self.weights[word] >= TELLING}

    @cached_property
    def ids(self) -> Callable[[str], np.ndarray]:
        """A text's words that have a weight. Remembered, since a run of lists reads the same reviews."""
        if not (reader := self.reader):
            return lru_cache(REMEMBERED_TEXTS)(_reader(self._ids.get))
        ours = np.full(len(reader.known) + 1, -1, np.int32)  # the last place is for words that it meets later
        ours[[reader.known[name] for name in self.names]] = np.arange(len(self.names))
        return lambda text: (found := ours.take(reader.ids(text), mode="clip"))[found >= 0]

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """[text, word]: each row has length 1, or is empty if the text has no known word."""
        return tfidf(Ragged.of(list(map(self.ids, texts))), self.weights)

    def dense(self, vectors: csr_array, row: int) -> np.ndarray:
        """[word]: one of the vectors. SciPy's own indexing takes twenty times as long."""
        own = slice(*vectors.indptr[row : row + 2])
        return np.bincount(vectors.indices[own], vectors.data[own], len(self.names))

    def spans(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each word's start, end and id, which is -1 for a word without weight."""
        return ((word.start(), word.end(), self._ids.get(word.group().lower(), -1)) for word in WORD.finditer(text))
