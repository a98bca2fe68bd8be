"""Rows of different lengths, stored end to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

CHUNK = 1024  # pairs in a pass outside training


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
    """[row]: each row times its owner's. The owners are few, so looking into them in full is the quickest way."""
    places = np.repeat(owners * rows.shape[1], np.diff(rows.indptr)) + rows.indices
    products = rows.data * of_owners.toarray().take(places)
    return csr_array((products, rows.indices, rows.indptr), rows.shape).sum(1)


def heaviest(matrix: csr_array, most: int) -> csr_array:
    """With only the `most` largest entries of each row."""
    kept, starts = np.ones(matrix.nnz, bool), matrix.indptr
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

    def head(self, rows: np.ndarray, width: int) -> np.ndarray:
        """The first `width` values of each row, padded with -1. Row -1 is empty."""
        positions = self.starts[rows][:, None] + np.arange(width)
        present = (positions < self.starts[rows + 1][:, None]) & (rows >= 0)[:, None]
        padded = np.full(positions.shape, -1, np.int64)
        padded[present] = self.values[positions[present]]
        return padded
