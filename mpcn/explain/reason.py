"""The reason for a rating. Every claim in it is a row of the rating's waterfall."""

from collections.abc import Sequence

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.corpus import low_rating
from mpcn.explain.contributions import by_stars, by_words
from mpcn.explain.parts import LONGEST, Contribution, PointedReview, Quote, Reason, Review, noticeable, total
from mpcn.explain.scenario import Scenario
from mpcn.model.taste import SLOPE, TERMS
from mpcn.text.sentences import sentences

Picks = Sequence[PointedReview]  # what each pointer chose on one side
FEWEST_WORDS = 10  # "Works great" tells nobody anything, so a shorter sentence counts for less

_LEANINGS = {
    "item_offset": ("others rate it above average", "others rate it below average"),
    "user_offset": ("you tend to rate generously", "you tend to rate strictly"),
    TERMS[0]: ("it fits the taste that your ratings show", "it goes against the taste that your ratings show"),
    TERMS[1]: ("it suits people who write like you", "it does not suit people who write like you"),
    TERMS[SLOPE]: (
        "the way that you follow others' ratings favours it",
        "the way that you follow others' ratings works against it",
    ),
    "text": ("the words of the reviews favour it", "the words of the reviews count against it"),
}
MUCH_ALIKE = 2.5  # standard deviations of likeness
WELL_BEYOND = 1 / 8  # of the scale
SECOND = 0.2  # of all the moves, for a second cause to be named


def _quotes(picks: Picks) -> list[tuple[Quote, float]]:
    """Each sentence that was read, with the stars that would go with it if the pointers stayed where they are."""
    found = []
    for position, review in {pick.position: pick for pick in picks}.items():
        same = [pick for pick in picks if pick.position == position]
        stars, attention = np.array([[(word.value, word.attention) for word in pick.words] for pick in same]).T
        ends = np.cumsum([len(word.space) + len(word.text) for word in review.words])
        for start, end in sentences(review.text) or [(0, len(review.text))]:
            if (inside := (ends > start) & (ends <= end)).any():
                # Without it, the rest of the review would share its attention.
                rest = stars[~inside].sum(0) / attention[~inside].sum(0).clip(1e-9)
                pull = float(np.sum(stars.sum(0) - rest)) * min(1, inside.sum() / FEWEST_WORDS)
                found.append((Quote(review, start, end), pull))
    return found


def _best(picks: Picks, direction: float) -> tuple[Quote | None, float]:
    """The sentence that pulls hardest, the way of `direction` if any does."""
    return max(_quotes(picks), key=lambda found: (found[1] * direction > 0, abs(found[1])), default=(None, 0.0))


def _carrier(scenario: Scenario, rows: list[Contribution]) -> tuple[float, str, Review | None]:
    """The review whose stars move the rating most, if they are a real cause: its move, a clause, and itself."""
    row, (low, high) = max(rows, key=lambda row: abs(by_stars(row))), scenario.engine.corpus.scale
    # Another pick may pull the other way, and then this one explains nothing.
    if min(abs(move := by_stars(row)), np.sign(move) * total(rows, "pointed_review")) < noticeable((low, high)):
        return 0.0, "", None
    side, place = (USER, row.row) if row.row is not None else (ITEM, row.column or 0)
    review = scenario.sides[side].evidence[place]
    well = abs(scenario.surprise[side, place]) >= WELL_BEYOND * (high - low)
    gave = f"{review.rating:g}★, {'well ' * int(well)}{'above' if move > 0 else 'below'} what we expected"
    alike = scenario.likeness[side, place] >= MUCH_ALIKE * scenario.engine.network.likeness_spread[side].item()
    if side == ITEM:
        return move, f"a reviewer {'much like you ' * int(alike)}gave it {gave}", None
    why = "the two are much alike" if alike else "it is one of your closest matches"
    return move, f"you gave {review.label if review.item else 'something that you described'} {gave}, and {why}", review


def rating_reason(
    scenario: Scenario, rows: list[Contribution], picks: Sequence[Picks], rating: float, listed: bool = False
) -> Reason:
    """A `listed` reason never names a low rating."""
    scale, moves = scenario.engine.corpus.scale, {row.kind: row.value for row in rows if row.kind in _LEANINGS}
    if all(picks):  # an empty side moves the rating too, but that is nothing that a review says
        moves["text"] = by_words(rows)
    causes = sorted((kind for kind in moves if abs(moves[kind]) >= noticeable(scale)), key=lambda by: -abs(moves[by]))
    carried, named, review = _carrier(scenario, rows)
    least = abs(carried) or SECOND * sum(map(abs, moves.values()))
    causes = causes[:1] + [kind for kind in causes[1:2] if abs(moves[kind]) >= least]
    opening = f"You would probably give it about {rating:.1f}★"
    said = [_LEANINGS[kind][moves[kind] < 0] for kind in causes]
    named = "" if listed and carried <= 0 else named
    if named and not (causes and abs(moves[causes[0]]) > abs(carried)):
        more = f" {'Also,' if carried * moves[causes[0]] > 0 else 'But'} {said[0]}." if causes else ""
        more *= not listed  # a list has room for one sentence
        return Reason(f"{opening}: {named}.{more}", "pointed_review", review)
    if not causes:
        lacking = "nothing sets it apart" if all(picks) else "there are too few reviews to set it apart"
        return Reason(f"{opening}: {lacking}.")
    text = f"{opening}: {(', and ' if moves[causes[0]] * moves[causes[-1]] > 0 else ', though ').join(said)}."
    if len(text) > LONGEST:
        text, causes = f"{opening}: {said[0]}.", causes[:1]
    because = "pointed_review" if causes[0] == "text" else causes[0]
    if "text" not in causes:
        if named and not listed:
            return Reason(f"{text} {named[0].upper()}{named[1:]}.", because, review)
        return Reason(text, because)
    quotable = [[pick for pick in side if not listed or pick.rating >= low_rating(scale)] for side in picks]
    theirs, pull = _best(quotable[ITEM], moves["text"])
    if not theirs or pull * moves["text"] <= 0:
        return Reason(text, because)
    # The user's quote comes from a review that was read beside the item's.
    paired = {one.position for one, other in zip(*picks, strict=True) if other.text == theirs.review.text}
    ours = _best([pick for pick in quotable[USER] if pick.position in paired], pull)[0]
    text += f" One reviewer, who gave it {theirs.review.rating:g}★, says “{theirs.text}”" * (not listed)
    return Reason(text, because, user_quote=ours, item_quote=theirs)
