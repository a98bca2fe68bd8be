"""The review map and the word map as figure files."""

from typing import Any

import altair as alt
import numpy as np

from mpcn.data import ITEM, USER
from mpcn.explain.parts import PointedReview, Pointer
from mpcn.view.figure import Figure, Rows, built_once, layer, template
from mpcn.view.style import DIVERGING, INK, NEUTRAL, PARTS, SEQUENTIAL, SIDE_COLOURS
from mpcn.wording import short

FEWEST_SLOTS = 8  # a map of one or two reviews keeps small cells
MARGIN = 0.16  # the bars' length, as a share of the map
LEAST_LOGIT_SPAN = 3.0  # odds of 20 to 1, so that a near tie looks like one
WIDE_MARGIN = 0.42  # for bars that are stacked from several terms
AXES = "Rows are the user's reviews and columns the item's, latest first."


@built_once
def _template(title: str, effect: bool = False) -> dict[str, Any]:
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
            legendX=0,
            legendY=alt.ExprRef("height + 16"),
            titleOrient="left",
            titleAnchor="middle",
            titleLimit=170,
            gradientLength=120,
            gradientThickness=9,
            tickCount=3,
        ),
    )
    cells = layer("cells").mark_rect(aria=False).encode(**area, fill=colour)
    label: dict[str, Any] = {"x": x, "y": y, "text": alt.Text("label:N"), "color": paint}
    legible = alt.ExprRef(f"datum.paint != '{INK}' || scale('x', 1) - scale('x', 0) > 9 ? 1 : 0")
    chart = alt.layer(
        layer("frame").mark_rect(opacity=0, aria=False).encode(**area, fill=colour),
        cells,
        layer("bars").mark_rect(aria=False).encode(**area, color=paint),
        layer("bands")
        .mark_rect(filled=False, aria=False)
        .encode(**area, stroke=alt.Stroke("paint:N", scale=None), strokeWidth=alt.StrokeWidth("weight:Q", scale=None)),
        layer("sources")
        .mark_point(fill="white", stroke="#222", strokeWidth=1.2, opacity=1, aria=False)
        .encode(
            x=x,
            y=y,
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
        layer("rows").mark_text(align="right", dx=-5, fontSize=11, limit=240).encode(**label),
        layer("columns")
        .mark_text(align="left", angle=293, dx=5, fontSize=11, limit=240, opacity=legible)
        .encode(**label),
        layer("titles")
        .mark_text(align="right", dx=-5, fontSize=11, fontWeight="bold")
        .encode(x=x, y=alt.Y("at:Q", scale=None), text=alt.Text("label:N"), color=paint),
    )
    return template(chart, 300)


def _box(side: int, along: tuple[float, float], across: tuple[float, float]) -> dict[str, float]:
    """A rectangle in a row (the user's side) or in a column."""
    (x, x2), (y, y2) = (along, across) if side == USER else (across, along)
    return {"x": float(x), "x2": float(x2), "y": float(y), "y2": float(y2)}


def _bars(terms: dict[str, np.ndarray], noise: np.ndarray, side: int, start: float, length: float) -> Rows:
    """Negative terms go left from a common zero, and the others go on from where those end."""
    values, stacked = np.array(list(terms.values())), len(terms) > 1
    logits = values.sum(0)
    if not stacked:  # a lone logit has no natural zero
        values = values - min(logits.min(), (logits + noise).min()) + 0.05 * LEAST_LOGIT_SPAN
    edges = np.vstack([np.zeros(len(logits)), values.clip(0).cumsum(0)]) + values.clip(max=0).sum(0)
    tips = edges[-1] + noise
    low, high = min(edges.min(), tips.min()), max(edges.max(), tips.max())
    unit = length / max(high - low, 1.0 if stacked else LEAST_LOGIT_SPAN)
    bars = []
    for slot, (own, tip) in enumerate(zip(edges.T.tolist(), tips.tolist(), strict=True)):
        paints = PARTS if stacked else (NEUTRAL,)
        pieces = [
            (ends, (0.14, 0.66 if stacked else 0.86), paint) for *ends, paint in zip(own, own[1:], paints, strict=False)
        ]
        pieces += [([own[0], 0], (0.7, 0.86), NEUTRAL), ([own[-1], tip], (0.43, 0.57), INK)]
        pieces += [([tip - length / unit / 120, tip + length / unit / 120], (0.08, 0.92), INK)] * stacked
        for (first, last), (top, foot), paint in pieces:
            if first != last:
                along = start + unit * (first - low), start + unit * (last - low)
                bars.append(_box(side, along, (slot + top, slot + foot)) | {"paint": paint})
    return bars


class _Canvas:
    """The cells and the labels of a map, with room in its margins for bars."""

    def __init__(self, values: np.ndarray, extremes: list[float], margins: tuple[float, float]) -> None:
        self.shape, self.margins = values.shape, margins
        self.data: dict[str, Rows] = {"bars": [], "bands": [], "marks": [], "sources": []}
        self.data["cells"] = [
            _box(USER, (column + 0.03, column + 0.97), (row + 0.03, row + 0.97))
            | {"row": row, "column": column, "value": float(value)}
            for (row, column), value in np.ndenumerate(values)
        ]
        across, down = (self._room(side) * (1.12 + margins[side]) for side in (USER, ITEM))
        self.data["frame"] = [_box(USER, (0, across), (0, down)) | {"value": float(value)} for value in extremes]

    def _room(self, side: int) -> int:
        return max(self.shape[1 - side], FEWEST_SLOTS)

    def margin(self, side: int) -> tuple[float, float]:
        """Where a side's bars start, and the longest that they may be."""
        return self.shape[1 - side] + self._room(side) * 0.02, self._room(side) * self.margins[side]

    def point(self, side: int, picks: list[int], forced: list[bool], pointer: int) -> None:
        end = sum(self.margin(side))
        for slot in dict.fromkeys(picks):
            band = {"paint": SIDE_COLOURS[side], "weight": 2.5 if slot == picks[pointer] else 0.9}
            self.data["bands"].append(_box(side, (0, end), (slot, slot + 1)) | band)
            numbers = ",".join(
                f"{number + 1}{'*' * forced[number]}" for number, pick in enumerate(picks) if pick == slot
            )
            at = end + self._room(side) * 0.015
            mark = {"label": numbers, "paint": SIDE_COLOURS[side], "side": side}
            self.data["marks"].append(_box(side, (at, at), (slot + 0.5, 0)) | mark)

    def dot(self, side: int, slot: int, other: int) -> None:
        cell = _box(side, (other + 0.5, 0), (slot + 0.5, 0))
        self.data["sources"].append(cell | {"size": (28, 110)[side]})

    def label(self, side: int, names: list[list[str]], picks: list[int]) -> None:
        self.data[("rows", "columns")[side]] = [
            _box(side, (0, 0), (slot + 0.5, 0))
            | {"label": f"{slot + 1} {short(name, 36)} {stars}"}
            | {"paint": SIDE_COLOURS[side] if slot in picks else INK}
            for slot, (name, stars) in enumerate(names)
        ]

    def title(self, shown: list[str], *above: tuple[str, str]) -> None:
        """The corner's lines, from the bottom up. `above` are (text, colour)."""
        lines = [(f"User: {shown[USER]} ↓", SIDE_COLOURS[USER]), (f"Item: {shown[ITEM]} →", SIDE_COLOURS[ITEM]), *above]
        self.data["titles"] = [
            {"x": 0.0, "at": -10 - 16 * line, "label": text, "paint": paint} for line, (text, paint) in enumerate(lines)
        ]


def _layers(scene: dict[str, Any], pointer: int, values: np.ndarray, extremes: list[float]) -> dict[str, Rows]:
    head, stop = scene["heads"][pointer % len(scene["heads"])], scene["stops"][scene["own"]]
    terms, sides, cell = list(head["terms"][USER]), range(len(stop["picks"])), stop["cells"][pointer]
    canvas = _Canvas(values, extremes, (WIDE_MARGIN if len(terms) > 1 else MARGIN, MARGIN if ITEM in sides else -0.1))
    for side, place in enumerate(cell):
        picks = stop["picks"][side].tolist() if side in sides else [place]
        canvas.label(side, [review["label"].split("\n") for review in scene["reviews"][side]], picks)
        if side in sides and place >= 0:
            noise = stop["temperature"] * scene["gumbel"][side][pointer]
            canvas.data["bars"] += _bars(head["terms"][side], noise, side, *canvas.margin(side))
            canvas.point(side, picks, scene["forced"], pointer)
            # Where only rows are picked, the dot is on the review that is shown beside the row.
            canvas.dot(
                side, place, np.take(head["cells"], place, side).argmax() if ITEM in sides else max(cell[ITEM], 0)
            )
    logits = np.concatenate([sum(head["terms"][side].values()) for side in sides])
    legend = [(f"{name} ▬", paint) for name, paint in zip(terms, PARTS, strict=False)][::-1]
    span = [(f"Logits {logits.min():z.1f} to {logits.max():z.1f}", NEUTRAL)]
    canvas.title(scene["shown"], *(legend if len(terms) > 1 else span))
    return canvas.data


def affinity_map(scene: dict[str, Any], pointer: int) -> Figure:
    head, about = scene["heads"][pointer % len(scene["heads"])], scene["about"]
    layers = _layers(scene, pointer, head["cells"], list(head["shades"]))
    return Figure(_template(about["cell"]), layers, f"Pointer {pointer + 1}. {AXES} {about['map']}")


def effect_map(scene: dict[str, Any], pointer: int) -> Figure:
    changes = scene["effects"][pointer] - scene["score"]
    limit = max(np.abs(changes).max(), 5 * scene["noticeable"])  # small effects stay pale
    layers = _layers(scene, pointer, changes, [-limit, limit])
    key = f"Pointer {pointer + 1}. {AXES} A cell is the change when the pointer is forced there."
    return Figure(_template(f"Change ({scene['about']['unit']})", True), layers, key)


MOST_WORDS = 100  # a side; more cannot be read
KEY = (
    "A word's attention is the softmax of its row's or column's mean, so stripes matter more than single cells. "
    f"Of a review with over {MOST_WORDS} words, the most attended are shown."
)


@built_once
def _word_template(rows: int) -> dict[str, Any]:
    # A word may repeat, so each is keyed by its place, and the label drops the key.
    def axis(title: str, colour: str, **more: Any) -> alt.Axis:
        return alt.Axis(
            title=title,
            titleColor=colour,
            labelExpr="slice(datum.value, 5)",
            labelFontSize=10,
            labelLimit=70,
            labelPadding=3,
            ticks=False,
            **more,
        )

    chart = (
        layer("cells")
        .mark_rect(aria=False)
        .encode(
            x=alt.X(
                "item:O", axis=axis("Item's review", SIDE_COLOURS[1], orient="top", labelAngle=-90, labelOverlap=True)
            ),
            y=alt.Y("user:O", axis=axis("User's review", SIDE_COLOURS[0], labelOverlap=False)),
            color=alt.Color(
                "value:Q",
                scale=alt.Scale(range=SEQUENTIAL, interpolate="rgb"),
                legend=alt.Legend(title="Word affinity", orient="bottom", gradientLength=140, gradientThickness=9),
            ),
        )
    )
    return template(chart, 12 * rows)


def word_map(pointer: Pointer) -> Figure | None:
    """None where a side is empty."""
    if not (pointer.user_review and pointer.item_review) or (values := pointer.word_affinity) is None:
        return None

    def shown(review: PointedReview) -> dict[int, str]:
        places = np.argsort([-(word.attention or 0) for word in review.words], kind="stable")[:MOST_WORDS]
        return {place: f"{place:05}{short(review.words[place].text, 30)}" for place in sorted(places)}

    user, item = shown(pointer.user_review), shown(pointer.item_review)
    cells = [{"user": user[i], "item": item[j], "value": float(values[i, j])} for i in user for j in item]
    return Figure(_word_template(len(user)), {"cells": cells}, KEY, width=max(200, 12 * len(item)))
