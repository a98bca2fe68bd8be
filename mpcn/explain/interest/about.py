"""The words of interest."""

from dataclasses import replace

from mpcn.explain.about import About

# A logit's terms, in the order of `Pass.parts`.
TERMS = {
    "text_match": "Text match",
    "coreview": "Co-reviews",
    "timing": "Timing",
    "similar": "Similar item",
    "recency": "Recency",
}
GROUPS = TERMS | {"popularity": "Popularity", "rating": "Rating", "novelty": "Newness", "trend": "Trend"}
ABOUT = About(
    name="interest",
    prefix="interest-",
    noun="interest score",
    title="Interest",
    headline="Interest (points)",
    unit="points",
    axis="Interest (points)",
    signed=True,
    cell="Text match",
    switch="Interest: is it next?",
    question="Will {} review {} next?",
    introduction="**Interest** scores how likely a user is to review an item next. It points to a few reviews that the "
    "user wrote, and scores how well each predicts this item. It is this project's addition to the published model.",
    pointing="An interest pointer picks one of the user's reviews (a row), and all the item's count.",
    map_key="A cell is what two reviews' shared words add to the row's logit, and a row's cells add up to its text "
    "match. A dot marks the column that is shown. A part of the score is a term of the logit, times the pointer's "
    "weight, less what an average item gets.",
    shadings={"match": "Text match"},
    order="Ordered by interest: how likely this user is to review an item next.",
    shelf="Now",
    parts=tuple(GROUPS.values()),
)
PERSONAL = replace(
    ABOUT,
    name="personal",
    prefix="personal-",
    noun="personal score",
    title="Personal interest",
    headline="Personal (points)",
    order="Ordered by interest, without the parts that depend on today's date: newness and trend.",
    shelf="For you",
    of="interest",
)
POINTS = "are measured from an average item. One more point makes an item about 2.7 times as likely to come next."
GLOSSARY = {
    "text_match": "counts the distinctive words that a review shares with the item's reviews: a topic, not praise.",
    "coreview": "count the people who reviewed both items within a short stretch of their history.",
    "timing": "is the share of the item's reviews from around that review's date, or soon after.",
    "similar": "is how alike the two items' reviews read, whoever wrote them.",
    "recency": "favours a pointer that takes a recent review over one that takes an old one.",
    "trend": "counts the item's recent reviews. Like newness, popularity and its rating, it is the same for everyone.",
}
