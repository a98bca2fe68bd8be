"""Does the rating rest on what the pictures highlight? Each test has a random control of the same size.

Offsets and taste terms stay fixed throughout, so only the network's part is measured.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mpcn.config import MOST_TEMPERATURE
from mpcn.intervals import interval
from mpcn.model.engine import Engine, chunks
from mpcn.model.trace import Batch
from mpcn.report.records import Controlled, Erasure, Replaced

RANDOM_DRAWS = 5


def _rating(engine: Engine, batch: Batch, **changes: Any) -> np.ndarray:
    return engine.run(replace(batch, **changes)).rating.double().numpy()


def _collected(reviews: np.ndarray, measure: Callable[[np.ndarray], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    parts = [measure(reviews[chunk]) for chunk in chunks(len(reviews))]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def against_control(chosen: np.ndarray, control: np.ndarray) -> Controlled:
    return Controlled(float(chosen.mean()), float(control.mean()), interval(chosen - control))


def pointer_effects(engine: Engine, reviews: np.ndarray) -> dict[str, np.ndarray]:
    """For each pair: how far the rating moves, and how the squared error changes, when pointers stop choosing."""

    def measure(rows: np.ndarray) -> dict[str, np.ndarray]:
        pairs, truth = engine.corpus.pairs[rows], engine.corpus.rating[rows]
        batch = engine.batch(pairs)
        own = _rating(engine, batch)
        hot = (engine.batch(pairs, temperature=MOST_TEMPERATURE, draw=draw + 1) for draw in range(RANDOM_DRAWS))
        others = {"random": [_rating(engine, one) for one in hot], "uniform": [_rating(engine, batch, uniform=True)]}
        found = {}
        for name, ratings in others.items():
            found[f"{name} shift"] = np.abs(np.array(ratings) - own).mean(0)
            found[f"{name} error"] = ((np.array(ratings) - truth) ** 2).mean(0) - (own - truth) ** 2
        return found

    return _collected(reviews, measure)


def replaced_pointers(engine: Engine, reviews: np.ndarray) -> dict[str, Replaced]:
    found = pointer_effects(engine, reviews)
    return {
        name: Replaced(float(found[f"{name} shift"].mean()), interval(found[f"{name} error"]))
        for name in ("random", "uniform")
    }


def erased_reviews(engine: Engine, reviews: np.ndarray) -> Erasure:
    """Delete, or keep only, the pointed reviews. The pointers then choose again among what is left."""
    rng = np.random.default_rng(0)

    def measure(rows: np.ndarray) -> dict[str, np.ndarray]:
        batch = engine.batch(engine.corpus.pairs[rows])
        trace = engine.run(batch)
        pointed = (trace.picks.numpy()[..., None] == np.arange(batch.slots.shape[2])).any(2)
        shuffled = np.where(batch.slots > 0, rng.random(batch.slots.shape), 2).argsort(2).argsort(2)
        found = {}
        for name, marked in (("chosen", pointed), ("random", shuffled < pointed.sum(2, keepdims=True))):
            for action, kept in (("delete", ~marked), ("keep", marked)):
                rating = _rating(engine, batch, slots=batch.slots * kept)
                found[f"{action} {name}"] = np.abs(rating - trace.rating.numpy())
        return found

    found = _collected(reviews, measure)
    return Erasure(*(against_control(found[f"{way} chosen"], found[f"{way} random"]) for way in ("delete", "keep")))
