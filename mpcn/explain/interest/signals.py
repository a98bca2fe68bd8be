"""One user's reviews held against every item: what all of their interest scores are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from mpcn.data.sides import ITEM, USER
from mpcn.explain.many import ratings_of
from mpcn.explain.review import Edit, Review
from mpcn.explain.scenario import Scenario, stored_review
from mpcn.interest.ranker import History, Ranker, ages_of, one_side
from mpcn.interest.search import Search


@dataclass(frozen=True)
class ItemEvidence:
    row: int
    evidence: list[Review]
    vectors: csr_array  # [review, word]
    count: int  # all its reviews, evidence or not

    @classmethod
    def of(cls, ranker: Ranker, row: int, evidence: list[Review], count: int) -> "ItemEvidence":
        return cls(row, evidence, ranker.words.vectors([review.text for review in evidence]), count)

    @classmethod
    def stored(cls, ranker: Ranker, row: int) -> "ItemEvidence":
        (reviews,) = one_side(ranker.engine, ITEM, np.array([row]))
        evidence = [stored_review(ranker.engine, review, ITEM) for review in reviews[reviews >= 0]]
        return cls.of(ranker, row, evidence, int(ranker.engine.bias.counts[ITEM][row]))


class UserSignals:
    def __init__(self, scenario: Scenario) -> None:
        ranker = scenario.ranker
        assert ranker
        self.ranker, self.scenario, self.evidence = ranker, scenario, scenario.sides[USER].evidence
        corpus, new = ranker.engine.corpus, scenario.sides[USER].new
        pairs = self._pairs(self.evidence)
        times = np.where(np.arange(len(pairs)) < new, np.inf, corpus.time[corpus.find(pairs)])
        vectors = ranker.words.vectors([review.text for review in self.evidence])
        self.history, self.ages = History(vectors, pairs[:, ITEM], times), ages_of(times)
        self.without = self._left_out()
        self.signals = ranker.signals(self.history, self.without)

    def _pairs(self, reviews: Sequence[Review | Edit]) -> np.ndarray:
        users, items = self.ranker.engine.corpus.id_indexes
        rows = [
            [-1 if id_ is None else id_index.row(id_) for id_index, id_ in ((users, one.user), (items, one.item))]
            for one in reviews
        ]
        return np.array(rows, np.int64).reshape(-1, 2)

    def _left_out(self) -> np.ndarray:
        """The item's training reviews that must not count: the pair's own, and those removed by an edit."""
        corpus, pair = self.ranker.engine.corpus, self.scenario.pair
        removed = self._pairs([edit for edit in self.scenario.edits if isinstance(edit, Edit) and edit.remove])
        reviews = corpus.find(np.vstack([pair, removed[removed[:, ITEM] == pair[ITEM]]]))
        return np.intersect1d(reviews, self.ranker.engine.index.eligible(np.array([-1, pair[ITEM]]), ITEM))

    @cached_property
    def usual_rating(self) -> float:
        """What this user gives an average item."""
        bias = self.ranker.engine.bias
        return float(bias.rating(self.scenario.totals * [1, 0], self.scenario.counts))

    @cached_property
    def average(self) -> tuple[np.ndarray, float]:
        """What an average item gets: its pointed logits' terms [signal + 1, pointer], and its popularity term."""
        scorer = self.ranker.scorer
        items = slice(None, None, self.signals.shape[2] // scorer.constants.averaged_items + 1)
        signals, terms = self.signals[:, :, items], np.zeros((len(self.signals) + 1, scorer.pointers))
        if rows := len(self.ages):
            picks = np.argsort(-scorer.logits(signals, self.ages), 0)[np.arange(scorer.pointers) % rows]
            gained = scorer.gain(self.ages)[:, :, None] * signals
            terms[:-1] = np.take_along_axis(gained, picks[None], 1).mean(2)
            terms[-1] = -scorer.recency * np.log1p(self.ages)[picks].mean(1)
        return terms, float(self.ranker.popular.mean())

    def before_rating(self) -> np.ndarray:
        """[1, item], as a `Search` takes it."""
        return np.where(self.scenario.unreviewed(), self.ranker.before_rating(self.signals, self.ages), -np.inf)[None]

    def search(self) -> Search:
        bias = self.ranker.engine.bias

        def rate(_: np.ndarray, items: np.ndarray) -> np.ndarray:
            return ratings_of(self.scenario, items).clip(*bias.corpus.scale)

        return Search(self.ranker, rate, np.array([self.usual_rating - bias.mean]))
