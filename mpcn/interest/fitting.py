"""Learn the formula's weights: at several cuts of the calendar, what a user reviewed next should come first.

The loss is a smooth NDCG, because a softmax spends the weights on items far below any list. One factor, chosen by the
softmax, then gives a point its meaning.
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from msgspec.structs import replace as changed

from mpcn.data import USER
from mpcn.data.corpus import Corpus
from mpcn.data.hashing import mix
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.interest import counts
from mpcn.interest.counts import DATED, today_of, written
from mpcn.interest.cuts import Cut, Cutter, folds
from mpcn.interest.formula import SIGNALS, Formula
from mpcn.interest.ranker import Ranker
from mpcn.wording import counted

CUTS, EARLIER_CUT = 4, 0.5  # of the calendar; a cut's weight beside the next
LARGE, LARGE_CUTS = 100_000, 2  # so many reviews make a cut slow, and hold enough in fewer
FOLDS = 3  # without cuts, each holds out a random tenth
FEWEST_USERS = 30
USERS, TARGETS, NEGATIVES = 500, 6, 64  # for each cut; for each user
PERSONAL_USERS = 1500
FLATTENING = 1.5  # negatives are drawn by the starting scores over this
ROUNDS, EVALUATIONS = 2, 20  # of pointing, and of the loss between two of them
PRIOR = 4.0  # in users: how firmly a number stays near its start when there are few
TOP, GAIN, SHARPNESS = 10, 8.0, 2.0  # a target is worth GAIN / (1 + the items above it / TOP), counted softly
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
        ranker, count, width = cut.ranker, len(cut.users), cut.ranker.index.max_reviews
        signals = np.zeros((count, len(SIGNALS), width, TARGETS + NEGATIVES), np.float32)
        ages, rows = np.zeros((count, width), np.float32), np.zeros(count, int)
        items = np.zeros((count, TARGETS + NEGATIVES), int)
        weights, correction = np.zeros((count, TARGETS)), np.zeros((count, NEGATIVES))
        for user, history in enumerate(ranker.histories(cut.users)):
            targets = cut.targets.indices[slice(*cut.targets.indptr[user : user + 2])]
            # Likely items make the telling negatives. The correction keeps the loss that of all the items.
            chance = (ranker.tally.reviews > 0) * np.exp(ranker.scores(history) / FLATTENING)
            chance[targets] = chance[cut.seen.indices[slice(*cut.seen.indptr[user : user + 2])]] = 0
            if not chance.any():
                continue
            chance /= chance.sum()
            targets, negatives = rng.permutation(targets)[:TARGETS], rng.choice(len(chance), NEGATIVES, p=chance)
            items[user, : len(targets)], items[user, TARGETS:] = targets, negatives
            weights[user, : len(targets)] = 1 / len(targets)
            correction[user] = np.log(NEGATIVES * chance[negatives])
            rows[user] = real = history.supporting.sum()
            signals[user, :, :real] = history.signals[:, :, items[user]][:, history.supporting]
            ages[user, :real] = history.ages[history.supporting]
        features = ranker.features(ranker.tally).T[items]
        features[..., DATED:] *= ranker.formula.today is not None
        return cls(signals, ages, rows, features, weights, correction)

    def picked(self, formula: Formula) -> tuple[np.ndarray, np.ndarray]:
        """The signals [user, signal, pointer, candidate] and the ages of the rows that these pointers take."""
        gain = formula.gain(self.ages.ravel()).reshape(-1, *self.ages.shape)
        real = np.arange(self.ages.shape[1]) < self.rows[:, None]
        logits = np.where(real[..., None], np.einsum("sur,usrc->urc", gain, self.signals), -np.inf)
        places = np.arange(formula.pointers) % self.rows.clip(1)[:, None]
        rows = np.take_along_axis(np.argsort(-logits, 1), places[..., None], 1)[:, None]
        return np.take_along_axis(self.signals, rows, 2), np.take_along_axis(self.ages[:, None, :, None], rows, 2)


def _refitted(formula: Formula, start: Formula, cases: Cases, spread: float, last: bool) -> Formula:
    """The best numbers while the pointers stay where they are."""
    units = np.ones(cases.features.shape[2])
    units[1] = spread  # so that the prior suits any rating scale

    def numbers(of: Formula) -> np.ndarray:
        """The signals' weights as logarithms, so that more of a match can never count against an item."""
        return np.array([*np.log(of.weights), *of.fading, *counts.weights(of) * units])

    arrays = *cases.picked(formula), cases.features / units, cases.weights, cases.correction, numbers(start)
    signals, ages, features, weights, correction, prior = (torch.from_numpy(each).float() for each in arrays)
    signals, ages, count = signals * torch.from_numpy(formula.shares)[:, None], ages.log1p(), len(SIGNALS)
    users, places = weights.nonzero().T  # most users have one or two targets, and the rest is padding
    worth, correction = weights[users, places], correction[users]

    def scored(learned: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """[target, 1] and [target, negative]."""
        log_weights, fading = learned[: 2 * count].view(2, count, 1, 1)
        scores = (signals * torch.exp(log_weights - fading * ages)).sum((1, 2)) + features @ learned[2 * count :]
        return scores[users, places, None], scores[:, TARGETS:].index_select(0, users)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        learned = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        targets, negatives = scored(learned)
        above = (torch.sigmoid(SHARPNESS * (negatives - targets)) / correction.exp()).sum(1)
        total = (PRIOR * (learned - prior).square().sum() - worth @ (GAIN / (1 + above / TOP))) / len(weights)
        return total.item(), torch.autograd.grad(total, learned)[0].double().numpy()

    bounds = [(-3.0, 5.0)] * count + [(0.0, 5.0)] * (len(prior) - count)
    found = scipy.optimize.minimize(loss, numbers(formula), jac=True, bounds=bounds, options={"maxfun": EVALUATIONS}).x
    if last:
        targets, negatives = scored(torch.from_numpy(found).float())

        def surprise(factor: float) -> float:
            rest = (factor * negatives - correction).logsumexp(1, keepdim=True)
            return (worth @ torch.nn.functional.softplus(rest - factor * targets)).item()

        factor = scipy.optimize.minimize_scalar(surprise, bounds=(0.05, 2), options={"xatol": 1e-3}).x
        found[:count] += np.log(factor)
        found[2 * count :] *= factor
    popularity, mean_rating, novelty, *trend = (found[2 * count :] / units).tolist()
    own = {"popularity": popularity, "mean_rating": mean_rating, "novelty": novelty, "trend": tuple(trend)}
    by_signal, fading = np.exp(found[:count]).tolist(), found[count : 2 * count].tolist()
    return changed(formula, weights=tuple(by_signal), fading=tuple(fading), **own)


def _cases(corpus: Corpus, cutter: Cutter, known: np.ndarray, later: np.ndarray, dated: bool) -> Cases | None:
    """They are remembered, since the forecast and the final fit have most cuts in common."""
    if (key := np.packbits([known, later]).tobytes() + bytes([dated])) not in cutter.cases:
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
    if not (later := corpus.part == VALID).any():
        latest = cutter.index(corpus).of_side(USER, np.arange(len(corpus.id_indexes[USER])))
        later[latest[(latest >= 0).sum(1) > 1, 0]] = True
    cut = cutter.cut(corpus, (corpus.part == TRAIN) & ~later, later, PERSONAL_USERS, False)
    if not cut or len(cut.users) < FEWEST_USERS:
        return None
    return _fitted(cut.ranker, [Cases.of(cut, cutter.config.seed)])


def fit_ranker(corpus: Corpus, cutter: Cutter) -> Ranker:
    """It ranks by the training reviews. Validation reviews help to fit its weights, and test reviews never do."""
    usable, cases, starts = corpus.part != TEST, list[Cases](), []
    times = np.where(usable, corpus.time, np.inf)
    for known, later in islice(folds(times), CUTS if len(corpus) < LARGE else LARGE_CUTS):
        if found := _cases(corpus, cutter, known, later, True):
            cases.append(replace(found, weights=found.weights * EARLIER_CUT ** len(cases)))
            starts.append(written(times[later].min()))
    if dated := sum(len(part.rows) for part in cases) >= FEWEST_USERS:
        how = f"as a forecast, at {counted(len(cases), 'cut')} of the calendar from {starts[-1]} to {starts[0]}"
    else:
        why = "too few users reviewed on both sides of any date" if today_of(times) else "the reviews have no dates"
        tenths = [mix(5, corpus.keys) % 10 == fold for fold in range(FOLDS)]
        cases = [found for tenth in tenths if (found := _cases(corpus, cutter, usable & ~tenth, usable & tenth, False))]
        how = f"on reviews held out at random, since {why}. It is no forecast, and knows nothing of what is new"
    personal = _personal(corpus, cutter) if dated else None  # first, so that two rankers are never in memory
    ranker, fitted = cutter.ranker(corpus, dated), f"Interest was fitted {how}."
    if not cases:
        fitted = "Too few users have two reviews to fit interest on, so it keeps its starting weights."
    formula = changed(_fitted(ranker, cases) if cases else ranker.formula, fitted=fitted, personal=personal)
    return replace(ranker, formula=formula)
