"""Likeness: how alike two items are, or two users, by all that was written of them and by how they are rated.

A profile holds the sum of the TF-IDF rows of an item's, or a user's, training reviews. Each review adds one row, so a
pair's own review is cheap to leave out. A pair needs one cosine for each review that it reads, so no table of item by
item is built.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from mpcn.data.offsets import Offsets
from mpcn.data.split import TRAIN
from mpcn.ragged import Ragged, heaviest, lengths_of, summing
from mpcn.text.words import tfidf

HEAVIEST = 200  # tokens that are kept of an evidence review's profile, which is far quicker and loses little
OFFSET_GAP = 0.05  # what a gap between two offsets takes off a cosine, in standard deviations of a rating's error
PART = 50_000  # reviews at a time
EMPTY = 1e-3  # the length that rounding can leave of a profile without its only review


def _unit(rows: csr_array) -> csr_array:
    lengths, rows = lengths_of(rows), rows.copy()
    rows.data *= np.repeat((lengths > EMPTY) / lengths.clip(EMPTY), np.diff(rows.indptr))
    rows.eliminate_zeros()
    return rows


class Profile(NamedTuple):
    words: csr_array  # [row, token]
    offsets: np.ndarray  # [row]


@dataclass(frozen=True)
class Profiles:
    """Of the users, or of the items. The extra last row of each table is empty, and serves -1, the unknown id."""

    bias: Offsets
    side: int
    idf: np.ndarray

    def rows(self, tokens: Ragged) -> csr_array:
        return tfidf(tokens, self.idf)

    @cached_property
    def _sums(self) -> csr_array:
        corpus, train = self.bias.corpus, self.bias.corpus.rows(TRAIN)
        own = Ragged.grouped(train, corpus.pairs[train, self.side], len(corpus.id_indexes[self.side]) + 1)
        parts = []
        for owners in np.split(np.arange(len(own)), np.flatnonzero(np.diff(own.starts[:-1] // PART)) + 1):
            part = own.take(owners)
            members = summing(np.repeat(np.arange(len(part)), part.lengths), len(part))
            parts.append(members @ self.rows(corpus.tokens.take(part.values)))
        return vstack(parts, "csr")

    @cached_property
    def short(self) -> Profile:
        """Of every row, with only its heaviest tokens and at length 1."""
        return Profile(_unit(heaviest(self._sums, HEAVIEST)), self.bias.of_side(self.side))

    @cached_property
    def _centre(self) -> np.ndarray:
        return self.short.words.sum(0) / max(1, np.count_nonzero(np.diff(self.short.words.indptr)))

    def of_pairs(self, pairs: np.ndarray) -> Profile:
        """Without each pair's own review."""
        corpus, own = self.bias.corpus, self.bias.corpus.find(pairs)
        written = self.rows(corpus.tokens.take(own.clip(0))) * ((own >= 0) & (corpus.part[own] == TRAIN))[:, None]
        offsets = self.bias.shrink(*self.bias.sums(pairs))[:, self.side]
        return Profile(self._sums[pairs[:, self.side]] - written, offsets)

    def likeness(self, own: Profile, others: Profile, slots: np.ndarray) -> np.ndarray:
        """[pair, review]. `own` has a row for each pair, or one for all. `slots` are rows of `others`, or -1.

        The cosine is taken about the mean profile, or a much reviewed item would be like every other.
        """
        real, words = slots >= 0, _unit(own.words)
        owners, theirs = np.nonzero(real)[0] % len(own.offsets), others.words[slots[real]]
        centre, written = self._centre, np.diff(words.indptr) > 0  # a profile without words stays at 0
        shared = theirs @ centre - centre @ centre
        theirs.data *= words.toarray().take(np.repeat(owners * len(centre), np.diff(theirs.indptr)) + theirs.indices)
        gaps = np.abs(own.offsets[owners] - others.offsets[slots[real]]) / self.bias.variance**0.5
        found = np.zeros(slots.shape, np.float32)
        found[real] = theirs.sum(1) - (words @ centre)[owners] - written[owners] * shared - OFFSET_GAP * gaps
        return found
