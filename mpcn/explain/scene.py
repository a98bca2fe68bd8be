"""An output as the numbers that the view and the figure files draw. view/scripts/types.js describes them."""

import base64
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.review import Review
from mpcn.explain.ledger import ledger
from mpcn.explain.output import FORCED, Output, Places
from mpcn.explain.parts import WordModel, noticeable
from mpcn.explain.waterfall import steps_of
from mpcn.text.sentences import sentences
from mpcn.wording import short

SIDES = USER, ITEM
LONGEST_GIST = 70  # characters


class Detail(NamedTuple):
    """Which of a scene's costly parts to work out. By default, only what is drawn first."""

    every_text: bool = False  # and not only those of the picked reviews
    effects: bool = False
    steps: bool = False  # of the lesson
    shadings: Sequence[str] = ()


FIRST = Detail()


def opening_pointer(output: Output) -> int:
    """The first that is forced; or else, of those that took what the reason names, the one whose reviews add most."""
    if output.force:
        return min(output.force)
    named = output.onlookers_reason.cell(*map(output.evidence, SIDES))

    def claim(pointer: int) -> tuple[bool, float]:
        picks = list(enumerate(output.picks[:, pointer].tolist()))
        took_named = all(named[side] in (-1, place) for side, place in picks)
        largest = max((abs(row.value) for side, place in picks for row in output.rows_of(side, place)), default=0.0)
        # Where no pick matters, the first pointer is the natural one to show.
        return took_named, largest if largest >= noticeable(output.scale) else 0.0

    return max(range(output.config.pointers), key=claim)


def _gist(review: Review) -> str:
    """Its first sentence, if that is short. It stands in for a title, and is never cut."""
    start, end = next(iter(sentences(review.text[: 3 * LONGEST_GIST])), (0, 0))
    return short(review.text[start:end], LONGEST_GIST) if end - start <= LONGEST_GIST else ""


def _reviews(output: Output, side: int, texts: dict[int, dict[str, Any]]) -> list[dict[str, Any]]:
    found = []
    closed = output.closed(side).tolist()
    for place, review in enumerate(output.evidence(side)):
        found.append(
            {
                "name": short(review.label, 120),
                "gist": _gist(review) if side == USER and not review.titled else "",
                "stars": f"{review.rating:g}",
                "date": review.date,
                "edited": review.edited,
                "closed": closed[place],
                "text": texts.get(place),
            }
        )
    return found


def _head(output: Output) -> dict[str, Any]:
    """One map with its logits."""
    terms = [output.logit_terms(side) for side in range(len(output.picks))]
    cells = output.affinity
    logits = [sum(own.values()) for own in terms]
    matches = [next(iter(own.values())) for own in terms]  # the first term of each logit
    # Only where that term is the maximum of a row or column may the picture mark the cell that gave it.
    maxima = cells.size > 0 and all(np.allclose(match, cells.max(1 - side)) for side, match in enumerate(matches))
    return {"cells": cells, "shades": output.shades, "logits": logits, "terms": terms, "maxima": maxima}


def _keys(table: np.ndarray) -> dict[str, Any]:
    """Sixteen bits keep four digits, at a fifth of the size."""
    scale = float(np.abs(table).max(initial=1e-9)) / 32_767
    values = base64.b64encode(np.round(table / scale).astype("<i2").tobytes()).decode()
    return {"scale": scale, "width": table.shape[1], "values": values}


def _words(output: Output, every_text: bool) -> WordModel:
    places: Places = [range(len(output.evidence(side))) for side in SIDES]
    if not every_text:
        cells = output.cells(output.picks)
        places = [{cell[side] for cell in cells} - {-1} for side in SIDES]
    return output.word_model(places)


def run_at(output: Output, temperature: float, picks: np.ndarray, score: float) -> dict[str, Any]:
    written = output.about.written(score)
    return {"temperature": temperature, "score": written, "picks": picks, "cells": output.cells(picks)}


def run_of(output: Output, detail: Detail) -> dict[str, Any]:
    """The parts of a scene that another temperature changes."""
    pointers = range(output.config.pointers)
    told = output.onlookers_reason
    return {
        "answer": {
            "sentence": told.text,
            "asides": output.asides,
            "notes": [note for note in output.notes if FORCED not in note],
            "quotes": [quote and quote.text for quote in told.quotes],
            "cell": told.cell(*map(output.evidence, SIDES)),
            "pointer": opening_pointer(output),
        },
        "score": output.score,
        "run": run_at(output, output.temperature, output.picks, output.score),
        "ledger": ledger(output),
        "shadings": {
            name: {"label": label, "values": output.shading(name, name in detail.shadings)}
            for name, label in output.about.shadings.items()
        },
        "effects": [output.effect_map(pointer) for pointer in pointers] if detail.effects else None,
        "waterfall": steps_of(output) if detail.effects else None,
        "steps": [list(map(asdict, output.steps(pointer))) for pointer in pointers] if detail.steps else None,
    }


def pair_of(output: Output, caption: str, whole: bool) -> dict[str, Any]:
    """What every picture of a pair needs. `caption` names it and the model. Unless `whole`, only picks have text."""
    about = output.about
    scenario = output.scenario
    words = _words(output, whole)
    return {
        "caption": caption,
        "whole": whole,
        "names": [short(scenario.name(side), 120) for side in SIDES],
        "about": asdict(about) | {"noun": about.noun, "plain_terms": output.plain_terms},
        "scale": output.scale,
        "noticeable": noticeable(output.scale),
        "reviews": [_reviews(output, side, words.texts[side]) for side in SIDES],
        "counts": [side.count for side in scenario.sides],
        "forced": [pointer in output.force for pointer in range(output.config.pointers)],
        "words": {"kind": words.kind, "keys": [list(map(_keys, head)) for head in words.keys], "whole": words.whole},
    }


def scene(output: Output, caption: str, detail: Detail = FIRST) -> dict[str, Any]:
    config = output.config
    noise = output.noise
    heads = [output.at(pointer) for pointer in range(1 if config.shared_attention else config.pointers)]
    of_map = {
        "heads": list(map(_head, heads)),
        "gumbel": [noise[side, :, : len(output.evidence(side))] for side in range(len(output.picks))],
        "replacement": output.replacement,
    }
    return pair_of(output, caption, detail.every_text) | run_of(output, detail) | of_map
