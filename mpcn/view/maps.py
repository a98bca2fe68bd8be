"""The review map and the word map as figure files."""

from typing import Any

import altair as alt
import numpy as np

from mpcn.data import ITEM, USER
from mpcn.explain.parts import Pointer
from mpcn.view.figure import Figure, Rows, layer
from mpcn.view.style import DIVERGING, INK, PARTS, SEQUENTIAL, SIDE_COLOURS
from mpcn.wording import short

Axes = list[Rows]  # by side: each review's name, stars and place in the evidence, or -1 if this model does not read it
Layers = dict[str, Rows]
DOT = 28  # a marker's area, in square points
RING = 110
FEWEST_SLOTS = 8  # a map of one or two reviews keeps small cells
MARGIN = 0.16  # the bars' length, as a share of the map
LEAST_LOGIT_SPAN = 3.0  # odds of 20 to 1, so that a near tie looks like one
WIDE_MARGIN = 0.42  # for bars that are stacked from several terms
AXES = "Rows are the user's reviews and columns the item's, latest first."
MOST_WORDS = 100  # a side; more cannot be read
WORDS_KEY = (
    "A word's attention is the softmax of its row's or column's mean, so stripes matter more than single cells. "
    f"Of a review with over {MOST_WORDS} words, the most attended are shown."
)
# How text stands, by side: a review's name before its row or above its column, and its pointers' numbers after it.
_NAMES = ({"align": "right", "dx": -5}, {"align": "left", "dx": 5, "angle": 293})
_NUMBERS = ({"align": "left", "dx": 4, "fontWeight": "bold"}, {"align": "center", "dy": 9, "fontWeight": "bold"})
_PLAIN = {"dx": 0, "dy": 0, "angle": 0, "fontWeight": "normal"}


def _box(side: int, along: tuple[float, float], across: tuple[float, float]) -> dict[str, float]:
    """A rectangle in a row (the user's side) or in a column."""
    (x, x2), (y, y2) = (along, across) if side == USER else (across, along)
    return {"x": float(x), "x2": float(x2), "y": float(y), "y2": float(y2)}


def _bars(
    terms: dict[str, np.ndarray],
    noise: np.ndarray,
    side: int,
    slots: np.ndarray,
    room: tuple[float, float],
    least: float,
) -> Rows:
    """Each logit's terms end to end, and then its noise. The full length stands for `least` logits or more."""
    start, length = room
    edges = np.vstack([np.zeros(len(noise)), *terms.values()]).cumsum(0)
    tips = edges[-1] + noise
    low = min(0, tips.min())
    unit = length / max(max(edges.max(), tips.max()) - low, least)
    bars = []
    for slot, own, tip in zip(slots.tolist(), edges.T.tolist(), tips.tolist(), strict=True):
        pieces = [(ends, (0.14, 0.86), paint) for *ends, paint in zip(own, own[1:], PARTS, strict=False)]
        pieces += [([own[-1], tip], (0.43, 0.57), INK), ([tip, tip + length / unit / 60], (0.08, 0.92), INK)]
        for (first, last), (top, foot), paint in pieces:
            if first != last:
                along = start + unit * (first - low), start + unit * (last - low)
                bars.append(_box(side, along, (slot + top, slot + foot)) | {"paint": paint})
    return bars


def _text(side: int, along: float, slot: float, label: str, paint: str, style: dict[str, Any]) -> dict[str, Any]:
    return _box(side, (along, along), (slot, slot)) | {"label": label, "paint": paint} | _PLAIN | style


def _grid(values: np.ndarray, names: list[list[str]], picks: list[list[int]], corner: list[str]) -> dict[str, Rows]:
    """A map's layers: its cells, the names of its rows and columns, and in the corner what each side holds."""
    cells = [
        _box(USER, (column + 0.03, column + 0.97), (row + 0.03, row + 0.97)) | {"value": float(value)}
        for (row, column), value in np.ndenumerate(values)
        if not np.isnan(value)
    ]
    texts = [
        _text(side, 0, slot + 0.5, name, SIDE_COLOURS[side] if slot in picks[side] else INK, _NAMES[side])
        for side in (USER, ITEM)
        for slot, name in enumerate(names[side])
    ]
    texts += [_corner(side, f"{corner[side]} {arrow}", SIDE_COLOURS[side]) for side, arrow in enumerate("↓→")]
    return {"cells": cells, "texts": texts, "bars": [], "bands": [], "dots": []}


