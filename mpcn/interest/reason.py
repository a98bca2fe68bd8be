"""The reason for an interest score: its largest part, in a customer's words, and in general ones if need be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from mpcn.data.review import Review
from mpcn.explain.parts import LONGEST, Quote, Reason, noticeable
from mpcn.interest.counts import MONTH, YEAR
from mpcn.interest.formula import DAY
from mpcn.interest.parts import SCALE, TERMS, ItemEvidence, PairScore
from mpcn.interest.usage import Use, nameable, uses_of
from mpcn.text.phrases import Worded
from mpcn.text.sentences import sentences
from mpcn.wording import counted, listed

# A reason may name the words that carry a match, and that both sides use in the same sense.
WEIGHED = 20  # words of a match, the heaviest
TRIED = 5  # of those, as terms of a reason
NAMED = 2  # terms in a reason
LISTED = 5  # terms beside a similar item
STEM = 3  # letters
LEAST_SHARE = 0.12  # of the match, that the named words must carry together
SECOND_SHARE = 0.35  # of the first term's part, for another to be named

Offer = Callable[[str], list[Use]]


@dataclass(frozen=True)
class Term:
    text: str
    words: list[str]
    share: float


def _repeats(words: Sequence[str], found: list[Term]) -> bool:
    """As "tuning" does "tuner", and "Allen" does "Woody Allen"."""
    return any(word[:STEM] == other[:STEM] for word in words for term in found for other in term.words)


def _shares(source: csr_array, row: int, item: ItemEvidence, most: int) -> dict[str, float]:
    """The words that add most to the match, each with its share of it."""
    own = slice(*source.indptr[row : row + 2])
    theirs = item.text.indices
    if not len(theirs):
        return {}
    ids = source.indices[own]
    places = theirs.searchsorted(ids)
    points = source.data[own] * item.text.data.take(places, mode="clip") * (theirs.take(places, mode="clip") == ids)
    order = (-points).argsort(kind="stable")[: min(most, np.count_nonzero(points))]
    names = map(item.ranker.words.names.__getitem__, ids[order].tolist())
    return dict(zip(names, (points[order] / points.sum()).tolist(), strict=True))


def _term(word: str, shares: dict[str, float], item: ItemEvidence, offer: Offer, found: list[Term]) -> Term | None:
    """The name or phrase that the word stands for on both sides, unless it repeats one that was found."""
    if word not in item.ranker.words.telling or _repeats([word], found):
        return None
    phrase, _ = next(filter(item.authors.vouch, offer(word)), ((), None))
    if not phrase or _repeats(phrase, found):
        return None
    return Term(item.authors.usage(phrase).usual, [*phrase], sum(shares.get(one, 0) for one in phrase))


def shared_terms(source: csr_array, row: int, item: ItemEvidence, other: ItemEvidence | str) -> list[Term]:
    """`source` is [row, word], and stands for the `other`: an item, or the text of one review."""
    shares = _shares(source, row, item, WEIGHED)
    words = item.ranker.words
    offer = partial(uses_of, texts=[Worded(other)], words=words) if isinstance(other, str) else other.authors.offer
    found = list[Term]()
    least = 0.0
    for word in islice(shares, TRIED):
        if len(found) == NAMED or shares[word] < least:
            break
        if term := _term(word, shares, item, offer, found):
            found.append(term)
            least = least or SECOND_SHARE * shares[word]
    return found if sum(term.share for term in found) >= LEAST_SHARE else []


def common_terms(source: csr_array, row: int, item: ItemEvidence, other: ItemEvidence) -> list[str]:
    """For a list of similar items, which claims no cause: every term of both, however little of the match it is."""
    shares = _shares(source, row, item, WEIGHED)
    found = list[Term]()
    for word in shares:
        if len(found) < LISTED and (term := _term(word, shares, item, other.authors.offer, found)):
            found.append(term)
    # Failing those, as with few reviews, plain words that are no part of a name on either side.
    for word in [] if found else [word for word in shares if word in item.ranker.words.telling] or shares:
        if nameable(word) and not _repeats([word], found) and all(side.authors.plain(word) for side in (item, other)):
            found.append(Term(item.authors.usage((word,)).usual, [word], shares[word]))
    return [term.text for term in found[:LISTED]]


def quote(reviews: list[Review], term: Term) -> Quote | None:
    """A sentence with the term, from the best-rated review that has one. A review's first may hold its headline too."""
    for review in sorted(reviews, key=lambda review: -review.rating):
        text = Worded(review.text)
        if starts := [text.spans[run[0]][0] for run in text.find(term.words)]:
            spans = sentences(review.text)
            holding = [span for span in spans if any(span[0] <= start < span[1] for start in starts)]
            return Quote(review, *min(holding, key=lambda span: (span[1] - span[0] < 30, span == spans[0])))
    return None


