"""How high the item that a user took up next stands among all that they had not reviewed."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mpcn.data.hashing import mix
from mpcn.data.prepare import sample
from mpcn.data.sides import ITEM, USER
from mpcn.data.split import VALID
from mpcn.interest.ranker import CELLS, Ranker, candidates
from mpcn.interest.scorer import COREVIEW, TEXT, TIMING
from mpcn.interest.search import Search, places
from mpcn.report.intervals import interval
from mpcn.report.rankers import Baselines, Scores
from mpcn.report.records import Ranking, Variety

TOP = 10
CASES = 6000
MOST_CELLS = 20_000_000  # cases times items; a large catalogue gets fewer cases
TUNING_CASES = 2000
LISTED = 500  # users whose whole top ten is worked out
_SWITCHED_OFF = {"text_off": TEXT, "coreview_off": COREVIEW, "timing_off": TIMING}


def gains(place: np.ndarray) -> dict[str, np.ndarray]:
    return {"ndcg": (place <= TOP) / np.log2(place + 1), "hr": (place <= TOP) * 1.0, "mrr": 1 / place}


def cases(ranker: Ranker, reviews: np.ndarray, most: int = CASES) -> np.ndarray:
    corpus = ranker.engine.corpus
    return sample(reviews, corpus.keys, min(most, MOST_CELLS // len(corpus.id_indexes[ITEM]) + 100))


def _variants(ranker: Ranker, signals: np.ndarray, ages: np.ndarray, key: int) -> Iterator[tuple[str, np.ndarray]]:
    """The pointers' part as it is, then with one thing replaced. Nothing is fitted again."""
    scorer = ranker.scorer
    logits = scorer.logits(signals, ages)
    yield "model", scorer.at_best(logits)
    # One draw for the whole list: a new one for each item would add noise to the order, and flatter the pointers.
    yield "random_pointers", scorer.in_order(logits[np.argsort(mix(key, np.arange(len(ages))))])
    yield "latest_reviews", scorer.in_order(logits)
    for name, signal in _SWITCHED_OFF.items():
        yield name, scorer.at_best(logits - scorer.gain(ages)[signal, :, None] * signals[signal])


def _parts(ranker: Ranker, reviews: np.ndarray) -> list[np.ndarray]:
    return np.array_split(reviews, len(reviews) * ranker.item_text.shape[1] // CELLS + 1)


def model_places(ranker: Ranker, reviews: np.ndarray) -> tuple[dict[str, np.ndarray], list[np.ndarray], float]:
    """Each variant's places; some users' top tens; and the share of users with more reviews than pointers."""
    corpus, found, lists, choices = ranker.engine.corpus, defaultdict(list), [], []
    sampled = sample(reviews, corpus.keys, min(LISTED, CELLS // ranker.item_text.shape[1] + 20))
    for part in filter(len, _parts(ranker, reviews)):
        (users, items), before = corpus.pairs[part].T, defaultdict(list)
        for review, (signals, ages) in zip(part, ranker.stored(users), strict=True):
            listed = candidates(ranker.engine, review)
            choices.append(len(ages) > ranker.scorer.pointers)
            for name, pointed in _variants(ranker, signals, ages, int(corpus.keys[review])):
                before[name].append(np.where(listed, ranker.popular + pointed, -np.inf))
        search, own = Search.stored(ranker, users), np.array(before["model"])
        for name, rows in before.items():
            found[name].append(search.places(np.array(rows), items, TOP))
        found["rating_off"].append(places(own, items))
        if (some := np.isin(part, sampled)).any():
            lists += Search.stored(ranker, users[some]).best(own[some], TOP)
    return {name: np.concatenate(parts) for name, parts in found.items()}, lists, float(np.mean(choices))


def _variety(lists: list[np.ndarray], items: int) -> Variety:
    counts = np.bincount(np.concatenate(lists), minlength=items)
    return Variety(len(lists), float(np.mean(counts > 0)), float(np.sort(counts)[-TOP:].sum() / counts.sum()))


def ranking(ranker: Ranker, reviews: np.ndarray) -> tuple[Ranking, np.ndarray]:
    """The figures, and the place that the model gave each review's item: 0 for a review that is not a case."""
    engine, corpus = ranker.engine, ranker.engine.corpus
    judged, tuning = cases(ranker, reviews), cases(ranker, corpus.rows(VALID), TUNING_CASES)
    parts = [
        [
            (corpus.pairs[part], np.array([candidates(engine, one) for one in part]))
            for part in _parts(ranker, some)
            if len(part)
        ]
        for some in (judged, tuning)
    ]

    def baseline_places(scores: Scores, tune: bool) -> np.ndarray:
        return np.concatenate(
            [places(np.where(listed, scores(pairs[:, USER]), -np.inf), pairs[:, ITEM]) for pairs, listed in parts[tune]]
        )

    found, lists, with_choice = model_places(ranker, judged)
    settings, skipped = {}, []
    for name, variants in Baselines(ranker).families().items():
        if variants is None:
            skipped.append(name)
            continue
        settings[name], best = max(variants, key=lambda one: gains(baseline_places(one[1], True))["ndcg"].mean())
        found[name] = baseline_places(best, False)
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
        skipped=skipped,
        variety=_variety(lists, len(corpus.id_indexes[ITEM])),
        with_choice=with_choice,
    ), place[reviews]
