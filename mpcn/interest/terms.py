"""The words that a reason may name: those that carry a match, and that both sides use in the same sense."""

from dataclasses import dataclass
from functools import partial
from itertools import islice

from scipy.sparse import csr_array

from mpcn.explain.parts import Quote, Review
from mpcn.interest.evidence import ItemEvidence
from mpcn.interest.vocabulary import PHRASE_AUTHORS, uses_of
from mpcn.text.phrases import Worded
from mpcn.text.sentences import sentences

TRIED, NAMED, TOGETHER = 5, 2, 3
LEAST_SHARE = 0.12  # of the match, that the named words must carry together
SECOND_SHARE = 0.35  # of the first term's part, for another to be named


@dataclass(frozen=True)
class Term:
    text: str
    words: list[str]
    share: float


def _repeats(word: str, others: list[str]) -> bool:
    """As "picks" does "pick"."""
    return any(word.startswith(other) or other.startswith(word) for other in others)


def shared_terms(source: csr_array, row: int, item: ItemEvidence, other: ItemEvidence | str) -> list[Term]:
    """`source` is [row, word], and stands for the `other`: an item, or the text of one review."""
    words, own, theirs = item.ranker.words, slice(*source.indptr[row : row + 2]), item.text.indices
    if not len(theirs):
        return []
    ids = source.indices[own]
    places = theirs.searchsorted(ids)
    points = source.data[own] * item.text.data.take(places, mode="clip") * (theirs.take(places, mode="clip") == ids)
    if not (whole := points.sum()):
        return []
    order = (-points).argsort(kind="stable")[: 4 * TRIED]
    shares = dict(zip(map(words.names.__getitem__, ids[order].tolist()), (points[order] / whole).tolist(), strict=True))
    everyone = [item.authors] if isinstance(other, str) else [item.authors, other.authors]
    offer = partial(uses_of, texts=[Worded(other)], words=words) if isinstance(other, str) else other.authors.offer
    found, least = list[Term](), 0.0
    for word in islice(shares, TRIED):
        if len(found) == NAMED or shares[word] < least:
            break
        if word not in words.telling or any(_repeats(word, term.words) for term in found):
            continue
        if use := next(filter(item.authors.vouch, offer(word)), None):
            found.append(Term(item.authors.usage(use[0]).usual, [*use[0]], sum(shares.get(one, 0) for one in use[0])))
            least = least or SECOND_SHARE * shares[word]
    if sum(term.share for term in found) >= LEAST_SHARE:
        return found
    # Words that are too weak alone are no coincidence together.
    usual = list(islice((word for word in shares if word in words.telling and len(word) > 2 and word.isalpha()), TRIED))
    if sum(shares[word] for word in usual[:TOGETHER]) < LEAST_SHARE:
        return []
    distinct = (word for place, word in enumerate(usual) if not _repeats(word, usual[:place]))
    vouched = (word for word in distinct if all(one.usage((word,)).authors >= PHRASE_AUTHORS for one in everyone))
    found = [Term(item.authors.usage((word,)).usual, [word], shares[word]) for word in islice(vouched, TOGETHER)]
    return found if len(found) == TOGETHER and sum(term.share for term in found) >= LEAST_SHARE else []


def quote(reviews: list[Review], term: Term) -> Quote | None:
    """A sentence with the term, from the best-rated review that has one. A review's first may hold its headline too."""
    for review in sorted(reviews, key=lambda review: -review.rating):
        text = Worded(review.text)
        if starts := [text.spans[run[0]][0] for run in text.find(term.words)]:
            spans = sentences(review.text)
            holding = [span for span in spans if any(span[0] <= start < span[1] for start in starts)]
            return Quote(review, *min(holding, key=lambda span: (span[1] - span[0] < 30, span == spans[0])))
    return None
