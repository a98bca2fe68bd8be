"""After each epoch, refit the last step. After the last, weigh the taste terms and calibrate the ranges."""

import copy
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from torch import Tensor

from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN, VALID
from mpcn.model.engine import Engine, chunks
from mpcn.model.network import Network
from mpcn.model.ranges import RangeModel
from mpcn.model.taste import TERMS, Taste, directions

# Gradient descent sees noisy pointers, and on sparse data it overfits the little that text has to say. This fit sees
# the pointers that predict, and chooses its penalties, so one recipe serves data where text says much or nothing.

PENALTIES = (10.0, 300.0, 3e3, 1e4, 3e4, 1e5, 1e6)  # in pairs: as if this many had shown no effect
LATER_POINTERS = 3.0  # times the first pointer's penalty
TONE = 0.03  # times the penalty of the other places
CROSS_VALIDATION = 0.7  # its weight beside validation
OFFSET_PENALTY = 100.0
INTERACTION_SCALES = (1.0, 0.02)
INTERACTION_GAIN = 0.01  # of validation MSE: what the interactions must win to keep their full size


def _penalty(network: Network, variance: Tensor, pointers: float, review_sum: float) -> Tensor:
    config, penalty = network.config, torch.empty_like(variance)
    blocks, variances = network.split(penalty), network.split(variance)
    blocks.pointed.fill_(pointers)[:, config.dim :] *= LATER_POINTERS
    blocks.review_sum.fill_(review_sum)
    for block, spread in zip(blocks, variances, strict=True):
        block *= spread.mean() + 1e-9
    if config.warm_start:
        # The last place of an embedding starts as the token's tone; a ReLU layer would have mixed it away.
        for block in (blocks.review_sum,) if config.aggregation == "neural" else blocks:
            block[:, config.dim - 1 :: config.dim] *= TONE
    return penalty


def _choose(errors: Tensor, n: int, freedom: Tensor) -> tuple[int, int]:
    validation = errors[n:].mean(0)
    # Validation alone is too small to choose among so many, so generalised cross-validation on training joins in.
    cross_validation = errors[:n].mean(0) / (1 - freedom[:, None] / n).clamp(min=1e-3) ** 2
    best = torch.lerp(validation, cross_validation.float(), CROSS_VALIDATION).argmin(0)
    # The interactions were fitted on these very training pairs, so only validation can judge them.
    scale = int(validation[best[0], 0] > (1 - INTERACTION_GAIN) * validation[best[1], 1])
    return int(best[scale]), scale


def refit(network: Network, z: Tensor, offsets: Tensor, rating: Tensor, n: int) -> None:
    """Ridge regression for the machine's linear part. The first `n` pairs are of training, the rest of validation."""
    config, machine = network.config, network.machine
    centre = z[:n].mean(0)
    z = z - centre
    features = z.shape[1]
    x = torch.cat([z, offsets / network.spread, torch.ones(len(z), 1)], 1)
    base = network.mean + offsets.sum(1)
    scales = torch.tensor(INTERACTION_SCALES)
    interactions = (machine.times_quadratic(z) * z).sum(1, keepdim=True) * scales
    targets = ((rating - base) / network.spread)[:, None] - interactions
    gram, moments = (x[:n].T @ x[:n]).double(), (x[:n].T @ targets[:n]).double()
    variance = gram.diagonal() / n
    fixed = torch.cat([OFFSET_PENALTY * variance[features:-1], torch.zeros(1)]) + 1e-6

    solutions, freedom = [], []
    for pointers, review_sum in product(PENALTIES, PENALTIES if config.review_sum else (0.0,)):
        penalty = torch.cat([_penalty(network, variance[:features], pointers, review_sum), fixed])
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram + penalty.diag()))
        solutions.append((inverse @ moments).float())
        freedom.append(len(penalty) - inverse.diagonal() @ penalty)
    weights = torch.stack(solutions, 1)  # [feature, penalty, scale]
    fitted = (x @ weights.flatten(1)).view(len(x), *weights.shape[1:]) + interactions[:, None]
    errors = ((base[:, None, None] + network.spread * fitted).clamp(*network.scale) - rating[:, None, None]) ** 2
    taken, scale = _choose(errors, n, torch.stack(freedom))
    linear, trust, intercept = weights[:, taken, scale].split([features, 2, 1])

    machine.factors.mul_(scales[scale].sqrt())
    bent = machine.times_quadratic(centre)
    machine.linear.copy_(linear - 2 * bent)
    machine.intercept.copy_(intercept[0] - linear @ centre + centre @ bent)
    # Never negative: more stars on a review must not lower its offset.
    network.offset_weight.copy_((1 + trust).clamp(min=0.0))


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

    def cost(found: np.ndarray) -> float:
        errors = np.clip(unclipped[n:] + terms[n:] @ found, *corpus.scale) - rating[n:]
        return np.mean(errors**2) * (1 + LEAST_GAIN * np.count_nonzero(found))

    best = min(map(weights, product((False, True), repeat=len(TERMS))), key=cost)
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
        refit(network, z, offsets, torch.from_numpy(corpus.rating[reviews]).float() - carried, n)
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
