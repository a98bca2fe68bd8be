"""An output as the numbers that the view and the figure files draw. view/scripts/types.js describes them."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.explain.output import FORCED, Output
from mpcn.explain.parts import Contribution, WordModel, noticeable, total
from mpcn.explain.temperature import STOPS
from mpcn.wording import short, signed

MOST_PARTS = 22
Steps = dict[str, Any]
_PLAIN = {"side": "ink", "cell": [-1, -1], "parts": None}


def steps(
    rows: Sequence[Contribution],
    first: tuple[str, float] | None,
    last: str,
    scale: tuple[float, float],
    also: Sequence[float] = (),
    unit: str = "Stars",
) -> Steps:
    """A waterfall, for both the view and a figure file. Colours are given by their names."""

    def step(label: str, start: float, end: float, value: str, paint: str) -> dict[str, Any]:
        return {"label": short(label, 300), "start": start, "end": end, "value": value, "paint": paint} | _PLAIN

    level, written = first[1] if first else 0.0, signed if scale[0] < 0 < scale[1] or not first else "{:.2f}".format
    found = [step(first[0], level, level, written(level), "ink")] if first else []
    for row in rows:
        paint = "neutral" if abs(row.value) < 0.005 else "up" if row.value > 0 else "down"
        found.append(
            step(row.label, level, level + row.value, signed(row.value), paint)
            | {"side": row.side or "ink"}
            | {"cell": [-1 if place is None else place for place in (row.row, row.column)]}
            | {"parts": opened(row.parts, scale, unit) if row.parts else None}
        )
        level += row.value
    found.append(step(last, level, level, written(level), "ink"))
    levels = [one[end] for one in found for end in ("start", "end")] + list(also)
    # The axis spans at least a quarter of the scale, so that a trifle looks like one.
    spare = max(0.0, (scale[1] - scale[0]) / 4 - (max(levels) - min(levels))) / 2
    return {"steps": found, "low": min(levels) - spare, "high": max(levels) + spare, "unit": unit}


def opened(parts: Iterable[Contribution], scale: tuple[float, float], unit: str) -> Steps:
    """Largest first, and with a word's uses as one."""
    merged: dict[object, Contribution] = {}
    for place, part in enumerate(parts):
        same = merged.get(key := part.label.lower() if part.kind == "word" else place)
        merged[key] = replace(same, value=same.value + part.value) if same else part
    parts = sorted(merged.values(), key=lambda part: -abs(part.value))
    if len(rest := parts[MOST_PARTS:]) > 1:
        parts[MOST_PARTS:] = [Contribution("rest", f"{len(rest)} smaller parts", sum(part.value for part in rest))]
    return steps(parts, None, "Together", scale, unit=unit)


def steps_of(output: Output, beside: Iterable[Output] = ()) -> Steps:
    """From the average to the score, on the same axis as the waterfalls `beside` it."""
    starts = [(row.label, row.value) for row in output.contributions if row.kind == "average"]
    levels = [level for other in beside for level in accumulate(row.value for row in other.contributions)]
    moves, first = output.contributions[len(starts) :], starts[0] if starts else ("An average item", 0.0)
    return steps(moves, first, output.about.title, output.scale, levels, output.about.unit.title())


def gap(upper: Output, lower: Output, names: Sequence[str]) -> Steps:
    """From one score to another."""
    return steps(upper.minus(lower), (names[1], lower.score), names[0], upper.scale, unit=upper.about.unit.title())


SIDES = USER, ITEM


def _keys(table: np.ndarray) -> dict[str, Any]:
    """Sixteen bits keep four digits, at a fifth of the size."""
    scale = float(np.abs(table).max(initial=1e-9)) / 32_767
    values = base64.b64encode(np.round(table / scale).astype("<i2").tobytes()).decode()
    return {"scale": scale, "width": table.shape[1], "values": values}


def numbers(output: Output, before: float | None = None) -> dict[str, str]:
    """The score with its figures, or with the score from `before` an edit or a forced pointer."""
    about = output.about
    if before is None:
        return {about.title: about.written(output.score)} | output.figures
    change = signed(round(output.score, 2) - round(before, 2))
    return {about.title: about.written(output.score), "Original": about.written(before), "Change": change}


def shown(output: Output, side: int) -> str:
    """Such as "20 of 143"."""
    return f"{len(output.evidence(side))} of {output.scenario.sides[side].count:,}"


def opening_pointer(output: Output) -> int:
    """The first that is forced, or else the first that took the reviews which the reason names."""
    named = np.array(output.reasoning.cell(*map(output.evidence, SIDES))[: len(output.picks)])[:, None]
    return min(output.force, default=int(((output.picks == named) | (named < 0)).all(0).argmax()))


