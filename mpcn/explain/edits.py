"""The changes that a person can ask "what if?" about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Edit:
    """Change the text or rating of the review that `user` wrote about `item`, or leave it out."""

    user: str
    item: str
    text: str | None = None
    rating: float | None = None
    remove: bool = False


@dataclass(frozen=True)
class NewReview:
    """One more review by the user (side "user") or of the item (side "item").

    `other` is the id of the other party, if the model knows it: their offset is then allowed for.
    """

    text: str
    rating: float
    side: str = "user"
    other: str | None = None
