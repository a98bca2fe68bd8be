"""Themes as a person sees them."""

from mpcn.explain.review import Review
from mpcn.records import Record


class Span(Record):
    """In stars."""

    value: float
    low: float
    high: float


class Theme(Record):
    name: str
    words: list[str]  # the forms that were counted
    reviews: int  # that praise it, for a praised theme; that criticise it, for a criticised one
    opposed: int  # that say the opposite
    mentions: int  # that name it at all
    effect: Span | None  # a count: their mean rating minus that of the other reviews, with its 95% interval
    model_effect: Span | None  # what its sentences add to a prediction: mean, least and most; None if it reads none
    quotes: list[str]
    sources: list[Review]  # one for each quote


class Topic(Record):
    name: str
    mentions: int


class Themes(Record):
    side: str  # "item" or "user"
    id: str
    name: str
    reviews: int  # that were read: the latest with text
    available: int
    summary: str
    praised: list[Theme]
    criticised: list[Theme]
    topics: list[Topic]  # what is written about most, with or without an opinion
    unsorted: list[Review]  # the reviews themselves, where no theme was found


class Standing(Record):
    theme: str
    praised: int
    criticised: int


class Rival(Record):
    item: str
    name: str
    similarity: float  # as `Model.similar` gives it
    rating: float | None  # the mean of the reviews that were read
    reviews: int
    themes: list[Standing]


class Suited(Record):
    user: str
    name: str
    rating: float  # the model's
    baseline: float  # what offsets alone predict
    writes_about: list[Topic]  # the item's praised themes that this user's own reviews name
