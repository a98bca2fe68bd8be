"""A review as the words that were typed, each with what it adds to an interest score."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mpcn.explain.review import Review
from mpcn.interest.words import Words


@dataclass(frozen=True)
class MatchedWord:
    text: str
    space: str  # what stood before it, punctuation too
    points: float


@dataclass(frozen=True)
class MatchedReview(Review):
    position: int  # its row or column in the evidence
    words: list[MatchedWord]
    ending: str  # what follows the last word


def matched_review(review: Review, position: int, words: Words, points: np.ndarray) -> MatchedReview:
    """`points` is by word of the vocabulary; the uses of one word share its points evenly."""
    spans, found, done = list(words.spans(review.text)), [], 0
    uses = Counter(word for _, _, word in spans)
    for start, end, word in spans:
        value = float(points[word]) / uses[word] if word >= 0 else 0.0
        found.append(MatchedWord(review.text[start:end], review.text[done:start], value))
        done = end
    return MatchedReview(**vars(review), position=position, words=found, ending=review.text[done:])
