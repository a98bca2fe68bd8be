"""What is fitted after gradient descent, in order. Each step takes an engine and gives a new one.

After every epoch the last step is refitted. The best epoch then gets likeness and surprise, the taste terms, and its
ranges. Taste comes after surprise because it holds the same signal spread over every review, and would absorb it.
"""

import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from mpcn.data import ITEM, USER
from mpcn.data.evidence import Evidence
from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN, VALID
from mpcn.guided import likeness, ranges, surprise, taste
from mpcn.guided.engine import Engine
from mpcn.guided.refit import refit
from mpcn.ragged import chunks
from mpcn.threads import in_two_threads

SAMPLED_PAIRS = 20_000  # of training, and of validation
LATEST = 5  # of each user's training reviews fit surprise: like a held-out one, they are near in time to their evidence
MOST_LOSS = 0.01  # of validation MSE: more than this, and likeness has drawn the pointers away from words that mattered


@dataclass(frozen=True)
class Refitted:
    engine: Engine
    reviews: np.ndarray  # a sample: `training` training reviews, and then validation ones
    training: int
    predicted: np.ndarray  # before clipping

    @property
    def _squared_errors(self) -> np.ndarray:
        corpus = self.engine.corpus
        return np.square(self.predicted.clip(*corpus.scale) - corpus.rating[self.reviews])

    @property
    def train_mse(self) -> float:
        return float(self._squared_errors[: self.training].mean())

    @property
    def valid_mse(self) -> float:
        return float(self._squared_errors[self.training :].mean())


def _with_validation(engine: Engine, training: np.ndarray) -> tuple[np.ndarray, int]:
    """A sample of these reviews and then one of validation, and how many the first has."""
    corpus = engine.corpus
    train = sample(training, corpus.keys, SAMPLED_PAIRS)
    return np.append(train, sample(corpus.rows(VALID), corpus.keys, SAMPLED_PAIRS)), len(train)


@torch.no_grad()
def refitted(engine: Engine) -> Refitted:
    """A copy on the CPU, with the means that contributions are measured from, and with its last step refitted."""
    corpus = engine.corpus
    config = engine.config
    reviews, training = _with_validation(engine, corpus.rows(TRAIN))
    pairs = corpus.pairs[reviews]
    predicting = replace(engine, network=copy.deepcopy(engine.network).eval())

    def run(chunk: slice) -> tuple[torch.Tensor, ...]:
        trace = predicting.run(predicting.batch(pairs[chunk]))
        return trace.pointed, trace.z, trace.carried

    passes = in_two_threads(run, chunks(len(pairs)))
    pointed, z, carried = (torch.cat(column).cpu() for column in zip(*passes, strict=True))

    network = copy.deepcopy(predicting.network).cpu()
    network.mean_pointed.copy_(pointed[:training].mean(0))
    if config.review_sum:
        network.mean_review_sum.copy_(network.split(z[:training]).review_sum.mean(0))
    offsets = engine.offsets(engine.bias.sums(pairs))
    if config.refit:
        to_explain = torch.from_numpy(corpus.rating[reviews]).float() - carried.sum((1, 2))
        refit(network, z, torch.from_numpy(offsets), to_explain, pairs[:training])
    predicted = network.add_up(network.stars(z), offsets, engine.taste_terms(pairs), carried).unclipped
    return Refitted(replace(engine, network=network), reviews, training, predicted.double().numpy())


