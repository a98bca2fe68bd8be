"""A pointed review as the words that were typed, each with its attention and its stars."""

import numpy as np

from mpcn.data.tokenizer import WordSpan
from mpcn.explain.parts import PointedReview, Word
from mpcn.explain.review import Review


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
        words.append(Word(text, space, value, share, share * count / len(span.tokens)))
        done = span.end
    unread = review.text[done:]
    return PointedReview(**vars(review), position=position, words=words, unread=unread if unread.strip() else "")
