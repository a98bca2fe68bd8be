"""The model's scores as they are, and with one thing replaced. Nothing is fitted again."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mpcn.data.hashing import mix
from mpcn.data.sides import USER
from mpcn.interest.item_terms import DATED, KINDS
from mpcn.interest.ranker import CELLS, History, Ranker
from mpcn.interest.scorer import SIGNALS, SIMILAR


def _variants(ranker: Ranker, history: History, key: int) -> Iterator[tuple[str, np.ndarray]]:
    scorer, own, logits = ranker.scorer, ranker.item_points.sum(0), history.logits(ranker.scorer)
    pointed = scorer.at_best(logits)
    yield "model", own + pointed
    yield "personal", ranker.item_points[:DATED].sum(0) + pointed
    yield "rating_off", own - ranker.item_points[KINDS.index("rating")] + pointed
    # One draw for the whole list: a new one for each item would add noise to the order, and flatter the pointers.
    yield "random_pointers", own + scorer.in_order(logits[np.argsort(mix(key, np.arange(len(logits))))])
    yield "latest_reviews", own + scorer.in_order(logits)
    terms = (scorer.gain(history.ages)[:, :, None] * history.signals)[:, history.supporting]
    for name, term in zip(SIGNALS, terms, strict=True):
        # Similar items are found by their text, so they go with it.
        yield f"{name}_off", own + scorer.at_best(logits - term - (name == "text") * terms[SIMILAR])


def variants(ranker: Ranker, users: np.ndarray) -> tuple[dict[str, np.ndarray], list[bool]]:
    """Each variant's [user, item], and whether each user has more reviews to pick from than there are pointers."""
    found, choices, keys = defaultdict(list), [], ranker.index.corpus.id_indexes[USER].keys
    for user, history in zip(users, ranker.stored(users), strict=True):
        choices.append(bool(history.supporting.sum() > ranker.scorer.pointers))
        for name, scores in _variants(ranker, history, int(keys[user])):
            found[name].append(scores)
    return {name: np.array(rows) for name, rows in found.items()}, choices


def parts(ranker: Ranker, count: int) -> list[np.ndarray]:
    """The places 0 to `count`, in runs whose scores fit in memory."""
    return list(filter(len, np.array_split(np.arange(count), count * ranker.size // CELLS + 1)))


def best_items(scores: np.ndarray, top: int) -> np.ndarray:
    """[list, place]. A tie is broken without knowing the true item, so it never favours it."""
    items = np.sort(np.argpartition(-scores, min(top, scores.shape[1]) - 1, 1)[:, :top], 1)
    return np.take_along_axis(items, np.argsort(-np.take_along_axis(scores, items, 1), 1, kind="stable"), 1)
