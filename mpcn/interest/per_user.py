"""The per-user split: how high each held-out review's item stands among all that its user had not reviewed.

It is no forecast, since other people's training reviews may be later than the held-out one.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.data.hashing import mix
from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.explain.scenario import Bars
from mpcn.interest.baselines import Baselines, Scores
from mpcn.interest.choosing import TURNS, Queue, in_turns, like_a_dislike, queues_of, taking_turns
from mpcn.interest.counts import KINDS
from mpcn.interest.cuts import MOST_CELLS
from mpcn.interest.formula import SIGNALS, SIMILAR
from mpcn.interest.ranker import CELLS, History, Ranker, places
from mpcn.interest.report import Ranking, Variety, leads

TOP = 10
CASES = 6000
TUNING_CASES = 2000
LISTED = 500  # users whose whole top ten is worked out
FAMILIES = ("random", "popularity", "trending", "item_knn", "ease", "tfidf")
FAR = 1000.0  # beyond any place in a list


def _changed(ranker: Ranker, history: History, key: int) -> Iterator[tuple[str, np.ndarray]]:
    """The scores with one thing replaced. Nothing is fitted again."""
    formula = ranker.formula
    own = ranker.item_points.sum(0)
    logits = history.logits(ranker.formula)
    yield "rating_off", own - ranker.item_points[KINDS.index("rating")] + formula.at_best(logits)
    # One draw for the whole list: a new one for each item would add noise to the order, and flatter the pointers.
    yield "random_pointers", own + formula.in_order(logits[np.argsort(mix(key, np.arange(len(logits))))])
    yield "latest_reviews", own + formula.in_order(logits)
    terms = formula.gain(history.ages[history.supporting])[:, :, None] * history.liked_signals
    for name, term in zip(SIGNALS, terms, strict=True):
        # Similar items are found by their text, so they go with it.
        yield f"{name}_off", own + formula.at_best(logits - term - (name == "text") * terms[SIMILAR])


def _as_scores(listed: list[int], last: Queue, size: int) -> np.ndarray:
    """Scores that put a list first, and after it the other items of its last queue, in their order."""
    scores = np.full(size, -FAR - size)
    scores[last.items] = -np.arange(len(last.items))
    scores[listed] = FAR - np.arange(len(listed))
    return scores


def _lists(ranker: Ranker, history: History, allowed: np.ndarray, ratings: np.ndarray, bars: Bars) -> Iterator[Any]:
    """As (name, scores), each list that a user can be given. `ratings` are predicted, for every item."""
    queues = queues_of("mixed", ranker, history, allowed & ~like_a_dislike(history))
    for by in TURNS:
        turns = taking_turns(queues, by)
        reaching = [queue.items[ratings[queue.items] >= queue.least(bars, by)][:TOP].tolist() for queue in turns]
        yield "model" if by == "mixed" else by, _as_scores(list(in_turns(reaching, TOP)), turns[-1], ranker.size)


def variants(ranker: Ranker, users: np.ndarray, allowed: np.ndarray, changed: str) -> tuple[dict[str, Any], list[bool]]:
    """Each list's [user, item], and whether each user has more reviews to pick from than there are pointers.

    The score of the order that is `changed` is also given alone, and with each change to it.
    No network is trained for a cut, so here the offsets predict the ratings.
    """
    found = defaultdict(list)
    choices = []
    corpus = ranker.index.corpus
    bias = ranker.offsets
    of_users = bias.of_side(USER)
    of_items = bias.of_side(ITEM)[:-1]
    scorer = ranker.of_order(changed)
    for user, listed, history in zip(users, allowed, ranker.histories(users), strict=True):
        choices.append(bool(history.supporting.sum() > ranker.formula.pointers))
        ratings = (bias.mean + of_users[user] + of_items).clip(*corpus.scale)
        scores = dict(_lists(ranker, history, listed, ratings, Bars.of(bias, of_users[user], ())))
        scores[f"{changed}_score"] = scorer.scores(history)
        scores |= _changed(scorer, history, int(corpus.id_indexes[USER].keys[user]))
        for name, one in scores.items():
            found[name].append(one)
    return {name: np.array(rows) for name, rows in found.items()}, choices


def parts(ranker: Ranker, count: int) -> list[np.ndarray]:
    """The places 0 to `count`, in runs whose scores fit in memory."""
    return list(filter(len, np.array_split(np.arange(count), count * ranker.size // CELLS + 1)))


def best_items(scores: np.ndarray, top: int) -> np.ndarray:
    """[list, place]. A tie is broken without knowing the true item, so it never favours it."""
    items = np.sort(np.argpartition(-scores, min(top, scores.shape[1]) - 1, 1)[:, :top], 1)
    return np.take_along_axis(items, np.argsort(-np.take_along_axis(scores, items, 1), 1, kind="stable"), 1)


def gains(place: np.ndarray) -> dict[str, np.ndarray]:
    return {"ndcg": (place <= TOP) / np.log2(place + 1), "hr": (place <= TOP) * 1.0, "mrr": 1 / place}


def _cases(ranker: Ranker, reviews: np.ndarray, most: int) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """Some of the reviews; and in parts, their pairs with the items that compete. A user's other items do not."""
    corpus = ranker.index.corpus
    reviews = sample(reviews, corpus.keys, min(most, MOST_CELLS // ranker.size + 100))
    found = []
    for part in parts(ranker, len(reviews)):
        pairs = corpus.pairs[reviews[part]]
        listed = np.ones((len(part), ranker.size), bool)
        for row, (user, item) in zip(listed, pairs, strict=True):
            row[corpus.items_reviewed(user)] = False
            row[item] = True
        found.append((pairs, listed))
    return reviews, found


def _places(scores: Scores, cases: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    return np.concatenate(
        [places(np.where(listed, scores(pairs[:, USER]), -np.inf), pairs[:, ITEM]) for pairs, listed in cases]
    )


def ranking(ranker: Ranker, reviews: np.ndarray) -> tuple[Ranking, np.ndarray]:
    """The figures, and the place that the model gave each review's item: 0 for a review that is not a case."""
    corpus = ranker.index.corpus
    baselines = Baselines(ranker)
    judged, cases = _cases(ranker, reviews, CASES)
    _, tuning = _cases(ranker, corpus.rows(VALID), TUNING_CASES)
    by_part = defaultdict(list)
    lists = []
    choices = []
    for pairs, listed in cases:
        scores, choosing = variants(ranker, pairs[:, USER], listed, "personal")
        choices += choosing
        lists += list(best_items(np.where(listed, scores["model"], -np.inf), TOP))
        for name, rows in scores.items():
            by_part[name].append(places(np.where(listed, rows, -np.inf), pairs[:, ITEM]))
    found = {name: np.concatenate(each) for name, each in by_part.items()}
    settings = {}
    for name in FAMILIES:
        if family := baselines.family(name):
            settings[name] = max(family, key=lambda one: gains(_places(family[one], tuning))["ndcg"].mean())
            found[name] = _places(family[settings[name]], cases)
    each = {name: gains(place) for name, place in found.items()}
    metrics = each["model"]
    lists = lists[:: len(lists) // LISTED + 1]
    place = np.zeros(len(corpus), np.int64)
    counts = np.bincount(np.concatenate(lists), minlength=ranker.size)
    place[judged] = found["model"]
    return Ranking(
        cases=len(judged),
        items=len(corpus.id_indexes[ITEM]),
        **{metric: {name: float(one[metric].mean()) for name, one in each.items()} for metric in metrics},
        difference={
            metric: leads({name: one[metric] for name, one in each.items()}, "personal_score") for metric in metrics
        },
        baselines=settings,
        skipped=[name for name in FAMILIES if name not in settings],
        variety=Variety(len(lists), float(np.mean(counts > 0)), float(np.sort(counts)[-TOP:].sum() / counts.sum())),
        with_choice=float(np.mean(choices)),
        changed="personal_score",
    ), place[reviews]
