"""Fit the interest output: each validation review's item should outscore the items that its user never took up.

Validation reviews are the targets because they are in no table, so no target can reach its item's text, count or
co-review sums. Only nine numbers are learned.
"""

from dataclasses import dataclass, replace

import msgspec
import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from scipy.special import log_softmax
from torch import Tensor

from mpcn.data.hashing import mix
from mpcn.data.prepare import sample
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import VALID
from mpcn.interest.ranker import Ranker, candidates, one_side
from mpcn.interest.scorer import SIGNALS, Scorer
from mpcn.interest.words import Words
from mpcn.model.engine import Engine
from mpcn.ragged import Ragged, starts_of

COUNTED_REVIEWS = 50_000  # for the words' weights
TARGETS = 2000
MOST_CELLS = 20_000_000  # targets times items; a large catalogue gets fewer targets
NEGATIVES = 48
ROUNDS, EVALUATIONS = 3, 12  # of pointing, and of the loss between two of them
PRIOR = 4.0  # in targets: how firmly a number stays near its start when there are few
SHORTLIST = 30
MOST_RATING_WEIGHT = 1.0  # for a standard deviation of ratings
RATING_PRIOR = 2.0


def _words(engine: Engine) -> Words:
    """Whole items are sampled, since a word's weight comes from its repeats within an item."""
    corpus = engine.corpus
    evidence = one_side(engine, ITEM, np.argsort(mix(4, corpus.id_indexes[ITEM].keys)))
    reviews = evidence[evidence >= 0][:COUNTED_REVIEWS]
    return Words.fit(corpus.texts(reviews), corpus.pairs[reviews, ITEM])


@dataclass(frozen=True)
class Cases:
    """Each target's candidates, the true item first. The rows of all targets lie end to end."""

    signals: np.ndarray  # [signal, row, candidate]
    ages: np.ndarray  # [row]
    rows: np.ndarray  # [target, place] its rows, padded with -1
    counts: np.ndarray  # [target, candidate]
    correction: np.ndarray  # [target, candidate] the log of the chance that a negative was drawn

    @classmethod
    def of(cls, ranker: Ranker, targets: np.ndarray) -> "Cases":
        corpus, rng, columns = ranker.engine.corpus, np.random.default_rng(ranker.engine.config.seed), []
        counts = ranker.coreviews.counts()
        for target, (signals, ages) in zip(targets, ranker.stored(corpus.pairs[targets, USER]), strict=True):
            # Likely items make the telling negatives. The correction keeps the loss that of all the items.
            chance = candidates(ranker.engine, target) * np.exp(ranker.before_rating(signals, ages) / 2, dtype=float)
            chance /= chance.sum()
            items = np.append(corpus.pairs[target, ITEM], rng.choice(len(chance), NEGATIVES, p=chance))
            columns.append((signals[:, :, items], ages, counts[items], np.log(chance[items])))
        found, aged, counted, correction = zip(*columns, strict=True)
        starts = starts_of(np.array(list(map(len, aged))))
        rows = Ragged(np.arange(starts[-1]), starts).head(np.arange(len(targets)), max(1, np.diff(starts).max()))
        # Row -1 is all zeros, and stands in for the reviews of a user who has none.
        found, aged = (*found, np.zeros((len(SIGNALS), 1, NEGATIVES + 1), np.float32)), (*aged, np.zeros(1, np.float32))
        return cls(np.concatenate(found, 1), np.concatenate(aged), rows, np.array(counted), np.array(correction))

    def picked(self, scorer: Scorer) -> tuple[Tensor, Tensor]:
        """The signals [signal, target, candidate, pointer] and ages of the rows that these pointers take."""
        logits = np.where(self.rows[..., None] >= 0, scorer.logits(self.signals, self.ages)[self.rows], -np.inf)
        places = np.arange(scorer.pointers) % (self.rows >= 0).sum(1).clip(1)[:, None]
        order = np.take_along_axis(np.argsort(-logits.transpose(0, 2, 1), 2), places[:, None], 2)
        rows = np.take_along_axis(self.rows[:, None], order, 2)
        signals = self.signals[:, rows, np.arange(NEGATIVES + 1)[:, None]]
        return torch.from_numpy(signals), torch.from_numpy(self.ages[rows])


