"""An explanation as a file: a figure, JSON or CSV."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from mpcn.data import ITEM, SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.output import Output
from mpcn.explain.parts import Contribution, PointedReview, Pointer
from mpcn.explain.scene import Detail, scene
from mpcn.explain.waterfall import legible, opened, steps_of
from mpcn.store.table import to_csv
from mpcn.view import maps
from mpcn.view.figure import Figure, layer
from mpcn.view.style import COLOURS, INK, NEUTRAL
from mpcn.wording import short

ROW_HEIGHT = 33


def waterfall(found: dict[str, Any], note: str = "") -> Figure:
    """Each step is a row: its value and its label, and under them its bar."""
    rows = [
        {"start": one["start"], "end": one["end"], "value": one["value"], "label": short(one["label"], 72)}
        | {"paint": COLOURS[one["paint"]], "side": COLOURS[one["side"]]}
        | {"row": row, "next": row + 1, "words": row + 0.26, "top": row + 0.52, "bottom": row + 0.92}
        for row, one in enumerate(found["steps"])
    ]
    across = alt.Scale(domain=[found["low"], found["high"]], nice=True)
    y = partial(alt.Y, axis=None, scale=alt.Scale(domain=[len(rows), 0], nice=False))
    x = alt.X("start:Q", title=found["unit"], scale=across).axis(tickCount=5, grid=False)
    paint, ink = alt.Color("paint:N", scale=None), alt.Color("side:N", scale=None)
    bars = layer("steps").encode(y=y("top:Q"), y2="bottom:Q")
    words = layer("steps").encode(y=y("words:Q"))
    stripes = layer("steps").transform_filter("datum.row % 2 == 0").encode(y=y("row:Q"), y2="next:Q")
    chart = alt.layer(
        stripes.mark_rect(color=NEUTRAL, opacity=0.09, aria=False),
        bars.mark_rect(aria=False).encode(x=x, x2="end:Q", color=paint),
        bars.mark_rule(strokeWidth=2, color=INK, aria=False).encode(x="end:Q"),
        words.mark_text(align="right", fontWeight="bold", fontSize=12, x=42).encode(text="value:N", color=paint),
        words.mark_text(align="left", fontSize=12, x=50).encode(text="label:N", color=ink),
    )
    return Figure(chart, {"steps": rows}, note, 480, len(rows) * ROW_HEIGHT)


FIGURES, FORMS = ("affinity", "effect", "words", "waterfall"), (".svg", ".png", ".pdf")
IDLE_KEY = "No word of the pointed review moves the score. This is what that review adds in other ways."
SHARED_KEY = "The words of the pointed review that the item's reviews use too, and what each adds to the score."


def _shared_words(output: Output, review: PointedReview) -> Figure:
    words = [Contribution("word", word.text.lower(), word.value) for word in review.words if word.value]
    whole = next(row for row in output.contributions if row.row == review.position and row.parts)
    average = [part for part in whole.parts if part.kind == "average"]
    unit = output.about.unit.title()
    if round(whole.value, 2) and any(part.kind == "word" for part in legible(words)):
        return waterfall(opened([*words, *average], output.scale, unit), SHARED_KEY)
    return waterfall(opened(output.rows_of(USER, review.position), output.scale, unit), IDLE_KEY)


def _figure(output: Output, kind: str, pointer: int) -> Figure | None:
    """None where a side has no review to draw."""
    picked = output.pointers[pointer]
    if kind == "waterfall":
        return waterfall(steps_of(output))
    if kind == "words" and (review := picked.user_review) and picked.word_affinity is None:
        return _shared_words(output, review)
    if kind == "words":
        return maps.word_map(picked)
    draw = maps.effect_map if kind == "effect" else maps.affinity_map
    return draw(scene(output, "", Detail(effects=kind == "effect")), pointer) if output.affinity.size else None


def figure_file(outputs: Iterable[Output], name: str, suffix: str, pointer: int, caption: str) -> bytes:
    offered = {output.about.prefix + kind: (output, kind) for output in outputs for kind in FIGURES}
    if name not in offered:
        raise MPCNError(f"This model has no figure called {name!r}. The figures are: {', '.join(offered)}.")
    if not 0 <= pointer < (pointers := offered[name][0].config.pointers):
        raise MPCNError(f"There is no such pointer. This model has {pointers}.")
    if (figure := _figure(*offered[name], pointer)) is None:
        raise MPCNError(f"This pair has no reviews or words to match, so {name} is empty. Save the waterfall instead.")
    caption += f", pointer {pointer + 1}" * (not name.endswith("waterfall"))
    return replace(figure, caption=caption).file(suffix)


def _own_maps(output: Output) -> list[Output]:
    """The output at each pointer, where each has an affinity map of its own."""
    return [] if output.config.shared_attention else [output.at(pointer) for pointer in range(output.config.pointers)]


def _dict(output: Output) -> dict[str, Any]:
    def named(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        """A contribution to a rating has its value under "stars" too."""
        found = dict(fields)
        found.pop("group")
        return found | ({"stars": found["value"]} if output.about.unit == "stars" else {})

    def reviews(pointer: Pointer) -> dict[str, Any]:
        return {f"{side}_review": one and asdict(one) for side, one in zip(SIDES, pointer.reviews, strict=True)}

    return {
        **output.numbers,
        **{name: getattr(output, name) for name in ("reason", "summary", "notes", "temperature", "draw")},
        "contributions": [asdict(row, dict_factory=named) for row in output.contributions],
        "pointers": [reviews(pointer) | {"forced": pointer.forced} for pointer in output.pointers],
        "force": [[pointer, *cell] for pointer, cell in sorted(output.force.items())],
        "logits": output.logits(USER).tolist(),
        "affinity": output.affinity.tolist(),
        "affinity_by_pointer": [own.affinity.tolist() for own in _own_maps(output)] or None,
    }


def to_dict(first: Output, *others: Output) -> dict[str, Any]:
    """The first output's keys stand at the top, and each other's under its name."""
    evidence = {
        name: [
            asdict(review) | {"logit": logit}
            for review, logit in zip(first.evidence(side), first.logits(side).tolist(), strict=True)
        ]
        for side, name in enumerate(SIDES)
    }
    return _dict(first) | {"evidence": evidence} | {other.about.name: _dict(other) for other in others}


def _cells(name: str, output: Output) -> list[tuple]:
    users, items = output.evidence(USER), output.evidence(ITEM)
    return [
        (name, users[row].label, items[column].label, cell)
        for (row, column), cell in np.ndenumerate(output.affinity.astype(float))
    ]


def _rows(output: Output) -> list[tuple]:
    rows: list[tuple] = []
    for row in output.contributions:
        rows.append(("contribution", row.label, "", row.value))
        rows += [("contribution_part", row.label, part.label, part.value) for part in row.parts]
    for number, pointer in enumerate(output.pointers, 1):
        for side, review in zip(SIDES, pointer.reviews, strict=True):
            words = [word for word in review.words if word.attention is not None] if review else []
            rows += [("attention", f"pointer {number}, {side}", word.text, word.attention) for word in words]
    rows += _cells("affinity", output)
    for number, own in enumerate(_own_maps(output)[1:], 2):
        rows += _cells(f"affinity_pointer_{number}", own)
    numbers = [(output.about.name, name, "", value) for name, value in output.numbers.items()]
    return numbers + [(output.about.prefix.replace("-", "_") + name, *rest) for name, *rest in rows]


def to_long_csv(outputs: Iterable[Output], originals: dict[str, float], about: dict[str, str | None]) -> str:
    """One number a row; the first column says which table it belongs to. `originals` are by output."""
    rows: list[tuple] = []
    for output in outputs:
        name = output.about.name
        rows += _rows(output) + [(name, "original", "", originals[name]) for _ in originals.keys() & {name}]
        for pointer, (row, column) in sorted(output.force.items()):
            rows.append(("forced", f"{name}, pointer {pointer + 1}", f"row {row + 1}, column {column + 1}", 1))
    rows += [("about", name, text, np.nan) for name, text in about.items() if text]
    ids = [id_ for id_ in map(about.get, SIDES) if id_]
    return to_csv(pd.DataFrame(rows, columns=["table", "row", "column", "value"]), ids)
