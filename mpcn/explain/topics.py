"""A few words that say what a review is about, to label a chart. They come from counting, not from attention."""

from collections import Counter

import regex

from mpcn.model.engine import Engine

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]{2,}")
OPENING = 600  # characters


def topic(engine: Engine, text: str) -> str:
    counts = Counter(_WORD.findall(text[:OPENING].lower()))
    scores = {word: count * engine.topicality[engine.tokenizer.word_id(word)] for word, count in counts.items()}
    return ", ".join(sorted(scores, key=lambda word: -scores[word])[:2]) or text
