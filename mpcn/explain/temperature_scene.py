"""The numbers of the temperature picture, for the page and the figure file. view/scripts/types.js describes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mpcn.data import USER
from mpcn.explain.output import Output
from mpcn.explain.parts import noticeable, widened
from mpcn.explain.scene import pair_of, run_at
from mpcn.explain.temperature import DRAWS, Sweep
from mpcn.wording import short

# The ends of the logarithmic part of the axis.
COLDEST = 0.02
HOTTEST = 100.0
_STEPS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
STOPS = (0.0, COLDEST, 0.03, 0.05, 0.07, *(round(step * size, 2) for size in (0.1, 1, 10) for step in _STEPS), HOTTEST)
TICKS = (0.0, 0.1, 1.0, 10.0, HOTTEST)
APART = 0.2  # decades, between the temperatures that lie beyond those ends
LEVELS = 40  # of the score's axis; draws on one level share a dot
MOSTLY = 0.9  # what a sentence says of the score holds in this share of the draws
SMALL_MOVE = 0.2  # of how far the score moves at the highest temperature


def _places(temperatures: np.ndarray) -> np.ndarray:
    """Along the axis, in decades. It has no place for 0, so that and any other extreme stand in a row at its ends."""
    places = np.log10(temperatures.clip(COLDEST, HOTTEST))
    colder = temperatures < COLDEST
    hotter = temperatures > HOTTEST
    places[colder] -= APART * np.arange(colder.sum(), 0, -1)
    places[hotter] += APART * np.arange(1, hotter.sum() + 1)
    return places


def _edges(places: np.ndarray) -> np.ndarray:
    """Of the columns, each of which reaches half way to its neighbours."""
    between = (places[1:] + places[:-1]) / 2
    return np.array([places[0] - APART / 2, *between, places[-1] + APART / 4])


def _dots(sampled: np.ndarray, axis: list[float]) -> list[list[float]]:
    """Each is [stop, score, share of the draws]."""
    low, high = axis
    levels = ((sampled - low) / (high - low) * LEVELS).astype(int)
    stops = np.arange(len(sampled))[:, None]
    dots = (stops * (LEVELS + 1) + levels).ravel()
    counts = np.bincount(dots)
    totals = np.bincount(dots, sampled.ravel())
    used = np.flatnonzero(counts)
    columns = used // (LEVELS + 1), totals[used] / counts[used], counts[used] / sampled.shape[1]
    return np.column_stack(columns).round(4).tolist()


def _best_first(output: Output, side: int) -> np.ndarray:
    """By how near a review is to some pointer's best. No draw of the noise changes this order."""
    if not output.evidence(side):
        return np.zeros(0, int)
    logits = np.array([output.at(pointer).logits(side) for pointer in range(output.config.pointers)])
    nearness = (logits - logits.max(1, keepdims=True)).max(0)
    nearness[output.closed(side)] = -np.inf
    held = output.forced[side]
    nearness[held[held >= 0]] = np.inf
    return np.argsort(-nearness, kind="stable")


def _decisive_review(output: Output, sweep: Sweep, stop: int) -> tuple[str, bool, float] | None:
    """One whose being picked or not explains most of the scores' variance at this temperature, if there is one.

    It is given by its name, whether it is picked at T = 0, and the mean score of the draws that do otherwise.
    """
    scores = sweep.sampled_scores[stop]
    found = None
    most_left = scores.var() / 2
    for side in range(sweep.picks.shape[1]):
        taken = sweep.taken(side, len(output.evidence(side)))
        for place, review in enumerate(output.evidence(side)):
            at_first = bool(taken[0, 0, place])
            otherwise = taken[stop, :, place] != at_first
            if otherwise.all() or not otherwise.any():
                continue
            left = np.where(otherwise, scores - scores[otherwise].mean(), scores - scores[~otherwise].mean()).var()
            if left < most_left:
                name = f"the review {'of' if side == USER else 'by'} {short(review.label, 40)}"
                found = (name, at_first, float(scores[otherwise].mean()))
                most_left = left
    return found


def _what_moves_it(output: Output, sweep: Sweep, first_moved: int, hottest: int) -> str:
    """As the end of a sentence. Both are stops."""
    decisive = _decisive_review(output, sweep, first_moved)
    if decisive:
        name, at_first, score = decisive
        doing = "lose" if at_first else "pick"
        return f"the pointers can {doing} {name}, and then it is about {_written(output, score)}"
    tail = (1 - MOSTLY) / 2
    low, high = (_written(output, end) for end in np.quantile(sweep.sampled_scores[hottest], [tail, 1 - tail]))
    return f"other picks move it, and at T = {HOTTEST:g} it mostly lies between {low} and {high}"


def _written(output: Output, score: float) -> str:
    return output.about.written(score) + ("★" if output.about.unit == "stars" else "")


def sentence(output: Output, sweep: Sweep) -> str:
    """What to see. It rests on the sampled draws, so redrawing the noise leaves it true. `sweep` starts at T = 0."""
    noun = "rating" if output.about.unit == "stars" else "score"
    cold = _written(output, sweep.scores[0])
    hottest = int(np.searchsorted(sweep.temperatures, HOTTEST))
    if (sweep.sampled_picks[: hottest + 1] == sweep.picks[0]).all():
        return f"No pick changes with the temperature, so the {noun} stays at {cold}."

    moves = np.quantile(np.abs(sweep.sampled_scores - sweep.scores[0]), MOSTLY, axis=1)[: hottest + 1]
    least = noticeable(output.scale)
    if moves.max() < least:
        return (
            f"The picks change as T rises, but it hardly matters: the {noun} stays near {cold} up to T = {HOTTEST:g}."
        )
    first_moved = int(np.argmax(moves >= max(least, SMALL_MOVE * moves.max())))
    moving = _what_moves_it(output, sweep, first_moved, hottest)
    if sweep.temperatures[first_moved] <= COLDEST:
        return f"The {noun} is {cold} only without noise: with even a little, {moving}."
    held_until = sweep.temperatures[first_moved - 1]
    return f"Up to T = {held_until:g} the {noun} stays near {cold}; beyond that, {moving}."


def temperature_scene(
    output: Output, caption: str, marked: Sequence[float] = (), usual: float = 0, whole: bool = False
) -> dict[str, Any]:
    """`usual` is the temperature at which the model predicts. Unless `whole`, only this run's picks have their text."""
    temperatures = np.unique([*STOPS, *marked, usual, output.temperature])
    sweep = output.swept(temperatures, output.draw, DRAWS, output.forced)
    axis = widened([*sweep.scores, sweep.sampled_scores.min(), sweep.sampled_scores.max()], output.scale)
    places = _places(temperatures)
    runs = [run_at(output, *run) for run in zip(temperatures.tolist(), sweep.picks, sweep.scores, strict=True)]
    sides = range(sweep.picks.shape[1])
    return pair_of(output, caption, whole) | {
        "score": output.score,
        "sentence": sentence(output, sweep),
        "draw": output.draw,
        "draws": DRAWS,
        "runs": runs,
        "scores": sweep.scores,
        "places": places,
        "edges": _edges(places),
        "ticks": sorted({*TICKS, *temperatures[temperatures > HOTTEST].tolist()}),
        "marked": sorted(marked),
        "usual": usual,
        "axis": axis,
        "dots": _dots(sweep.sampled_scores, axis),
        "orders": [_best_first(output, side) for side in sides],
        "chances": [sweep.taken(side, len(output.evidence(side))).mean(1).T for side in sides],
    }
