"""Learn the formula's weights: at several cuts of the calendar, what a user reviewed next should come first.

The loss is a smooth NDCG, because a softmax spends the weights on items far below any list. One factor, chosen by the
softmax, then gives a point its meaning.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy  # loads scipy.optimize on first use, which the app's first page need not wait for
import torch
from msgspec.structs import replace as changed

from mpcn.config import Config
from mpcn.data import USER
from mpcn.data.corpus import Corpus
from mpcn.data.hashing import mix
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.interest import counts
from mpcn.interest.counts import DATED, dates_at, today_of, written
from mpcn.interest.cuts import Cut, unfitted
from mpcn.interest.formula import SIGNALS, Formula
from mpcn.interest.ranker import Ranker
from mpcn.interest.vocabulary import Reader
from mpcn.wording import counted

CUTS = np.array([0.65, 0.7, 0.75, 0.8, 0.85, 0.9])  # shares of the dates
HORIZON = 0.1  # the share of the dates that a cut forecasts
EARLIER_CUT = 0.7  # its weight beside the next
LARGE, LARGE_CUTS = 100_000, np.array([0.8, 0.9])  # so many reviews make a cut slow, and hold enough in fewer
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
    def of(cls, cut: Cut, weight: float, rng: np.random.Generator) -> "Cases":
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
            weights[user, : len(targets)] = weight / len(targets)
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

    def scored(learned: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        log_weights, fading = learned[: 2 * count].view(2, count, 1, 1)
        scores = (signals * torch.exp(log_weights - fading * ages)).sum((1, 2)) + features @ learned[2 * count :]
        return scores[:, :TARGETS], scores[:, TARGETS:]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        learned = torch.tensor(point, dtype=torch.float32, requires_grad=True)
        targets, negatives = scored(learned)
        ahead = torch.sigmoid(SHARPNESS * (negatives[:, None] - targets[..., None]))
        above = (ahead / correction.exp()[:, None]).sum(2)
        total = (PRIOR * (learned - prior).square().sum() - (weights * GAIN / (1 + above / TOP)).sum()) / len(weights)
        return total.item(), torch.autograd.grad(total, learned)[0].double().numpy()

    bounds = [(-3.0, 5.0)] * count + [(0.0, 5.0)] * (len(prior) - count)
    found = scipy.optimize.minimize(loss, numbers(formula), jac=True, bounds=bounds, options={"maxfun": EVALUATIONS}).x
    if last:
        targets, negatives = scored(torch.from_numpy(found).float())

        def surprise(factor: float) -> float:
            rest = (factor * negatives - correction).logsumexp(1, keepdim=True)
            return (weights * torch.nn.functional.softplus(rest - factor * targets)).sum().item()

        factor = scipy.optimize.minimize_scalar(surprise, bounds=(0.05, 2), options={"xatol": 1e-3}).x
        found[:count] += np.log(factor)
        found[2 * count :] *= factor
    popularity, mean_rating, novelty, *trend = (found[2 * count :] / units).tolist()
    own = {"popularity": popularity, "mean_rating": mean_rating, "novelty": novelty, "trend": tuple(trend)}
    by_signal, fading = np.exp(found[:count]).tolist(), found[count : 2 * count].tolist()
    return changed(formula, weights=tuple(by_signal), fading=tuple(fading), **own)


def _cases(
    corpus: Corpus, config: Config, reader: Reader, folds: list[tuple[np.ndarray, np.ndarray]], dated: bool
) -> list[Cases]:
    """One fold is in memory at a time."""
    found = []
    for place, (known, later) in enumerate(folds):
        if cut := Cut.between(corpus, known, later, config, reader, USERS, dated):
            weight = EARLIER_CUT ** (len(folds) - 1 - place) if dated else 1.0
            found.append(Cases.of(cut, weight, np.random.default_rng([config.seed, place])))
    return found


def _fitted(ranker: Ranker, cases: list[Cases]) -> Formula:
    corpus = ranker.index.corpus
    joined = Cases(*(np.concatenate([getattr(part, name) for part in cases]) for name in vars(cases[0])))
    spread = float(corpus.rating[corpus.part == TRAIN].std()) + 1e-9
    formula = start = changed(ranker.formula, mean_rating=RATING_START / spread)
    for round_ in range(1, ROUNDS + 1):
        formula = _refitted(formula, start, joined, spread, round_ == ROUNDS)
    return formula


def _personal(ranker: Ranker, config: Config, reader: Reader) -> Formula | None:
    """Fitted on what each user chose last, whenever that was. A forecast would leave these weights to chance."""
    corpus, cut = ranker.index.corpus, None
    if (later := corpus.part == VALID).any():
        cut = Cut.of(ranker.personal, corpus.pairs[later], corpus.rating[later], PERSONAL_USERS)
    else:
        latest = ranker.index.of_side(USER, np.arange(len(corpus.id_indexes[USER])))
        later[latest[(latest >= 0).sum(1) > 1, 0]] = True
        cut = Cut.between(corpus, (corpus.part == TRAIN) & ~later, later, config, reader, PERSONAL_USERS, False)
    if not cut or len(cut.users) < FEWEST_USERS:
        return None
    return _fitted(cut.ranker, [Cases.of(cut, 1.0, np.random.default_rng(config.seed))])


def fit_ranker(corpus: Corpus, config: Config, reader: Reader) -> Ranker:
    """It ranks by the training reviews. Validation reviews help to fit its weights, and test reviews never do."""
    usable, cases, how = corpus.part != TEST, [], ""
    times = np.where(usable, corpus.time, np.inf)
    if dated := today_of(times) is not None:
        shares = CUTS if len(corpus) < LARGE else LARGE_CUTS
        starts, first = np.unique(dates_at(times, shares), return_index=True)
        ends = dates_at(times, shares + HORIZON)[first]
        folds = [
            (usable & ~(times >= start), (times >= start) & (times < max(end, start + 1)))
            for start, end in zip(starts, ends, strict=True)
        ]
        cases = _cases(corpus, config, reader, folds, True)
        span = f"from {written(starts[0])} to {written(starts[-1])}"
        how = f"as a forecast, at {counted(len(cases), 'cut')} of the calendar {span}"
    if sum(len(part.rows) for part in cases) < FEWEST_USERS:
        why = "too few users reviewed on both sides of any date" if dated else "the reviews have no dates"
        tenth, dated = mix(5, corpus.keys) % 10, False
        folds = [(usable & (tenth != fold), usable & (tenth == fold)) for fold in range(FOLDS)]
        cases = _cases(corpus, config, reader, folds, False)
        how = f"on reviews held out at random, since {why}. It is no forecast, and knows nothing of what is new"
    ranker = unfitted(corpus, config, reader, dated)
    fitted = f"Interest was fitted {how}."
    if not cases:
        fitted = "Too few users have two reviews to fit interest on, so it keeps its starting weights."
    personal = _personal(ranker, config, reader) if dated else None
    formula = changed(_fitted(ranker, cases) if cases else ranker.formula, fitted=fitted, personal=personal)
    return replace(ranker, formula=formula)
