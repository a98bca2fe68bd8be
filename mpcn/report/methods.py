"""Is attention an explanation here? Five ways to score a pointed word, held against each other and against deletion."""

from collections import defaultdict

import numpy as np

from mpcn.data.corpus import Planted
from mpcn.explain.parts import noticeable
from mpcn.explain.rating import ABOUT, METHODS, rating_of
from mpcn.explain.scenario import Scenario
from mpcn.intervals import FEWEST_PAIRS, interval
from mpcn.model.engine import Engine
from mpcn.records import Record
from mpcn.report.faithfulness import against_control, spearman, top_words
from mpcn.report.records import Controlled
from mpcn.wording import listed

PAIRS, RANDOM_DELETIONS = 60, 5
LABELS = ABOUT.shadings | {"contribution": "Stars (exact contribution)"}


class Methods(Record):
    """The dicts are by method."""

    pairs: int
    agreement: dict[str, dict[str, float]]  # the mean Spearman correlation of the scores' sizes within a review
    deletion: dict[str, Controlled]  # stars moved by deleting its top fifth of the words, and a random fifth
    planted: dict[str, float] | None  # how often a review's top word is a planted one; also "chance"
    verdict: str


def _verdict(moves: dict[str, np.ndarray], deletion: dict[str, Controlled], least: float) -> str:
    if len(moves["random"]) < FEWEST_PAIRS:
        return "There are too few pairs to say which method to trust."
    best = max(METHODS, key=lambda method: deletion[method].chosen)
    if deletion[best].difference.low <= 0:
        return "Trust none of them here: no method's top words move the rating more than random words do."
    equals = [LABELS[method].lower() for method in METHODS if interval(moves[best] - moves[method]).low <= 0]
    said = f"Trust {listed(equals)} most: deleting the top words moves the rating by {deletion[best].chosen:.2f} stars"
    if "attention" not in equals:
        attention = deletion["attention"]
        chance = "more than" if attention.difference.low > 0 else "no more than"
        said += f", while attention's move it by {attention.chosen:.2f}, {chance} random words ({attention.random:.2f})"
    return (
        said
        + "."
        + " All of these moves are small, so words explain little of a rating." * (deletion[best].chosen < least)
    )


def compare_methods(engine: Engine, reviews: np.ndarray, planted: Planted | None) -> Methods | None:
    """None where no pair has words to score."""
    rng, least = np.random.default_rng(0), 0.0
    moves, hits, agreement = defaultdict(list), defaultdict(list), []
    for review in reviews[:PAIRS]:
        rating = rating_of(Scenario(engine, *engine.corpus.ids(review)))
        if not (held := rating.held).places:
            continue
        scores, least = {method: rating.attribution(method) for method in METHODS}, noticeable(rating.scale)
        # Words that pull both ways would cancel, so a signed method's top words are those that pull its net way.
        tops = [top_words(own * (np.sign(own.sum()) or 1), held.owner) for own in scores.values()]
        controls = [top_words(rng.random(len(held.owner)), held.owner) for _ in range(RANDOM_DELETIONS)]
        moved = np.abs(held.without(np.array([*tops, *controls])) - rating.trace.unclipped.item())
        for name, move in zip((*METHODS, "random"), (*moved[: len(tops)], moved[len(tops) :].mean()), strict=True):
            moves[name].append(move)
        for at, ((side, place), spans) in enumerate(zip(held.places, held.spans, strict=True)):
            sizes = [np.abs(own[held.owner == at]) for own in scores.values()]
            agreement.append([[spearman(one, other) for other in sizes] for one in sizes])
            text = rating.evidence(side)[place].text
            marked = np.isin([text[span.start : span.end].lower() for span in spans], planted.words if planted else [])
            for name, hit in zip((*METHODS, "chance"), (*marked[np.argmax(sizes, 1)], marked.mean()), strict=True):
                hits[name].append(hit)
    if not agreement:
        return None
    each, means = {name: np.array(values) for name, values in moves.items()}, np.mean(agreement, 0).tolist()
    deletion = {method: against_control(each[method], each["random"]) for method in METHODS}
    return Methods(
        pairs=len(each["random"]),
        agreement={one: dict(zip(METHODS, row, strict=True)) for one, row in zip(METHODS, means, strict=True)},
        deletion=deletion,
        planted={name: float(np.mean(values)) for name, values in hits.items()} if planted else None,
        verdict=_verdict(each, deletion, least),
    )
