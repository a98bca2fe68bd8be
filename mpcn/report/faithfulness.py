"""Does the rating rest on what the pictures highlight? Each test has a random control of the same size.

Offsets and taste terms stay fixed throughout, so only the network's part is measured.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mpcn.config import MOST_TEMPERATURE
from mpcn.explain.attributions import HeldPointers, merging
from mpcn.intervals import interval
from mpcn.model.engine import Engine, chunks
from mpcn.model.trace import Batch
from mpcn.report.behaviour import Picks
from mpcn.report.records import Controlled, Erasure, Replaced, WordErasure
from mpcn.text.words import WORD_OR_SIGN

RANDOM_DRAWS = 5
WORD_PAIRS = 300
RANKED_PAIRS = 60
TOP_WORDS = 0.2


def _rating(engine: Engine, batch: Batch, **changes: Any) -> np.ndarray:
    return engine.run(replace(batch, **changes)).rating.double().numpy()


def _collected(reviews: np.ndarray, measure: Callable[[np.ndarray], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    parts = [measure(reviews[chunk]) for chunk in chunks(len(reviews))]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def against_control(chosen: np.ndarray, control: np.ndarray) -> Controlled:
    return Controlled(float(chosen.mean()), float(control.mean()), interval(chosen - control))


def _erasure(shifts: dict[str, np.ndarray]) -> tuple[Controlled, Controlled]:
    """Comprehensiveness and sufficiency."""
    return (
        against_control(shifts["delete chosen"], shifts["delete random"]),
        against_control(shifts["keep chosen"], shifts["keep random"]),
    )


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

    return Erasure(*_erasure(_collected(reviews, measure)))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Ties share the mean of their ranks."""
    ordered = np.sort(values)
    return np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")


def spearman(first: np.ndarray, second: np.ndarray) -> float:
    flat = min(np.ptp(first), np.ptp(second)) < 1e-6  # nothing to rank
    return 0.0 if flat else float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def top_words(scores: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """[word]: the highest fifth in each review."""
    marked = np.zeros(len(scores), bool)
    for review in np.unique(owner):
        words = np.flatnonzero(owner == review)
        marked[words[np.argsort(-scores[words], kind="stable")[: math.ceil(TOP_WORDS * len(words))]]] = True
    return marked


def erased_words(picks: Picks) -> WordErasure | None:
    """In the first pointer's reviews: delete, or keep only, the most attended words; and rank words by deletion."""
    rng, shifts, agreement, engine = np.random.default_rng(0), [], [], picks.engine
    corpus = engine.corpus
    for number, (evidence, taken) in enumerate(zip(picks.evidence[:WORD_PAIRS], picks.picks, strict=False)):
        first = {
            (side, pick): corpus.texts(evidence[side, [pick]])[0] for side, pick in enumerate(taken[:, 0]) if pick >= 0
        }
        first = {place: text for place, text in first.items() if len(WORD_OR_SIGN.findall(text[:200])) > 2}
        if not first:
            continue
        held = HeldPointers(engine, engine.batch(picks.pairs[[number]], evidence[None]), taken, first)
        merged = zip(map(merging, held.spans), held.places, strict=True)
        attention = np.concatenate(
            [merge @ picks.attention[number][side, : merge.shape[1]] for merge, (side, _) in merged]
        )
        top, control = top_words(attention, held.owner), top_words(rng.random(len(attention)), held.owner)
        alone = np.eye(len(top) * (number < RANKED_PAIRS), len(top), dtype=bool)
        ratings = held.without(np.vstack([top & False, top, control, ~top, ~control, alone])).clip(*corpus.scale)
        moves = np.abs(ratings[1:] - ratings[0])
        shifts.append(moves[:4])
        for own in (held.owner == review for review in range(len(held.places) if len(alone) else 0)):
            agreement.append(
                [spearman(order, moves[4:][own]) for order in (attention[own], rng.permutation(attention[own]))]
            )
    if not agreement:
        return None
    names = ("delete chosen", "delete random", "keep chosen", "keep random")
    found = _erasure(dict(zip(names, np.transpose(shifts), strict=True)))
    return WordErasure(*found, against_control(*np.transpose(agreement)), len(shifts))
