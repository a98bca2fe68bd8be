"""Weigh the taste terms on what the network leaves unexplained, and keep those that gain on validation."""

from itertools import product

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch

from mpcn.model.engine import Engine, chunks
from mpcn.model.taste import TERMS, Taste, directions

LEAST_GAIN = 0.002  # of validation MSE: what each term must win to be kept


def fit_taste(
    engine: Engine, reviews: np.ndarray, training: int, unclipped: np.ndarray, chosen: tuple[bool, ...] = ()
) -> np.ndarray:
    """Set the network's taste buffers, and return the stars that they add. Training reviews come first.

    With `chosen`, those terms are kept and no validation reviews are needed.
    """
    network, corpus, n = engine.network, engine.corpus, training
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

    best = weights(chosen) if chosen else min(map(weights, product((False, True), repeat=len(TERMS))), key=cost)
    network.taste_weight.copy_(torch.from_numpy(best))
    return terms @ best
