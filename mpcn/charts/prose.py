"""A pointer's two reviews as shaded prose. prose.js draws it, in the app and in exported files."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from mpcn.charts.style import ACCENT, DOWN, SIDE_COLOURS, UP, short
from mpcn.data.sides import SIDES
from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import Interest
from mpcn.explain.waterfall import noticeable, review_label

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


def prose(explanation: Explanation, index: int) -> dict[str, Any]:
    pointer = explanation.pointers[index]
    reviews = []
    for side, review in enumerate(pointer.reviews):
        shown: dict[str, Any] = {"colour": SIDE_COLOURS[side], "title": f"This {SIDES[side]} has no review to read"}
        if review:
            affinity = pointer.word_affinity.T if side else pointer.word_affinity
            shown |= {
                "title": short(review_label(side, review), 110),
                "detail": " · ".join(filter(None, (f"{review.rating:g}★", review.date, "forced" * pointer.forced))),
                "even": review.almost_even,
                "unread": review.unread,
                "words": [
                    {
                        "text": word.text,
                        "space": word.space,
                        "times": round(word.times_uniform, 3),
                        "share": round(word.attention, 4),
                        "stars": round(word.stars, 4),
                        "matches": [(other, round(float(row[other]), 3)) for other in others],
                    }
                    for word, row, others in zip(review.words, affinity, matches(affinity), strict=True)
                ],
            }
        reviews.append(shown)
    return {
        "modes": ["attention", "stars"],
        "reviews": reviews,
        "fullAttention": FULL_ATTENTION,
        "fullStars": 5 * noticeable(explanation.scale),
        "limit": explanation.config.max_tokens,
        "colours": {"attention": ACCENT, "up": UP, "down": DOWN},
    }


def matched_prose(interest: Interest, index: int) -> dict[str, Any]:
    """For interest, where a word counts only if the other side uses the same word."""
    pointer, reviews = interest.pointers[index], []
    for side, (review, other) in enumerate(zip(pointer.reviews, pointer.reviews[::-1], strict=True)):
        shown: dict[str, Any] = {"colour": SIDE_COLOURS[side], "title": f"This {SIDES[side]} has no review to read"}
        if review:
            places: dict[str, list[tuple[int, int]]] = defaultdict(list)
            for place, word in enumerate(other.words if other else ()):
                places[word.text.lower()] += [(place, 0)] * bool(word.points)
            scope = ("matched with all the item's reviews", f"one of {len(interest.evidence(side))} matched")[side]
            shown |= {
                "title": short(review_label(side, review), 110),
                "detail": " · ".join(
                    filter(None, (f"{review.rating:g}★", review.date, "forced" * pointer.forced, scope))
                ),
                "ending": review.ending,
                "words": [
                    vars(word) | {"points": round(word.points, 5), "matches": places.get(word.text.lower(), [])}
                    for word in review.words
                ],
            }
        reviews.append(shown)
    return {"modes": ["points"], "reviews": reviews, "fullPoints": FULL_POINTS, "colours": {"attention": ACCENT}}
