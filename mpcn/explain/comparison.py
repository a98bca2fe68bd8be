"""Two models' ratings of one pair: the rows and columns that their maps share, and where they differ."""

from collections.abc import Sequence
from typing import Any

from mpcn.data import ITEM, USER
from mpcn.data.review import Review
from mpcn.explain.ledger import on_one_axis
from mpcn.explain.output import Output
from mpcn.explain.parts import noticeable
from mpcn.guided.contribution import total
from mpcn.wording import short, signed, written_gap

# What a part of a rating is called, and the kinds of contribution that it is made of.
_CAUSES = {
    "the average that they start from": ("average",),
    "what the user's own ratings add": ("user_offset", "user_taste", "offset_slope"),
    "what the item's ratings add": ("item_offset", "item_appeal"),
    "what the picked reviews add": ("pointed_review",),
    "what the unpicked reviews add": ("other_reviews",),
    "what a side without reviews adds": ("empty_side",),
    "the clipping to the scale": ("clipping",),
}


def _identity(review: Review) -> tuple[Any, ...]:
    """A review that an update has changed in one model is another review."""
    return review.user, review.item, review.rating, review.text


def _axis(outputs: Sequence[Output], side: int) -> list[dict[str, Any]]:
    """Every review that either model reads, the latest first, with its place in each one's evidence or -1."""
    places = [{_identity(review): place for place, review in enumerate(one.evidence(side))} for one in outputs]
    reviews = {_identity(review): review for one in outputs for review in one.evidence(side)}
    latest_first = sorted(reviews.values(), key=lambda review: review.date or "", reverse=True)
    return [
        {
            "name": short(review.label, 120),
            "stars": f"{review.rating:g}",
            "places": [own.get(_identity(review), -1) for own in places],
        }
        for review in latest_first
    ]


def _picks_in_common(outputs: Sequence[Output], side: int) -> int:
    ours, theirs = ({_identity(one.evidence(side)[pick]) for pick in one.picks[side] if pick >= 0} for one in outputs)
    return len(ours & theirs)


def _of_picks(outputs: Sequence[Output]) -> str:
    counts = [_picks_in_common(outputs, side) for side in (USER, ITEM)]
    if not any(counts):
        return "no review is picked by both"
    ours, theirs = (count or "none" for count in counts)
    return f"both pick {ours} of the user's reviews and {theirs} of the item's"


def sentence(outputs: Sequence[Output], names: Sequence[str]) -> str:
    ours, theirs = outputs
    gap = written_gap(ours.score, theirs.score)
    if abs(gap) < noticeable(ours.scale):
        return f"They give about the same rating, and {_of_picks(outputs)}."
    parts = {cause: [total(one.contributions, *kinds) for one in outputs] for cause, kinds in _CAUSES.items()}
    cause = max(parts, key=lambda cause: (parts[cause][0] - parts[cause][1]) * gap)
    written = "{:.2f}".format if _CAUSES[cause] == ("average",) else signed
    amounts = " against ".join(map(written, parts[cause]))
    way = "more" if gap > 0 else "less"
    differing = f"{short(names[0], 40)} predicts {abs(gap):.2f}★ {way}, above all by {cause} ({amounts})"
    return f"{differing}; {_of_picks(outputs)}."


def _notes(axes: list[list[dict[str, Any]]]) -> list[str]:
    apart = any(-1 in review["places"] for axis in axes for review in axis)
    blank = "A blank row or column is a review that only the other model reads."
    return ["Each map has its own colour scale.", *([blank] if apart else [])]


def comparison(outputs: Sequence[Output], names: Sequence[str], scenes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """As `Comparison` in view/scripts/comparison.js. `scenes` are the outputs' own, and their sums get one axis."""
    axes = [_axis(outputs, side) for side in (USER, ITEM)]
    return {
        "whole": True,
        "score": outputs[0].score,
        "sentence": sentence(outputs, names),
        "notes": _notes(axes),
        "axes": axes,
        "labels": list(names),
        "scenes": on_one_axis(scenes, outputs[0].scale),
    }
