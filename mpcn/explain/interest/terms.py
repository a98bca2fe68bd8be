"""The words that a reason may name: those that carry a match, and that both sides use in the same sense."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from mpcn.explain.interest.signals import ItemEvidence
from mpcn.explain.reason import Quote
from mpcn.explain.review import Review
from mpcn.text.phrases import Worded
from mpcn.text.sentences import sentences

TRIED, NAMED, TOGETHER = 5, 2, 3
LONGEST_PHRASE, LONGEST_TERM = 4, 40  # in words, and in characters
LEAST_SHARE = 0.12  # of the match, that the named words must carry together
SECOND_SHARE = 0.35  # of the first term's part, for another to be named
PHRASE_AUTHORS, WORD_AUTHORS = 2, 3
WORD_SHARE = 0.25  # of an item's reviews: a lone word must also be this usual there
LEAST_WEIGHT = 2.5  # of a lone word: below this, it says little about any item


@dataclass(frozen=True)
class Term:
    text: str
    words: list[str]
    share: float


@dataclass(frozen=True)
class Usage:
    """How an item's texts use a phrase, low ratings aside."""

    authors: float  # infinite if the description has it; 0 for a word that is mostly the start of a name
    capitals: Counter[bool | None]
    usual: str  # as they mostly write it inside a sentence


def _usage(item: ItemEvidence, phrase: list[str]) -> Usage:
    if (key := tuple(phrase)) not in item.usages:
        uses = [(text, run) for text in item.worded if (run := next(text.find(phrase), None))]
        # "James" is no match for "James Stewart".
        uses *= len(phrase) > 1 or 2 * sum(text.goes_on(run.stop) for text, run in uses) < len(uses)
        authors = np.inf if uses and uses[-1][0] is item.worded[-1] else len(uses)
        inside = [use for use in uses if use[0].joined(use[1].start)] or uses
        usual = Counter(text.written(run) for text, run in inside).most_common(1)
        item.usages[key] = Usage(
            authors, Counter(text.capital(run[0]) for text, run in uses), usual[0][0] if uses else ""
        )
    return item.usages[key]


def _vouched(item: ItemEvidence, phrase: list[str], capital: bool | None) -> bool:
    """A lone word must be a name on both sides or on neither: "silence" is not "The Silence of the Lambs"."""
    usage = _usage(item, phrase)
    if len(phrase) > 1:
        return usage.authors >= PHRASE_AUTHORS
    alike = capital is None or usage.capitals[not capital] <= usage.capitals[capital]
    return alike and usage.authors >= max(WORD_AUTHORS, WORD_SHARE * len(item.supporting))


def _runs(text: Worded, place: int, known: dict[str, int]) -> list[range]:
    """What to try around a word, best first: its whole name, or else its phrases and then itself."""
    if len(name := text.name_at(place)) > 1:
        inner = range(name.start + (text.capital(name.start) is None), name.stop)  # "The" may only open the sentence
        runs = [name, inner] if place in inner else [name]
        return [run for run in runs if len(run) <= LONGEST_PHRASE and text.words[run[0]] in known]
    pairs = (range(first, first + 2) for first in (place - 1, place) if 0 <= first < len(text.words) - 1)
    phrases = [run for run in pairs if text.joined(run[1]) and all(text.words[one] in known for one in run)]
    return [*phrases, name]


def shared_terms(source: csr_array, row: int, texts: list[Worded], *items: ItemEvidence) -> list[Term]:
    """`source` is [row, word], and `texts` are where its words are written. It matches the first of the items."""
    words, own = items[0].ranker.words, slice(*source.indptr[row : row + 2])
    ids, theirs = source.indices[own], items[0].text
    places = np.searchsorted(theirs.indices, ids).clip(max=max(theirs.nnz - 1, 0))
    points = source.data[own] * theirs.data[places] * (theirs.indices[places] == ids) if theirs.nnz else np.zeros(0)
    if not points.any():
        return []
    order, found = np.argsort(-points, kind="stable")[: 4 * TRIED], list[Term]()
    names = (words.names[id_] for id_ in ids[order].tolist())
    shares = dict(zip(names, (points[order] / points.sum()).tolist(), strict=True))
    least = 0.0
    for word in list(shares)[:TRIED]:
        if len(found) == NAMED or shares[word] < least:
            break
        if (
            word in words.telling
            and not any(word in term.words for term in found)
            and (phrase := _phrase(word, texts, items))
        ):
            found.append(Term(_usage(items[0], phrase).usual, phrase, sum(shares.get(one, 0) for one in phrase)))
            least = least or SECOND_SHARE * shares[word]
    if sum(term.share for term in found) >= LEAST_SHARE:
        return found
    # Words that are too weak alone are no coincidence together.
    usual = (word for word in shares if word in words.telling and len(word) > 2 and word.isalpha())
    vouched = (
        word for word in islice(usual, TRIED) if all(_usage(item, [word]).authors >= PHRASE_AUTHORS for item in items)
    )
    found = [Term(_usage(items[0], [word]).usual, [word], shares[word]) for word in islice(vouched, TOGETHER)]
    return found if len(found) == TOGETHER and sum(term.share for term in found) >= LEAST_SHARE else []


def _phrase(word: str, texts: list[Worded], items: tuple[ItemEvidence, ...]) -> list[str] | None:
    words = items[0].ranker.words
    stands_alone = len(word) > 2 and not word.isdecimal() and words.weights[words.telling[word]] >= LEAST_WEIGHT
    runs = (
        (one, run) for one in texts for place in islice(one.places(word), 2) for run in _runs(one, place, words.telling)
    )
    for text, run in islice(runs, 6):
        phrase = text.words[run.start : run.stop]
        fits = (stands_alone or len(run) > 1) and len(text.written(run)) <= LONGEST_TERM
        if fits and all(_vouched(item, phrase, text.capital(run[0])) for item in items):
            return phrase
    return None


def quote(reviews: list[Review], term: Term) -> Quote | None:
    """A sentence with the term, from the best-rated review that has one. A review's first may hold its headline too."""
    for review in sorted(reviews, key=lambda review: -review.rating):
        text = Worded(review.text)
        if starts := [text.spans[run[0]][0] for run in text.find(term.words)]:
            spans = sentences(review.text)
            holding = [span for span in spans if any(span[0] <= start < span[1] for start in starts)]
            return Quote(review, *min(holding, key=lambda span: (span[1] - span[0] < 30, span == spans[0])))
    return None