def _corner(line: int, label: str, paint: str) -> dict[str, Any]:
    """Lines count from the bottom up."""
    return _text(USER, 0, 0, label, paint, _NAMES[USER] | {"dy": -10 - 16 * line, "fontWeight": "bold"})


def _chart(size: list[float], title: str, colours: list[str], extremes: list[float]) -> Any:
    """Draws the layers of `_grid`. `size` is its width and height, counted in cells."""
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, size[0]], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[size[1], 0], nice=False))
    area: dict[str, Any] = {"x": x, "x2": "x2:Q", "y": y, "y2": "y2:Q"}
    shades = alt.Scale(
        domain=np.linspace(extremes[0], extremes[-1], 3).tolist(), range=colours, interpolate="rgb", clamp=True
    )
    legend = alt.Legend(title=title, orient="bottom", gradientLength=140, gradientThickness=9, tickCount=3)
    paint = alt.Color("paint:N", scale=None)
    style = {name: alt.ExprRef(f"datum.{name}") for name in (*_PLAIN, "align")}
    outline: dict[str, Any] = {"stroke": alt.ExprRef("datum.paint"), "strokeWidth": alt.ExprRef("datum.weight")}
    dots = layer("dots").mark_point(fill="white", stroke="#222", opacity=1, size=alt.ExprRef("datum.size"))
    return alt.layer(
        layer("cells").mark_rect(aria=False).encode(**area, fill=alt.Fill("value:Q", scale=shades, legend=legend)),
        layer("bars").mark_rect(aria=False).encode(**area, color=paint),
        layer("bands").mark_rect(filled=False, aria=False, **outline).encode(**area),
        dots.encode(x=x, y=y),
        layer("texts").mark_text(fontSize=11, **style).encode(x=x, y=y, text="label:N", color=paint),  # type: ignore[arg-type]
    )


def _own_axes(scene: dict[str, Any]) -> Axes:
    return [[review | {"place": place} for place, review in enumerate(reviews)] for reviews in scene["reviews"]]


def _margin(scene: dict[str, Any], pointer: int, side: int, slots: np.ndarray, start: float, length: float) -> Rows:
    """A bar for each review's logit. `slots` says where each review is drawn."""
    terms = _head(scene, pointer)["terms"][side]
    if scene["about"]["unit"] == "stars":  # a rating's terms have no natural zero
        terms = {name: term - term.min() for name, term in terms.items()}
    noise = scene["run"]["temperature"] * scene["gumbel"][side][pointer]
    least = LEAST_LOGIT_SPAN if len(scene["gumbel"]) > 1 else 1
    return _bars(terms, noise, side, slots, (start, length), least)


def _draw_picks(data: Layers, scene: dict[str, Any], pointer: int, side: int, slots: np.ndarray, end: float) -> None:
    """Each pick is a band, with its pointers' numbers at its end."""
    picks = scene["run"]["picks"][side].tolist()
    colour = SIDE_COLOURS[side]
    for review in dict.fromkeys(picks):
        slot = slots[review]
        band = {"paint": colour, "weight": 2.5 if review == picks[pointer] else 0.9}
        data["bands"].append(_box(side, (0, end), (slot, slot + 1)) | band)
        numbers = [f"{at + 1}{'*' if scene['forced'][at] else ''}" for at, pick in enumerate(picks) if pick == review]
        data["texts"].append(_text(side, end, slot + 0.5, ",".join(numbers), colour, _NUMBERS[side]))


def _dots(scene: dict[str, Any], pointer: int, slots: list[np.ndarray]) -> Rows:
    """The cell that gave each pick its logit or, where only rows are picked, the review shown beside the row."""
    head = _head(scene, pointer)
    row, column = scene["run"]["cells"][pointer]
    if row < 0:
        return []
    if len(scene["gumbel"]) == 1:
        marked = [(row, max(column, 0), DOT)]
    elif head["maxima"]:
        marked = [(head["cells"][:, column].argmax(), column, RING), (row, head["cells"][row].argmax(), DOT)]
    else:
        marked = []
    return [
        {"x": float(slots[ITEM][column] + 0.5), "y": float(slots[USER][row] + 0.5), "size": size}
        for row, column, size in marked
    ]


