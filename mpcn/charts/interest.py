"""The figures of an interest score."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from mpcn.charts.figure import Figure, Rows
from mpcn.charts.review_map import Canvas, box, map_template
from mpcn.charts.style import ACCENT, INK, NEUTRAL
from mpcn.charts.waterfall import opened, steps_figure
from mpcn.data.sides import ITEM, USER
from mpcn.explain.interest import TERMS, Interest, Part
from mpcn.explain.waterfall import Contribution
from mpcn.wording import counted

UNIT = "Interest (points)"
SCALE = (0.0, 4.0)  # a waterfall spans at least a quarter of this
BARS = 0.42  # their length, as a share of the map
LEAST_CELL = 0.15  # points; a map whose best cell is weaker stays pale
PAINTS = dict(zip(TERMS, (ACCENT, "#3a9a4a", "#b08a00", NEUTRAL), strict=True))
KEY = (
    "Rows are the user's reviews and columns the item's, latest first. A cell is the points from two reviews' shared "
    "words, and a row's cells add up to its text match. The bar adds co-reviews and timing to that, subtracts a grey "
    "part for the review's age, and ends at the upright line. Each numbered pointer (* if forced) takes the row whose "
    "line lies farthest right. No column is picked: all count, and the dot marks the one that is shown."
)


def _bars(interest: Interest, pointer: int, start: float, length: float) -> Rows:
    """Age is drawn leftwards from a common zero, and the other terms go on from where it ends."""
    parts, noise = interest.trace.parts, interest.noise[pointer]
    ends = np.cumsum(np.roll(parts, 1, 0), 0)
    low, high = min(0, ends.min(), (ends[-1] + noise).min()), max(ends.max(), (ends[-1] + noise).max())

    def span(*values: float) -> tuple[float, float]:
        first, last = (start + length * (value - low) / max(high - low, 1.0) for value in values)
        return first, last

    bars = []
    for row, (age, *tops) in enumerate(ends.T.tolist()):
        terms = ", ".join(
            f"{name.lower()} {value:+z.2f}" for name, value in zip(TERMS.values(), parts[:, row], strict=True)
        )
        about = {"about": f"Logit {tops[-1]:z.2f}: {terms}" + f"; noise {noise[row]:+.2f}" * bool(noise[row])}
        pieces = [
            (span(*pair), 0.14, 0.66, paint) for *pair, paint in zip([age, *tops], tops, PAINTS.values(), strict=False)
        ]
        mark = span(tops[-1] + noise[row], 0)[0]
        pieces += [(span(age, 0), 0.7, 0.86, NEUTRAL), ((mark - length / 120, mark + length / 120), 0.08, 0.92, INK)]
        bars += [
            box(USER, along, (row + top, row + foot)) | {"paint": paint} | about for along, top, foot, paint in pieces
        ]
    return bars


def match_map(interest: Interest, pointer: int, click: int = 0) -> Figure:
    """Both sides must have evidence."""
    values, picks, shown = interest.affinity, interest.trace.picks.tolist(), interest.pointers[pointer].item_review
    canvas = Canvas(values, [0.0, max(values.max(), LEAST_CELL)], click, (BARS, -0.1))
    canvas.data["bars"] = _bars(interest, pointer, *canvas.margin(USER))
    canvas.point(USER, picks, [one.forced for one in interest.pointers], pointer)
    if shown:
        canvas.dot(USER, picks[pointer], shown.position)
    for side, marked in ((USER, picks), (ITEM, [shown.position] if shown else [])):
        canvas.label(side, interest.evidence(side), interest.topics(side), marked)
    legend = [(f"{name} ▬", PAINTS[kind]) for kind, name in reversed(TERMS.items())]
    canvas.title([interest.shown(USER), interest.shown(ITEM)], *legend)
    text = (
        f"The text match of {counted(len(values), 'review')} by the user with {values.shape[1]} of the item. "
        f"Pointer {pointer + 1} takes row {picks[pointer] + 1}."
    )
    return Figure("interest-affinity", text, map_template("Text match (points)"), canvas.data, KEY)


def as_row(part: Part) -> Contribution:
    side = None if part.row is None else "user"
    return Contribution(part.kind, part.label, part.value, side, tuple(map(as_row, part.parts)))


def waterfall(interest: Interest, beside: Iterable[Interest] = ()) -> Figure:
    """From an average item to this one, on the same axis as the waterfalls `beside` it."""
    rows = list(map(as_row, interest.contributions))
    levels = [level for other in beside for level in accumulate(part.value for part in other.contributions)]
    # Room for every pointer to differ: a chart that changed height from pair to pair would be rebuilt, slowly.
    room = len(TERMS) * len(interest.pointers) + 4
    return steps_figure("interest-waterfall", rows, ("An average item", 0.0), "Interest", SCALE, levels, room, UNIT)


def opened_part(part: Part) -> Figure:
    return opened(as_row(part), SCALE, UNIT)


def shared_words(interest: Interest, pointer: int) -> Figure | None:
    """The words of a pointed review that the item's reviews use too. None if there are none."""
    points: dict[str, float] = {}
    for word in review.words if (review := interest.pointers[pointer].user_review) else ():
        points[word.text.lower()] = points.get(word.text.lower(), 0) + word.points
    words = tuple(Part("word", text, value) for text, value in points.items() if value)
    return opened(as_row(Part("text_match", "", 0, parts=words)), SCALE, UNIT, "interest-words") if words else None
