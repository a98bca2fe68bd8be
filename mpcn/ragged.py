"""Rows of different lengths, stored end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

CHUNK = 512  # pairs in a pass outside training
OWNERS_AT_ONCE = 64  # their rows then fit in the processor's cache


def chunks(count: int) -> Iterator[slice]:
    return (slice(first, first + CHUNK) for first in range(0, count, CHUNK))


def starts_of(lengths: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def summing(owners: np.ndarray, size: int, weights: np.ndarray | float = 1) -> csr_array:
    """[owner, row]: times a matrix, it adds up each owner's rows."""
    places = owners.astype(np.int32), np.arange(len(owners), dtype=np.int32)
    return csr_array((np.full(len(owners), weights, np.float32), places), (size, len(owners)))


def lengths_of(matrix: csr_array, axis: int = 1) -> np.ndarray:
    """Of the rows, or of the columns. SciPy's own `power` would first sort every row."""
    return np.sqrt(csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape).sum(axis))


def row_dots(rows: csr_array, owners: np.ndarray, of_owners: csr_array) -> np.ndarray:
    """[row]: each row times its owner's, where `owners` rise. A few owners at a time are written out in full."""
    found = []
    width = rows.shape[1]
    for first in range(0, of_owners.shape[0], OWNERS_AT_ONCE):
        start, end = owners.searchsorted([first, first + OWNERS_AT_ONCE])
        starts = rows.indptr[start : end + 1]
        entries = slice(starts[0], starts[-1])
        places = np.repeat((owners[start:end] - first) * width, np.diff(starts)) + rows.indices[entries]
        products = rows.data[entries] * of_owners[first : first + OWNERS_AT_ONCE].toarray().take(places)
        found.append(csr_array((products, rows.indices[entries], starts - starts[0]), (end - start, width)).sum(1))
    return np.concatenate(found)


def heaviest(matrix: csr_array, most: int) -> csr_array:
    """With only the `most` largest entries of each row."""
    kept = np.ones(matrix.nnz, bool)
    starts = matrix.indptr
    for row in np.flatnonzero(np.diff(starts) > most).tolist():
        kept[starts[row] + np.argpartition(-matrix.data[starts[row] : starts[row + 1]], most)[most:]] = False
    starts = starts_of(np.diff(starts).clip(max=most)).astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    starts: np.ndarray  # one more than there are rows

    @classmethod
    def of(cls, rows: Sequence[Sequence[int] | np.ndarray]) -> "Ragged":
        values = np.concatenate([np.zeros(0, np.int32), *(np.asarray(row, np.int32) for row in rows)])
        return cls(values, starts_of(np.array([len(row) for row in rows], np.int64)))

    @classmethod
    def grouped(cls, values: np.ndarray, groups: np.ndarray, size: int) -> "Ragged":
        """Row g holds the values of group g, in their given order."""
        return cls(values[np.argsort(groups, kind="stable")], starts_of(np.bincount(groups, minlength=size)))

    @classmethod
    def joined(cls, first: "Ragged", second: "Ragged") -> "Ragged":
        starts = np.concatenate([first.starts, second.starts[1:] + len(first.values)])
        return cls(np.concatenate([first.values, second.values]), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.starts[row] : self.starts[row + 1]]

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def take(self, rows: np.ndarray) -> "Ragged":
        first = self.starts[rows]
        lengths = self.starts[rows + 1] - first
        starts = starts_of(lengths)
        positions = np.repeat(first - starts[:-1], lengths)
        positions += np.arange(len(positions))
        return Ragged(self.values.take(positions), starts)

    @cached_property
    def by_value(self) -> csc_array:
        """[row, value], held by value. Each entry is its own place among `values`.

        SciPy transposes by a counting sort, many times faster than the sort in the backward pass of torch's sums.
        """
        entries = (
            np.arange(len(self.values), dtype=np.int32),
            self.values.astype(np.int32),
            self.starts.astype(np.int32),
        )
        return csr_array(entries, (len(self), int(self.values.max(initial=0)) + 1)).tocsc()

    def cut(self, most: int) -> "Ragged":
        """With only the first values of each row."""
        places = np.arange(len(self.values)) - np.repeat(self.starts[:-1], self.lengths)
        return Ragged(self.values[places < most], starts_of(self.lengths.clip(max=most)))

    def head(self, rows: np.ndarray, width: int) -> np.ndarray:
        """The first `width` values of each row, padded with -1. Row -1 is empty."""
        positions = self.starts[rows][:, None] + np.arange(width)
        present = (positions < self.starts[rows + 1][:, None]) & (rows >= 0)[:, None]
        padded = np.full(positions.shape, -1, np.int64)
        padded[present] = self.values[positions[present]]
        return padded
