"""An item's nearest neighbours, by the words of their reviews."""

from dataclasses import dataclass

import numpy as np

from mpcn.config import check_count
from mpcn.data import ITEM
from mpcn.data.filters import Where, matching
from mpcn.interest.parts import ItemEvidence
from mpcn.interest.ranker import Ranker
from mpcn.interest.reason import common_terms

FEW_REVIEWS = 1.0  # a neighbour with n texts is believed by n / (n + this)


@dataclass(frozen=True)
class Similar:
    item: str
    title: str
    score: float  # a cosine, shrunk where the neighbour has few reviews
    terms: list[str]  # the shared words that add most to it


def similar(ranker: Ranker, item: object, top: int, where: Where | None) -> list[Similar]:
    check_count(top, "--top", 1)
    corpus = ranker.index.corpus
    items = corpus.id_indexes[ITEM]
    row = corpus.known(ITEM, item)
    texts = ranker.tally.supporting.clip(1)
    scores = ranker.profiles.cosines(np.array([row]))[0] * texts / (texts + FEW_REVIEWS) * matching(items, where or {})
    scores[row] = 0
    own = ItemEvidence.stored(ranker, row)
    found = []
    for other in np.argsort(-scores, kind="stable")[: min(top, np.count_nonzero(scores))].tolist():
        terms = common_terms(ranker.profiles.heaviest, row, ItemEvidence.stored(ranker, other), own)
        found.append(Similar(items.ids[other], items.name(other), float(scores[other]), terms))
    return found
