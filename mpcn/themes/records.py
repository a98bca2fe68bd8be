"""Themes as a person sees them: records, sentences and rows, the same for the terminal, the page and the CSV."""

import pandas as pd
from msgspec.structs import astuple

from mpcn.data.review import Review
from mpcn.records import Record
from mpcn.wording import counted, signed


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


COUNTS = (
    "Themes, counts and quotes come from counting words in the reviews, not from the network. "
    "A review counts when its stars and the words around the theme agree, so counts are low and can be wrong."
)
GAP = (
    "Rating gap: the mean rating of the reviews that mention the theme minus that of the others, "
    "with its 95% interval. It comes from the data, not from the model."
)
MODEL = (
    "Effect on the prediction: how much these sentences add to a predicted rating, found by deleting them from what "
    "the network reads, which is only the opening of the latest reviews. Offsets and taste terms are held fixed."
)


def lists(found: Themes) -> dict[str, list[Theme]]:
    return {"Praised": found.praised, "Criticised": found.criticised}


def _span(span: Span, digits: int) -> str:
    return f"{signed(span.value, digits)} ({signed(span.low, digits)} to {signed(span.high, digits)})"


def tally(theme: Theme, found: Themes) -> str:
    against = f", {theme.opposed} the other way" if theme.opposed else ""
    return f"{counted(theme.reviews, 'review')}{against}; mentioned in {theme.mentions} of {found.reviews}"


def gap(theme: Theme) -> str:
    return _span(theme.effect, 1) if theme.effect else "too few to compare"


def in_the_model(theme: Theme) -> str:
    return _span(theme.model_effect, 2) if theme.model_effect else "none (not read by the network)"


def topics(listed: list[Topic]) -> str:
    return ", ".join(f"{topic.name} ({topic.mentions})" for topic in listed)


def frame(found: Themes) -> pd.DataFrame:
    """A row for each quote."""
    spans = [f"{name}{end}" for name in ("effect", "model_effect") for end in ("", "_low", "_high")]
    columns = ["list", "rank", "theme", "words", "reviews", "opposed", "mentions", *spans]
    rows = []
    unknown = Span(*[float("nan")] * 3)
    for title, themes in lists(found).items():
        for rank, one in enumerate(themes, 1):
            counts = [title.lower(), rank, one.name, " ".join(one.words), one.reviews, one.opposed, one.mentions]
            stars = [round(end, 4) for span in (one.effect, one.model_effect) for end in astuple(span or unknown)]
            quoted = zip(one.quotes, one.sources, strict=True)
            rows += [[*counts, *stars, quote, source.user, source.item, source.rating] for quote, source in quoted]
    return pd.DataFrame(rows, columns=[*columns, "quote", "user", "item", "rating"])
