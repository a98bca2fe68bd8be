"""A review as a person sees it, and the changes to reviews that they can ask "what if?" about."""

from dataclasses import dataclass, field

from mpcn.data.sides import SIDES, USER


@dataclass(frozen=True)
class Review:
    user: str | None
    item: str | None
    label: str  # the other party's name: what a user's review is about, or who wrote an item's
    text: str
    rating: float
    date: str | None
    edited: bool = field(default=False, kw_only=True)  # no longer as its author wrote it

    def heading(self, side: int) -> str:
        if (self.item if side == USER else self.user) is None:
            return f"New review ({SIDES[side]} side)"
        kind = "what-if review" if self.edited else "review"
        return f"User's {kind} of {self.label}" if side == USER else f"Item's {kind} by {self.label}"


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
