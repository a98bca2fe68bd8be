"""Refit the factorization machine's linear part by ridge regression.

Gradient descent sees noisy pointers, and on sparse data it overfits the little that text has to say. This fit sees the
pointers that predict, and chooses its penalties, so one recipe serves data where text says much or nothing.

The choice has a trap. A training pair's side lacks the pair's own review, so a fit that knows the side's other pairs
can tell which review is missing, and read the rating off it. Ordinary cross-validation rewards that. So each penalty is
judged on items that its fit never saw, and again on users that it never saw.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
import scipy
import torch
from torch import Tensor

from mpcn.data import ITEM, USER
from mpcn.guided.network import Network
from mpcn.intervals import PLENTY_HELD_OUT, beyond_chance, proven
from mpcn.threads import in_two_threads

# A penalty is in pairs: as if this many had shown no effect.
OFF = 1e6
PENALTIES = (10.0, 100.0, 300.0, 1e3, 3e3, 1e4, 3e4, 1e5, OFF)
OFFSET_PENALTY = 100.0
LATER_POINTERS = 3.0  # times the first pointer's penalty
TONE = 0.03  # times the penalty of the other places
FOLDS = 3
VALIDATION_WEIGHT = 0.3  # beside the folds; alone, it is too small to choose among so many penalties
FULL, DAMPED = range(2)
INTERACTION_SCALES = (1.0, 0.02)
INTERACTION_GAIN = 0.01  # of validation MSE: what the interactions must win to keep their full size


class Penalty(NamedTuple):
    pointers: float
    review_sum: float
    offsets: float = OFFSET_PENALTY


def _by_feature(network: Network, variance: Tensor, penalty: Penalty) -> Tensor:
    """`variance` is of the features: z, then the two offsets, then a constant."""
    config = network.config
    of_text, of_offsets, _ = variance.split([len(variance) - 3, 2, 1])
    text = torch.empty_like(of_text)
    blocks = network.split(text)
    blocks.pointed.fill_(penalty.pointers)
    blocks.pointed[:, config.dim :] *= LATER_POINTERS
    blocks.review_sum.fill_(penalty.review_sum)
    for block, spread in zip(blocks, network.split(of_text), strict=True):
        block *= spread.mean() + 1e-9
    if config.warm_start:
        # The last place of an embedding starts as the token's tone; a ReLU layer would have mixed it away.
        for block in (blocks.review_sum,) if config.aggregation == "neural" else blocks:
            block[:, config.dim - 1 :: config.dim] *= TONE
    return torch.cat([text, penalty.offsets * of_offsets + 1e-6, torch.full((1,), 1e-6)])


class Fit(NamedTuple):
    """Under one penalty. The errors are squared, and [pair, scale]."""

    weights: Tensor  # [feature, scale]
    validation: Tensor
    on_strangers: list[Tensor]  # by side: each training pair's, under a fit that never saw its user, or its item

    @property
    def error(self) -> Tensor:
        """[scale]. The worse of the two, since exploiting one side looks good wherever that side is no stranger."""
        worse = torch.maximum(*(errors.mean(0) for errors in self.on_strangers))
        return torch.lerp(worse, self.validation.mean(0), VALIDATION_WEIGHT)


class Rows(NamedTuple):
    """Some of the pairs."""

    features: Tensor  # [pair, feature]
    base: Tensor  # [pair, scale] the rating without the linear part
    rating: Tensor  # [pair, 1]

    def take(self, pairs: Tensor | slice) -> "Rows":
        return Rows(self.features[pairs], self.base[pairs], self.rating[pairs])


class Products(NamedTuple):
    """All that a ridge regression needs of its pairs."""

    gram: Tensor  # [feature, feature]
    moments: Tensor  # [feature, scale]

    def solve(self, penalties: Tensor) -> Tensor:
        penalised = self.gram.clone()
        penalised.diagonal().add_(penalties)
        # The transpose is the same matrix, in the order that LAPACK can factor in place.
        factor = scipy.linalg.cho_factor(penalised.numpy().T, lower=True, overwrite_a=True, check_finite=False)
        return torch.from_numpy(scipy.linalg.cho_solve(factor, self.moments.numpy(), check_finite=False)).float()


class Ridge:
    """The regression, for both scales of the interactions at once."""

    def __init__(self, network: Network, z: Tensor, offsets: Tensor, rating: Tensor, training: np.ndarray) -> None:
        self.network = network
        features = torch.cat([z, offsets / network.spread, torch.ones(len(z), 1)], 1)
        interactions = (network.machine.times_quadratic(z) * z).sum(1, keepdim=True) * torch.tensor(INTERACTION_SCALES)
        base = network.mean + offsets.sum(1, keepdim=True) + network.spread * interactions
        rows = Rows(features, base, rating[:, None])
        self.validation = rows.take(slice(len(training), None))
        self.whole = self._products(rows.take(slice(len(training))))
        self.variance = self.whole.gram.diagonal() / len(training)
        self.folds = in_two_threads(partial(self._folds, rows), [training[:, USER], training[:, ITEM]])

    @torch.no_grad()
    def _products(self, rows: Rows) -> Products:
        targets = (rows.rating - rows.base) / self.network.spread
        return Products((rows.features.T @ rows.features).double(), (rows.features.T @ targets).double())

    def _folds(self, rows: Rows, owners: np.ndarray) -> list[tuple[Rows, Products]]:
        """Each fold's pairs, with the products of all the others. An owner's pairs stay together."""
        fold_of_pair = torch.from_numpy(np.unique(owners, return_inverse=True)[1] % FOLDS)
        folds = []
        for fold in range(FOLDS):
            held_out = rows.take(torch.nonzero(fold_of_pair == fold).flatten())
            own = self._products(held_out)
            folds.append((held_out, Products(self.whole.gram - own.gram, self.whole.moments - own.moments)))
        return folds

    def _errors(self, weights: Tensor, rows: Rows) -> Tensor:
        predicted = rows.base + self.network.spread * (rows.features @ weights)
        return (predicted.clamp(*self.network.scale) - rows.rating) ** 2

    def fit(self, penalty: Penalty) -> Fit:
        penalties = _by_feature(self.network, self.variance, penalty)
        weights = self.whole.solve(penalties)
        on_strangers = [
            torch.cat([self._errors(others.solve(penalties), held_out) for held_out, others in folds])
            for folds in self.folds
        ]
        return Fit(weights, self._errors(weights, self.validation), on_strangers)


def _choose(ridge: Ridge) -> tuple[Fit, int]:
    """The best fit, and the scale of its interactions."""
    fit = cache(ridge.fit)

    def best_for(scale: int) -> Fit:
        """One penalty at a time, which is far quicker than every combination."""
        best = Penalty(OFF, OFF)
        for name in ("review_sum", "pointers", "review_sum") if ridge.network.config.review_sum else ("pointers",):
            tried = [best._replace(**{name: value}) for value in PENALTIES]
            best = min(tried, key=lambda penalty: fit(penalty).error[scale].item())
        return fit(best)

    # The interactions were fitted on these very training pairs, so only validation can judge them.
    full = best_for(FULL)
    damped = best_for(DAMPED)
    gains = damped.validation[:, DAMPED] - full.validation[:, FULL]
    if gains.mean() >= INTERACTION_GAIN * damped.validation[:, DAMPED].mean() and proven(gains.numpy()):
        return full, FULL
    if len(ridge.validation.rating) >= PLENTY_HELD_OUT:
        return damped, DAMPED

    # A small file's rating is left to the plain offsets, unless text clearly does better.
    plain = fit(Penalty(OFF, OFF, OFF))
    by_side = [(theirs - ours)[:, DAMPED] for theirs, ours in zip(plain.on_strangers, damped.on_strangers, strict=True)]
    if all(beyond_chance(gain.numpy()) for gain in by_side):
        return damped, DAMPED
    return plain, DAMPED


def refit(network: Network, z: Tensor, offsets: Tensor, rating: Tensor, training: np.ndarray) -> None:
    """`training` is [pair, side], the rows of the first pairs' users and items. The other pairs are of validation."""
    machine = network.machine
    centre = z[: len(training)].mean(0)
    fit, scale = _choose(Ridge(network, z - centre, offsets, rating, training))
    linear, trust, intercept = fit.weights[:, scale].split([len(centre), 2, 1])

    # The regression was about the centre of z, and the machine takes z itself.
    machine.factors.mul_(INTERACTION_SCALES[scale] ** 0.5)
    bent = machine.times_quadratic(centre)
    machine.linear.copy_(linear - 2 * bent)
    machine.intercept.copy_(intercept[0] - linear @ centre + centre @ bent)
    # Never negative: more stars on a review must not lower its offset.
    network.offset_term.weight.copy_((1 + trust).clamp(min=0.0))
