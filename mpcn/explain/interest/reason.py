"""The reason for an interest score. Every claim in it is one of the score's own parts."""

import numpy as np

from mpcn.explain.interest.passes import Scored
from mpcn.explain.parts import Contribution
from mpcn.explain.parts import total as summed
from mpcn.explain.reason import Quote, Reason, reviewed
from mpcn.explain.review import Review
from mpcn.interest.words import Words
from mpcn.wording import counted, listed, ordinal, percent

NAMES = {
    "text_match": "matching words",
    "coreview": "co-reviews by other people",
    "timing": "when it was being reviewed",
    "popularity": "popularity",
    "rating": "the predicted rating",
}
WEAK = {
    "text_match": "its reviews share few distinctive words with yours",
    "coreview": "few people reviewed both it and the items that you reviewed",
    "timing": "it was seldom reviewed around the dates of your reviews",
    "popularity": "it has few reviews",
    "rating": "you are predicted to rate it lower than you usually do",
}
NAMED_WORDS = 2
NAMED_SHARE = 0.4  # of the strongest word's points
READ_REVIEWS = 4  # of the item's: those that match best are searched for a quote
ECHO = 0.01  # the weight of a sentence that only repeats the user's quote
OTHER_WORDS = 0.25  # in choosing a quote, the weight of the words that are not its topic
WORTH_TELLING = 0.025  # points; a word that adds less is mostly a coincidence, so a reason leaves it out


def _quote(review: Review, words: Words, points: np.ndarray, prefer: np.ndarray, said: str = "") -> tuple[float, Quote]:
    """The sentence whose words add most, each weighted by `prefer`."""
    spans, held, owners = words.sentences(review.text)
    fresh = np.array([ECHO if review.text[start:end] == said else 1.0 for start, end in spans])
    worth = fresh * np.bincount(owners, points[held] * prefer[held], len(spans))
    return float(worth.max()), Quote(review, *spans[worth.argmax()])


def _typed(words: Words, quote: Quote, wanted: list[int]) -> str:
    forms = {word: quote.text[start:end] for start, end, word in reversed(list(words.spans(quote.text)))}
    return listed([f"“{forms[word]}”" for word in forms if word in wanted][::-1])


def _matched(interest: Scored) -> tuple[str, Quote | None, Quote | None]:
    """The two quotes around the word that adds most to the score, and what to say of them, if it is worth saying."""
    words, columns = interest.user.ranker.words, interest.item.vectors
    used = np.bincount(columns.indices, columns.data, len(words.names))
    by_row = {row: interest.word_points(row) for row in interest.trace.picks.tolist() if row >= 0}
    row = max(by_row, key=lambda row: (by_row[row] * used).max(initial=0), default=-1)
    if row < 0 or not (total := by_row[row] * used).any():
        return "", None, None
    points, prefer = by_row[row], np.full(len(total), OTHER_WORDS)
    prefer[total.argmax()] = 1
    ours = _quote(interest.user.evidence[row], words, total, prefer)[1]
    prefer[words.ids(ours.text)] = 1
    theirs = max(
        (
            _quote(interest.item.evidence[column], words, points * words.dense(columns, column), prefer, ours.text)
            for column in np.argsort(-(columns @ (points * prefer)), kind="stable")[:READ_REVIEWS]
        ),
        key=lambda found: found[0],
    )[1]
    shared = set(np.intersect1d(words.ids(ours.text), words.ids(theirs.text)).tolist())
    # A word of one or two letters seldom names a topic, unless nothing longer is shared.
    shared = {word for word in shared if len(words.names[word]) > 2} or shared
    if total[list(shared)].sum() < WORTH_TELLING:
        return "", ours, theirs
    named = sorted(shared, key=lambda word: (-total[word], word))[:NAMED_WORDS]
    named = [word for word in named if total[word] >= NAMED_SHARE * total[named[0]]]
    owners = np.repeat(np.arange(columns.shape[0]), np.diff(columns.indptr))
    using = len(set(owners[np.isin(columns.indices, named)]))
    which, stars = "that word" if len(named) == 1 else "one of those words", f"{theirs.review.rating:g}★"
    others = f"One review of this item, with {stars}, uses {which}:"
    if using > 1:
        others = f"{using} reviews of this item use {which}, and one with {stars} says:"
    return (
        f"You wrote about {_typed(words, ours, named)} in {reviewed(ours.review)}: {ours} {others} {theirs}",
        ours,
        theirs,
    )


def _strongest(interest: Scored, kind: str) -> Contribution:
    return max((part for part in interest.contributions if part.kind == kind), key=lambda part: part.value)


def _cause(interest: Scored, kind: str) -> str:
    if kind == "popularity":
        return f"its popularity ({counted(interest.item.count, 'review')})"
    if kind == "rating":
        return f"the {interest.rating:.1f}★ that you are predicted to give it"
    row = _strongest(interest, kind).row or 0
    review = interest.user.evidence[row]
    if kind == "timing":
        return f"timing: people reviewed it around or soon after the date of {reviewed(review)}"
    people = counted(interest.coreviewers(row), "other reviewer")
    return f"co-reviews, such as the {people} of {review.label} who also reviewed it"


def interest_reason(interest: Scored, rank: int) -> Reason:
    totals = {kind: summed(interest.contributions, kind) for kind in NAMES}
    about, ours, theirs = _matched(interest)
    opening = f"It ranks {ordinal(rank)} for you"
    lifting = sorted((kind for kind in NAMES if totals[kind] > 0), key=lambda kind: -totals[kind])
    if interest.score <= 0 or not lifting:
        weakest = WEAK[min(totals, key=totals.__getitem__)]
        decided = f"{opening}, with no more than an average score, mainly because {weakest}."
        return Reason(decided, about, False, ours, theirs)
    shares = {kind: percent(totals[kind] / sum(map(totals.__getitem__, lifting))) for kind in lifting}
    first, *others = lifting
    if first == "text_match":
        rest = f", and {NAMES[others[0]]} {shares[others[0]]}" if others else ""
        decided = f"{opening}: matching words give {shares[first]} of its lead over an average item{rest}."
        return Reason(decided, about or "No single word stands out.", bool(about), ours, theirs)
    decided = f"{opening}, and {shares[first]} of its lead over an average item comes from {_cause(interest, first)}."
    if not about and others and others[0] != "text_match":
        decided += f" Another {shares[others[0]]} comes from {_cause(interest, others[0])}."
    if "text_match" not in shares:
        decided += " Overall, its words match yours no better than an average item's"
        return Reason(decided + (", though" if about else "."), about and "y" + about[1:], False, ours, theirs)
    if not about:
        return Reason(f"{decided} Matching words give {shares['text_match']}.", "", False, ours, theirs)
    return Reason(f"{decided} Matching words give {shares['text_match']}:", "y" + about[1:], False, ours, theirs)
