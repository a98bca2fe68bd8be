"""The words of interest."""

from mpcn.explain.about import About

ABOUT = About(
    name="interest",
    prefix="interest-",
    noun="interest score",
    title="Interest",
    headline="Interest (points)",
    unit="points",
    axis="Interest (points)",
    signed=True,
    cell="Text match (points)",
    switch="Interest: is it next?",
    question="Will {} review {} next?",
    introduction="**Interest** scores how likely a user is to review an item next. It points to a few reviews that the "
    "user wrote, and scores how well each predicts this item. It is this project's addition to the published model.",
    pointing="An interest pointer picks one of the user's reviews (a row) and compares it with all the item's.",
    map_key="A cell is the points from two reviews' shared words, and a row's cells add up to its text match. The bar "
    "adds the logit's other terms to that, and ends at the upright line. Each numbered pointer (* if forced) takes the "
    "row whose line lies farthest right. No column is picked: all count, and the dot marks the one that is shown.",
    word_views=("points",),
    order="Ordered by interest: a score for how likely this user is to review an item next. An average item has 0 "
    "points.",
)
# A logit's terms, in the order of `Pass.parts`.
TERMS = {"text_match": "Text match", "coreview": "Co-reviews", "timing": "Timing", "recency": "Recency"}
GLOSSARY = {
    "Points": "are measured from an average item. One more point makes an item about 2.7 times as likely to come next.",
    "Text match": "counts the distinctive words that a review shares with the item's reviews. It finds a shared topic, "
    "not praise.",
    "Co-reviews": "count the people who reviewed both items within a short stretch of their history. They use no text.",
    "Timing": "is the share of the item's reviews from around that review's date, or soon after. It uses no text.",
    "Recency": "favours a pointer that takes a recent review over one that takes an old one.",
}
GROUPS = TERMS | {"popularity": "Popularity", "rating": "Predicted rating"}