def _numbers(scorer: Scorer) -> np.ndarray:
    """The weights as logarithms, so that more of a match can never count against an item."""
    return np.array([*np.log(scorer.weights), *scorer.fading, scorer.recency, scorer.popularity])


def _refitted(scorer: Scorer, cases: Cases) -> Scorer:
    """The numbers with the least softmax loss while the pointers stay where they are."""
    signals, ages = cases.picked(scorer)
    age, shares, start = ages.log1p(), torch.from_numpy(scorer.shares), _numbers(Scorer(1))
    popular, correction = (torch.from_numpy(each).float() for each in (np.log1p(cases.counts), cases.correction))
    parts = len(SIGNALS), len(SIGNALS), 1, 1

    def loss(numbers: np.ndarray) -> tuple[float, np.ndarray]:
        learned = torch.tensor(numbers, dtype=torch.float32, requires_grad=True)
        log_weights, fading, recency, popularity = learned[:, None, None, None].split(parts)
        logits = (signals * torch.exp(log_weights - fading * age)).sum(0) - recency[0] * age
        scores = logits @ shares + popularity.squeeze() * popular - correction
        total = PRIOR * (learned - torch.from_numpy(start)).square().sum() - scores.log_softmax(1)[:, 0].sum()
        return total.item() / len(age), torch.autograd.grad(total / len(age), learned)[0].double().numpy()

    bounds = [(-3.0, 5.0)] * len(SIGNALS) + [(0.0, 5.0)] * (len(SIGNALS) + 2)
    found = scipy.optimize.minimize(loss, _numbers(scorer), jac=True, bounds=bounds, options={"maxfun": EVALUATIONS}).x
    log_weights, fading, recency, popularity = np.split(found, np.cumsum(parts)[:-1])
    weights = tuple(np.exp(log_weights).tolist())
    return Scorer(scorer.pointers, weights, tuple(fading.tolist()), recency.item(), popularity.item())


def _rating_weight(ranker: Ranker, targets: np.ndarray) -> float:
    """A disliked item is still a chosen one, so the rating's weight comes from the targets that were liked."""
    engine, corpus = ranker.engine, ranker.engine.corpus
    users = corpus.pairs[targets, USER]
    liked = targets[corpus.rating[targets] >= [engine.bias.mean + engine.bias.offset(USER, user) for user in users]]
    pairs, before = [], []
    for target, (signals, ages) in zip(liked, ranker.stored(corpus.pairs[liked, USER]), strict=True):
        scores = np.where(candidates(engine, target), ranker.before_rating(signals, ages), -np.inf)
        user, item = corpus.pairs[target]
        if item in (best := np.argsort(-scores, kind="stable")[:SHORTLIST]):
            items = [item, *best[best != item]]
            pairs.append([(user, one) for one in items])
            before.append(scores[items])
    spread, weight = engine.network.spread.item(), MOST_RATING_WEIGHT / 2
    if pairs:
        ratings = engine.predict(np.reshape(pairs, (-1, 2))).reshape(len(pairs), -1) / spread

        def loss(weight: float) -> float:
            likelihood = log_softmax(np.array(before) + weight * ratings, 1)[:, 0].sum()
            return RATING_PRIOR * (weight - MOST_RATING_WEIGHT / 2) ** 2 - likelihood

        weight = scipy.optimize.minimize_scalar(loss, bounds=(0, MOST_RATING_WEIGHT)).x
    return float(weight / spread)


def final_ranker(engine: Engine, tested: Ranker) -> Ranker:
    """The scorer needs held-out targets, so it stays the tested model's."""
    return Ranker.of(engine, _words(engine), tested.scorer)


def fit_ranker(engine: Engine) -> Ranker:
    corpus, scorer = engine.corpus, Scorer(engine.config.pointers)
    ranker = Ranker.of(engine, _words(engine), scorer)
    targets = sample(corpus.rows(VALID), corpus.keys, min(TARGETS, MOST_CELLS // len(corpus.id_indexes[ITEM]) + 100))
    cases = Cases.of(ranker, targets)
    for _ in range(ROUNDS):
        scorer = _refitted(scorer, cases)
    weight = _rating_weight(replace(ranker, scorer=scorer), targets)
    return replace(ranker, scorer=msgspec.structs.replace(scorer, rating=weight))
