"""How often the 80% range holds a held-out rating, beside a range of one width."""

import numpy as np

from mpcn.data.prepare import sample
from mpcn.data.split import VALID
from mpcn.model.engine import Engine
from mpcn.model.ranges import COVERAGE, RangeModel, conformal
from mpcn.report.records import Coverage, Results

CALIBRATING_PAIRS = 20_000


def _measured(ends: np.ndarray, truth: np.ndarray, thirds: dict[str, np.ndarray]) -> Coverage:
    width, missed = np.ptp(ends, axis=1), np.abs(truth - np.clip(truth, *ends.T))
    inside = missed == 0
    return Coverage(
        coverage=float(inside.mean()),
        width=float(width.mean()),
        score=float(np.mean(width + 2 / (1 - COVERAGE) * missed)),
        by_evidence={name: (float(inside[rows].mean()), float(width[rows].mean())) for name, rows in thirds.items()},
    )


def coverage(engine: Engine, results: Results) -> dict[str, Coverage]:
    corpus = engine.corpus
    range_model = RangeModel.of_pairs(engine.bias, corpus.pairs[results.review], results.prediction)
    valid = sample(corpus.rows(VALID), corpus.keys, CALIBRATING_PAIRS)
    half = conformal(np.abs(engine.predict(corpus.pairs[valid]) - corpus.rating[valid]))
    order, third = np.argsort(range_model.scarcity, kind="stable"), -(-len(results.review) // 3)
    thirds = {"least": order[-third:], "most": order[:third]}
    ranges = {
        "model": range_model.ranges(engine.calibration),
        "constant": np.clip(np.add.outer(results.prediction, [-half, half]), *corpus.scale),
    }
    return {name: _measured(ends, corpus.rating[results.review], thirds) for name, ends in ranges.items()}
