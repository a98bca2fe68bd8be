"""Two models on the same held-out pairs."""

from typing import Any

import numpy as np

from mpcn.report.intervals import FEWEST_PAIRS, Interval, interval
from mpcn.report.ranking import gains
from mpcn.report.records import Comparison


def _difference(gaps: np.ndarray) -> Interval:
    """A bootstrap of a few pairs is far too narrow, so there the interval spans the largest gap, both ways."""
    found, most = interval(gaps), float(np.abs(gaps).max())
    return found if len(gaps) >= FEWEST_PAIRS else Interval(found.mean, -most, most)


def compare(truth: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> Comparison:
    first, second = (ours - truth) ** 2, (theirs - truth) ** 2
    gap = float(np.abs(ours - theirs).mean())
    return Comparison([float(first.mean()), float(second.mean())], _difference(first - second), gap)


def errors(truth: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    found = compare(truth, ours, theirs)
    return {"pairs": len(truth), "model_mse": found.mse[0], "mse": found.mse[1], "mse_difference": found.mse_difference}


def places(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    """Each held-out item's place, from 1; infinite where a list lacks it."""
    first, second = gains(ours)["ndcg"], gains(theirs)["ndcg"]
    means = {"model_ndcg": float(first.mean()), "ndcg": float(second.mean())}
    return {"cases": len(ours), **means, "ndcg_difference": _difference(first - second)}
