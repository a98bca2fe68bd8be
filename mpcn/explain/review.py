"""A review as a person sees it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Review:
    user: str | None
    item: str | None
    label: str  # the other party's name: what a user's review is about, or who wrote an item's
    text: str
    rating: float
    date: str | None
    edited: bool = field(default=False, kw_only=True)  # no longer as its author wrote it
