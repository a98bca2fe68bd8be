"""A review as a reader sees it, and the ways in which one can be changed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from mpcn.data import SIDES, USER
from mpcn.data.corpus import Corpus
from mpcn.errors import MPCNError
from mpcn.wording import short


@dataclass(frozen=True)
class Review:
    user: str | None
    item: str | None
    label: str  # the other party's name: what a user's review is about, or who wrote an item's
    text: str
    rating: float
    date: str | None
    edited: bool = field(default=False, kw_only=True)  # no longer as its author wrote it

    @property
    def titled(self) -> bool:
        """For a review by the user: whether its label says what the item is, as a code such as B0002E1G5C does not."""
        is_code = self.item == self.label and re.fullmatch(r"[\w-]*\d[\w-]*", self.label, re.ASCII)
        return self.item is not None and not is_code

    def short_name(self, side: int) -> str:
        """What a reader knows it by: the title of what the user reviewed, or else its headline or first words."""
        return short(self.label if side == USER and self.titled else self.text.partition("\n")[0], 60)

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


def as_edits(given: Iterable[Edit | NewReview]) -> tuple[Edit | NewReview, ...]:
    if isinstance(given, Edit | NewReview):
        raise MPCNError(
            f"Edits and new reviews are given as a list. Put this one in brackets: [{type(given).__name__}(...)]."
        )
    return tuple(given)


def stored_review(corpus: Corpus, review: int, side: int) -> Review:
    label = corpus.id_indexes[1 - side].name(corpus.pairs[review, 1 - side])
    text = corpus.text[int(review)].as_py()
    return Review(*corpus.ids(review), label, text, float(corpus.rating[review]), corpus.date(review))
