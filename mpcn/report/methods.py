"""Is attention an explanation here? Five ways to score a pointed word, held against each other and against deletion."""

from collections import defaultdict
from math import nan

import numpy as np
import pandas as pd

from mpcn.data.corpus import Planted
from mpcn.errors import MPCNError
from mpcn.explain.parts import noticeable
from mpcn.explain.rating import ABOUT, METHODS, rating_of
from mpcn.explain.scenario import Scenario
from mpcn.guided.engine import Engine
from mpcn.intervals import FEWEST_PAIRS, interval
from mpcn.report.behaviour import against_control
from mpcn.wording import listed

PAIRS = 60
RANDOM_DELETIONS = 5
TOP_WORDS = 0.2
LABELS = ABOUT.shadings | {"random": "Random words"}


def spearman(sizes: np.ndarray) -> np.ndarray:
    """[method, word] to [method, method]. It is 0 for a method that leaves nothing to rank."""
    ranked = np.ptp(sizes, axis=1, keepdims=True) >= 1e-6
    return pd.DataFrame((sizes * ranked).T).corr("spearman").fillna(0).to_numpy()


def top_words(scores: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """[word]: the highest fifth in each review."""
    places = pd.Series(-scores).groupby(owner).rank(method="first").to_numpy()
    return places <= np.ceil(TOP_WORDS * np.bincount(owner))[owner]


def _verdict(moves: dict[str, np.ndarray], least: float) -> str:
    if len(moves["random"]) < FEWEST_PAIRS:
        return "There are too few pairs to say which method to trust."
    deletion = {method: against_control(moves[method], moves["random"]) for method in METHODS}
    best = max(METHODS, key=lambda method: deletion[method].chosen)
    if deletion[best].difference.low <= 0:
        return "Trust none of them here: no method's top words move the rating more than random words do."
    equals = [LABELS[method].lower() for method in METHODS if interval(moves[best] - moves[method]).low <= 0]
    said = f"Trust {listed(equals)} most: deleting the top words moves the rating by {deletion[best].chosen:.2f} stars"
    if "attention" not in equals:
        attention = deletion["attention"]
        chance = "more than" if attention.difference.low > 0 else "no more than"
        said += f", while attention's move it by {attention.chosen:.2f}, {chance} random words ({attention.random:.2f})"
    small = (
        " All of these moves are small, so words explain little of a rating." if deletion[best].chosen < least else ""
    )
    return f"{said}.{small}"


def _ends(name: str, values: np.ndarray) -> dict[str, float]:
    found = interval(values)
    low, high = (found.low, found.high) if len(values) >= FEWEST_PAIRS else (nan, nan)
    return {name: found.mean, f"{name}_low": low, f"{name}_high": high}


def compare_methods(engine: Engine, reviews: np.ndarray, planted: Planted | None) -> pd.DataFrame:
    """A row for each method. The intervals are over pairs, and docs/research.md describes the columns."""
    rng = np.random.default_rng(0)
    moves = defaultdict(list)
    hits = []
    agreement = []
    for review in reviews:
        rating = rating_of(Scenario(engine, *engine.corpus.ids(review)))
        held = rating.held
        if not held.places:
            continue
        scores = {method: rating.attribution(method) for method in METHODS}
        ranks = []
        # Words that pull both ways would cancel, so a signed method's top words are those that pull its net way.
        tops = [top_words(own * (np.sign(own.sum()) or 1), held.owner) for own in scores.values()]
        controls = [top_words(rng.random(len(held.owner)), held.owner) for _ in range(RANDOM_DELETIONS)]
        moved = np.abs(held.without(np.array([*tops, *controls])) - rating.trace.unclipped.item())
        for name, move in zip((*METHODS, "random"), (*moved[: len(tops)], moved[len(tops) :].mean()), strict=True):
            moves[name].append(move)
        sizes = np.abs(list(scores.values()))
        marked = np.isin([word.lower() for word in held.words], planted.words if planted else [])
        for own in (held.owner == at for at in range(len(held.places))):
            ranks.append(spearman(sizes[:, own]))
            hits.append([*marked[own][sizes[:, own].argmax(1)], marked[own].mean()])
        agreement.append(np.mean(ranks, 0))
    if not agreement:
        raise MPCNError("None of these pairs has words to score. Ask for more --pairs.")
    each = {name: np.array(values) for name, values in moves.items()}
    rows = []
    for place, method in enumerate(each):
        row = {"method": method} | _ends("moved", each[method]) | _ends("over_random", each[method] - each["random"])
        for other, values in zip(METHODS, np.array(agreement)[:, place].T, strict=True) if method in METHODS else ():
            row |= _ends(f"agreement_{other}", values)
        rows.append(row | ({"planted": np.mean(hits, 0)[place]} if planted else {}))
    table = pd.DataFrame(rows)
    table.attrs = {"pairs": len(agreement), "verdict": _verdict(each, noticeable(engine.corpus.scale))}
    return table
