"""The reason for a rating. Every claim in it is a row of the rating's waterfall."""

from collections.abc import Sequence

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.parts import Contribution, PointedReview, noticeable, total
from mpcn.explain.rating.waterfall import TEXT_KINDS
from mpcn.explain.reason import Quote, Reason, reviewed
from mpcn.model.taste import SLOPE, TERMS
from mpcn.text.sentences import sentences
from mpcn.wording import signed

FEWEST_WORDS = 10  # "Works great" tells nobody anything, so a shorter sentence counts for less

_LEANINGS = {
    "item_offset": ("others rate this item above average", "others rate this item below average"),
    "user_offset": ("you tend to rate generously", "you tend to rate strictly"),
    TERMS[0]: (
        "your ratings of other items suggest a taste for it",
        "your ratings of other items suggest a distaste for it",
    ),
    TERMS[1]: (
        "its ratings suggest that it suits people who write like you",
        "its ratings suggest that it does not suit people who write like you",
    ),
    TERMS[SLOPE]: ("of how closely you follow other people's ratings",) * 2,
}


def _quotes(picks: Sequence[PointedReview]) -> list[tuple[Quote, float]]:
    """Each sentence that was read, with the stars that would go with it if the pointers stayed where they are."""
    found = []
    for position, review in {pick.position: pick for pick in picks}.items():
        same = [pick for pick in picks if pick.position == position]
        stars, attention = np.array([[(word.stars, word.attention) for word in pick.words] for pick in same]).T
        ends = np.cumsum([len(word.space) + len(word.text) for word in review.words])
        for start, end in sentences(review.text) or [(0, len(review.text))]:
            if (inside := (ends > start) & (ends <= end)).any():
                # Without it, the rest of the review would share its attention.
                rest = stars[~inside].sum(0) / attention[~inside].sum(0).clip(1e-9)
                pull = float(np.sum(stars.sum(0) - rest)) * min(1, inside.sum() / FEWEST_WORDS)
                found.append((Quote(review, start, end), pull))
    return found


def _best(picks: Sequence[PointedReview], direction: float) -> tuple[Quote | None, float]:
    """The sentence that pulls hardest, the way of `direction` if any does."""
    return max(_quotes(picks), key=lambda found: (found[1] * direction > 0, abs(found[1])), default=(None, 0.0))


def _from_ratings(rows: list[Contribution], least: float) -> str:
    """The rows that come from stars and not from words, largest first."""
    first, *rest = sorted(rows, key=lambda row: -abs(row.stars))[:2]
    clauses = [f"{_LEANINGS[row.kind][row.stars < 0]} ({signed(row.stars)})" for row in (first, *rest)]
    if not rest or abs(rest[0].stars) < least:
        return clauses[0]
    return (
        (" and " if first.stars * rest[0].stars > 0 else ", though ")
        .join(clauses)
        .replace("though of", "though also because of")
    )


def rating_reason(
    rows: list[Contribution], picks: Sequence[Sequence[PointedReview]], rating: float, scale: tuple[float, float]
) -> Reason:
    """`picks` holds, for each side, what each pointer chose."""
    text, least = total(rows, *TEXT_KINDS), noticeable(scale)
    others = [row for row in rows if row.kind in _LEANINGS]
    largest = max((abs(row.stars) for row in others), default=0.0)
    text_decided = abs(text) >= max(least, largest)
    theirs, pull = _best(picks[ITEM], text * text_decided)
    # The user's quote comes from a review that was read beside the item's.
    paired = {one.position for one, other in zip(*picks, strict=False) if theirs and other.text == theirs.review.text}
    ours = _best([pick for pick in picks[USER] if pick.position in paired or not paired], pull)[0]
    said = [f"in {reviewed(ours.review)} you wrote {ours}"] if ours else []
    said += [f"a review of this item with {theirs.review.rating:g}★ says {theirs}"] if theirs else []
    about = " and ".join(said)
    opening = f"You are predicted to give it {rating:.1f}★"
    if text_decided:
        rest = f"; past ratings add {signed(sum(row.stars for row in others))}" * bool(others)
        decided = f"{opening}, mainly because of what the reviews say ({signed(text)}{rest})."
        return Reason(decided, about[:1].upper() + about[1:], True, ours, theirs)
    cause = f"mainly because {_from_ratings(others, least)}" if largest >= least else "which is about the average"
    effect = f"hardly moves it ({signed(text)})" if abs(text) < least else f"moves it by {signed(text)}"
    about = about and f"Among the passages that the pointers read, {about}"
    return Reason(f"{opening}, {cause}; review text {effect}.", about, False, ours, theirs)
