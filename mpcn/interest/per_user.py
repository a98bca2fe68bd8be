"""The per-user split: how high each held-out review's item stands among all that its user had not reviewed."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.hashing import mix
from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.interest.baselines import Baselines, Scores
from mpcn.interest.counts import DATED, KINDS
from mpcn.interest.cuts import MOST_CELLS
from mpcn.interest.formula import SIGNALS, SIMILAR
from mpcn.interest.ranker import CELLS, History, Ranker, places
from mpcn.interest.report import Ranking, Variety
from mpcn.intervals import interval


def _variants(ranker: Ranker, history: History, key: int) -> Iterator[tuple[str, np.ndarray]]:
    formula, own, logits = ranker.formula, ranker.item_points.sum(0), history.logits(ranker.formula)
    pointed = formula.at_best(logits)
    yield "model", own + pointed
    yield "personal", ranker.item_points[:DATED].sum(0) + pointed
    yield "rating_off", own - ranker.item_points[KINDS.index("rating")] + pointed
    # One draw for the whole list: a new one for each item would add noise to the order, and flatter the pointers.
    yield "random_pointers", own + formula.in_order(logits[np.argsort(mix(key, np.arange(len(logits))))])
    yield "latest_reviews", own + formula.in_order(logits)
    terms = (formula.gain(history.ages)[:, :, None] * history.signals)[:, history.supporting]
    for name, term in zip(SIGNALS, terms, strict=True):
        # Similar items are found by their text, so they go with it.
        yield f"{name}_off", own + formula.at_best(logits - term - (name == "text") * terms[SIMILAR])


def variants(ranker: Ranker, users: np.ndarray) -> tuple[dict[str, np.ndarray], list[bool]]:
    """Each variant's [user, item], and whether each user has more reviews to pick from than there are pointers."""
    found, choices, keys = defaultdict(list), [], ranker.index.corpus.id_indexes[USER].keys
    for user, history in zip(users, ranker.histories(users), strict=True):
        choices.append(bool(history.supporting.sum() > ranker.formula.pointers))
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


# It is no forecast, since other people's training reviews may be later than the held-out one.

TOP = 10
CASES = 6000
TUNING_CASES = 2000
LISTED = 500  # users whose whole top ten is worked out
FAMILIES = ("random", "popularity", "trending", "item_knn", "ease", "tfidf")


def gains(place: np.ndarray) -> dict[str, np.ndarray]:
    return {"ndcg": (place <= TOP) / np.log2(place + 1), "hr": (place <= TOP) * 1.0, "mrr": 1 / place}


def _cases(ranker: Ranker, reviews: np.ndarray, most: int) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Some of the reviews; and in parts, their pairs with the items that compete. A user's other items do not."""
    corpus = ranker.index.corpus
    reviews, found = sample(reviews, corpus.keys, min(most, MOST_CELLS // ranker.size + 100)), []
    for part in parts(ranker, len(reviews)):
        pairs, listed = corpus.pairs[reviews[part]], np.ones((len(part), ranker.size), bool)
        for row, (user, item) in zip(listed, pairs, strict=True):
            row[corpus.items_reviewed(user)], row[item] = False, True
        found.append((pairs, listed))
    return reviews, found


def _places(scores: Scores, cases: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    return np.concatenate(
        [places(np.where(listed, scores(pairs[:, USER]), -np.inf), pairs[:, ITEM]) for pairs, listed in cases]
    )


def _variety(lists: list[np.ndarray], items: int) -> Variety:
    counts = np.bincount(np.concatenate(lists), minlength=items)
    return Variety(len(lists), float(np.mean(counts > 0)), float(np.sort(counts)[-TOP:].sum() / counts.sum()))


def ranking(ranker: Ranker, reviews: np.ndarray) -> tuple[Ranking, np.ndarray]:
    """The figures, and the place that the model gave each review's item: 0 for a review that is not a case."""
    corpus, baselines = ranker.index.corpus, Baselines(ranker)
    (judged, cases), (_, tuning) = _cases(ranker, reviews, CASES), _cases(ranker, corpus.rows(VALID), TUNING_CASES)
    by_part, lists, choices = defaultdict(list), [], []
    for pairs, listed in cases:
        scores, choosing = variants(ranker, pairs[:, USER])
        choices += choosing
        lists += list(best_items(np.where(listed, scores["model"], -np.inf), TOP))
        for name, rows in scores.items():
            by_part[name].append(places(np.where(listed, rows, -np.inf), pairs[:, ITEM]))
    found, settings = {name: np.concatenate(each) for name, each in by_part.items()}, {}
    for name in FAMILIES:
        if family := baselines.family(name):
            settings[name] = max(family, key=lambda one: gains(_places(family[one], tuning))["ndcg"].mean())
            found[name] = _places(family[settings[name]], cases)
    each = {name: gains(place) for name, place in found.items()}
    metrics = each["model"]
    place = np.zeros(len(corpus), np.int64)
    place[judged] = found["model"]
    return Ranking(
        cases=len(judged),
        items=len(corpus.id_indexes[ITEM]),
        **{metric: {name: float(one[metric].mean()) for name, one in each.items()} for metric in metrics},
        difference={
            metric: {name: interval(ours - one[metric]) for name, one in each.items() if name != "model"}
            for metric, ours in metrics.items()
        },
        baselines=settings,
        skipped=[name for name in FAMILIES if name not in settings],
        variety=_variety(lists[:: len(lists) // LISTED + 1], len(corpus.id_indexes[ITEM])),
        with_choice=float(np.mean(choices)),
    ), place[reviews]
