"""Errors on held-out ratings, always beside the baselines, and how often the 80% range holds."""

import math

import numpy as np

from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.explain.contributions import by_kind, start_rating
from mpcn.guided.engine import Engine
from mpcn.guided.ranges import COVERAGE, Difficulty, conformal
from mpcn.guided.taste import SLOPE
from mpcn.intervals import interval
from mpcn.ragged import chunks
from mpcn.report.records import Accuracy, Coverage, Results, TextShare

CALIBRATING_PAIRS = 20_000


def _measured(ends: np.ndarray, truth: np.ndarray, thirds: dict[str, np.ndarray]) -> Coverage:
    width = np.ptp(ends, axis=1)
    missed = np.abs(truth - np.clip(truth, *ends.T))
    inside = missed == 0
    by_evidence = {name: (float(inside[rows].mean()), float(width[rows].mean())) for name, rows in thirds.items()}
    score = float(np.mean(width + 2 / (1 - COVERAGE) * missed))
    return Coverage(float(inside.mean()), float(width.mean()), score, by_evidence)


def coverage(engine: Engine, results: Results) -> dict[str, Coverage]:
    corpus = engine.corpus
    difficulty = Difficulty.of(engine.bias, corpus.pairs[results.review], results.prediction)
    valid = sample(corpus.rows(VALID), corpus.keys, CALIBRATING_PAIRS)
    half = conformal(np.abs(engine.predict(corpus.pairs[valid]) - corpus.rating[valid]))
    order = np.argsort(difficulty.scarcity, kind="stable")
    third = math.ceil(len(order) / 3)
    thirds = {"least": order[-third:], "most": order[:third]}
    ranges = {
        "model": engine.ranges(corpus.pairs[results.review], results.prediction),
        "constant": np.clip(np.add.outer(results.prediction, [-half, half]), *corpus.scale),
    }
    return {name: _measured(ends, corpus.rating[results.review], thirds) for name, ends in ranges.items()}


def judge(engine: Engine) -> Results:
    """For each judged review: the prediction, the baseline, and where the prediction's stars came from."""
    reviews = engine.corpus.judged
    pairs = engine.corpus.pairs[reviews]
    start = start_rating(engine.network)
    passes = [
        {
            "prediction": trace.rating,
            "text": trace.stars.double() - start,
            "offsets": trace.offsets.sum(1),
            "carried": trace.carried.sum((1, 2)),
            "picks": by_kind(engine.network, trace)["pointed_review"],
        }
        for trace in engine.traces(pairs)
    ]
    columns = {name: np.concatenate([one[name] for one in passes]).astype(float) for name in passes[0]}
    return Results(review=reviews, baseline=engine.bias.predict(pairs), **columns)


def accuracy(engine: Engine, results: Results) -> Accuracy:
    corpus = engine.corpus
    reviews = results.review
    truth = corpus.rating[reviews]
    pairs = corpus.pairs[reviews]
    weights = engine.network.taste_term.weight.numpy()
    taste = np.concatenate([engine.taste_terms(pairs[chunk]) for chunk in chunks(len(pairs))]) * weights
    predictions = {
        "model": results.prediction,
        # The other two taste terms need text to tell what is alike.
        "without_text": np.clip(start_rating(engine.network) + results.offsets + taste[:, SLOPE], *corpus.scale),
        "bias": results.baseline,
        "mean": np.full(len(truth), engine.bias.mean),
    }
    squared = {name: (values - truth) ** 2 for name, values in predictions.items()}
    absolute = {name: np.abs(values - truth) for name, values in predictions.items()}
    others = [name for name in predictions if name != "model"]
    text = np.abs(results.text)
    from_ratings = np.abs(results.offsets + taste.sum(1) + results.carried)
    return Accuracy(
        pairs=len(truth),
        mse={name: float(errors.mean()) for name, errors in squared.items()},
        rmse={name: float(np.sqrt(errors.mean())) for name, errors in squared.items()},
        mae={name: float(errors.mean()) for name, errors in absolute.items()},
        mse_difference={name: interval(squared["model"] - squared[name]) for name in others},
        mae_difference={name: interval(absolute["model"] - absolute[name]) for name in others},
        text=TextShare(float(np.median(text)), float(text.sum() / max(text.sum() + from_ratings.sum(), 1e-12))),
        ranges=coverage(engine, results),
    )
