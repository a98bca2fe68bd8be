"""Fit the interest output: each validation review's item should outscore the items that its user never took up.

Validation reviews are the targets because they are in no table, so no target can reach its item's text, count or
co-review sums. Only nine numbers are learned.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from torch import Tensor

from mpcn.data.hashing import mix
from mpcn.data.prepare import sample
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import VALID
from mpcn.interest.ranker import Ranker, item_text, one_side
from mpcn.interest.scorer import SIGNALS, Scorer
from mpcn.interest.words import Words
from mpcn.model.engine import Engine

COUNTED_REVIEWS = 50_000  # for the words' weights
TARGETS = 2000
MOST_CELLS = 50_000_000  # targets times items; a large catalogue gets fewer targets
NEGATIVES = 96
STEPS, BATCH, RATE = 150, 128, 0.06
PRIOR = 4.0  # in targets: how firmly a number stays near its start when there are few
SHORTLIST = 30
MOST_LIKING = 1.0  # for a standard deviation of ratings
LIKING_PRIOR = 2.0


def _words(engine: Engine) -> Words:
    """Whole items are sampled, since a word's weight comes from its repeats within an item."""
    corpus = engine.corpus
    evidence = one_side(engine, ITEM, np.argsort(mix(4, corpus.rosters[ITEM].keys)))
    reviews = evidence[evidence >= 0][:COUNTED_REVIEWS]
    return Words.fit(corpus.texts(reviews), corpus.pairs[reviews, ITEM])


def rivals(engine: Engine, review: int) -> np.ndarray:
    """[item]: whether it competes for this held-out review. Its own item does; the user's others do not."""
    user, item = engine.corpus.pairs[review]
    listed = np.ones(len(engine.corpus.rosters[ITEM]), bool)
    listed[engine.corpus.items_reviewed(user)] = False
    listed[item] = True
    return listed


@dataclass(frozen=True)
class Cases:
    """The true item comes first among each target's candidates."""

    signals: Tensor  # [target, signal, candidate, row]
    ages: Tensor  # [target, row]
    mask: Tensor  # [target, row]
    counts: Tensor  # [target, candidate]
    correction: Tensor  # [target, candidate] the log of the chance that a negative was drawn

    @classmethod
    def of(cls, ranker: Ranker, targets: np.ndarray, rng: np.random.Generator) -> "Cases":
        corpus, counts, rows = ranker.engine.corpus, ranker.habits.counts(), ranker.engine.config.max_reviews
        signals = np.zeros((len(targets), len(SIGNALS), NEGATIVES + 1, rows), np.float32)
        ages, mask = np.zeros((len(targets), rows), np.float32), np.zeros((len(targets), rows), bool)
        items, correction = np.zeros((len(targets), NEGATIVES + 1), np.int64), np.zeros((len(targets), NEGATIVES + 1))
        for case, (history, found) in enumerate(ranker.stored(corpus.pairs[targets, USER])):
            # Likely items make the telling negatives. The correction keeps the loss that of all the items.
            chance = rivals(ranker.engine, targets[case]) * np.exp(ranker.before_rating(found, history.ages) / 2)
            chance /= chance.sum()
            items[case] = [corpus.pairs[targets[case], ITEM], *rng.choice(len(chance), NEGATIVES, p=chance)]
            correction[case] = np.log(chance[items[case]])
            signals[case, :, :, : len(history)] = found[:, items[case]]
            ages[case, : len(history)], mask[case, : max(1, len(history))] = history.ages, True
        width = mask.sum(1).max()
        arrays = signals[..., :width], ages[:, :width], mask[:, :width], counts[items], correction
        return cls(*map(torch.from_numpy, arrays))

    def loss(self, scorer: Scorer, chosen: np.ndarray) -> Tensor:
        pointed = scorer(self.signals[chosen], self.ages[chosen], self.mask[chosen]).pointed
        scores = pointed + scorer.popularity * self.counts[chosen].log1p() - self.correction[chosen]
        return -scores.log_softmax(1)[:, 0].mean()


def _fit_scorer(ranker: Ranker, targets: np.ndarray) -> None:
    scorer, rng = ranker.scorer, np.random.default_rng(ranker.engine.config.seed)
    cases, start = Cases.of(ranker, targets, rng), [weights.detach().clone() for weights in scorer.parameters()]
    optimizer = torch.optim.Adam(scorer.parameters(), RATE)
    steps = min(STEPS, len(targets))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        drift = sum((now - then).square().sum() for now, then in zip(scorer.parameters(), start, strict=True))
        loss = cases.loss(scorer, rng.permutation(len(targets))[:BATCH]) + PRIOR * drift / len(targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        for weights in (scorer.fading, scorer.recency, scorer.popularity):
            weights.data.clamp_(min=0)


def _fit_liking(ranker: Ranker, targets: np.ndarray) -> None:
    """A disliked item is still a chosen one, so the rating's weight comes from the targets that were liked."""
    engine, corpus = ranker.engine, ranker.engine.corpus
    users = corpus.pairs[targets, USER]
    liked = targets[corpus.rating[targets] >= [engine.bias.mean + engine.bias.offset(USER, user) for user in users]]
    pairs, before = [], []
    for target, (history, signals) in zip(liked, ranker.stored(corpus.pairs[liked, USER]), strict=True):
        scores = np.where(rivals(engine, target), ranker.before_rating(signals, history.ages), -np.inf)
        user, item = corpus.pairs[target]
        if item in (best := np.argsort(-scores, kind="stable")[:SHORTLIST]):
            items = [item, *best[best != item]]
            pairs.append([(user, one) for one in items])
            before.append(scores[items])
    spread, weight = engine.network.spread.item(), MOST_LIKING / 2
    if pairs:
        ratings = engine.predict(np.reshape(pairs, (-1, 2))).reshape(len(pairs), -1) / spread

        def loss(weight: float) -> float:
            likelihood = log_softmax(np.array(before) + weight * ratings, 1)[:, 0].sum()
            return LIKING_PRIOR * (weight - MOST_LIKING / 2) ** 2 - likelihood

        weight = minimize_scalar(loss, bounds=(0, MOST_LIKING)).x
    ranker.scorer.rating.fill_(weight / spread)


def fit_ranker(engine: Engine) -> Ranker:
    corpus, words = engine.corpus, _words(engine)
    ranker = Ranker(engine, words, item_text(engine, words), Scorer(engine.config.pointers))
    targets = sample(corpus.rows(VALID), corpus.keys, min(TARGETS, MOST_CELLS // len(corpus.rosters[ITEM]) + 100))
    _fit_scorer(ranker, targets)
    _fit_liking(ranker, targets)
    ranker.scorer.requires_grad_(False)
    return ranker
