"""Weigh likeness in the logits, and fit how much of its surprise a picked review carries.

Gradient descent runs without either. They are fitted once, on what its network leaves unexplained, and before the taste
terms: those hold the same signal spread over every review, and would otherwise absorb it.
"""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for

from mpcn.data import ITEM, USER
from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.intervals import proven
from mpcn.model.engine import Engine, chunks
from mpcn.training.finish import SAMPLED_PAIRS, Refitted, refitted

LATEST = 5  # training reviews of each user are fitted on: like a held-out one, they are near in time to their evidence
LIKENESS_WEIGHTS = (0.0, 0.25, 0.5, 1.0, 2.0)  # in logits, for each standard deviation
LEAST_GAIN = 0.002  # of the MSE on training pairs
MOST_LOSS = 0.01  # of validation MSE: more than this, and likeness has drawn the pointers away from words that mattered


class Fit(NamedTuple):
    likeness_weight: float
    slope: float
    scale: float
    stars: np.ndarray  # [pair]


def _fit(weight: float, logits: np.ndarray, surprise: np.ndarray, left: np.ndarray, pointers: int) -> Fit:
    """`logits` is -inf where padded. `left` is the error to explain, of the first pairs."""
    picks = np.argsort(-logits, 1)[:, :pointers]
    logits, surprise = (np.take_along_axis(values, picks, 1) for values in (logits, surprise))
    real = np.isfinite(logits)
    middle, spread = logits[real].mean(), logits[real].std() + 0.1
    standard = np.where(real, logits - middle, 0) / spread

    def stars(numbers: np.ndarray) -> np.ndarray:
        weights = np.exp((numbers[0] * standard + numbers[1]).clip(max=30)) * real
        return (weights * surprise).sum(1) / (1 + weights.sum(1))

    bounds = [0, -12], [3, 2]
    found = scipy.optimize.least_squares(
        lambda x: stars(x)[: len(left)] - left, [0.3, -2.5], bounds=bounds, ftol=1e-6
    ).x
    return Fit(weight, found[0] / spread, np.exp(found[1] - found[0] * middle / spread), stars(found))


def _carrying(tested: Engine, weights: tuple[float, ...]) -> Engine:
    engine = replace(tested, network=copy.deepcopy(tested.network))
    network, corpus, config = engine.network, engine.corpus, engine.config
    latest = engine.index.of_side(USER, np.arange(len(corpus.id_indexes[USER])))[:, :LATEST]
    train, valid = (sample(rows, corpus.keys, SAMPLED_PAIRS) for rows in (latest[latest >= 0], corpus.rows(VALID)))
    reviews, n, columns = np.append(train, valid), len(train), []
    for pairs in (corpus.pairs[reviews[chunk]] for chunk in chunks(len(reviews))):
        evidence = engine.index.evidence(pairs)
        trace = engine.run(batch := engine.batch(pairs, evidence))
        likeness = np.stack([engine.likeness(side, pairs, evidence[:, side]) for side in (USER, ITEM)], 1)
        columns.append((trace.logits.masked_fill(~trace.mask, -np.inf), likeness, batch.surprise, trace.unclipped))
    match, likeness, surprise, predicted = (np.concatenate(one).astype(float) for one in zip(*columns, strict=True))
    left = corpus.rating[reviews] - predicted

    for side in np.flatnonzero(np.isfinite(match).any((0, 2))).tolist():
        spread = likeness[:, side][np.isfinite(match[:, side])].std() + 1e-6
        logits = {weight: match[:, side] + weight * likeness[:, side] / spread for weight in weights}
        fits = (_fit(weight, logits[weight], surprise[:, side], left[:n], config.pointers) for weight in weights)
        best = min(fits, key=lambda fit: np.square(left - fit.stars).sum())
        # A training pair's own rating is in other people's offsets, so a gain counts only if validation has one too.
        gains = np.square(left) - np.square(left - best.stars)
        if gains[:n].mean() > LEAST_GAIN * np.square(left[:n]).mean() and proven(gains[n:]):
            network.likeness_spread[side], network.likeness_weight[side] = spread, best.likeness_weight
            network.carry_slope[side], network.carry_scale[side] = best.slope, best.scale * config.surprise
            left -= best.stars
    return replace(engine)  # a new one, since this one has noted that likeness has no weight


def with_carried_stars(best: Refitted) -> Refitted:
    """`best` is the best epoch. It stays as it is where they gain nothing."""
    config = best.engine.config
    wanted = config.offsets and (config.likeness or config.surprise)
    for weights in (LIKENESS_WEIGHTS, LIKENESS_WEIGHTS[:1])[not config.likeness :] * wanted:
        if not ((tried := _carrying(best.engine, weights)).likened or tried.network.carry_scale.any()):
            break
        if (fit := refitted(tried)).errors[1] < (1 + MOST_LOSS) * best.errors[1]:
            return fit
    return best
