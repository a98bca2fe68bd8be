"""An output as the data that the view draws. types.js describes it."""

import base64
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from mpcn.charts.labels import labels
from mpcn.charts.style import ACCENT, DOWN, NEUTRAL, PARTS, SIDE_COLOURS, UP, short
from mpcn.charts.waterfall import steps_of
from mpcn.data.sides import ITEM, USER
from mpcn.explain.output import Output
from mpcn.explain.parts import WordModel
from mpcn.explain.temperature import STOPS
from mpcn.wording import signed

SIDES = USER, ITEM


def encoded(content: dict[str, Any]) -> str:
    return msgspec.json.encode(content, enc_hook=lambda array: array.tolist()).decode()


def _keys(table: np.ndarray) -> dict[str, Any]:
    """Sixteen bits keep four digits, at a fifth of the size."""
    scale = float(np.abs(table).max(initial=1e-9)) / 32_767
    values = base64.b64encode(np.round(table / scale).astype("<i2").tobytes()).decode()
    return {"scale": scale, "width": table.shape[1], "values": values}


def numbers(output: Output, before: Output | None = None) -> dict[str, str]:
    written = output.about.written
    found = {output.about.headline: written(output.score)}
    if before:
        found |= {"Original": written(before.score), "Change": signed(round(output.score, 2) - round(before.score, 2))}
    return found | output.figures(before is not None)


def _cells(output: Output, picks: np.ndarray) -> list[list[int]]:
    """By pointer. Where only rows are picked, each is shown beside the column that matches it best."""
    if len(picks) > 1:
        return picks.T.tolist()
    return [[row, output.beside(pointer, row)] for pointer, row in enumerate(picks[USER].tolist())]


def _reviews(output: Output, side: int, texts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        text
        | {"label": "\n".join(label), "title": short(review.heading(side), 110), "closed": bool(closed)}
        | {"detail": " · ".join(filter(None, (f"{review.rating:g}★", review.date, "rated low, so unused" * closed)))}
        for review, label, closed, text in zip(
            output.evidence(side), labels(output, side), output.closed(side).tolist(), texts, strict=True
        )
    ]


def _answer(output: Output, before: Output | None, notes: Sequence[str]) -> dict[str, Any]:
    quotes = output.reasoning.quotes
    return {
        "numbers": list(numbers(output, before).items()),
        "reason": output.reason,
        "notes": [*output.notes, *filter(None, notes)],
        "quotes": [quote and quote.text for quote in quotes],
        "cell": output.quoted,
    }


def scene(
    output: Output,
    caption: str,
    *,
    before: Output | None = None,
    notes: Sequence[str] = (),
    temperatures: Sequence[float] = STOPS,
    shadings: Sequence[str] = (),
    effects: bool = True,
    texts: bool = True,
) -> dict[str, Any]:
    """`caption` names the pair and the model. `shadings` are the costly ones to add. A map needs no `texts`."""
    about, pointers, sides = output.about, range(output.config.pointers), range(len(output.picks))
    heat = sorted({*temperatures, output.temperature})
    picks, scores = (each[:, 0] for each in output.sample(np.array(heat), np.array([output.draw]), output.forced))
    scores[own := heat.index(output.temperature)] = output.score
    words = output.word_model() if texts else WordModel([[{}] * len(output.evidence(side)) for side in SIDES])
    heads = [output.at(pointer) for pointer in pointers[: 1 if output.config.shared_attention else None]]
    chance = output.at_random(50 if effects else 1)
    low, high = about.written(chance.min()), about.written(chance.max())
    return {
        "subject": f"{caption} {about.name}",
        "caption": caption,
        "about": {name: getattr(about, name) for name in ("noun", "title", "unit", "cell")}
        | {"map": f"{about.pointing} {about.map_key}"}
        | {"parts": f"{output.summary} With random pointers this pair gets from {low} to {high}."},
        "signed": about.signed,
        "colours": {
            "sides": SIDE_COLOURS,
            "parts": PARTS,
            "accent": ACCENT,
            "up": UP,
            "down": DOWN,
            "neutral": NEUTRAL,
        },
        "answer": _answer(output, before, notes),
        "reviews": [_reviews(output, side, words.texts[side]) for side in SIDES],
        "shown": [output.shown(side) for side in SIDES],
        "heads": [
            {"cells": head.affinity, "shades": head.shades, "terms": [head.logit_terms(side) for side in sides]}
            for head in heads
        ],
        "gumbel": [[output.gumbel(side, pointer) for pointer in pointers] for side in sides],
        "replacement": output.replacement,
        "forced": [pointer in output.force for pointer in pointers],
        "stops": [
            {
                "temperature": temperature,
                "score": about.written(score),
                "picks": picked,
                "cells": _cells(output, picked),
            }
            | {"change": signed(round(score, 2) - round(output.score, 2))}
            for temperature, picked, score in zip(heat, picks, scores.tolist(), strict=True)
        ],
        "own": own,
        "score": output.score,
        "noticeable": output.noticeable,
        "effects": [output.effect_map(pointer) for pointer in pointers if effects],
        "words": {"kind": words.kind, "keys": [list(map(_keys, head)) for head in words.keys], "whole": words.whole},
        "shadings": {
            name: {"label": label, "values": output.shading(name, name in shadings)}
            for name, label in about.shadings.items()
            if texts
        },
        "waterfall": steps_of(output) if texts else None,
        "glossary": list(output.glossary.items()),
    }
