"""Two models on the same held-out pairs."""

import numpy as np

from mpcn.report.intervals import interval
from mpcn.report.records import Comparison


def compare(truth: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> Comparison:
    first, second = (ours - truth) ** 2, (theirs - truth) ** 2
    gap = float(np.abs(ours - theirs).mean())
    return Comparison([float(first.mean()), float(second.mean())], interval(first - second), gap)
