"""Means with bootstrap intervals, and whether a gain is more than chance."""

from functools import lru_cache

import numpy as np
from msgspec.structs import asdict

from mpcn.records import Record

RESAMPLES = 1000
FEWEST_PAIRS = 30  # below this a bootstrap interval is too rough to say yes on
PLENTY_HELD_OUT = 300  # pairs; with fewer, the best of several fits often gains by luck alone
STANDARD_ERRORS = 2.5
LEAST_GAIN = 0.002  # of the MSE: what a term or an epoch must win to be worth having
TOO_FEW = "too few to say"


class Interval(Record):
    mean: float
    low: float
    high: float


@lru_cache(2)
def _times_drawn(size: int) -> np.ndarray:
    """[resample, value]. A report has many intervals over the same pairs."""
    rng = np.random.default_rng(0)
    times = np.zeros((RESAMPLES, size), np.uint8)
    for resample in times:
        resample[:] = np.bincount(rng.integers(size, size=size), minlength=size)
    return times


def interval(values: np.ndarray) -> Interval:
    """The mean and its 95% interval. Pass per-pair differences to compare two things on the same pairs."""
    means = np.einsum("rv,v->r", _times_drawn(len(values)), np.asarray(values, float)) / len(values)
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return Interval(float(values.mean(dtype=float)), low, high)


def beyond_chance(gains: np.ndarray) -> bool:
    """Whether the mean of these per-pair gains is clearly above zero."""
    return len(gains) >= FEWEST_PAIRS and bool(gains.mean() > STANDARD_ERRORS * gains.std() / len(gains) ** 0.5)


def proven(gains: np.ndarray) -> bool:
    """Whether a fitted term has earned its place, by what it gains on each validation pair."""
    return bool(gains.mean() > 0) if len(gains) >= PLENTY_HELD_OUT else beyond_chance(gains)


def mean_or_none(values: np.ndarray | list[float]) -> float | None:
    return float(np.mean(values)) if len(values) else None


def signed_ends(found: Interval) -> list[str]:
    """The mean and both ends, with enough digits to show on which side of zero each lies."""
    values = found.mean, found.low, found.high
    digits = 4 if min(map(abs, values)) < 0.001 else 3
    return [f"{value:+.{digits}f}".replace("-", "−") for value in values]


def span(found: Interval | None, cases: int) -> str:
    """For a table's cell."""
    return "" if not found else TOO_FEW if cases < FEWEST_PAIRS else "{} ({} to {})".format(*signed_ends(found))


class Answer(Record):
    """One question of a verdict."""

    question: str
    answer: str  # yes, no or unclear
    text: str


def answers(verdict: Record) -> dict[str, Answer]:
    return {field: one for field, one in asdict(verdict).items() if isinstance(one, Answer)}
