"""What interest reads of one user and of one item: as stored, or as a what-if has left them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest.usage import Authors
from mpcn.explain.review import Edit, Review
from mpcn.explain.scenario import Scenario, stored_review
from mpcn.interest import item_terms
from mpcn.interest.coreviews import NOBODY
from mpcn.interest.item_terms import Tally
from mpcn.interest.ranker import History, Ranker
from mpcn.model.engine import Engine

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


@dataclass(frozen=True)
class ItemEvidence:
    ranker: Ranker
    row: int
    evidence: list[Review]
    tally: Tally  # of this item alone
    without: np.ndarray  # its stored reviews that must not count: the pair's own, and those removed or rated down

    @classmethod
    def stored(cls, ranker: Ranker, row: int) -> "ItemEvidence":
        (reviews,) = ranker.index.of_side(ITEM, np.array([row]))
        evidence = [stored_review(ranker.index.corpus, review, ITEM) for review in reviews[reviews >= 0]]
        return cls(ranker, row, evidence, Tally(*(column[..., [row]] for column in ranker.tally)), NOBODY)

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
        times = np.append(corpus.time[stored[kept]], [ranker.scorer.today or np.nan] * len(new))
        tally = Tally.of(ranker.scorer, np.zeros(len(times), int), np.append(ratings[kept], new), times, 1)
        without = stored[ranker.coreviews.counted[stored] & ~(kept & ranker.scorer.supports(ratings))]
        return cls(ranker, row, side.evidence, tally, without)

    @cached_property
    def title(self) -> str:
        return self.ranker.index.corpus.id_indexes[ITEM].name(self.row)

    @cached_property
    def points(self) -> list[float]:
        """By kind, the parts that are the same for everyone."""
        return item_terms.points(self.ranker.scorer, self.ranker.features(self.tally))[:, 0].tolist()

    @cached_property
    def linked(self) -> np.ndarray:
        return linked_to(self.ranker, self.row)

    @cached_property
    def description(self) -> str:
        return self.ranker.index.corpus.id_indexes[ITEM].descriptions(np.array([self.row]))[0]

    @cached_property
    def supporting(self) -> list[Review]:
        return [review for review in self.evidence if self.ranker.scorer.supports(review.rating)]

    @cached_property
    def vectors(self) -> csr_array:
        """[column, word], each at its weight in the item's text. The description follows the last review."""
        scorer = self.ranker.scorer
        vectors = self.ranker.words.vectors([*(review.text for review in self.evidence), self.description])
        weights = np.append(scorer.supports([review.rating for review in self.evidence]), scorer.constants.description)
        vectors.data *= np.repeat(weights / (len(self.evidence) + scorer.constants.few_read), np.diff(vectors.indptr))
        return vectors

    @cached_property
    def text(self) -> csr_array:
        """[1, word]."""
        words, places = np.unique(self.vectors.indices, return_inverse=True)
        sums = np.bincount(places, self.vectors.data).astype(np.float32)
        return csr_array((sums, words, [0, len(words)]), (1, self.vectors.shape[1]))

    @cached_property
    def causes(self) -> dict[str, Any]:
        """By kind, the causes that reasons have worded so far and that are the same for every user."""
        return {}

    @cached_property
    def terms_shared_with(self) -> dict[int, tuple[Any, ...]]:
        """By another item's row, the terms that reasons have so far found in both."""
        return {}

    @cached_property
    def authors(self) -> Authors:
        return Authors([review.text for review in self.supporting], self.description, self.ranker.words)


def stored_items(ranker: Ranker) -> Callable[[int], ItemEvidence]:
    """Remembered, since many lists hold the same items."""
    return lru_cache(REMEMBERED_ITEMS)(partial(ItemEvidence.stored, ranker))


@dataclass(frozen=True)
class UserSignals:
    """One user's reviews held against every item: what all of their interest scores are made from."""

    ranker: Ranker
    evidence: list[Review]
    history: History
    usual_rating: float  # what they give an average item
    item: Callable[[int], ItemEvidence]  # any item, as it is stored

    @classmethod
    def of(cls, ranker: Ranker, scenario: Scenario, without: np.ndarray = NOBODY) -> "UserSignals":
        corpus, side = ranker.index.corpus, scenario.sides[USER]
        pairs, ratings = _rows(ranker, side.evidence), np.array([review.rating for review in side.evidence])
        times = np.where(np.arange(len(pairs)) < side.new, np.inf, corpus.time[corpus.find(pairs)])
        history = ranker.history([review.text for review in side.evidence], pairs[:, ITEM], times, ratings, without)
        usual = float(scenario.engine.bias.rating(scenario.totals * [1, 0], scenario.counts))
        return cls(ranker, side.evidence, ranker.aged(history), usual, stored_items(ranker))

    @cached_property
    def averaged(self) -> np.ndarray:
        """[signal, row, item] of the items that stand for an average one."""
        return self.history.signals[:, :, :: self.ranker.size // self.ranker.scorer.constants.averaged_items + 1]

    @cached_property
    def average(self) -> np.ndarray:
        """[signal + 1, pointer]: the terms of the logit that each pointer takes for an average item."""
        scorer, (signals, rows) = self.ranker.scorer, (self.averaged, self.history.supporting)
        terms, ages, signals = np.zeros((len(signals) + 1, scorer.pointers)), self.history.ages[rows], signals[:, rows]
        if len(ages):
            picks = scorer.best_rows(scorer.logits(signals, ages))
            terms[:-1] = np.take_along_axis(scorer.gain(ages)[:, :, None] * signals, picks[None], 1).mean(2)
            terms[-1] = -scorer.recency * np.log1p(ages)[picks].mean(1)
        return terms

    @cached_property
    def _without(self) -> dict[int | None, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        return {}

    def pointed_without(self, row: int | None, signals: np.ndarray) -> float:
        """The pointers' part for one item's [signal, row], if that review had never been written."""
        if row not in self._without:
            scorer = self.ranker.scorer
            rows = self.history.supporting & (np.arange(len(self.evidence)) != row)
            ages = scorer.ages(self.history.times, rows)
            usual = scorer.at_best(scorer.logits(self.averaged, ages)[rows]).mean()
            shares = np.bincount(np.arange(scorer.pointers) % max(rows.sum(), 1), scorer.shares)[: rows.sum()]
            offset = np.where(rows, scorer.recency * np.log1p(ages) + usual, np.inf)
            self._without[row] = scorer.gain(ages), offset, shares
        gain, offset, shares = self._without[row]
        return -float(np.sort(offset - (gain * signals).sum(0))[: len(shares)] @ shares)


def stored_users(engine: Engine, ranker: Ranker, users: np.ndarray) -> Iterator[UserSignals]:
    """As `UserSignals.of`, but without a scenario for each."""
    corpus, item = engine.corpus, stored_items(ranker)
    for row, reviews, history in zip(users, ranker.index.of_side(USER, users), ranker.stored(users), strict=True):
        evidence = [stored_review(corpus, review, USER) for review in reviews[reviews >= 0]]
        usual = float(np.clip(engine.bias.mean + engine.bias.offset(USER, row), *corpus.scale))
        yield UserSignals(ranker, evidence, history, usual, item)
