"""A pointer's two reviews as shaded prose. prose.js draws it, in the app and in exported files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mpcn.charts.style import ACCENT, DOWN, SIDE_COLOURS, UP, short
from mpcn.data.sides import ITEM, SIDES
from mpcn.explain.output import Output
from mpcn.explain.parts import ALMOST_EVEN, PointedReview, Pointer

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
STYLE = Path(__file__).with_suffix(".css").read_text("utf-8")
FULL_ATTENTION = 8  # times uniform; fixed, so that even attention looks even
FULL_POINTS = 0.15
MOST_MATCHES = 4
CLEAR_MATCH = 1.0  # affinity above both words' own means


def matches(affinity: np.ndarray) -> list[list[int]]:
    """For each row's word, the words that it suits in particular. A word that scores high with all is no match."""
    if not affinity.size:
        return [[] for _ in affinity]
    beyond = affinity - np.maximum(affinity.mean(0), affinity.mean(1, keepdims=True))
    best = np.argsort(-beyond, axis=1, kind="stable")[:, :MOST_MATCHES]
    return [others[row[others] >= CLEAR_MATCH].tolist() for row, others in zip(beyond, best, strict=True)]


def _words(pointer: Pointer, side: int, review: PointedReview) -> list[dict[str, Any]]:
    """Each with its partners in the other review, as (place, affinity)."""
    if pointer.word_affinity is None:
        places: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for place, word in enumerate(other.words if (other := pointer.reviews[1 - side]) else ()):
            places[word.text.lower()] += [(place, 0)] * bool(word.value)
        partners = [places[word.text.lower()] for word in review.words]
    else:
        affinity = pointer.word_affinity.T if side else pointer.word_affinity
        partners = [
            [(other, round(float(row[other]), 3)) for other in others]
            for row, others in zip(affinity, matches(affinity), strict=True)
        ]
    return [
        {"text": word.text, "space": word.space, "value": round(word.value, 5), "matches": matched}
        | (
            {"times": round(word.times_uniform, 3), "share": round(word.attention or 0, 4)}
            if word.times_uniform is not None
            else {}
        )
        for word, matched in zip(review.words, partners, strict=True)
    ]


def prose(output: Output, index: int) -> dict[str, Any]:
    pointer, reviews = output.pointers[index], []
    scopes = ("matched with all the item's reviews", f"one of {len(output.evidence(ITEM))} matched")
    for side, review in enumerate(pointer.reviews):
        shown: dict[str, Any] = {"colour": SIDE_COLOURS[side], "title": f"This {SIDES[side]} has no review to read"}
        if review:
            details = (
                f"{review.rating:g}★",
                review.date,
                "forced" * pointer.forced,
                scopes[side] * (len(output.picks) < 2),
            )
            shown |= {
                "title": short(review.heading(side), 110),
                "detail": " · ".join(filter(None, details)),
                "even": all((word.times_uniform or 0) < ALMOST_EVEN for word in review.words),
                "unread": review.unread,
                "ending": review.ending,
                "words": _words(pointer, side, review),
            }
        reviews.append(shown)
    return {
        "modes": output.about.word_views,
        "reviews": reviews,
        "fullAttention": FULL_ATTENTION,
        "fullStars": 5 * output.noticeable,
        "fullPoints": FULL_POINTS,
        "limit": output.config.max_tokens,
        "colours": {"attention": ACCENT, "up": UP, "down": DOWN},
    }
