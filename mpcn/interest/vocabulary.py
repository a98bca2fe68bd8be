"""Reviews as unit vectors of whole words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from mpcn.data.corpus import Corpus
from mpcn.ragged import starts_of, summing
from mpcn.text.words import WordCounter, spans, weighted

MOST_WORDS = 60_000
COMMON = 0.3  # a word in this share of reviews, or more, says nothing
CHANCE_REPEATS = 5.0  # repeats within an item that are believed by half
LEAST_TELLING = 0.02
TELLING = 1.0  # a weight


class Counted(NamedTuple):
    """Every word of a corpus's reviews. Several fits share one, and so read each review once."""

    text: pa.ChunkedArray
    counts: csr_array  # [review, word]
    names: np.ndarray
    alphabetical: np.ndarray  # the words, in an order that does not depend on which other reviews there are

    @classmethod
    def of(cls, corpus: Corpus) -> "Counted":
        counter = WordCounter()
        counts = counter(corpus.text)
        names = np.array(list(counter.known), object)
        return cls(corpus.text, counts, names, names.argsort())


@dataclass(frozen=True)
class Words:
    names: list[str]
    weights: np.ndarray
    counted: tuple[Counted, np.ndarray] | None = None  # only while training: with each of its words' id here, or -1

    @classmethod
    def fit(cls, counted: Counted, reviews: np.ndarray, authors: np.ndarray, items: np.ndarray) -> "Words":
        """A word weighs more if it is rare, and if the reviews that use it are about the same items.

        A word that only one author uses gets no weight: it matches nobody else, and would outlast their removal.
        """
        if not len(reviews):
            return cls([], np.zeros(0, np.float32))
        present = counted.counts[reviews]
        size = len(counted.names)
        present.data = np.ones(present.nnz, np.float32)
        distinct, owners = np.unique(items, return_inverse=True)
        by_item = summing(owners, len(distinct)) @ present
        uses = by_item.sum(0).clip(1)
        repeats = np.bincount(by_item.indices, by_item.data**2, size) - uses
        by_chance = (by_item.T @ (np.bincount(owners) - 1.0)) * uses / len(reviews)
        telling = np.log((repeats + CHANCE_REPEATS) / (by_chance + CHANCE_REPEATS)).clip(LEAST_TELLING)
        weights = np.log((COMMON * len(reviews) + 3) / uses) * np.sqrt(telling)
        written_by = np.repeat(authors.astype(np.int32), np.diff(present.indptr))
        an_author = np.zeros(size, np.int32)
        an_author[present.indices] = written_by
        shared = np.bincount(present.indices[an_author.take(present.indices) != written_by], minlength=size) > 0
        kept = counted.alphabetical[((weights > 0) & shared)[counted.alphabetical]]
        kept = kept[np.argsort(-uses[kept], kind="stable")[:MOST_WORDS]]
        ids = np.full(size, -1, np.int32)
        ids[kept] = np.arange(len(kept))
        return cls(counted.names[kept].tolist(), weights[kept].astype(np.float32), (counted, ids))

    @cached_property
    def known(self) -> dict[str, int]:
        return {name: word for word, name in enumerate(self.names)}

    @cached_property
    def telling(self) -> dict[str, int]:
        """The words that are tied to particular items, as "the" and "great" are not."""
        return {name: word for name, word in self.known.items() if self.weights[word] >= TELLING}

    @cached_property
    def _counter(self) -> WordCounter:
        return WordCounter(self.known)

    def vectors(self, texts: Sequence[str]) -> csr_array:
        """[text, word]: each row has length 1, or is empty if the text has no known word."""
        return weighted(self._counter(pa.array(texts, pa.large_string())).sorted_indices(), self.weights)

    def of_reviews(self, corpus: Corpus, reviews: np.ndarray) -> csr_array:
        """The same, for stored reviews."""
        if not self.counted or self.counted[0].text is not corpus.text:
            return self.vectors(corpus.texts(reviews))
        read = self.counted[0].counts[reviews]
        ids = self.counted[1].take(read.indices)
        kept = ids >= 0
        entries = read.data[kept], ids[kept], starts_of(kept)[read.indptr].astype(np.int32)
        return weighted(csr_array(entries, (len(reviews), len(self.names))), self.weights)

    def spans(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each word's start, end and id, which is -1 for a word without weight."""
        return ((start, end, self.known.get(text[start:end].lower(), -1)) for start, end in spans(text))
