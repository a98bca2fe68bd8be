"""Sublinear TF-IDF, of tokens or of whole words."""

import numpy as np
from scipy.sparse import csr_array

from mpcn.ragged import Ragged


def counts(terms: Ragged, vocabulary: int) -> csr_array:
    """[text, term]."""
    entries = np.ones(len(terms.values), np.float32), terms.values.astype(np.int32), terms.starts.astype(np.int32)
    matrix = csr_array(entries, shape=(len(terms), vocabulary))
    if matrix.nnz > vocabulary:  # there and back is a counting sort, which is quicker than sorting each row
        matrix = matrix.tocsc().tocsr()
    matrix.sum_duplicates()
    return matrix


def tfidf(terms: Ragged, weights: np.ndarray) -> csr_array:
    """[text, term]: each row has length 1, or is empty."""
    matrix = counts(terms, len(weights))
    matrix.data = (1 + np.log(matrix.data)) * weights[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(1)), np.diff(matrix.indptr))
    return matrix
