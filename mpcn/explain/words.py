"""A pointed review as the words that were typed, each with its attention and its stars."""

from dataclasses import dataclass

import numpy as np

from mpcn.data.tokenizer import WordSpan
from mpcn.explain.review import Review

ALMOST_EVEN = 1.5  # times uniform; below this no word stands out


@dataclass(frozen=True)
class Word:
    text: str
    space: str  # what stood before it
    attention: float  # its share of the review's attention
    times_uniform: float  # that share over what its pieces would get if attention were even
    stars: float


@dataclass(frozen=True)
class PointedReview(Review):
    position: int  # its row or column in the evidence
    words: list[Word]
    unread: str  # the text past the token limit

    @property
    def peak(self) -> float:
        return max(word.times_uniform for word in self.words)

    @property
    def almost_even(self) -> bool:
        return self.peak < ALMOST_EVEN


def merging(spans: list[WordSpan]) -> np.ndarray:
    """[word, token]: 1 where a token is a piece of a word."""
    return np.repeat(np.eye(len(spans)), [len(span.tokens) for span in spans], axis=1)


def pointed_review(
    review: Review, position: int, spans: list[WordSpan], attention: np.ndarray, stars: np.ndarray
) -> PointedReview:
    merge = merging(spans)
    count = merge.shape[1]
    shares, values = (merge @ attention[:count]).tolist(), (merge @ stars[:count]).tolist()
    words, done = [], 0
    for span, share, value in zip(spans, shares, values, strict=True):
        text, space = review.text[span.start : span.end], review.text[done : span.start]
        words.append(Word(text, space, share, share * count / len(span.tokens), value))
        done = span.end
    unread = review.text[done:]
    return PointedReview(**vars(review), position=position, words=words, unread=unread if unread.strip() else "")