LEAST_CAUSE = noticeable(SCALE)
SECOND = 0.2  # of the positive parts, for a second cause to be named
SEVERAL = 3  # people
OFTEN = 6  # people
MOST = 0.03  # an item is "one of the most" if it is within this share of the items, or the top ten
_COUNTS = ("popularity", "trend")  # one of them is enough for a sentence
# For a cause of which nothing more exact can be said. The first four have a place for what the user liked.
# Past its first year an item is not recent, so novelty has a place for the month.
IN_GENERAL = {
    "text_match": "its reviewers use some of the words that you used about {}",
    "coreview": "it was reviewed by someone who also reviewed {}",
    "timing": "it was reviewed around the time that you reviewed {}",
    "similar": "its reviews read like those of {}",
    "popularity": "it has more good reviews than the average item",
    "rating": "its few reviewers rate it above average",
    "novelty": "it was first reviewed in {}, later than the average item",
    "trend": "it has had more good reviews lately than the average item",
}
AGAINST = {
    "text_match": "its reviews have little in common with yours",
    "coreview": "few people reviewed both it and what you liked",
    "timing": "it was seldom reviewed around the dates of your reviews",
    "similar": "it is not much like what you liked",
    "popularity": "few people have reviewed it well",
    "rating": "others rate it below average",
    "novelty": "it is no longer new",
    "trend": "it has had few good reviews lately",
}


@dataclass(frozen=True)
class Cause:
    first: str  # as a sentence of its own, without the stop
    second: str  # after "it is also" or the like
    review: Review | None = None
    terms: tuple[Term, ...] = ()


def _either(said: str, review: Review | None = None, terms: tuple[Term, ...] = ()) -> Cause:
    """A clause that can stand first or second."""
    return Cause(said[0].upper() + said[1:], said, review, terms)


def _yours(review: Review) -> str:
    return f"{review.label}, which you gave {review.rating:g}★"


def _named(terms: tuple[Term, ...]) -> str:
    return listed([term.text if term.text[0].isupper() else f"“{term.text}”" for term in terms])


def _titled(terms: tuple[Term, ...], title: str) -> tuple[Term, ...]:
    """The term, if any, that is this title, with or without its year."""
    return tuple(
        term for term in terms if term.text.casefold() in (title.casefold(), title.rpartition(" (")[0].casefold())
    )[:1]


def _terms_of_review(found: PairScore, row: int) -> tuple[Term, ...]:
    return tuple(shared_terms(found.user.history.vectors, row, found.item, found.user.evidence[row].text))


def _they_mention(found: PairScore) -> str:
    return "its reviewers mention" if len(found.item.supporting) > 1 else "its description mentions"


def _text_match(found: PairScore, row: int) -> Cause | None:
    review = found.user.evidence[row]
    terms = _terms_of_review(found, row)
    if not terms:
        return None
    where = "" if review.item is None else f" in your {review.rating:g}★ review of {review.label}"
    if itself := _titled(terms, found.item.title):
        return _either(f"you mentioned it{where}", review, itself)
    return _either(f"{_they_mention(found)} {_named(terms)}, as you did{where}", review, terms)


