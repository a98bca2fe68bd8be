"""Does the rating rest on what the pictures highlight? Each test has a random control of the same size.

Offsets and taste terms stay fixed throughout, so only the network's part is measured.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mpcn.explain.rating.words import merging
from mpcn.model.engine import Engine, chunks
from mpcn.model.pointer import RANDOM_TEMPERATURE
from mpcn.model.trace import Batch
from mpcn.ragged import Ragged
from mpcn.report.intervals import interval
from mpcn.report.records import Controlled, Erasure, Replaced, WordErasure

RANDOM_DRAWS = 5
WORD_PAIRS = 300
RANKED_PAIRS = 60
TOP_WORDS = 0.2


def _rating(engine: Engine, batch: Batch, **changes: Any) -> np.ndarray:
    return engine.run(replace(batch, **changes)).rating.double().numpy()


def _collected(reviews: np.ndarray, measure: Callable[[np.ndarray], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    parts = [measure(reviews[chunk]) for chunk in chunks(len(reviews))]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _against_control(chosen: np.ndarray, control: np.ndarray) -> Controlled:
    return Controlled(float(chosen.mean()), float(control.mean()), interval(chosen - control))


def _erasure(shifts: dict[str, np.ndarray]) -> tuple[Controlled, Controlled]:
    """Comprehensiveness and sufficiency."""
    return (
        _against_control(shifts["delete chosen"], shifts["delete random"]),
        _against_control(shifts["keep chosen"], shifts["keep random"]),
    )


def pointer_effects(engine: Engine, reviews: np.ndarray) -> dict[str, np.ndarray]:
    """For each pair: how far the rating moves, and how the squared error changes, when pointers stop choosing."""

    def measure(rows: np.ndarray) -> dict[str, np.ndarray]:
        pairs, truth = engine.corpus.pairs[rows], engine.corpus.rating[rows]
        batch = engine.batch(pairs)
        own = _rating(engine, batch)
        hot = (engine.batch(pairs, temperature=RANDOM_TEMPERATURE, draw=draw + 1) for draw in range(RANDOM_DRAWS))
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


class _FirstPointer:
    """The words of the first pointer's two reviews, and the rating when some are gone. All pointers are held."""

    def __init__(self, engine: Engine, review: int) -> None:
        self.engine, self.pair = engine, engine.corpus.pairs[[review]]
        evidence = engine.index.evidence(self.pair)
        self.batch = engine.batch(self.pair, evidence)
        trace = engine.run(self.batch)
        self.picks, self.rating = trace.picks.numpy(), trace.rating.item()
        self.tokens, self.merges, self.attention = {}, {}, {}
        for side, pick in enumerate(self.picks[0, :, 0]):
            text = engine.corpus.texts(evidence[0, side, [pick]])[0] if pick >= 0 else ""
            spans = engine.tokenizer.words(text, engine.config.max_tokens)
            if len(spans) > 2:
                self.tokens[side], self.merges[side] = trace.pointed_tokens(0, side, 0), merging(spans)
                self.attention[side] = self.merges[side] @ trace.attention[0, side, 0, : len(self.tokens[side])].numpy()

    def shifts(self, variants: list[dict[int, np.ndarray]]) -> np.ndarray:
        """Each variant gives, by side, a mask of the words to keep."""
        batch, rows = self.batch, list[np.ndarray]()
        copies = {
            name: np.repeat(getattr(batch, name), len(variants), 0)
            for name in ("slots", "offsets", "taste", "noise", "temperature")
        }
        for copy, variant in enumerate(variants):
            for side, kept in variant.items():
                copies["slots"][copy, side, self.picks[0, side, 0]] = len(batch.tokens) + len(rows)
                rows.append(self.tokens[side][kept @ self.merges[side] > 0])
        tokens, forced = Ragged.joined(batch.tokens, Ragged.of(rows)), np.repeat(self.picks, len(variants), 0)
        return np.abs(_rating(self.engine, batch, tokens=tokens, forced=forced, **copies) - self.rating)


def _spearman(first: np.ndarray, second: np.ndarray) -> float:
    flat = min(np.ptp(first), np.ptp(second)) < 1e-6  # nothing to rank
    return 0.0 if flat else float(np.corrcoef(pd.Series(first).rank(), pd.Series(second).rank())[0, 1])


def erased_words(engine: Engine, reviews: np.ndarray) -> WordErasure | None:
    """Delete, or keep only, the most attended fifth of the words; and rank words by leaving each out."""
    rng = np.random.default_rng(0)
    shifts, agreement = [], []
    for number, review in enumerate(reviews[:WORD_PAIRS]):
        first = _FirstPointer(engine, review)
        if not first.attention:
            continue
        top = {
            side: pd.Series(-a).rank(method="first").to_numpy() <= np.ceil(TOP_WORDS * len(a))
            for side, a in first.attention.items()
        }
        control = {side: rng.permutation(marked) for side, marked in top.items()}
        deleted = [{side: ~marked for side, marked in words.items()} for words in (top, control)]
        shifts.append(first.shifts([*deleted, top, control]))
        for side, attention in first.attention.items() if number < RANKED_PAIRS else ():
            effects = first.shifts([{side: kept} for kept in ~np.eye(len(attention), dtype=bool)])
            agreement.append((_spearman(attention, effects), _spearman(rng.permutation(attention), effects)))
    if not agreement:
        return None
    names = ("delete chosen", "delete random", "keep chosen", "keep random")
    found = _erasure(dict(zip(names, np.transpose(shifts), strict=True)))
    return WordErasure(*found, _against_control(*np.transpose(agreement)), len(shifts))
