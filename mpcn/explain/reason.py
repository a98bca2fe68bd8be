"""A reason: a few plain sentences for the person whom a prediction is about, and the quotes in them."""

from dataclasses import dataclass

from mpcn.explain.review import Review


@dataclass(frozen=True)
class Quote:
    """A whole sentence or clause, verbatim."""

    review: Review
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.review.text[self.start : self.end]

    def __str__(self) -> str:
        return f"“{self.text}”"


@dataclass(frozen=True)
class Reason:
    decided: str  # what really decided the output
    about: str = ""  # what the quotes say
    text_decided: bool = False
    user_quote: Quote | None = None
    item_quote: Quote | None = None

    @property
    def quotes(self) -> tuple[str | None, ...]:
        return tuple(quote.text if quote else None for quote in (self.user_quote, self.item_quote))

    @property
    def text(self) -> str:
        """The quotes lead only when text is the cause."""
        return " ".join(filter(None, (self.about, self.decided) if self.text_decided else (self.decided, self.about)))


def reviewed(review: Review) -> str:
    """Names one of the user's reviews."""
    return "your new review" if review.item is None else f"your review of {review.label}"
