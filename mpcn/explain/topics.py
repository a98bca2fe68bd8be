"""A few words that say what a review is about, to label a chart. They come from counting, not from attention."""

import math
from collections import Counter

import regex

from mpcn.engine import Engine

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{2,}")
RARE_ENOUGH = 2e-4  # of all tokens; rarer words gain nothing, or misspellings would win
TOO_COMMON = 6e-3


def topic(engine: Engine, text: str) -> str:
    """The words that this review repeats and that others seldom use."""
    scores = {}
    for word, count in Counter(_WORD.findall(text[:600].lower())).items():
        share = engine.token_shares[engine.tokenizer.word_id(word)]
        if share < TOO_COMMON or count > 1:
            scores[word] = count * math.log(2 * TOO_COMMON / max(share, RARE_ENOUGH))
    return ", ".join(sorted(scores, key=lambda word: -scores[word])[:3]) or text
