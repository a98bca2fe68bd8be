"""Lists judged as they are used: made on one day, from what was known then, and scored against what followed."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mpcn.config import Config
from mpcn.data.corpus import Corpus
from mpcn.data.split import TRAIN
from mpcn.interest.baselines import Baselines, Scores
from mpcn.interest.counts import dates_at, knowing, today_of, written
from mpcn.interest.cuts import HORIZON, Cut, Cutter, folds
from mpcn.interest.fitting import LARGE, fit_ranker
from mpcn.interest.formula import Formula
from mpcn.interest.per_user import TOP, best_items, parts, ranking, variants
from mpcn.interest.report import Forecast, ListReport, interest_verdict, leads
from mpcn.interest.vocabulary import Words
from mpcn.intervals import mean_or_none

FAMILIES = ("random", "popularity", "recent_popularity", "ease", "ease_recent", "item_knn", "tfidf")
USERS = 4000
TUNING_USERS = 1000


def _lists(cut: Cut, places: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """[user, place], with -1 where the candidates run out."""
    scores = np.where(cut.candidates(places), scores, -np.inf)
    items = best_items(scores, TOP)
    return np.where(np.take_along_axis(scores, items, 1) > -np.inf, items, -1)


def ndcg(cut: Cut, lists: np.ndarray, liked: bool = False) -> np.ndarray:
    """[user]. With `liked` only liked reviews are targets, and a user without any has NaN."""
    targets = cut.targets > liked
    discounts = 1 / np.log2(np.arange(TOP) + 2)
    hits = targets[np.arange(len(lists))[:, None], lists].toarray() & (lists >= 0)
    return hits @ discounts[: lists.shape[1]] / np.append(np.nan, discounts.cumsum())[targets.sum(1).clip(max=TOP)]


def tuned(corpus: Corpus, cutter: Cutter) -> dict[str, str]:
    """Each baseline's best settings for the last tenth of the training reviews. The first, if that is too little."""
    cut = cutter.cut(corpus, *next(folds(np.where(corpus.part == TRAIN, corpus.time, np.inf))), TUNING_USERS)
    baselines = Baselines(cut.ranker if cut else cutter.ranker(corpus))

    def score(scores: Scores) -> float:
        return ndcg(cut, baseline_lists(cut, scores)).mean() if cut else 0.0

    families = {name: baselines.family(name) for name in FAMILIES}
    return {name: max(family, key=lambda one: score(family[one])) for name, family in families.items() if family}


def baseline_lists(cut: Cut, scores: Scores) -> np.ndarray:
    runs = parts(cut.ranker, len(cut.users))
    return np.concatenate([_lists(cut, places, scores(cut.users[places])) for places in runs])


@dataclass(frozen=True)
class Trial:
    """Every ranker's lists at one cut, with their scores. The dicts are by ranker."""

    lists: dict[str, np.ndarray]
    ndcg: dict[str, np.ndarray]  # [all targets or liked ones, user]
    coverage: dict[str, float]
    items: int
    choices: list[bool]

    @classmethod
    def of(cls, cut: Cut, settings: dict[str, str]) -> "Trial":
        found = defaultdict(list)
        choices = []
        baselines = Baselines(cut.ranker)
        for places in parts(cut.ranker, len(cut.users)):
            scores, choosing = variants(cut.ranker, cut.users[places], cut.candidates(places), "interest")
            choices += choosing
            for name, rows in scores.items():
                found[name].append(_lists(cut, places, rows))
        lists = {name: np.concatenate(each) for name, each in found.items()}
        for name, chosen in settings.items():
            if family := baselines.family(name):
                lists[name] = baseline_lists(cut, family[chosen])
        known = int((cut.ranker.tally.reviews > 0).sum())
        each = {name: np.stack([ndcg(cut, one), ndcg(cut, one, True)]) for name, one in lists.items()}
        coverage = {name: len(np.unique(one[one >= 0])) / known for name, one in lists.items()}
        return cls(lists, each, coverage, known, choices)


def summed_up(trials: list[Trial], start: float, end: float, settings: dict[str, str]) -> Forecast:
    """Over every user of every trial. `end` is the first moment that is not included."""
    names = [name for name in trials[0].ndcg if all(name in trial.ndcg for trial in trials)]
    each = {name: np.concatenate([trial.ndcg[name] for trial in trials], 1) for name in names}
    return Forecast(
        start=written(start),
        end=written(end - 1),
        users=each["model"].shape[1],
        items=trials[-1].items,
        ndcg={name: float(values[0].mean()) for name, values in each.items()},
        ndcg_liked={name: mean_or_none(liked[~np.isnan(liked)]) for name, (_, liked) in each.items()},
        coverage={name: float(np.mean([trial.coverage[name] for trial in trials])) for name in names},
        lead=leads({name: values[0] for name, values in each.items()}, "interest_score"),
        changed="interest_score",
        baselines={name: chosen for name, chosen in settings.items() if name in each},
        skipped=[name for name in FAMILIES if name not in each],
        with_choice=float(np.mean([choice for trial in trials for choice in trial.choices])),
    )


def trial_at(corpus: Corpus, cutter: Cutter, share: float) -> tuple[Cut, Trial, Forecast] | None:
    """Fit afresh on what came before this share of the dates, and forecast the next tenth."""
    start, end = dates_at(corpus.time, np.array([share, share + HORIZON]))
    known = ~(corpus.time >= start)
    later = (corpus.time >= start) & (corpus.time < end)
    if today_of(corpus.time[known]) is None:
        return None
    past = knowing(corpus, known)
    settings = tuned(past, cutter)
    cut = Cut.of(fit_ranker(past, cutter), corpus.pairs[later], corpus.rating[later], USERS)
    if not len(cut.users):
        return None
    trial = Trial.of(cut, settings)
    return cut, trial, summed_up([trial], start, end, settings)


@dataclass(frozen=True)
class Fitted:
    """Without the corpus, so that it travels lightly between processes."""

    parts: tuple[Words, csr_array, Formula]  # of the ranker, after its index
    report: ListReport
    place: np.ndarray  # of each judged review's item


def fit_interest(corpus: Corpus, config: Config, final: bool) -> Fitted:
    """The forecast is of the last tenth of all reviews. With `final`, the ranker that is kept has every review."""
    cutter = Cutter(corpus, config)
    ahead = None
    if today_of(corpus.time) is not None and (found := trial_at(corpus, cutter, 1 - HORIZON)):
        ahead = found[2]
        del found  # it holds a ranker
    ranker = fit_ranker(corpus, cutter)
    ranked, place = ranking(ranker, corpus.judged)
    if final:
        formula = ranker.formula
        whole = corpus.all_in_training()
        del ranker
        # The weights rest on a sample of users, which in a large corpus the held-out reviews would hardly change.
        # Nor would they change the personal order's, which know no date.
        if len(corpus) < LARGE:
            ranker = fit_ranker(whole, cutter, formula.personal)
        else:
            ranker = cutter.ranker(whole, formula=formula)
    parts = Words(ranker.words.names, ranker.words.weights), ranker.item_text, ranker.formula
    return Fitted(parts, ListReport(ranked, interest_verdict(ranked, ahead), ahead), place)
