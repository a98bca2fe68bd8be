"""The reason for an interest score. Every claim in it is one of the score's own parts."""

from typing import TYPE_CHECKING

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.explain.reason import Quote, Reason, reviewed
from mpcn.explain.review import Review
from mpcn.interest.words import Words
from mpcn.wording import counted, listed, ordinal, percent

if TYPE_CHECKING:
    from mpcn.explain.interest import Interest, Part

NAMES = {
    "text_match": "matching words",
    "coreview": "co-reviews by other people",
    "timing": "when it was being reviewed",
    "popularity": "popularity",
    "rating": "the predicted rating",
}
WEAK = {
    "text_match": "its reviews share few telling words with yours",
    "coreview": "few people reviewed both it and the items that you reviewed",
    "timing": "it was seldom reviewed around the dates of your reviews",
    "popularity": "it has few reviews",
    "rating": "you are predicted to rate it lower than you usually do",
}
NAMED_WORDS = 2
NAMED_SHARE = 0.4  # of the strongest word's points
READ_REVIEWS = 4  # of the item's: those that match best are searched for a quote
ECHO = 0.01  # the weight of a sentence that only repeats the user's quote
OTHER_WORDS = 0.25  # in choosing the item's quote, the weight of the words that the user's quote lacks


def _quote(review: Review, words: Words, points: np.ndarray, prefer: np.ndarray, said: str = "") -> tuple[float, Quote]:
    """The sentence whose words add most, each weighted by `prefer`."""
    spans, held, owners = words.sentences(review.text)
    worth = np.bincount(owners, points[held] * prefer[held], len(spans))
    worth = worth * [ECHO if review.text[start:end] == said else 1 for start, end in spans]
    return float(worth.max()), Quote(review, *spans[worth.argmax()])


def _typed(words: Words, quote: Quote, wanted: list[int]) -> str:
    forms = {word: quote.text[start:end] for start, end, word in reversed(list(words.spans(quote.text)))}
    return listed([f"“{forms[word]}”" for word in forms if word in wanted][::-1])


def _matched(interest: "Interest", row: int) -> tuple[str, Quote | None, Quote | None]:
    words, columns, points = interest.outlook.ranker.words, interest.subject.vectors, interest.word_points(row)
    total = points * np.bincount(columns.indices, columns.data, len(points))
    if not total.any():
        return "", None, None
    ours = _quote(interest.evidence(USER)[row], words, total, np.ones(len(total)))[1]
    # The item's quote should be about what the user's is about.
    prefer = np.full(len(total), OTHER_WORDS)
    prefer[words.ids(ours.text)] = 1
    theirs = max(
        (
            _quote(interest.evidence(ITEM)[column], words, points * words.dense(columns, column), prefer, ours.text)
            for column in np.argsort(-(columns @ (points * prefer)), kind="stable")[:READ_REVIEWS]
        ),
        key=lambda found: found[0],
    )[1]
    shared = set(words.ids(ours.text)) & set(words.ids(theirs.text)) or set(words.ids(ours.text))
    # A word of one or two letters seldom names a topic, unless nothing longer is shared.
    shared = {word for word in shared if len(words.names[word]) > 2} or shared
    named = sorted(shared, key=lambda word: (-total[word], word))[:NAMED_WORDS]
    named = [word for word in named if total[word] >= NAMED_SHARE * total[named[0]]]
    owners = np.repeat(np.arange(columns.shape[0]), np.diff(columns.indptr))
    using = len(set(owners[np.isin(columns.indices, named)]))
    which = "that word" if len(named) == 1 else "one of those words"
    about = (
        f"You wrote about {_typed(words, ours, named)} in {reviewed(ours.review)}: {ours} "
        f"{counted(using, 'review')} of this item use{'s' * (using == 1)} {which}, and "
        f"a {theirs.review.rating:g}★ review says: {theirs}"
    )
    return about, ours, theirs


def _strongest(interest: "Interest", kind: str) -> "Part":
    return max((part for part in interest.contributions if part.kind == kind), key=lambda part: part.value)


def _cause(interest: "Interest", kind: str) -> str:
    if kind == "popularity":
        return f"its popularity ({counted(interest.subject.count, 'review')})"
    if kind == "rating":
        return f"the {interest.rating:.1f}★ that you are predicted to give it"
    row = _strongest(interest, kind).row or 0
    review = interest.evidence(USER)[row]
    if kind == "timing":
        return f"its being reviewed around the time of {reviewed(review)}"
    return f"co-reviews: {counted(interest.coreviewers(row), 'other reviewer')} of {review.label} also reviewed it"


def interest_reason(interest: "Interest", rank: int) -> Reason:
    totals = {kind: interest.total(kind) for kind in NAMES}
    rows = interest.evidence(USER)
    about, *quotes = _matched(interest, _strongest(interest, "text_match").row or 0) if rows else ("", None, None)
    opening = f"It ranks {ordinal(rank)} for you"
    lifting = sorted((kind for kind in NAMES if totals[kind] > 0), key=lambda kind: -totals[kind])
    if interest.score <= 0 or not lifting:
        weakest = WEAK[min(totals, key=totals.__getitem__)]
        return Reason(
            f"{opening}, with no more than an average score, mainly because {weakest}.", about, False, *quotes
        )
    shares = {kind: percent(totals[kind] / sum(map(totals.__getitem__, lifting))) for kind in lifting}
    first, *others = lifting
    if first == "text_match":
        rest = f", and {NAMES[others[0]]} {shares[others[0]]}" if others else ""
        return Reason(
            f"{opening}: matching words give {shares[first]} of its lead over an average item{rest}.",
            about,
            True,
            *quotes,
        )
    text = f"give {shares['text_match']}" if "text_match" in shares else "give none"
    decided = f"{opening}. Of its lead over an average item, {shares[first]} comes from {_cause(interest, first)}; "
    return Reason(f"{decided}matching words {text}.", about, False, *quotes)
