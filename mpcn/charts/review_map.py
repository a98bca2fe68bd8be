"""Review by review: the affinity map and the effect map, with each pointer as a row band and a column band."""

from typing import Any

import altair as alt
import numpy as np

from mpcn.charts.figure import Figure, Rows, built_once, layer, template
from mpcn.charts.style import DIVERGING, INK, NEUTRAL, SEQUENTIAL, SIDE_COLOURS, short
from mpcn.data.sides import ITEM, USER
from mpcn.explain.explanation import Explanation
from mpcn.explain.review import Review
from mpcn.explain.waterfall import noticeable
from mpcn.wording import counted

FEWEST_SLOTS = 8  # a map of one or two reviews keeps small cells
MARGIN = 0.16  # the bars' length, as a share of the map
LEAST_LOGIT_SPAN = 3.0  # odds of 20 to 1, so that a near tie looks like one
KEY = (
    "Rows are the user's reviews and columns the item's, latest first. Each numbered pointer takes a row and a "
    "column (* if forced), preferring those with the highest logit, which is a review's highest affinity. The grey "
    "bars show the logits, counted from the lowest; a thin line adds the noise, if there is any. The dot marks the "
    "best cell of the picked row, and the diamond that of the picked column."
)


@built_once
def map_template(title: str, effect: bool = False) -> dict[str, Any]:
    x = alt.X("x:Q", axis=None, scale=alt.Scale(nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(nice=False, reverse=True))
    area: dict[str, Any] = {"x": x, "x2": alt.X2("x2:Q"), "y": y, "y2": alt.Y2("y2:Q")}
    paint = alt.Color("paint:N", scale=None)
    colour = alt.Fill(
        "value:Q",
        scale=alt.Scale(range=DIVERGING if effect else SEQUENTIAL, interpolate="rgb"),
        legend=alt.Legend(
            title=title,
            orient="none",
            direction="horizontal",
            legendX=-70,  # under the row labels too, so that it fits on a phone
            legendY=alt.ExprRef("height + 16"),
            titleOrient="left",
            titleAnchor="middle",
            titleLimit=170,
            gradientLength=120,
            gradientThickness=9,
            tickCount=3,
        ),
    )
    tooltip = [
        alt.Tooltip("value:Q", title=title, format=".3f"),
        *([alt.Tooltip("rating:Q", title="Rating", format=".3f")] if effect else []),
        alt.Tooltip("user:N", title="User's review"),
        alt.Tooltip("item:N", title="Item's review"),
    ]
    # `click` changes after each click, so that the same cell can be chosen twice running.
    select = alt.selection_point(name="cell", fields=["row", "column", "click"], toggle=False)
    cells = (
        layer("cells")
        .transform_lookup("row", alt.LookupData(alt.NamedData("rows"), "position", ["about"]), as_=["user"])
        .transform_lookup("column", alt.LookupData(alt.NamedData("columns"), "position", ["about"]), as_=["item"])
        .mark_rect(cursor="pointer", aria=False)
        .encode(**area, fill=colour, tooltip=tooltip)
        .add_params(select)
    )
    label: dict[str, Any] = {
        "x": x,
        "y": y,
        "text": alt.Text("label:N"),
        "tooltip": alt.Tooltip("about:N"),
        "color": paint,
    }
    limit = alt.ExprRef("padding.left > 100 ? 108 : 240")  # a file has no fixed margin to fit
    legible = alt.ExprRef(f"datum.paint != '{INK}' || scale('x', 1) - scale('x', 0) > 9 ? 1 : 0")
    chart = alt.layer(
        layer("frame").mark_rect(opacity=0, aria=False).encode(**area, fill=colour),
        cells,
        layer("bars").mark_rect(aria=False).encode(**area, color=paint, tooltip=alt.Tooltip("about:N")),
        layer("bands")
        .mark_rect(filled=False, aria=False)
        .encode(**area, stroke=alt.Stroke("paint:N", scale=None), strokeWidth=alt.StrokeWidth("weight:Q", scale=None)),
        layer("sources")
        .mark_point(fill="white", stroke="#222", strokeWidth=1.2, opacity=1, aria=False)
        .encode(
            x=x,
            y=y,
            shape=alt.Shape("shape:N", scale=None),
            size=alt.Size("size:Q", scale=None),
            order=alt.Order("size:Q", sort="descending"),
        ),
        layer("marks")
        .mark_text(
            fontSize=11,
            fontWeight="bold",
            aria=False,
            align=alt.ExprRef("datum.side ? 'center' : 'left'"),
            baseline=alt.ExprRef("datum.side ? 'top' : 'middle'"),
        )
        .encode(x=x, y=y, text=alt.Text("label:N"), color=paint),
        layer("rows").mark_text(align="right", dx=-5, fontSize=11, limit=limit).encode(**label),
        layer("columns")
        .mark_text(align="left", angle=293, dx=5, fontSize=11, limit=limit, opacity=legible)
        .encode(**label),
        layer("titles")
        .mark_text(align="right", dx=-5, fontSize=11, fontWeight="bold")
        .encode(x=x, y=alt.Y("at:Q", scale=None), text=alt.Text("label:N"), color=paint),
    )
    return template(chart, 430, left=122, top=104, right=8, bottom=50)


def box(side: int, along: tuple[float, float], across: tuple[float, float]) -> dict[str, float]:
    """A rectangle in a row (the user's side) or in a column."""
    (x, x2), (y, y2) = (along, across) if side == USER else (across, along)
    return {"x": float(x), "x2": float(x2), "y": float(y), "y2": float(y2)}


def _about(review: Review) -> str:
    return f"{short(review.label, 50)}, {review.rating:g}★, {review.date or 'no date'}: {short(review.text, 260)}"


def _margin(explanation: Explanation, side: int, pointer: int, start: float, length: float) -> Rows:
    logits, noise = explanation.logits(side), explanation.noise(side, pointer)
    both = np.concatenate([logits, logits + noise])

    def place(value: float) -> float:
        return start + length * (0.05 + 0.95 * (value - both.min()) / max(np.ptp(both), LEAST_LOGIT_SPAN))

    bars = []
    for slot, (logit, extra) in enumerate(zip(logits.tolist(), noise.tolist(), strict=True)):
        text = f"Logit {logit:.3f}" + (f", noise {extra:+.3f}, together {logit + extra:.3f}" if extra else "")
        bars.append(box(side, (start, place(logit)), (slot + 0.2, slot + 0.8)) | {"paint": NEUTRAL, "about": text})
        if extra:
            span = place(logit), place(logit + extra)
            bars.append(box(side, span, (slot + 0.43, slot + 0.57)) | {"paint": INK, "about": text})
    return bars


class Canvas:
    """The cells and the labels of a map, with room in its margins for bars."""

    def __init__(self, values: np.ndarray, extremes: list[float], click: int, margins: tuple[float, float]) -> None:
        self.shape, self.margins = values.shape, margins
        self.data: dict[str, Rows] = {"bars": [], "bands": [], "marks": [], "sources": []}
        self.data["cells"] = [
            box(USER, (column + 0.03, column + 0.97), (row + 0.03, row + 0.97))
            | {"row": row, "column": column, "click": click, "value": float(value)}
            for (row, column), value in np.ndenumerate(values)
        ]
        across, down = (self._room(side) * (1.12 + margins[side]) for side in (USER, ITEM))
        self.data["frame"] = [box(USER, (0, across), (0, down)) | {"value": float(value)} for value in extremes]

    def _room(self, side: int) -> int:
        return max(self.shape[1 - side], FEWEST_SLOTS)

    def margin(self, side: int) -> tuple[float, float]:
        """Where a side's bars start, and the longest that they may be."""
        return self.shape[1 - side] + self._room(side) * 0.02, self._room(side) * self.margins[side]

    def point(self, side: int, picks: list[int], forced: list[bool], pointer: int) -> None:
        end = sum(self.margin(side))
        for slot in dict.fromkeys(picks):
            band = {"paint": SIDE_COLOURS[side], "weight": 2.5 if slot == picks[pointer] else 0.9}
            self.data["bands"].append(box(side, (0, end), (slot, slot + 1)) | band)
            numbers = ",".join(
                f"{number + 1}{'*' * forced[number]}" for number, pick in enumerate(picks) if pick == slot
            )
            at = end + self._room(side) * 0.015
            mark = {"label": numbers, "paint": SIDE_COLOURS[side], "side": side}
            self.data["marks"].append(box(side, (at, at), (slot + 0.5, 0)) | mark)

    def dot(self, side: int, slot: int, other: int) -> None:
        cell = box(side, (other + 0.5, 0), (slot + 0.5, 0))
        self.data["sources"].append(cell | {"shape": ("circle", "diamond")[side], "size": (28, 110)[side]})

    def label(self, side: int, reviews: list[Review], topics: list[str], picks: list[int]) -> None:
        self.data[("rows", "columns")[side]] = [
            box(side, (0, 0), (slot + 0.5, 0))
            | {"position": slot, "label": f"{slot + 1} {short(topic, 40)}", "about": _about(review)}
            | {"paint": SIDE_COLOURS[side] if slot in picks else INK}
            for slot, (review, topic) in enumerate(zip(reviews, topics, strict=True))
        ]

    def title(self, shown: list[str], *above: tuple[str, str]) -> None:
        """The corner's lines, from the bottom up. `above` are (text, colour)."""
        lines = [(f"User: {shown[USER]} ↓", SIDE_COLOURS[USER]), (f"Item: {shown[ITEM]} →", SIDE_COLOURS[ITEM]), *above]
        self.data["titles"] = [
            {"x": 0.0, "at": -10 - 16 * line, "label": text, "paint": paint} for line, (text, paint) in enumerate(lines)
        ]


def _layers(
    explanation: Explanation, pointer: int, values: np.ndarray, extremes: list[float], click: int
) -> dict[str, Rows]:
    canvas = Canvas(values, extremes, click, (MARGIN, MARGIN))
    for cell in canvas.data["cells"]:
        cell["rating"] = explanation.rating + cell["value"]
    for side, picks in enumerate(explanation.picks.tolist()):
        canvas.data["bars"] += _margin(explanation, side, pointer, *canvas.margin(side))
        canvas.point(side, picks, [one.forced for one in explanation.pointers], pointer)
        canvas.dot(side, picks[pointer], int(np.take(explanation.affinity, picks[pointer], side).argmax()))
        canvas.label(side, explanation.evidence(side), explanation.topics(side), picks)
    logits = np.concatenate([explanation.logits(USER), explanation.logits(ITEM)])
    span = f"Logits {logits.min():z.1f} to {logits.max():z.1f}", NEUTRAL
    canvas.title([explanation.shown(USER), explanation.shown(ITEM)], span)
    return canvas.data


def affinity_map(explanation: Explanation, pointer: int, click: int = 0) -> Figure:
    """Both sides must have evidence."""
    explanation = explanation.at(pointer)
    values = explanation.affinity
    row, column = explanation.picks[:, pointer].tolist()
    text = (
        f"Affinity of {counted(len(values), 'review')} by the user to {values.shape[1]} of the item, from "
        f"{values.min():.2f} to {values.max():.2f}. Pointer {pointer + 1} takes row {row + 1} and column {column + 1}."
    )
    # At least one unit of logit, so that differences too small to sway a pointer do not look strong.
    extremes = [values.min(), max(values.max(), values.min() + 1)]
    return Figure(
        "affinity", text, map_template("Affinity"), _layers(explanation, pointer, values, extremes, click), KEY
    )


def effect_figure(explanation: Explanation, pointer: int, ratings: np.ndarray, click: int = 0) -> Figure:
    explanation = explanation.at(pointer)
    changes = ratings - explanation.rating
    limit = max(np.abs(changes).max(), 5 * noticeable(explanation.scale))  # small effects stay pale
    text = f"Forcing pointer {pointer + 1} to each cell gives ratings from {ratings.min():.2f} to {ratings.max():.2f}."
    return Figure(
        "effect",
        text,
        map_template("Change in rating (stars)", True),
        _layers(explanation, pointer, changes, [-limit, limit], click),
        KEY,
    )