def _similar(found: PairScore, row: int) -> Cause | None:
    review = found.user.evidence[row]
    source = int(found.user.history.items[row])
    known = found.item.terms_shared_with
    if source not in known:
        heaviest = found.user.ranker.profiles.heaviest
        other = ItemEvidence.stored(found.user.ranker, source)
        known[source] = tuple(shared_terms(heaviest, source, found.item, other))
    terms = known[source]
    if not terms:
        return None
    if yours := _titled(terms[:1], review.label):
        return _either(f"its reviewers mention {_yours(review)}", review, yours)
    if itself := _titled(terms, found.item.title):
        return _either(f"it comes up in reviews of {_yours(review)}", review, itself)
    both = "reviewers of both mention" if len(found.item.supporting) > 1 else "both are described with"
    return _either(f"you gave {review.label} {review.rating:g}★, and {both} {_named(terms)}", review, terms)


def _coreview(found: PairScore, row: int) -> Cause | None:
    review = found.user.evidence[row]
    people = found.coreviewers(row)
    if people < 2:
        return None
    said = f"{'often' if people >= OFTEN else 'also'} reviewed by people who reviewed {_yours(review)}"
    return Cause(said[0].upper() + said[1:], f"it is {said}", review)


def _timing(found: PairScore, row: int) -> Cause | None:
    review = found.user.evidence[row]
    said = f"was being reviewed around the time that you gave {review.label} {review.rating:g}★"
    return _either(f"it {said}", review) if found.item.tally.supporting[0] >= OFTEN else None


def _count(found: PairScore, reviews: float) -> str:
    """An experiment does not count its held-out reviews, and says so."""
    return counted(int(reviews), "training review" if found.user.ranker.index.corpus.holds_out else "review")


def _among_most(own: np.ndarray, every: np.ndarray) -> bool:
    return bool(own[0] >= SEVERAL and (every >= own[0]).sum() <= max(10, MOST * len(every)))


def _trend(found: PairScore) -> Cause | None:
    own = found.item.tally
    every = found.user.ranker.tally
    for period in ("month", "year"):
        if _among_most(getattr(own, f"this_{period}"), getattr(every, f"this_{period}")):
            most = f"one of the most reviewed in the past {period}"
            return Cause(f"Popular with everyone now: {most}", f"it is {most}")
    count = f"{_count(found, own.this_year[0])} in the past year"
    return Cause(f"In demand lately, with {count}", f"it had {count}") if own.this_year[0] >= OFTEN else None


def _first_reviewed(found: PairScore) -> str:
    today = found.user.ranker.formula.today or 0
    first = datetime(1970, 1, 1) + timedelta(seconds=today - found.item.tally.days[0] * DAY)
    return f"{first:%B %Y}"


def _novelty(found: PairScore) -> Cause | None:
    days = found.item.tally.days[0]
    if not days < YEAR:
        return None
    when = "in the past month" if days < MONTH else f"in {_first_reviewed(found)}"
    new = f"a recent arrival, first reviewed {when}"
    return Cause(f"Suggested to everyone as {new}", f"it is {new}")


def _popularity(found: PairScore) -> Cause | None:
    own = found.item.tally.reviews
    if _among_most(own, found.user.ranker.tally.reviews):
        return Cause("Popular with everyone: one of the most reviewed of all", "it is one of the most reviewed of all")
    count = _count(found, own[0])
    return Cause(f"Popular in general, with {count}", f"it is popular, with {count}") if own[0] >= OFTEN else None


def _rating(found: PairScore) -> Cause | None:
    tally = found.item.tally
    if tally.reviews[0] < SEVERAL:
        return None
    mean = f"{tally.stars[0] / tally.reviews[0]:.1f}★ on average from {_count(found, tally.reviews[0])}"
    return Cause(f"Well rated in general: {mean}", f"it has {mean}")


