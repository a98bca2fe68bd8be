"""The words that a reason may name: those that carry a match, and that both sides use in the same sense."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from mpcn.explain.parts import Quote, Review
from mpcn.interest.evidence import ItemEvidence
from mpcn.interest.vocabulary import Use, nameable, uses_of
from mpcn.text.phrases import Worded
from mpcn.text.sentences import sentences

WEIGHED, TRIED = 20, 5  # words
NAMED, LISTED = 2, 5  # terms: in a reason, and beside a similar item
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
    own, theirs = slice(*source.indptr[row : row + 2]), item.text.indices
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
    shares, words = _shares(source, row, item, WEIGHED), item.ranker.words
    offer = partial(uses_of, texts=[Worded(other)], words=words) if isinstance(other, str) else other.authors.offer
    found, least = list[Term](), 0.0
    for word in islice(shares, TRIED):
        if len(found) == NAMED or shares[word] < least:
            break
        if term := _term(word, shares, item, offer, found):
            found.append(term)
            least = least or SECOND_SHARE * shares[word]
    return found if sum(term.share for term in found) >= LEAST_SHARE else []


def common_terms(source: csr_array, row: int, item: ItemEvidence, other: ItemEvidence) -> list[str]:
    """For a list of similar items, which claims no cause: every term of both, however little of the match it is."""
    shares, found = _shares(source, row, item, WEIGHED), list[Term]()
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
