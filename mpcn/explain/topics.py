"""A few words that say what a review is about, to label a chart. They come from counting, not from attention."""

from collections import Counter

import numpy as np

from mpcn.interest.words import Words
from mpcn.model.engine import Engine
from mpcn.text.words import WORD

OPENING = 600  # characters
CANDIDATES = 25
IN_PIECES = 0.05  # the topicality of a word too rare to be one token


def topic(engine: Engine, text: str, words: Words | None) -> str:
    """With the word weights of interest, if the model has them: they know names, and no words such as "their"."""
    if words and len(found := words.ids(text)):
        ids, uses = np.unique(found, return_counts=True)
        worth = uses * words.weights[ids]
        best = {words.names[ids[place]]: worth[place] for place in np.argsort(-worth, kind="stable")[:CANDIDATES]}
        tokens = {word: engine.tokenizer.word_id(word) for word in best if len(word) > 2}
        rated = {
            word: best[word] * (engine.topicality[id_] if id_ else IN_PIECES) ** 0.5 for word, id_ in tokens.items()
        }
        if rated:
            return ", ".join(sorted(rated, key=lambda word: -rated[word])[:2])
    counts = Counter(word for word in WORD.findall(text[:OPENING].lower()) if len(word) > 2 and word.isalpha())
    scores = {word: count * engine.topicality[engine.tokenizer.word_id(word)] for word, count in counts.items()}
    return ", ".join(sorted(scores, key=lambda word: -scores[word])[:2]) or text