class _Pointing(NamedTuple):
    """What likeness and surprise are fitted on. The arrays are [pair, side, review], and the first pairs train."""

    match: np.ndarray  # -inf where padded
    likeness: np.ndarray
    surprise: np.ndarray
    unexplained: np.ndarray  # [pair]
    training: int

    @classmethod
    def of(cls, engine: Engine) -> "_Pointing":
        corpus = engine.corpus
        latest = engine.index.of_side(USER, np.arange(len(corpus.id_indexes[USER])))[:, :LATEST]
        reviews, training = _with_validation(engine, latest[latest >= 0])

        def run(chunk: slice) -> tuple[Any, ...]:
            evidence = Evidence.of(engine.index, corpus.pairs[reviews[chunk]])
            batch = engine.assemble(evidence)
            trace = engine.run(batch)
            alike = engine.likeness(evidence, engine.bias.sums(evidence.pairs), [USER, ITEM])
            return trace.logits.masked_fill(~trace.mask, -np.inf), alike, batch.surprise, trace.unclipped

        passes = in_two_threads(run, chunks(len(reviews)))
        match, alike, surprises, predicted = (np.concatenate(one).astype(float) for one in zip(*passes, strict=True))
        return cls(match, alike, surprises, corpus.rating[reviews] - predicted, training)


def _carrying(engine: Engine, pointing: _Pointing, likeness_weights: tuple[float, ...]) -> Engine | None:
    """With the best of these weights, and its surprise, on each side where they earn their place, if any."""
    config = engine.config
    training = pointing.training
    likeness_term = copy.deepcopy(engine.network.likeness_term)
    surprise_term = surprise.SurpriseTerm()
    unexplained = pointing.unexplained
    for side in (USER, ITEM):
        match = pointing.match[:, side]
        if not np.isfinite(match).any():
            continue
        weighings = list(likeness.weighings(match, pointing.likeness[:, side], likeness_weights))
        surprises = pointing.surprise[:, side]
        fits = [surprise.fit(one.logits, surprises, unexplained[:training], config.pointers) for one in weighings]
        best = np.argmin([np.square(unexplained - fit.stars).sum() for fit in fits])
        weighing = weighings[best]
        fit = fits[best]
        if not surprise.earns_its_place(fit.stars, unexplained, training):
            continue
        likeness_term.weight[side] = weighing.weight
        likeness_term.spread[side] = weighing.spread
        surprise_term.slope[side] = fit.slope
        surprise_term.scale[side] = fit.scale if config.surprise else 0
        unexplained = unexplained - fit.stars
    if not (likeness_term.sides or surprise_term.sides):
        return None
    return engine.with_terms(likeness_term=likeness_term, surprise_term=surprise_term)


def with_likeness_and_surprise(best: Refitted) -> Refitted:
    """`best` stays as it is where they gain nothing. If likeness does harm, surprise is tried without it."""
    config = best.engine.config
    if not (config.offsets and (config.likeness or config.surprise)):
        return best
    pointing = _Pointing.of(best.engine)
    without_likeness = (0.0,)
    for weights in [likeness.WEIGHTS, without_likeness] if config.likeness else [without_likeness]:
        carrying = _carrying(best.engine, pointing, weights)
        if carrying is None:
            return best
        tried = refitted(carrying)
        if tried.valid_mse < (1 + MOST_LOSS) * best.valid_mse:
            return tried
    return best


def with_taste(fit: Refitted) -> Refitted:
    engine = fit.engine
    if not (engine.config.taste and engine.config.offsets):
        return fit
    term, stars = taste.fit(engine.bias, engine.network.embeddings, fit.reviews, fit.training, fit.predicted)
    return replace(fit, engine=engine.with_terms(taste_term=term), predicted=fit.predicted + stars)


def with_ranges(engine: Engine, valid: np.ndarray, predicted: np.ndarray) -> Engine:
    """From what it predicts for these validation reviews."""
    corpus = engine.corpus
    difficulty = ranges.Difficulty.of(engine.bias, corpus.pairs[valid], predicted.clip(*corpus.scale))
    return engine.with_terms(range_widths=ranges.fit(difficulty, corpus.rating[valid]))


@torch.no_grad()
def finish(best: Refitted) -> Engine:
    fit = with_taste(with_likeness_and_surprise(best))
    return with_ranges(fit.engine, fit.reviews[fit.training :], fit.predicted[fit.training :])
