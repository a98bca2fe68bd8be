"""What a map's rows and columns are called."""

from mpcn.charts.style import short
from mpcn.data.sides import ITEM, USER
from mpcn.explain.output import Output


def labels(output: Output, side: int) -> list[tuple[str, str]]:
    """A name and the stars. A row is named by its item, with the topic if that has no title; a column by its topic."""
    reviews = output.evidence(side)
    # An id with a space in it is a title itself.
    titled = [
        side == USER and review.item is not None and (review.item != review.label or " " in review.label)
        for review in reviews
    ]
    topics = [""] * len(reviews) if all(titled) else output.topics(side)
    return [
        (
            short(review.label if named else topic if side == ITEM else f"{review.label} ({topic})", 60),
            f"{review.rating:g}★",
        )
        for review, named, topic in zip(reviews, titled, topics, strict=True)
    ]
