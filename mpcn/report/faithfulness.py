"""Does the rating rest on what the pictures highlight? Each test has a random control of the same size.

Offsets and taste terms stay fixed throughout, so only the network's part is measured.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from mpcn.config import MOST_TEMPERATURE
from mpcn.intervals import interval
from mpcn.model.engine import Engine, chunks
from mpcn.model.trace import Batch
from mpcn.report.records import Controlled, Erasure, Replaced

RANDOM_DRAWS = 5


def _rating(engine: Engine, batch: Batch) -> np.ndarray:
    return engine.run(batch).rating.double().numpy()


def against_control(chosen: np.ndarray, control: np.ndarray) -> Controlled:
    return Controlled(float(chosen.mean()), float(control.mean()), interval(chosen - control))


def replaced_pointers(engine: Engine, reviews: np.ndarray) -> dict[str, Replaced]:
    """How far the rating moves, and how the squared error changes, when pointers stop choosing."""
    columns, truth = [], engine.corpus.rating[reviews]
    for pairs in (engine.corpus.pairs[reviews[chunk]] for chunk in chunks(len(reviews))):
        batch = engine.batch(pairs)
        hot = (engine.batch(pairs, temperature=MOST_TEMPERATURE, draw=draw + 1) for draw in range(RANDOM_DRAWS))
        columns.append([_rating(engine, one) for one in chain([batch, replace(batch, uniform=True)], hot)])
    own, uniform, random = np.split(np.hstack(columns), [1, 2])
    found = {}
    for name, ratings in {"random": random, "uniform": uniform}.items():
        change = ((ratings - truth) ** 2).mean(0) - (own[0] - truth) ** 2
        found[name] = Replaced(float(np.abs(ratings - own).mean(0).mean()), interval(change))
    return found


def erased_reviews(engine: Engine, reviews: np.ndarray) -> Erasure:
    """Delete, or keep only, the pointed reviews. The pointers then choose again among what is left."""
    rng, columns = np.random.default_rng(0), []
    for chunk in chunks(len(reviews)):
        trace = engine.run(batch := engine.batch(engine.corpus.pairs[reviews[chunk]]))
        pointed = (trace.picks.numpy()[..., None] == np.arange(batch.slots.shape[2])).any(2)
        shuffled = np.where(batch.slots > 0, rng.random(batch.slots.shape), 2).argsort(2).argsort(2)
        random = shuffled < pointed.sum(2, keepdims=True)
        erased = (replace(batch, slots=batch.slots * kept) for kept in (~pointed, ~random, pointed, random))
        columns.append([np.abs(_rating(engine, one) - trace.rating.numpy()) for one in erased])
    deleted, kept = np.split(np.hstack(columns), 2)
    return Erasure(against_control(*deleted), against_control(*kept))
