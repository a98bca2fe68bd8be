"""The per-user split: how high each held-out review's item stands among all that its user had not reviewed.

It is no forecast, since other people's training reviews may be later than the held-out one.
"""

from collections import defaultdict

import numpy as np

from mpcn.data.prepare import sample
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import VALID
from mpcn.interest.cuts import MOST_CELLS
from mpcn.interest.ranker import Ranker
from mpcn.interest.search import places
from mpcn.report.intervals import interval
from mpcn.report.rankers import Baselines, Scores
from mpcn.report.records import Ranking, Variety
from mpcn.report.variants import best_items, parts, variants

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
