"""The rating's words."""

from mpcn.explain.about import About
from mpcn.explain.rating.waterfall import TASTE_LABELS, TEXT_KINDS

LISTED_PARTS = {
    "User's offset": ["user_offset"],
    "Item's offset": ["item_offset"],
    "Taste": list(TASTE_LABELS),
    "Review text": list(TEXT_KINDS),
}
ABOUT = About(
    name="rating",
    prefix="",
    noun="predicted rating",
    title="Predicted rating",
    headline="Predicted",
    unit="stars",
    axis="Stars",
    signed=False,
    cell="Affinity",
    switch="Rating: will they like it?",
    question="How would {} rate {}?",
    introduction="A **Multi-Pointer Co-Attention Network** (Tay, Luu and Hui, KDD 2018) predicts a rating by pointing "
    "to a few reviews that the user wrote and a few that the item received, and reading those closely.",
    pointing="A rating pointer picks one of the user's reviews (a row) and one of the item's (a column).",
    map_key="A review's logit is its highest affinity, counted here from the lowest. The dot marks the best cell of "
    "the picked row, and the ring that of the picked column. A star marks a forced pointer.",
    shadings={
        "attention": "Attention",
        "contribution": "Stars",
        "gradient": "Gradient × input",
        "integrated_gradients": "Integrated gradients",
        "occlusion": "Occlusion",
    },
    order="Ordered by predicted rating, which says how much this user would like an item, not whether they would "
    "choose it.",
    shelf="Best liked",
    parts=tuple(LISTED_PARTS),
    relaxed=True,
)
GLOSSARY = {
    "An offset": "is how far this user's or this item's other ratings lie from the average, shrunk when they are few.",
    "The baseline": "is a separate model made of offsets alone.",
    "The parts": "add up exactly, with pointers and attention held where they are. Deleting a review or a word and "
    "running again, as What if does, can give a different change.",
    "Stars and the other shadings": "are known for the pointed reviews only. Other cells show attention.",
}
TASTE_GLOSSARY = {
    "Taste, appeal and the weight on the item's offset": "come from other star ratings, not from what a review says. "
    "Text only decides which items and users count as alike; an unlike one pulls the other way."
}
GROUPS = TASTE_LABELS | {"pointed_review": "{}'s pointed reviews", "empty_side": "{}'s pointed reviews"}
# With no offsets, with offsets, and with taste terms too.
ROUTES = (
    "Stars act only through offsets, and this model has none, so changing them does nothing.",
    "A review's stars act only through the offsets; its words act only through the network.",
    "A review's stars change the offsets (how far a user's or an item's ratings lie from the average) and any taste "
    "terms (how the user rated similar items, and similar users this item). Its words are read by the network, and "
    "also decide which items and users count as similar.",
)
UNMATCHED = "Nothing matches: the pointers must pick, but no two reviews that they paired share a distinctive word."
