"""Turn the network in training into one that is ready to predict and explain."""

import copy
from dataclasses import dataclass, replace

import numpy as np
import torch

from mpcn.data.prepare import sample
from mpcn.data.split import TRAIN, VALID
from mpcn.model.engine import Engine
from mpcn.model.ranges import RangeModel
from mpcn.training.refit import Observed, refit
from mpcn.training.taste import fit_taste

SAMPLED_PAIRS = 20_000  # of training, and of validation


@dataclass(frozen=True)
class Finished:
    """A model, with all that validation chose for it."""

    engine: Engine
    choice: torch.Tensor  # the refit's


@torch.no_grad()
def finish(training: Engine, like: Finished | None = None) -> tuple[Finished, float, float]:
    """A finished copy on the CPU, with its training and validation MSE. `like` makes the choices for validation."""
    engine = replace(training, network=copy.deepcopy(training.network).eval())
    network, corpus = engine.network, engine.corpus
    train, valid = (sample(corpus.rows(part), corpus.keys, SAMPLED_PAIRS) for part in (TRAIN, VALID))
    reviews, n = np.concatenate([train, valid]), len(train)
    passes = [
        (trace.pointed, trace.z, trace.z[:, :0] if trace.review_sum is None else trace.review_sum)
        for trace in engine.traces(corpus.pairs[reviews])
    ]
    pointed, z, review_sum = (torch.cat(column).cpu() for column in zip(*passes, strict=True))
    network.cpu()
    network.mean_pointed.copy_(pointed[:n].mean(0))
    if engine.config.review_sum:
        network.mean_review_sum.copy_(review_sum[:n].mean(0))
    offsets = torch.from_numpy(engine.offsets(*engine.bias.sums(corpus.pairs[reviews])))
    rating = torch.from_numpy(corpus.rating[reviews]).float()
    choice = torch.zeros(2, dtype=torch.int64)
    if engine.config.refit:
        choice = refit(network, Observed(n, z, offsets, rating), like.choice if like else None)
    predicted = network.stars(z) + offsets @ network.offset_weight
    if engine.config.taste and engine.config.offsets:
        terms = tuple((like.engine.network.taste_weight > 0).tolist()) if like else ()
        predicted += torch.from_numpy(fit_taste(engine, reviews, n, predicted.numpy(), terms))
    predicted = predicted.clamp(*network.scale)
    if like:
        network.calibration.copy_(like.engine.network.calibration)
    else:
        range_model = RangeModel.of_pairs(engine.bias, corpus.pairs[valid], predicted[n:].double().numpy())
        network.calibration.copy_(torch.from_numpy(range_model.calibrate(corpus.rating[valid])))
    errors = (predicted - rating).square()
    # A new engine, because this one has noted that its network has no taste terms.
    return Finished(replace(engine), choice), errors[:n].mean().item(), errors[n:].mean().item()
