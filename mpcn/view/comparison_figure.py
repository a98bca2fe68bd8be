"""Two models on one pair, as one figure: for each, its map, the words that it attends to, and its sum."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import altair as alt

from mpcn.explain.output import Output
from mpcn.explain.parts import ALMOST_EVEN, PointedReview
from mpcn.view import maps
from mpcn.view.figure import Figure, joined, layer
from mpcn.view.style import SIDE_COLOURS
from mpcn.view.waterfall import waterfall
from mpcn.wording import short

NAMED_WORDS = 6
LINE_HEIGHT = 16


def _attended(review: PointedReview) -> str:
    words = sorted(review.words, key=lambda word: -(word.times_uniform or 0))
    standing_out = (word.text for word in words if (word.times_uniform or 0) >= ALMOST_EVEN)
    named = list(dict.fromkeys(short(word.lower(), 16) for word in standing_out if any(map(str.isalnum, word))))
    return f"Most attention: {', '.join(named[:NAMED_WORDS])}" if named else "Attention is almost even"


def _words(output: Output, pointer: int) -> Figure:
    lines = []
    for side, review in enumerate(output.pointers[pointer].reviews):
        if review:
            heading = f"Pointer {pointer + 1}: {short(review.heading(side), 70)}"
            lines.append({"text": heading, "paint": SIDE_COLOURS[side]})
            lines.append({"text": _attended(review), "paint": "black"})
    rows = [line | {"y": LINE_HEIGHT * (place + 0.5)} for place, line in enumerate(lines)]
    text = layer("lines").mark_text(align="left", x=0, y=alt.ExprRef("datum.y"), fontSize=12)
    chart = text.encode(text="text:N", color=alt.Color("paint:N", scale=None))
    return Figure(chart.properties(width=480, height=4 * LINE_HEIGHT), {"lines": rows}, "")


def _sum(scene: dict[str, Any]) -> dict[str, Any]:
    """The page's rows, as the steps of a waterfall."""
    ledger = scene["ledger"]
    levels = ledger["levels"]

    def step(label: str, value: str, start: float, end: float) -> dict[str, Any]:
        paint = "ink" if start == end else "up" if end > start else "down"
        return {"label": label, "value": value, "start": start, "end": end, "paint": paint, "side": "ink"}

    moves = [step(row["name"], row["value"], *ends) for row, ends in zip(ledger["rows"], pairwise(levels), strict=True)]
    first = step("Average rating", ledger["start"], levels[0], levels[0])
    last = step(scene["about"]["title"], scene["run"]["score"], levels[-1], levels[-1])
    return {"steps": [first, *moves, last], "low": ledger["axis"][0], "high": ledger["axis"][1], "unit": "Stars"}


def _column(drawn: dict[str, Any], outputs: Sequence[Output], model: int, pointer: int) -> Figure:
    output = outputs[model]
    scene = drawn["scenes"][model]
    parts = [_words(output, pointer), waterfall(_sum(scene))]
    if output.affinity.size:
        axes = [[review | {"place": review["places"][model]} for review in axis] for axis in drawn["axes"]]
        parts.insert(0, maps.affinity_map(scene, pointer, axes))
    heading = f"{short(drawn['labels'][model], 50)} predicts {scene['run']['score']}"
    title = alt.Title(heading, subtitle=drawn["descriptions"][model], anchor="start", fontSize=15)
    return joined("vconcat", parts, title=title.to_dict())


def comparison_figure(drawn: dict[str, Any], outputs: Sequence[Output], pointers: Sequence[int]) -> Figure:
    columns = [_column(drawn, outputs, model, pointer) for model, pointer in enumerate(pointers)]
    key = " ".join([drawn["sentence"], maps.AXES, *drawn["notes"], outputs[0].about.map_key])
    return replace(joined("hconcat", columns), key=key, columns=230)