def _reviews(output: Output, side: int, texts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    found, unused = [], ("not liked, so unused", "rated low, so unused")[side]
    for place, (review, closed) in enumerate(zip(output.evidence(side), output.closed(side).tolist(), strict=True)):
        stars, text = f"{review.rating:g}★", texts[place]
        names = {"label": f"{review.short_name(side)}\n{stars}", "title": short(review.heading(side), 110)}
        detail = " · ".join(filter(None, (stars, review.date, unused * closed)))
        adds = output.adds(side, place) if text else ""
        found.append(text | names | {"detail": detail, "closed": closed, "adds": adds})
    return found


def _head(output: Output) -> dict[str, Any]:
    """One map with its logits. A rating's terms have no natural zero, so their bars count from the lowest."""
    terms, cells = [output.logit_terms(side) for side in range(len(output.picks))], output.affinity
    logits, matches = [sum(own.values()) for own in terms], [next(iter(own.values())) for own in terms]
    if output.about.unit == "stars":
        terms = [{name: values - values.min(initial=np.inf) for name, values in own.items()} for own in terms]
    maxima = cells.size > 0 and all(np.allclose(match, cells.max(1 - side)) for side, match in enumerate(matches))
    return {"cells": cells, "shades": output.shades, "logits": logits, "terms": terms, "maxima": maxima}


def _outline(output: Output) -> list[dict[str, Any]]:
    """The waterfall in a few parts, which add up to the score."""
    rows, kinds = output.contributions, {row.kind for row in output.contributions}
    found = {label: total(rows, *own) for label, own in output.about.outline.items() if kinds & set(own)}
    found |= {"The rest": total(rows, *rest)} if (rest := kinds.difference(*output.about.outline.values())) else {}
    start = [{"label": "Average", "move": 0, "value": f"{found.pop('Average'):.2f}"}] if "Average" in found else []
    return start + [{"label": label, "move": value, "value": signed(value)} for label, value in found.items()]


def _stops(output: Output, heat: list[float]) -> list[dict[str, Any]]:
    runs = [(output.picks, output.score)] * len(heat)
    if len(heat) > 1:
        runs = list(zip(*output.repoint(np.array(heat), np.array([output.draw]), output.forced[None]), strict=True))
        runs[heat.index(output.temperature)] = output.picks, output.score
    return [
        {"temperature": temperature, "score": output.about.written(score), "picks": picks, "cells": output.cells(picks)}
        | {"change": signed(round(score, 2) - round(output.score, 2))}
        for temperature, (picks, score) in zip(heat, runs, strict=True)
    ]


def scene(
    output: Output,
    caption: str,
    *,
    before: float | None = None,
    notes: Sequence[str] = (),
    verdict: str = "",
    temperatures: Sequence[float] = STOPS,
    shadings: Sequence[str] = (),
    effects: bool = True,
    texts: bool = True,
) -> dict[str, Any]:
    """`caption` names the pair and the model. `shadings` are the costly ones to add. A map needs no `texts`."""
    about, pointers, sides = output.about, range(output.config.pointers), range(len(output.picks))
    heat, noise = sorted({*temperatures, output.temperature}), output.noise
    words = output.word_model() if texts else WordModel([[{}] * len(output.evidence(side)) for side in SIDES])
    heads = [output.at(pointer) for pointer in pointers[: 1 if output.config.shared_attention else None]]
    chance = output.at_random() if effects else np.zeros(1)
    low, high = about.written(chance.min()), about.written(chance.max())
    captions = {
        "map": about.map_key,
        "parts": f"{output.summary} With random pointers this pair gets from {low} to {high}.",
    }
    return {
        "subject": f"{caption} {about.name}",
        "caption": caption,
        "about": {name: getattr(about, name) for name in ("noun", "title", "unit", "cell")} | captions,
        "answer": {
            "numbers": list(numbers(output, before).items()),
            "reason": output.reason,
            "outline": _outline(output) if texts else [],
            # The view marks forced pointers itself, where no line has to move for it.
            "notes": [note for note in (*output.notes, *notes) if note and FORCED not in note],
            "quotes": [quote and quote.text for quote in output.reasoning.quotes],
            "cell": output.reasoning.cell(*map(output.evidence, SIDES)),
        },
        "reviews": [_reviews(output, side, words.texts[side]) for side in SIDES],
        "shown": [shown(output, side) for side in SIDES],
        "heads": list(map(_head, heads)),
        "gumbel": [noise[side, :, : len(output.evidence(side))] for side in sides],
        "replacement": output.replacement,
        "forced": [pointer in output.force for pointer in pointers],
        "stops": _stops(output, heat),
        "own": heat.index(output.temperature),
        "score": output.score,
        "noticeable": noticeable(output.scale),
        "effects": [output.effect_map(pointer) for pointer in pointers if effects],
        "words": {"kind": words.kind, "keys": [list(map(_keys, head)) for head in words.keys], "whole": words.whole},
        "shadings": {
            name: {"label": label, "values": output.shading(name, name in shadings)}
            for name, label in about.shadings.items()
            if texts
        },
        "waterfall": steps_of(output) if texts else None,
        "glossary": [("The verdict.", verdict)] * bool(verdict)
        + [("The map.", about.map_key), *about.glossary.items()],
    }
