"""A model's own today, and the reviews as they stood on an earlier day."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from mpcn.data.corpus import Corpus
from mpcn.data.split import TEST, TRAIN
from mpcn.interest.coreviews import DAY

STRAYS = 3  # so many dates alone, long after all the others, are taken for slips
LEAST_GAP = 30 * DAY
USUAL_REVIEWS = 100  # a gap is long if this many reviews took less time


def today_of(times: np.ndarray) -> float | None:
    """The latest date that can be trusted: not in the future, and no stray."""
    times = np.sort(times[times <= time.time() + DAY])
    for first in range(max(USUAL_REVIEWS, len(times) - STRAYS), len(times)):
        if times[first] - times[first - 1] > max(LEAST_GAP, times[first - 1] - times[first - USUAL_REVIEWS]):
            return float(times[first - 1])
    return float(times[-1]) if len(times) else None


def dates_at(times: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The dates before which these shares of the trusted reviews lie. From a share of 1 on, it is just after today."""
    today = today_of(times)
    assert today is not None
    return np.where(
        shares < 1 - 1e-9, np.quantile(times[times <= today], shares.clip(0, 1), method="higher"), today + 1
    )


def knowing(corpus: Corpus, known: np.ndarray) -> Corpus:
    """With only these reviews in training, and so in any evidence, count or weight."""
    return replace(corpus, part=np.where(known, TRAIN, TEST).astype(np.int8), fixed_scale=None)


def written(moment: float) -> str:
    return pd.Timestamp(int(moment), unit="s").date().isoformat()
