"""A ranker that knows some of the reviews, and the items that its users went on to review."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.config import Config
from mpcn.data import ITEM, USER
from mpcn.data.corpus import Corpus, low_rating
from mpcn.data.evidence import EvidenceIndex, own_reviews
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN
from mpcn.interest.counts import dates_at, knowing, today_of
from mpcn.interest.formula import Formula
from mpcn.interest.ranker import Ranker, fit_words
from mpcn.interest.vocabulary import Counted

HORIZON = 0.1  # the share of the dates that a cut forecasts
MOST_CELLS = 20_000_000  # users times items; a large catalogue gets fewer users


def folds(times: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Marks of the known and the later reviews: for the last tenth, then for the last tenth of the rest, and so on.

    So the reviews before one cut have the same cuts as the whole has after its first. An infinite time takes no part.
    """
    while today_of(times) is not None:
        start, end = dates_at(times, np.array([1 - HORIZON, 1]))
        yield ~(times >= start), (times >= start) & (times < end)
        times = np.where(times >= start, np.inf, times)


@dataclass(frozen=True)
class Cut:
    ranker: Ranker
    users: np.ndarray
    seen: csr_array  # [user, item] before the cut, for these users
    targets: csr_array  # [user, item]: 1 for a later review, and 2 if the user liked the item

    @classmethod
    def of(cls, ranker: Ranker, pairs: np.ndarray, ratings: np.ndarray, most: int) -> "Cut":
        """`pairs` came later. Only those count whose user and item both had a review by then, though not together."""
        corpus = ranker.index.corpus
        shape = tuple(map(len, corpus.id_indexes))
        before = corpus.pairs[corpus.rows(TRAIN)]
        seen = csr_array((np.ones(len(before), np.int8), tuple(before.T)), shape)
        kept = np.isin(pairs[:, USER], before[:, USER]) & np.isin(pairs[:, ITEM], before[:, ITEM])
        kept &= own_reviews(corpus, pairs) < 0
        targets = csr_array((1 + (ratings[kept] >= ranker.liked).astype(np.int8), tuple(pairs[kept].T)), shape)
        most = min(most, MOST_CELLS // ranker.size + 100)
        users = sample(np.unique(pairs[kept, USER]), corpus.id_indexes[USER].keys, most)
        return cls(ranker, users, seen[users], targets[users])

    def candidates(self, places: slice | np.ndarray) -> np.ndarray:
        """[user, item]: known at the cut, and not yet reviewed by that user."""
        return (self.ranker.tally.reviews > 0) & (self.seen[places].toarray() == 0)


class Cutter:
    """Makes rankers and cuts from parts of one corpus. They share the reading of its texts."""

    def __init__(self, corpus: Corpus, config: Config) -> None:
        self.config = config
        self.counted = Counted.of(corpus)
        self.cases: dict[bytes, Any] = {}  # by a cut's marks, what fitting has made of it

    def index(self, corpus: Corpus) -> EvidenceIndex:
        return EvidenceIndex(corpus, self.config.max_reviews, self.config.split_seed)

    def ranker(self, corpus: Corpus, dated: bool = True, formula: Formula | None = None) -> Ranker:
        """On the training reviews. Without a formula, it has the weights that fitting starts from."""
        config = self.config
        today = today_of(corpus.time[corpus.part == TRAIN]) if dated else None
        timely: dict[str, Any] = {"novelty": 0.05, "trend": (0.2,) * 3} if today is not None else {}
        formula = formula or Formula(config.pointers, low_rating(corpus.scale), popularity=0.2, today=today, **timely)
        index = self.index(corpus)
        return Ranker.of(index, fit_words(index, self.counted), formula)

    def cut(self, corpus: Corpus, known: np.ndarray, later: np.ndarray, most: int, dated: bool = True) -> Cut | None:
        """`known` and `later` mark reviews. None where they leave nothing to forecast."""
        if not np.isin(corpus.pairs[later, USER], corpus.pairs[known, USER]).any():
            return None
        found = Cut.of(self.ranker(knowing(corpus, known), dated), corpus.pairs[later], corpus.rating[later], most)
        return found if len(found.users) else None
