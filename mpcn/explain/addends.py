"""A rating's contributions by their true causes, under names that need no glossary."""

from mpcn.data import ITEM, SIDES, USER
from mpcn.explain.parts import Addend
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import Contribution
from mpcn.guided.surprise import by_stars
from mpcn.wording import short

_OFFSET = "The {}'s offset: how far {} other ratings lie from the average, shrunk when they are few."
_TASTE = "A taste term. It is made of star ratings; text decides only which {} count as alike."
# By kind: its name when it raises the rating and when it lowers it, its meaning, and whose stars it is made of.
_OF_STARS = {
    "user_offset": ("This user rates generously", "This user rates strictly", _OFFSET.format("user", "their"), USER),
    "item_offset": (
        "Others rate it above average",
        "Others rate it below average",
        _OFFSET.format("item", "its"),
        ITEM,
    ),
    "user_taste": ("It fits this user's taste", "It goes against this user's taste", _TASTE.format("items"), USER),
    "item_appeal": ("It suits people like this user", "It suits other people better", _TASTE.format("users"), ITEM),
    "offset_slope": (
        "How far they follow others' ratings",
        "How far they follow others' ratings",
        "A taste term: the item's offset, times how much more or less than usual this user follows such offsets.",
        USER,
    ),
}
_CARRIED = "A picked review carries its stars, less what the offsets expected, and more so the higher its logit."
_READ = "What the network makes of these words beside an average review's, with the picks and the attention held."


def _of_a_pick(scenario: Scenario, row: Contribution) -> list[Addend]:
    side, place = row.review_at()
    review = scenario.sides[side].evidence[place]
    other = short(review.label, 60)
    if side == USER:
        stars_name = f"Their {review.rating:g}★ for {other}"
        words_name = f"Their words on {other}"
    else:
        stars_name = f"The {review.rating:g}★ from {other}"
        words_name = f"The words of {other}"
    stars = by_stars(row)
    words = Addend(words_name, row.value - stars, _READ, side, place, "words", "Words of all {}picked reviews")
    if side not in scenario.engine.network.surprise_term.sides:
        return [words]
    return [Addend(stars_name, stars, _CARRIED, side, place, "stars", "Stars of all {}picked reviews"), words]


def rating_addends(scenario: Scenario, rows: list[Contribution]) -> list[Addend]:
    found = []
    for row in rows:
        if row.kind in _OF_STARS:
            raising, lowering, meaning, side = _OF_STARS[row.kind]
            found.append(Addend(raising if row.value > 0 else lowering, row.value, meaning, side, via="stars"))
        elif row.kind == "pointed_review":
            found += _of_a_pick(scenario, row)
        elif row.kind == "other_reviews":
            meaning = "The network also reads the mean of all the words of each side's reviews, picked or not."
            found.append(Addend("Unpicked reviews, only skimmed", row.value, meaning, via="words"))
        elif row.kind == "empty_side":
            name = "They have no other review" if row.side == SIDES[USER] else "It has no other review"
            found.append(Addend(name, row.value, "An empty side differs from an average one, and so moves the rating."))
        elif row.kind == "clipping":
            found.append(Addend("Kept within the scale", row.value, "The sum is clipped to the rating scale."))
    return found
