"""After each epoch, refit the last step. After the last, weigh the taste terms and calibrate the ranges."""

import copy
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch

from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN, VALID
from mpcn.intervals import proven
from mpcn.model.engine import Engine, chunks
from mpcn.model.ranges import RangeModel
from mpcn.model.taste import TERMS, Taste, directions
from mpcn.training.refit import refit

LEAST_GAIN = 0.002  # of validation MSE: what a term or an epoch must win to count


def fit_taste(engine: Engine, reviews: np.ndarray, n: int, unclipped: np.ndarray) -> np.ndarray:
    """Weigh the taste terms on what is still unexplained, keep those that gain on validation, return their stars."""
    network, corpus = engine.network, engine.corpus
    pairs, rating = corpus.pairs[reviews], corpus.rating[reviews]
    tokens = corpus.tokens.take(reviews[:n])
    centre = directions(network.embeddings, tokens).sum(0) / max(1, np.count_nonzero(tokens.lengths))
    network.taste_centre.copy_(torch.from_numpy(centre))
    taste = Taste(engine.bias, network.embeddings, network.taste_centre.numpy())
    terms = np.concatenate([taste.of_pairs(pairs[chunk]) for chunk in chunks(len(pairs))])
    # Held-out pairs are one for each user, so a user with many reviews must not decide the weights alone.
    rows = engine.bias.counts[0][pairs[:n, 0]] ** -0.25

    def weights(kept: tuple[bool, ...]) -> np.ndarray:
        return scipy.optimize.nnls(terms[:n] * kept * rows[:, None], (rating - unclipped)[:n] * rows)[0]

    def errors(found: np.ndarray) -> np.ndarray:
        return np.square(np.clip(unclipped[n:] + terms[n:] @ found, *corpus.scale) - rating[n:])

    def cost(found: np.ndarray) -> float:
        return errors(found).mean() * (1 + LEAST_GAIN * np.count_nonzero(found))

    none = np.zeros(len(TERMS))
    best = min(map(weights, product((False, True), repeat=len(TERMS))), key=cost)
    if not proven(errors(none) - errors(best)):
        best = none
    network.taste_weight.copy_(torch.from_numpy(best))
    return terms @ best


SAMPLED_PAIRS = 20_000  # of training, and of validation


@dataclass(frozen=True)
class Refitted:
    engine: Engine
    reviews: np.ndarray  # a sample: `training` training reviews, and then validation ones
    training: int
    predicted: np.ndarray  # before clipping

    @property
    def errors(self) -> tuple[float, float]:
        """The training and the validation MSE."""
        corpus = self.engine.corpus
        squares = np.square(self.predicted.clip(*corpus.scale) - corpus.rating[self.reviews])
        return float(squares[: self.training].mean()), float(squares[self.training :].mean())


@torch.no_grad()
def refitted(training: Engine) -> Refitted:
    """A copy on the CPU, with the means that contributions are measured from, and with its last step refitted."""
    engine = replace(training, network=copy.deepcopy(training.network).eval())
    network, corpus = engine.network, engine.corpus
    train, valid = (sample(corpus.rows(part), corpus.keys, SAMPLED_PAIRS) for part in (TRAIN, VALID))
    reviews, n = np.concatenate([train, valid]), len(train)
    passes = [(trace.pointed, trace.z, trace.carried.sum((1, 2))) for trace in engine.traces(corpus.pairs[reviews])]
    pointed, z, carried = (torch.cat(column).cpu() for column in zip(*passes, strict=True))
    network.cpu().mean_pointed.copy_(pointed[:n].mean(0))
    if engine.config.review_sum:
        network.mean_review_sum.copy_(network.split(z[:n]).review_sum.mean(0))
    offsets = torch.from_numpy(engine.offsets(*engine.bias.sums(corpus.pairs[reviews])))
    if engine.config.refit:
        refit(network, z, offsets, torch.from_numpy(corpus.rating[reviews]).float() - carried, corpus.pairs[train])
    return Refitted(engine, reviews, n, (network.stars(z) + offsets @ network.offset_weight + carried).double().numpy())


@torch.no_grad()
def finish(fit: Refitted) -> Engine:
    engine, predicted, valid = fit.engine, fit.predicted, fit.reviews[fit.training :]
    if engine.config.taste and engine.config.offsets:
        predicted = predicted + fit_taste(engine, fit.reviews, fit.training, predicted)
    corpus = engine.corpus
    ranges = RangeModel.of_pairs(engine.bias, corpus.pairs[valid], predicted[fit.training :].clip(*corpus.scale))
    engine.network.calibration.copy_(torch.from_numpy(ranges.calibrate(corpus.rating[valid])))
    return replace(engine)  # a new one, since this one has noted that its network has no taste terms
