"""The scorer joined to a corpus: a user's reviews in, signals for every item out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from mpcn.data.sides import ITEM, USER
from mpcn.interest.coreviews import NOBODY, Coreviews
from mpcn.interest.scorer import Scorer
from mpcn.interest.words import Words
from mpcn.model.engine import Engine, chunks
from mpcn.ragged import starts_of

CELLS = 2_000_000  # rows times items, in memory at once


def one_side(engine: Engine, side: int, rows: np.ndarray) -> np.ndarray:
    """[row, review]: the evidence of these users or items, padded with -1."""
    pairs = np.full((len(rows), 2), -1)
    pairs[:, side] = rows
    return engine.index.evidence(pairs)[:, side]


def candidates(engine: Engine, review: int) -> np.ndarray:
    """[item]: whether it competes for this held-out review. Its own item does; the user's others do not."""
    user, item = engine.corpus.pairs[review]
    listed = np.ones(len(engine.corpus.id_indexes[ITEM]), bool)
    listed[engine.corpus.items_reviewed(user)] = False
    listed[item] = True
    return listed


def item_text(engine: Engine, words: Words, few: float) -> csr_array:
    """[word, item]. It is linear in the item's reviews, so a match with it splits exactly among them."""
    items, parts = np.arange(len(engine.corpus.id_indexes[ITEM])), []
    for chunk in chunks(len(items)):
        evidence = one_side(engine, ITEM, items[chunk])
        counts = (evidence >= 0).sum(1)
        shares = np.repeat(1 / (counts + few), counts).astype(np.float32)
        places = np.arange(len(shares), dtype=np.int32), starts_of(counts).astype(np.int32)
        means = csr_array((shares, *places), shape=(len(counts), len(shares)))
        parts.append(means @ words.vectors(engine.corpus.texts(evidence[evidence >= 0])))
    return vstack(parts, "csr").T.tocsr()


def ages_of(times: np.ndarray) -> np.ndarray:
    """How many of the other reviews are later. Those of one day share an age, and without dates all do."""
    times = np.where(np.isnan(times), -np.inf, times)
    return (times > times[:, None]).sum(1).astype(np.float32)


@dataclass(frozen=True)
class History:
    """The reviews that a user's pointers choose among."""

    vectors: csr_array  # [row, word]
    items: np.ndarray  # [row] -1 where the model does not know it
    times: np.ndarray  # [row] NaN without a date, infinite for a review written just now


@dataclass(frozen=True)
class Ranker:
    engine: Engine
    words: Words
    item_text: csr_array
    coreviews: Coreviews
    scorer: Scorer

    @classmethod
    def of(cls, engine: Engine, words: Words, scorer: Scorer, text: csr_array | None = None) -> "Ranker":
        text = item_text(engine, words, scorer.constants.few_read) if text is None else text
        return cls(engine, words, text, Coreviews(engine.corpus, engine.config.split_seed, scorer.constants), scorer)

    def signals(self, history: History, without: np.ndarray = NOBODY) -> np.ndarray:
        """[signal, row, item]."""
        text = (history.vectors @ self.item_text).toarray()
        found = text, self.coreviews.coreview(history.items, without), self.coreviews.timing(history.times, without)
        return np.stack(found)

    def stored(self, users: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each user's signals and their rows' ages. Many are worked out at once, which is far quicker."""
        corpus, step = self.engine.corpus, CELLS // (self.item_text.shape[1] * self.engine.config.max_reviews) + 1
        for first in range(0, len(users), step):
            evidence = one_side(self.engine, USER, users[first : first + step])
            reviews, starts = evidence[evidence >= 0], starts_of((evidence >= 0).sum(1))
            joined = History(
                self.words.vectors(corpus.texts(reviews)), corpus.pairs[reviews, ITEM], corpus.time[reviews]
            )
            signals = self.signals(joined)
            for rows in map(slice, starts[:-1], starts[1:]):
                yield signals[:, rows], ages_of(joined.times[rows])

    def popularity(self, counts: Any) -> Any:
        return self.scorer.popularity * np.log1p(counts)

    def rating_part(self, ratings: Any) -> Any:
        """What a predicted rating is worth, measured from the mean rating."""
        return self.scorer.rating * (ratings - self.engine.bias.mean)

    @cached_property
    def popular(self) -> np.ndarray:
        return self.popularity(self.coreviews.counts()).astype(np.float32)

    def before_rating(self, signals: np.ndarray, ages: np.ndarray) -> np.ndarray:
        """[item]: all of the score but the predicted rating's part, which is slow to work out."""
        return self.popular + self.scorer.at_best(self.scorer.logits(signals, ages))
