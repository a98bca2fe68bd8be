"""An item's neighbours: those whose reviews read most like its own."""

from dataclasses import dataclass

import numpy as np

from mpcn.data.filters import Where, matching
from mpcn.data.sides import ITEM
from mpcn.errors import MPCNError
from mpcn.explain.interest.signals import ItemEvidence
from mpcn.explain.interest.terms import shared_terms
from mpcn.interest.ranker import Ranker

TERMS = 5
FEW_REVIEWS = 1.0  # a neighbour with n texts is believed by n / (n + this)


@dataclass(frozen=True)
class Similar:
    item: str
    title: str
    score: float  # a cosine, shrunk where the neighbour has few reviews
    terms: list[str]  # the shared words that add most to it


def similar(ranker: Ranker, item: object, top: int, where: Where | None) -> list[Similar]:
    if top < 1:
        raise MPCNError(f"--top must be at least 1, not {top}.")
    corpus, words, heaviest = ranker.index.corpus, ranker.words, ranker.profiles.heaviest
    row, ids, texts = corpus.known(ITEM, item), corpus.id_indexes[ITEM], ranker.tally.supporting.clip(1)
    scores = ranker.profiles.cosines(np.array([row]))[0] * texts / (texts + FEW_REVIEWS) * matching(ids, where or {})
    scores[row], own, found = 0, ItemEvidence.stored(ranker, row), []
    for other in np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))].tolist():
        theirs = ItemEvidence.stored(ranker, other)
        phrases = shared_terms(heaviest, row, theirs, own)
        points = words.dense(heaviest, row) * words.dense(theirs.text, 0)
        single = [words.names[word] for word in np.argsort(-points, kind="stable")[: 2 * TERMS] if points[word]]
        terms = [term.text for term in phrases] + [
            word for word in single if not any(word in term.words for term in phrases)
        ]
        found.append(Similar(ids.ids[other], ids.name(other), float(scores[other]), terms[:TERMS]))
    return found
