"""Learn the formula's weights: at several cuts of the calendar, what a user reviewed next should come first.

The loss is a smooth NDCG, because a softmax spends the weights on items far below any list. One factor, chosen by the
softmax, then gives a point its meaning.
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
from msgspec.structs import replace as changed
from scipy.sparse import csr_array
from scipy.special import expit

from mpcn.data import USER
from mpcn.data.corpus import Corpus
from mpcn.data.hashing import mix
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.interest import counts
from mpcn.interest.counts import DATED, today_of, written
from mpcn.interest.cuts import Cut, Cutter, folds
from mpcn.interest.formula import SIGNALS, Formula
from mpcn.interest.ranker import Ranker
from mpcn.ragged import summing
from mpcn.wording import counted

CUTS = 4  # of the calendar
EARLIER_CUT = 0.5  # a cut's weight beside the next one's
LARGE = 100_000  # so many reviews make a cut slow, and hold enough users in fewer cuts
LARGE_CUTS = 2
FOLDS = 3  # without cuts, each holds out a random tenth
FEWEST_USERS = 30
USERS = 500  # for each cut
TARGETS = 6  # for each user: items that they went on to review
NEGATIVES = 64  # for each user: items that they did not
PERSONAL_USERS = 1500
FLATTENING = 1.5  # negatives are drawn by the starting scores over this
ROUNDS = 2  # of pointing
EVALUATIONS = 20  # of the loss, in each round
PRIOR = 4.0  # in users: how firmly a number stays near its start when there are few
# A target is worth GAIN / (1 + the items above it / TOP).
GAIN = 8.0
TOP = 10
SHARPNESS = 2.0  # of the sigmoid that counts an item as above it
RATING_START = 0.3  # for a standard deviation of ratings; NDCG hardly cares for it, but a shop does


@dataclass(frozen=True)
class Cases:
    """Each user's candidates: their targets, and then sampled negatives. Rows are padded to the evidence's size."""

    signals: np.ndarray  # [user, signal, row, candidate]
    ages: np.ndarray  # [user, row]
    rows: np.ndarray  # [user] how many are real
    features: np.ndarray  # [user, candidate, feature]
    weights: np.ndarray  # [user, target]
    correction: np.ndarray  # [user, negative] the log of how often it was expected to be drawn

    @classmethod
    def of(cls, cut: Cut, seed: int) -> "Cases":
        rng = np.random.default_rng([seed, len(cut.ranker.index.corpus.rows(TRAIN))])
        ranker = cut.ranker
        count = len(cut.users)
        width = cut.ranker.index.max_reviews
        signals = np.zeros((count, len(SIGNALS), width, TARGETS + NEGATIVES), np.float32)
        ages = np.zeros((count, width), np.float32)
        rows = np.zeros(count, int)
        items = np.zeros((count, TARGETS + NEGATIVES), int)
        weights = np.zeros((count, TARGETS))
        correction = np.zeros((count, NEGATIVES))
        for user, history in enumerate(ranker.histories(cut.users)):
            targets = cut.targets.indices[slice(*cut.targets.indptr[user : user + 2])]
            # Likely items make the telling negatives. The correction keeps the loss that of all the items.
            chance = (ranker.tally.reviews > 0) * np.exp(ranker.scores(history) / FLATTENING)
            chance[targets] = chance[cut.seen.indices[slice(*cut.seen.indptr[user : user + 2])]] = 0
            if not chance.any():
                continue
            chance /= chance.sum()
            targets = rng.permutation(targets)[:TARGETS]
            negatives = rng.choice(len(chance), NEGATIVES, p=chance)
            items[user, : len(targets)] = targets
            items[user, TARGETS:] = negatives
            weights[user, : len(targets)] = 1 / len(targets)
            correction[user] = np.log(NEGATIVES * chance[negatives])
            rows[user] = real = history.supporting.sum()
            signals[user, :, :real] = history.liked_signals.take(items[user], 2)
            ages[user, :real] = history.ages[history.supporting]
        features = ranker.features(ranker.tally).T[items]
        features[..., DATED:] *= ranker.formula.today is not None
        return cls(signals, ages, rows, features, weights, correction)

    def design(self, formula: Formula) -> csr_array:
        """[user and candidate, signal and age]: what these pointers take. Times a gain for each, it is their score."""
        users, count, width, _ = self.signals.shape
        gain = formula.gain(self.ages.ravel()).reshape(-1, users, width)
        real = np.arange(width) < self.rows[:, None]
        logits = np.where(real[:, None], np.einsum("sur,usrc->ucr", gain, self.signals), -np.inf)
        places = np.arange(formula.pointers) % self.rows.clip(1)[:, None, None]
        rows = np.take_along_axis(np.argsort(-logits, 2), places, 2)[:, :, None]  # [user, candidate, 1, pointer]
        taken = np.take_along_axis(self.signals.transpose(0, 3, 1, 2), rows, 3) * formula.shares
        columns = np.take_along_axis(self.ages[:, None, None], rows, 3) + width * np.arange(count)[:, None]
        entries = taken.ravel(), columns.astype(np.int32).ravel(), np.arange(0, taken.size + 1, taken[0, 0].size)
        return csr_array(entries, (users * taken.shape[1], count * width))


class Loss:
    """While the pointers stay where they are. A point holds the signals' log weights, their fading, and the rest."""

    def __init__(self, cases: Cases, formula: Formula, units: np.ndarray, prior: np.ndarray) -> None:
        self.cases = cases
        self.prior = prior
        self.design = cases.design(formula)
        self.features = cases.features / units
        self.ages = np.log1p(np.arange(cases.ages.shape[1]))
        self.users, self.places = cases.weights.nonzero()  # most users have one or two targets, and the rest is padding
        self.worth = cases.weights[self.users, self.places]
        self.correction = cases.correction[self.users]

    def scored(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gains [signal, age], and how far each negative scores above each target."""
        log_weights, fading, own = np.split(point, [len(SIGNALS), 2 * len(SIGNALS)])
        gains = np.exp(log_weights[:, None] - fading[:, None] * self.ages, dtype=np.float32)
        scores = (self.design @ gains.ravel()).reshape(self.features.shape[:2]) + self.features @ own
        return gains, scores[self.users, TARGETS:] - scores[self.users, self.places, None]

    def __call__(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient, which is several times quicker by hand than by autograd."""
        gains, leads = self.scored(point)
        users = len(self.features)
        beats = expit(SHARPNESS * leads)
        above = beats * np.exp(-self.correction) / TOP
        rank = 1 + above.sum(1)
        won = self.worth * GAIN / rank
        by_lead = (won / rank)[:, None] * above * SHARPNESS * (1 - beats)
        by_score = np.zeros(self.features.shape[:2])
        by_score[self.users, self.places] = -by_lead.sum(1)
        by_score[:, TARGETS:] = summing(self.users, users) @ by_lead
        by_log = (self.design.T @ by_score.astype(np.float32).ravel()).reshape(gains.shape) * gains
        slope = np.concatenate([by_log.sum(1), -by_log @ self.ages, np.tensordot(by_score, self.features)])
        away = point - self.prior
        return (PRIOR * away @ away - won.sum()) / users, (2 * PRIOR * away + slope) / users


def _refitted(formula: Formula, start: Formula, cases: Cases, spread: float, last: bool) -> Formula:
    units = np.ones(cases.features.shape[2])
    count = len(SIGNALS)
    units[1] = spread  # so that the prior suits any rating scale

    def numbers(of: Formula) -> np.ndarray:
        """The signals' weights as logarithms, so that more of a match can never count against an item."""
        return np.array([*np.log(of.weights), *of.fading, *counts.weights(of) * units])

    loss = Loss(cases, formula, units, numbers(start))
    bounds = [(-3.0, 5.0)] * count + [(0.0, 5.0)] * (len(loss.prior) - count)
    found = scipy.optimize.minimize(loss, numbers(formula), jac=True, bounds=bounds, options={"maxfun": EVALUATIONS}).x
    if last:
        leads = loss.scored(found)[1]

        def surprise(factor: float) -> float:
            return loss.worth @ np.log1p(np.exp(factor * leads - loss.correction).sum(1))

        factor = scipy.optimize.minimize_scalar(surprise, bounds=(0.05, 2), options={"xatol": 1e-3}).x
        found[:count] += np.log(factor)
        found[2 * count :] *= factor
    popularity, mean_rating, novelty, *trend = (found[2 * count :] / units).tolist()
    own = {"popularity": popularity, "mean_rating": mean_rating, "novelty": novelty, "trend": tuple(trend)}
    by_signal = np.exp(found[:count]).tolist()
    fading = found[count : 2 * count].tolist()
    return changed(formula, weights=tuple(by_signal), fading=tuple(fading), **own)


def _cases(corpus: Corpus, cutter: Cutter, known: np.ndarray, later: np.ndarray, dated: bool) -> Cases | None:
    """They are remembered, since the forecast and the final fit have most cuts in common."""
    key = np.packbits([known, later]).tobytes() + bytes([dated])
    if key not in cutter.cases:
        cut = cutter.cut(corpus, known, later, USERS, dated)
        cutter.cases[key] = Cases.of(cut, cutter.config.seed) if cut else None
    return cutter.cases[key]


def _fitted(ranker: Ranker, cases: list[Cases]) -> Formula:
    corpus = ranker.index.corpus
    joined = Cases(*(np.concatenate([getattr(part, name) for part in cases]) for name in vars(cases[0])))
    spread = float(corpus.rating[corpus.part == TRAIN].std()) + 1e-9
    formula = start = changed(ranker.formula, mean_rating=RATING_START / spread)
    for round_ in range(1, ROUNDS + 1):
        formula = _refitted(formula, start, joined, spread, round_ == ROUNDS)
    return formula


def _personal(corpus: Corpus, cutter: Cutter) -> Formula | None:
    """Fitted on what each user chose last, whenever that was. A forecast would leave these weights to chance."""
    later = corpus.part == VALID
    if not later.any():
        latest = cutter.index(corpus).of_side(USER, np.arange(len(corpus.id_indexes[USER])))
        later[latest[(latest >= 0).sum(1) > 1, 0]] = True
    cut = cutter.cut(corpus, (corpus.part == TRAIN) & ~later, later, PERSONAL_USERS, False)
    if not cut or len(cut.users) < FEWEST_USERS:
        return None
    return _fitted(cut.ranker, [Cases.of(cut, cutter.config.seed)])


def fit_ranker(corpus: Corpus, cutter: Cutter, personal: Formula | None = None) -> Ranker:
    """It ranks by the training reviews. Validation reviews help to fit its weights, and test reviews never do.

    `personal` are that order's weights, if they have been fitted already.
    """
    usable = corpus.part != TEST
    cases = list[Cases]()
    starts = []
    times = np.where(usable, corpus.time, np.inf)
    for known, later in islice(folds(times), CUTS if len(corpus) < LARGE else LARGE_CUTS):
        found = _cases(corpus, cutter, known, later, dated=True)
        if found:
            cases.append(replace(found, weights=found.weights * EARLIER_CUT ** len(cases)))
            starts.append(written(times[later].min()))
    dated = sum(len(part.rows) for part in cases) >= FEWEST_USERS
    if dated:
        how = f"as a forecast, at {counted(len(cases), 'cut')} of the calendar from {starts[-1]} to {starts[0]}"
    else:
        why = "too few users reviewed on both sides of any date" if today_of(times) else "the reviews have no dates"
        tenths = [mix(5, corpus.keys) % 10 == fold for fold in range(FOLDS)]
        tried = [_cases(corpus, cutter, usable & ~tenth, usable & tenth, dated=False) for tenth in tenths]
        cases = [found for found in tried if found]
        how = f"on reviews held out at random, since {why}. So it knows nothing of what is new"
    # First, so that two rankers are never in memory.
    if not dated:
        personal = None
    elif not personal:
        personal = _personal(corpus, cutter)
    ranker = cutter.ranker(corpus, dated)
    fitted = f"Interest was fitted {how}."
    if not cases:
        fitted = "Too few users have two reviews to fit interest on, so it keeps its starting weights."
    formula = changed(_fitted(ranker, cases) if cases else ranker.formula, fitted=fitted, personal=personal)
    return replace(ranker, formula=formula)
