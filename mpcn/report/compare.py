"""Two models on the same held-out pairs."""

from typing import Any

import numpy as np

from mpcn.bundle import Bundle
from mpcn.errors import MPCNError
from mpcn.report.intervals import interval


def same_split(first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Takes each model's data report."""
    return first["split"]["fingerprint"] == second["split"]["fingerprint"]


def require_same_split(first: Bundle, second: Bundle) -> None:
    if not same_split(first.data, second.data):
        raise MPCNError(
            "These models have different data or splits, so their errors cannot be compared. "
            "Train both on the same file with the same --split and --split-seed."
        )


def compare(first: Bundle, second: Bundle) -> dict[str, Any]:
    require_same_split(first, second)
    truth = first.engine.corpus.rating[first.results["review"]]
    ours, theirs = first.results["prediction"], second.results["prediction"]
    return {
        "mse": [first.report["mse"]["model"], second.report["mse"]["model"]],
        "mse_difference": interval((ours - truth) ** 2 - (theirs - truth) ** 2),
        "mean_gap": float(np.abs(ours - theirs).mean()),
    }
