"""Refit the last step by ridge regression.

Gradient descent sees noisy pointers, and on sparse data it overfits the little that text has to say. This fit sees
the pointers that predict, and chooses its penalties, so one recipe serves data where text says much or nothing.
"""

from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor

from mpcn.model.network import Network

PENALTIES = (10.0, 300.0, 3e3, 1e4, 3e4, 1e5, 1e6)  # in pairs: as if this many had shown no effect
LATER_POINTERS = 3.0  # times the first pointer's penalty
TONE = 0.03  # times the penalty of the other places
CROSS_VALIDATION = 0.7  # its weight beside validation
OFFSET_PENALTY = 100.0
INTERACTION_SCALES = (1.0, 0.02)
INTERACTION_GAIN = 0.01  # of validation MSE: what the interactions must win to keep their full size


@dataclass(frozen=True)
class Observed:
    """Training pairs first, then validation pairs."""

    training: int
    z: Tensor
    offsets: Tensor  # [pair, side] as the bias baseline has them
    rating: Tensor


def _penalty(network: Network, variance: Tensor, pointers: float, review_sum: float) -> Tensor:
    config, penalty = network.config, torch.empty_like(variance)
    blocks, variances = network.layout.split(penalty), network.layout.split(variance)
    blocks.pointed.fill_(pointers)[:, config.dim :] *= LATER_POINTERS
    blocks.review_sum.fill_(review_sum)
    for block, spread in zip(blocks, variances, strict=True):
        block *= spread.mean() + 1e-9
    if config.warm_start:
        # The last place of an embedding starts as the token's tone; a ReLU layer would have mixed it away.
        for block in (blocks.review_sum,) if config.aggregation == "neural" else blocks:
            block[:, config.dim - 1 :: config.dim] *= TONE
    return penalty


def _choose(errors: Tensor, n: int, freedom: Tensor) -> Tensor:
    validation = errors[n:].mean(0)
    # Validation alone is too small to choose among so many, so generalised cross-validation on training joins in.
    cross_validation = errors[:n].mean(0) / (1 - freedom[:, None] / n).clamp(min=1e-3) ** 2
    best = torch.lerp(validation, cross_validation.float(), CROSS_VALIDATION).argmin(0)
    # The interactions were fitted on these very training pairs, so only validation can judge them.
    scale = int(validation[best[0], 0] > (1 - INTERACTION_GAIN) * validation[best[1], 1])
    return torch.tensor([best[scale], scale])


def refit(network: Network, seen: Observed, choice: Tensor | None = None) -> Tensor:
    """Return which penalty and interaction scale it took. Given that `choice`, it needs no validation pairs."""
    config, machine, n = network.config, network.machine, seen.training
    centre = seen.z[:n].mean(0)
    z = seen.z - centre
    features = z.shape[1]
    x = torch.cat([z, seen.offsets / network.spread, torch.ones(len(z), 1)], 1)
    base = network.mean + seen.offsets.sum(1)
    scales = torch.tensor(INTERACTION_SCALES)
    interactions = ((z @ machine.quadratic()) * z).sum(1, keepdim=True) * scales
    targets = ((seen.rating - base) / network.spread)[:, None] - interactions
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
    errors = ((base[:, None, None] + network.spread * fitted).clamp(*network.scale) - seen.rating[:, None, None]) ** 2
    choice = _choose(errors, n, torch.stack(freedom)) if choice is None else choice
    taken, scale = choice.tolist()
    linear, trust, intercept = weights[:, taken, scale].split([features, 2, 1])

    machine.factors.mul_(scales[scale].sqrt())
    quadratic = machine.quadratic()
    machine.linear.copy_(linear - 2 * quadratic @ centre)
    machine.intercept.copy_(intercept[0] - linear @ centre + centre @ quadratic @ centre)
    # Never negative: more stars on a review must not lower its offset.
    network.offset_weight.copy_((1 + trust).clamp(min=0.0))
    return choice
