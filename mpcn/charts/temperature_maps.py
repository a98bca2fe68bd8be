"""What temperature_maps.js draws. Every number is the model's, worked out here; the browser only chooses among them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mpcn.charts.style import NEUTRAL, SEQUENTIAL, SIDE_COLOURS, short
from mpcn.data.sides import ITEM, USER
from mpcn.explain.output import Output
from mpcn.explain.temperature import Sweep
from mpcn.wording import signed

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
STYLE = Path(__file__).with_suffix(".css").read_text("utf-8")


def _key(swept: Sweep, pointer: int) -> str:
    left = ", given what the earlier pointers took" * (pointer > 0 and not swept.replacement)
    return (
        f"Rows are the user's reviews and columns the item's, named by topic. {swept.about.pointing} "
        f"Outlines and numbers mark the "
        f"pointers' picks. A bar is the chance, from 0 to 100%, that pointer {pointer + 1} takes that review{left}. "
        "All the maps share one draw of the noise, so only T differs between them."
    )


def maps(
    output: Output, sweep: Sweep, topics: Sequence[Sequence[str]], pointer: int, beside: Sequence[float]
) -> dict[str, Any]:
    """The slider stops at each of the sweep's temperatures, the first of which is 0. Those `beside` get small maps."""
    about, values = output.about, output.at(pointer).affinity.astype(float)
    low, high = output.at(pointer).shades
    chances = [sweep.chances(side, pointer).round(4).tolist() for side in range(len(sweep.logits))]
    scores = sweep.scores.tolist()
    stops = [
        {
            "temperature": temperature,
            "label": f"T = {temperature:g}",
            "score": about.written(scores[stop]),
            "change": signed(round(scores[stop], 2) - round(scores[0], 2)),
            "picks": sweep.picks[stop].tolist(),
            "chances": [side[stop] for side in chances],
        }
        for stop, temperature in enumerate(sweep.temperatures.tolist())
    ]
    reviews = [
        [
            {
                "topic": short(topic, 19),
                "about": f"{short(review.label, 50)}, {review.rating:g}★: {short(review.text, 200)}",
            }
            for review, topic in zip(output.evidence(side), topics[side], strict=True)
        ]
        for side in (USER, ITEM)
    ]
    return {
        "output": about.name.title(),
        "name": about.noun.capitalize(),
        "shade": f"{about.cell}, {low:z.2f} to {high:z.2f}",
        "key": _key(sweep, pointer),
        "cells": ((values - low) / (high - low)).round(2).tolist(),
        "reviews": reviews,
        "pointer": pointer,
        "stops": stops,
        "start": sweep.place(sweep.own),
        "beside": [sweep.place(temperature) for temperature in beside],
        "colours": {"sides": SIDE_COLOURS, "cell": SEQUENTIAL[-1], "bar": NEUTRAL},
    }
