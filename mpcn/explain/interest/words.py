"""The words that a user's reviews share with an item's, with the weights whose products are the text match."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.explain.interest.signals import ItemEvidence, UserSignals
from mpcn.explain.parts import WordModel, cut_up


def shared_words(user: UserSignals, item: ItemEvidence, gain: np.ndarray) -> WordModel:
    """`gain` is [row]. A word that only one side uses can match nothing, so it is left as plain text."""
    shared = set(np.intersect1d(user.history.vectors.indices, item.text.indices).tolist())

    def weights(vectors: csr_array, row: int, factor: float = 1.0) -> dict[int, float]:
        own = slice(*vectors.indptr[row : row + 2])
        found = zip(vectors.indices[own].tolist(), (factor * vectors.data[own]).tolist(), strict=True)
        return {word: round(weight, 7) for word, weight in found if word in shared}

    def text(written: str, own: dict[int, float]) -> dict[str, Any]:
        spans = [(start, end, [word]) for start, end, word in user.ranker.words.spans(written) if word in own]
        return cut_up(written, spans) | {"weights": own}

    ours = [
        text(review.text, weights(user.history.vectors, row, gain[row])) for row, review in enumerate(user.evidence)
    ]
    theirs = [text(review.text, weights(item.vectors, column)) for column, review in enumerate(item.evidence)]
    return WordModel([ours, theirs], whole=weights(item.text, 0))
