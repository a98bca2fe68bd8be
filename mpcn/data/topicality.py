"""Which tokens name a topic, in any language: those that few reviews use, but that come back within a review."""

import numpy as np

from mpcn.ragged import Ragged

COUNTED_REVIEWS = 4000


def topicality(tokens: Ragged, rows: np.ndarray, vocabulary: int) -> np.ndarray:
    counted = tokens.take(rows[:: 1 + len(rows) // COUNTED_REVIEWS])
    owners = np.repeat(np.arange(len(counted)), counted.lengths)
    uses = np.bincount(counted.values, minlength=vocabulary)
    reviews = np.bincount(np.unique(owners * vocabulary + counted.values) % vocabulary, minlength=vocabulary)
    expected = len(counted) * -np.expm1(-uses / len(counted))  # reviews that would hold it if its uses fell at random
    returning = np.log((expected + 5) / (reviews + 5)).clip(0.02)
    rarity = np.log((len(counted) + 1) / (4 * reviews + 1)).clip(1e-3, 2)
    return returning * rarity
