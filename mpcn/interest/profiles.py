"""How alike two items read: the cosine between their combined reviews."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mpcn.ragged import starts_of


@dataclass(frozen=True)
class Profiles:
    """The item that is started from keeps only its heaviest words, which is far quicker and loses little."""

    item_text: csr_array  # [word, item]
    most_words: int

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.sqrt(self.item_text.power(2).sum(0)) + np.float32(1e-9)

    @cached_property
    def heaviest(self) -> csr_array:
        """[item, word], as shares of a vector of length 1. The extra last row serves -1, the unknown item."""
        by_item, kept = self.item_text.T.tocsr(), []
        for start, end in zip(by_item.indptr[:-1].tolist(), by_item.indptr[1:].tolist(), strict=True):
            places = np.arange(start, end)
            kept.append(
                places
                if len(places) <= self.most_words
                else places[np.argpartition(-by_item.data[start:end], self.most_words)[: self.most_words]]
            )
        sizes, places = np.array([*map(len, kept), 0]), np.concatenate(kept)
        values = by_item.data[places] / np.repeat(self.lengths, sizes[:-1])
        return csr_array(
            (values, by_item.indices[places], starts_of(sizes).astype(np.int32)), (len(sizes), by_item.shape[1])
        )

    def cosines(self, sources: np.ndarray) -> np.ndarray:
        """[source, item]."""
        distinct, rows = np.unique(sources, return_inverse=True)
        return ((self.heaviest[distinct] @ self.item_text).toarray() / self.lengths)[rows]