def _head(scene: dict[str, Any], pointer: int) -> dict[str, Any]:
    return scene["heads"][pointer % len(scene["heads"])]


def _review_map(scene: dict[str, Any], pointer: int, values: np.ndarray, axes: Axes, key: str, *shading: Any) -> Figure:
    """On each side that pointers pick on, the picks are bands, and the margin has a bar for each logit."""
    head = _head(scene, pointer)
    run = scene["run"]
    places = [np.array([review["place"] for review in axis]) for axis in axes]
    slots = [np.argsort(own)[(own < 0).sum() :] for own in places]
    spread = np.full([len(axis) for axis in axes], np.nan)
    spread[np.ix_(*slots)] = values

    names = [
        [f"{slot} {short(review['name'], 60)} {review['stars']}★" for slot, review in enumerate(axis, 1)]
        for axis in axes
    ]
    shown = [*run["picks"].tolist(), [run["cells"][pointer][ITEM]]][:2]
    picked = [[slots[side][pick] for pick in picks if pick >= 0] for side, picks in enumerate(shown)]
    read = [f"{len(reviews)} of {count:,}" for reviews, count in zip(scene["reviews"], scene["counts"], strict=True)]
    data = _grid(spread, names, picked, [f"User: {read[USER]}", f"Item: {read[ITEM]}"])

    size = [float(max(count, FEWEST_SLOTS)) for count in spread.shape[::-1]]
    is_wide = len(head["terms"][USER]) > 1 or "places" in axes[USER][0]  # maps that share axes get the same margin
    for side in range(len(run["picks"])):
        if run["cells"][pointer][side] < 0:
            continue
        start = spread.shape[1 - side] + size[side] * 0.02
        length = size[side] * (WIDE_MARGIN if is_wide else MARGIN)
        size[side] = size[side] * 1.12 + length
        data["bars"] += _margin(scene, pointer, side, slots[side], start, length)
        _draw_picks(data, scene, pointer, side, slots[side], start + length)
    data["dots"] = _dots(scene, pointer, slots)
    legend = [(f"{name} ▬", paint) for name, paint in zip(head["terms"][USER], PARTS, strict=False)][::-1]
    data["texts"] += [_corner(line, *one) for line, one in enumerate(legend, 2)]
    chart = _chart(size, *shading).properties(width=max(440, 13 * size[0]), height=max(300, 12 * size[1]))
    return Figure(chart, data, f"{AXES} {key}")


def affinity_map(scene: dict[str, Any], pointer: int, axes: Axes | None = None) -> Figure:
    """`axes` are rows and columns that it shares with another model's map."""
    head = _head(scene, pointer)
    about = scene["about"]
    shading = about["cell"], SEQUENTIAL, list(head["shades"])
    return _review_map(scene, pointer, head["cells"], axes or _own_axes(scene), about["map_key"], *shading)


def effect_map(scene: dict[str, Any], pointer: int) -> Figure:
    changes = scene["effects"][pointer] - scene["score"]
    title = f"Change ({scene['about']['unit']})"
    limit = max(np.abs(changes).max(), 5 * scene["noticeable"])  # small effects stay pale
    key = "A cell is the change when the pointer is forced there."
    return _review_map(scene, pointer, changes, _own_axes(scene), key, title, DIVERGING, [-limit, limit])


def word_map(pointer: Pointer) -> Figure | None:
    """None where a side is empty."""
    values = pointer.word_affinity
    if not (pointer.user_review and pointer.item_review) or values is None:
        return None
    sides = pointer.user_review.words, pointer.item_review.words
    kept = [sorted(np.argsort([-(word.attention or 0) for word in own], kind="stable")[:MOST_WORDS]) for own in sides]
    names = [[short(own[place].text, 16) for place in places] for own, places in zip(sides, kept, strict=True)]
    values = values[np.ix_(*kept)]
    data = _grid(values, names, [[], []], ["User's review", "Item's review"])
    rows, columns = values.shape
    chart = _chart([columns, rows], "Word affinity", SEQUENTIAL, [values.min(), values.max()])
    return Figure(chart.properties(width=max(200, 13 * columns), height=12 * rows), data, WORDS_KEY)
