"""What interest reads of one user and of one item: as stored, or as a what-if has left them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.data import ITEM, USER
from mpcn.explain.parts import Edit, Review
from mpcn.explain.scenario import Scenario, stored_review
from mpcn.interest.counts import NOBODY, Tally
from mpcn.interest.ranker import DESCRIPTION, FEW_READ, History, Ranker
from mpcn.interest.vocabulary import Authors

REMEMBERED_ITEMS = 1600


def _rows(ranker: Ranker, reviews: Sequence[Review | Edit]) -> np.ndarray:
    """[review, side], with -1 for a party that the model does not know."""
    indexes = ranker.index.corpus.id_indexes
    rows = [
        [-1 if id_ is None else ids.row(id_) for ids, id_ in zip(indexes, (one.user, one.item), strict=True)]
        for one in reviews
    ]
    return np.array(rows, np.int64).reshape(-1, 2)


def linked_to(ranker: Ranker, item: int, without: np.ndarray = NOBODY) -> np.ndarray:
    """The item of each review that a co-review links to this one."""
    return ranker.index.corpus.pairs[ranker.coreviews.links(np.array([item]), without)[1], ITEM]


@dataclass
class ItemEvidence:
    ranker: Ranker
    row: int
    evidence: list[Review]
    tally: Tally  # of this item alone
    without: np.ndarray  # its stored reviews that must not count: the pair's own, and those removed or rated down

    def __post_init__(self) -> None:
        ranker, items = self.ranker, self.ranker.index.corpus.id_indexes[ITEM]
        self.title, self.description = items.name(self.row), items.descriptions(np.array([self.row]))[0]
        self.features = ranker.features(self.tally)
        self.supporting = list(compress(self.evidence, ranker.formula.supports([one.rating for one in self.evidence])))
        self.terms_shared_with: dict[int, tuple[Any, ...]] = {}  # by another item's row, what reasons found in both

    @classmethod
    def stored(cls, ranker: Ranker, row: int) -> "ItemEvidence":
        """It is remembered, since many lists hold the same items."""
        if found := ranker.remembered.get(row):
            return found
        if len(ranker.remembered) >= REMEMBERED_ITEMS:
            ranker.remembered.clear()
        (reviews,) = ranker.index.of_side(ITEM, np.array([row]))
        evidence = [stored_review(ranker.index.corpus, review, ITEM) for review in reviews[reviews >= 0]]
        tally = Tally(*(column[..., [row]] for column in ranker.tally))
        return ranker.remembered.setdefault(row, cls(ranker, row, evidence, tally, NOBODY))

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario) -> "ItemEvidence":
        corpus, side, row = ranker.index.corpus, scenario.sides[ITEM], int(scenario.pair[ITEM])
        stored = ranker.index.eligible(np.array([-1, row]), ITEM)
        ratings, kept = corpus.rating[stored], stored != corpus.find(scenario.pair[None])[0]
        edits = [edit for edit in scenario.edits if isinstance(edit, Edit)]
        for edit, review in zip(edits, corpus.find(_rows(ranker, edits)), strict=True):
            kept[stored == review] &= not edit.remove
            if edit.rating is not None:
                ratings[stored == review] = edit.rating
        new = [review.rating for review in side.evidence[: side.new]]
        times = np.append(corpus.time[stored[kept]], [ranker.formula.today or np.nan] * len(new))
        tally = Tally.of(ranker.formula, np.zeros(len(times), int), np.append(ratings[kept], new), times, 1)
        without = stored[ranker.coreviews.counted[stored] & ~(kept & ranker.formula.supports(ratings))]
        return cls(ranker, row, side.evidence, tally, without)

    @cached_property
    def linked(self) -> np.ndarray:
        return linked_to(self.ranker, self.row)

    @cached_property
    def vectors(self) -> csr_array:
        """[column, word], each at its weight in the item's text. The description follows the last review."""
        formula = self.ranker.formula
        vectors = self.ranker.words.vectors([*(review.text for review in self.evidence), self.description])
        weights = np.append(formula.supports([review.rating for review in self.evidence]), DESCRIPTION)
        vectors.data *= np.repeat(weights / (len(self.evidence) + FEW_READ), np.diff(vectors.indptr))
        return vectors

    @cached_property
    def text(self) -> csr_array:
        """[1, word]."""
        words, places = np.unique(self.vectors.indices, return_inverse=True)
        sums = np.bincount(places, self.vectors.data).astype(np.float32)
        return csr_array((sums, words, [0, len(words)]), (1, self.vectors.shape[1]))

    @cached_property
    def authors(self) -> Authors:
        return Authors([review.text for review in self.supporting], self.description, self.ranker.words)


@dataclass(frozen=True)
class UserSignals:
    """One user's reviews held against every item: what all of their interest scores are made from."""

    ranker: Ranker
    evidence: list[Review]
    history: History
    _without: dict[int | None, tuple[np.ndarray, np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario, without: np.ndarray = NOBODY) -> "UserSignals":
        corpus, side = ranker.index.corpus, scenario.sides[USER]
        pairs, ratings = _rows(ranker, side.evidence), np.array([review.rating for review in side.evidence])
        times = np.where(np.arange(len(pairs)) < side.new, np.inf, corpus.time[corpus.find(pairs)])
        history = ranker.history([review.text for review in side.evidence], pairs[:, ITEM], times, ratings, without)
        return cls(ranker, side.evidence, history)

    @cached_property
    def average(self) -> np.ndarray:
        return self.history.average(self.ranker.formula)

    def pointed_without(self, row: int | None, signals: np.ndarray) -> float:
        """The pointers' part for one item's [signal, row], if that review had never been written."""
        if row not in self._without:
            formula = self.ranker.formula
            rows = self.history.supporting & (np.arange(len(self.evidence)) != row)
            ages = formula.ages(self.history.times, rows)
            logits = formula.logits(self.history.signals[:, :, self.history.averaged], ages)[rows]
            shares = np.bincount(np.arange(formula.pointers) % max(rows.sum(), 1), formula.shares)[: rows.sum()]
            self._without[row] = formula.gain(ages), np.where(rows, formula.at_best(logits).mean(), np.inf), shares
        gain, offset, shares = self._without[row]
        return -float(np.sort(offset - (gain * signals).sum(0))[: len(shares)] @ shares)
