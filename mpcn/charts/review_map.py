"""Review by review: the affinity map and the effect map, with each pointer as a row band and a column band."""

from typing import Any

import altair as alt
import numpy as np

from mpcn.charts.figure import Figure, Rows, built_once, layer, template
from mpcn.charts.labels import labels
from mpcn.charts.style import DIVERGING, INK, NEUTRAL, PARTS, SEQUENTIAL, SIDE_COLOURS, short
from mpcn.data.sides import ITEM, USER
from mpcn.explain.output import Output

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


def _bars(output: Output, side: int, pointer: int, start: float, length: float) -> Rows:
    """Negative terms go left from a common zero, and the others go on from where those end."""
    terms, logits, noise = output.logit_terms(side), output.logits(side), output.noise(side, pointer)
    values, stacked = np.array(list(terms.values())), len(terms) > 1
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

    def label(self, side: int, names: list[tuple[str, str]], picks: list[int]) -> None:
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


def _layers(output: Output, pointer: int, values: np.ndarray, extremes: list[float]) -> dict[str, Rows]:
    terms, sides = list(output.logit_terms(USER)), range(len(output.picks))
    margins = WIDE_MARGIN if len(terms) > 1 else MARGIN, MARGIN if ITEM in sides else -0.1
    canvas = _Canvas(values, extremes, margins)
    for side, review in enumerate(output.pointers[pointer].reviews):
        picks = [] if not review else output.picks[side].tolist() if side in sides else [review.position]
        canvas.label(side, labels(output, side), picks)
        if not review:  # every review on this side is closed
            continue
        if side in sides:
            canvas.data["bars"] += _bars(output, side, pointer, *canvas.margin(side))
            canvas.point(side, picks, [one.forced for one in output.pointers], pointer)
            canvas.dot(side, review.position, int(np.take(output.affinity, review.position, side).argmax()))
        else:  # the row's dot is on the review that is shown beside it
            canvas.data["sources"].clear()
            canvas.dot(USER, output.picks[USER, pointer], review.position)
    logits = np.concatenate([output.logits(side) for side in sides])
    legend = [(f"{name} ▬", paint) for name, paint in zip(terms, PARTS, strict=False)][::-1]
    span = [(f"Logits {logits.min():z.1f} to {logits.max():z.1f}", NEUTRAL)]
    canvas.title([output.shown(USER), output.shown(ITEM)], *(legend if len(terms) > 1 else span))
    return canvas.data


def _key(output: Output, pointer: int) -> str:
    return f"Pointer {pointer + 1}. {AXES} {output.about.pointing} {output.about.map_key}"


def affinity_map(output: Output, pointer: int) -> Figure | None:
    """None where a side is empty."""
    output = output.at(pointer)
    if not output.affinity.size:
        return None
    layers = _layers(output, pointer, output.affinity, list(output.shades))
    return Figure(_template(output.about.cell), layers, _key(output, pointer))


def effect_map(output: Output, pointer: int) -> Figure | None:
    output, about = output.at(pointer), output.about
    if not (changes := output.effect_map(pointer) - output.score).size:
        return None
    limit = max(np.abs(changes).max(), 5 * output.noticeable)  # small effects stay pale
    layers = _layers(output, pointer, changes, [-limit, limit])
    key = f"Pointer {pointer + 1}. {AXES} A cell is the change when the pointer is forced there."
    return Figure(_template(f"Change in {about.name} ({about.unit})", True), layers, key)
