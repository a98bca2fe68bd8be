"""Held-out pairs that are worth a look."""

import numpy as np

from mpcn.bundle import Bundle
from mpcn.data.corpus import ITEM, USER, Corpus


def _errors(model: Bundle) -> np.ndarray:
    return np.abs(model.results["prediction"] - model.engine.corpus.rating[model.results["review"]])


def _top(model: Bundle, scores: np.ndarray, count: int) -> np.ndarray:
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    return model.results["review"][best[np.argsort(-scores[best], kind="stable")]]


def largest_errors(model: Bundle, count: int) -> np.ndarray:
    return _top(model, _errors(model), count)


def text_mattered(model: Bundle, count: int) -> np.ndarray:
    return _top(model, np.abs(model.results["text"]), count)


def opening_pair(model: Bundle) -> int:
    """Plenty of evidence on both sides, text that mattered and a rating that came out about right."""
    engine, reviews = model.engine, model.results["review"]
    evidence = engine.bias.sums(engine.corpus.pairs[reviews])[1].min(1)
    low, high = engine.corpus.scale
    unclipped = (model.results["prediction"] > low) & (model.results["prediction"] < high)
    scores = (np.minimum(evidence, 12) + unclipped) * (high - low) + np.abs(model.results["text"]) - _errors(model)
    return int(_top(model, scores, 1)[0])


def first_item(corpus: Corpus, user: str) -> str:
    """Where to start with a user: their test review's item, if they have one."""
    own = corpus.written_by(corpus.rosters[USER].row(user))
    return corpus.ids(own[np.argmax(corpus.part[own])] if len(own) else 0)[ITEM]
