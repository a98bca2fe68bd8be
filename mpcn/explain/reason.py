"""A reason: one short, true sentence for the person whom a score is about, and what it rests on."""

from dataclasses import dataclass
from typing import Any

from mpcn.explain.review import Review

LONGEST = 160  # characters, not counting titles


@dataclass(frozen=True)
class Quote:
    """A whole sentence or clause, verbatim."""

    review: Review
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.review.text[self.start : self.end]


@dataclass(frozen=True)
class Reason:
    text: str
    because: str | None = None  # the kind of the cause that it names first
    review: Review | None = None  # the user's review that it names
    terms: tuple[str, ...] = ()  # the words that it names
    user_quote: Quote | None = None
    item_quote: Quote | None = None

    @property
    def quotes(self) -> tuple[Quote | None, Quote | None]:
        return self.user_quote, self.item_quote

    @property
    def details(self) -> dict[str, Any]:
        """The cause as columns, for another wording or language."""
        quote = self.item_quote
        return {
            "because": self.because,
            "because_item": self.review.item if self.review else None,
            "terms": list(self.terms),
            "quote": quote.text if quote else None,
            "quote_rating": quote.review.rating if quote else None,
        }