_OF_A_REVIEW: dict[str, Callable[[PairScore, int], Cause | None]] = {
    "text_match": _text_match, "similar": _similar, "coreview": _coreview, "timing": _timing,
}  # fmt: skip
_OF_THE_ITEM = {"trend": _trend, "novelty": _novelty, "popularity": _popularity, "rating": _rating}


def _cause(found: PairScore, kind: str) -> tuple[Cause, bool]:
    """And whether it says more than general words do."""
    if kind in _OF_THE_ITEM:
        cause = _OF_THE_ITEM[kind](found)
        if cause:
            return cause, True
        return _either(IN_GENERAL[kind].format(_first_reviewed(found) if kind == "novelty" else "")), False

    points = found.by_row[list(TERMS).index(kind)].tolist()
    rows = sorted((row for row in range(len(points)) if points[row] > 0), key=lambda row: -points[row])
    leading = [row for row in rows[:2] if points[row] > max(points) / 2 and points[row] >= LEAST_CAUSE]
    # A review is named alone only if the score would be lower without it.
    for row in filter(found.needs, leading):
        is_nameable = kind == "text_match" or found.user.evidence[row].item is not None
        cause = _OF_A_REVIEW[kind](found, row) if is_nameable else None
        if cause:
            return cause, True
    return _in_general(found, kind, rows), False


def _in_general(found: PairScore, kind: str, rows: list[int]) -> Cause:
    """`rows` are the picks that add to this part, the largest first. If none is needed, one is an example."""
    needed = next(filter(found.needs, rows), None)
    review = found.user.evidence[rows[0] if needed is None else needed]
    if review.item is None:
        return _either(IN_GENERAL[kind].format(f"the thing that you gave {review.rating:g}★"))
    if needed is None:
        return _either(IN_GENERAL[kind].format(f"things that you liked, such as {review.label}"))
    return _either(IN_GENERAL[kind].format(_yours(review)), review)


def _against(found: PairScore, kind: str) -> str:
    unreviewed = kind in _COUNTS and not found.item.tally.reviews[0]
    return "nobody has reviewed it yet" if unreviewed else AGAINST[kind]


def _slight(found: PairScore, because: str) -> Reason:
    """No part is noticeable, so no review is named. Shared words may still be what orders the list."""
    if because == "text_match" and round(found.score, 2) > 0:
        row = int(found.by_row[list(TERMS).index(because)].argmax())
        terms = _terms_of_review(found, row)
        if terms:
            return Reason(f"Only a slight match: {_they_mention(found)} {_named(terms)}, as you did.", because)
    return Reason("Nothing sets it apart from an average item.")


def interest_reason(found: PairScore, quoting: bool = True) -> Reason:
    totals = found.totals
    because, *others, worst = sorted(totals, key=lambda kind: -totals[kind])
    if totals[because] < LEAST_CAUSE or (found.score <= 0 and because in _OF_THE_ITEM):
        said = f"Not an obvious choice for you: {_against(found, worst)}."
        if found.score < 0 and -totals[worst] >= LEAST_CAUSE:
            return Reason(said, worst)
        return _slight(found, because)
    first = _cause(found, because)[0]
    text = first.first
    least = max(LEAST_CAUSE, SECOND * sum(value for value in totals.values() if value > 0))
    if -totals[worst] > totals[because] or found.score <= 0:
        text += f", but {_against(found, worst)}"
    else:
        for kind in (kind for kind in others if totals[kind] > least and {kind, because} != set(_COUNTS)):
            if first.review and kind in _OF_A_REVIEW:  # two titles are too much for one sentence
                continue
            second, exact = _cause(found, kind)
            review = first.review or second.review
            if exact and len(text + second.second) - len(review.label if review else "") < LONGEST - 2:
                text = f"{text}; {second.second}"
                first = second if second.review else first
                break
    reason = Reason(text + ".", because, first.review, tuple(term.text for term in first.terms))
    if not (quoting and first.terms and first.review):
        return reason
    term = first.terms[0]
    return replace(reason, user_quote=quote([first.review], term), item_quote=quote(found.item.supporting, term))
