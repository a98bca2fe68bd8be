"""Why one rating, or one interest score, is above another."""

from mpcn.explain.explanation import Explanation
from mpcn.explain.interest import TERMS, Interest
from mpcn.explain.waterfall import TASTE_LABELS, Contribution

_GROUPS = {
    ("user_offset", "user"): "User's offset",
    ("item_offset", "item"): "Item's offset",
    ("pointed_review", "user"): "User's pointed reviews",
    ("empty_side", "user"): "User's pointed reviews",
    ("pointed_review", "item"): "Item's pointed reviews",
    ("empty_side", "item"): "Item's pointed reviews",
    ("other_reviews", None): "The other reviews",
    ("clipping", None): "Clipping to the scale",
}


def difference(first: Explanation, second: Explanation) -> list[Contribution]:
    """The first waterfall minus the second. The rows add up to the gap between the two ratings."""
    groups: dict[str, Contribution] = {}
    for explanation, sign in ((first, 1), (second, -1)):
        for row in explanation.contributions[1:]:
            label = TASTE_LABELS.get(row.kind) or _GROUPS[row.kind, row.side]
            before = groups[label].stars if label in groups else 0.0
            groups[label] = Contribution(row.kind, label, before + sign * row.stars, row.side)
    return list(groups.values())


def interest_difference(first: Interest, second: Interest) -> list[Contribution]:
    """Each kind of part, summed over the pointed reviews. The rows add up to the gap between the two scores."""
    names = TERMS | {"popularity": "Popularity", "rating": "Predicted rating"}
    return [Contribution(kind, name, first.total(kind) - second.total(kind)) for kind, name in names.items()]
