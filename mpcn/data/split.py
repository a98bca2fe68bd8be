"""Which reviews train the model, which stop it and which judge it."""

from dataclasses import dataclass

import numpy as np

from mpcn.data.hashing import mix
from mpcn.errors import MPCNError
from mpcn.wording import counted

TRAIN = 0
VALID = 1
TEST = 2
ADDED = 3  # a review that came after the split was made
PART_NAMES = ("train", "validation", "test", "added")
FEWEST_REVIEWS = 5


@dataclass(frozen=True)
class Split:
    parts: np.ndarray
    kind: str
    notes: tuple[str, ...] = ()


def latest_first(time: np.ndarray, keys: np.ndarray, seed: int) -> np.ndarray:
    """Rows from latest to earliest, undated ones last. A seeded hash breaks ties."""
    return np.lexsort((mix(seed, keys), -np.nan_to_num(time, nan=-np.inf)))


def random_split(keys: np.ndarray, seed: int, *notes: str) -> Split:
    if len(keys) < FEWEST_REVIEWS:
        raise MPCNError(
            f"With {counted(len(keys), 'review')} there are too few to hold any out. Give at least {FEWEST_REVIEWS}."
        )
    # A hash of its own: otherwise the split would follow the order that breaks date ties.
    order = np.argsort(mix(seed, 1, keys))
    tenth = max(1, round(len(keys) / 10))
    parts = np.full(len(keys), TRAIN, np.int8)
    parts[order[:tenth]] = TEST
    parts[order[tenth : 2 * tenth]] = VALID
    return Split(parts, "random", notes)


def time_split(users: np.ndarray, time: np.ndarray, keys: np.ndarray, seed: int) -> Split:
    """Each user's last review is test and the one before validation, if they have three or more."""
    if np.isnan(time).all():
        return random_split(keys, seed)  # the reader has already warned of it
    counts = np.bincount(users)
    qualified = counts >= 3
    if qualified.sum() < np.clip(len(counts) / 20, 10, 500):
        note = f"Too few users have three or more reviews ({qualified.sum()}), so the split is random."
        return random_split(keys, seed, note)
    order = latest_first(time, keys, seed)
    order = order[np.argsort(users[order], kind="stable")]
    latest = (np.cumsum(counts) - counts)[qualified]
    parts = np.full(len(keys), TRAIN, np.int8)
    parts[order[latest]] = TEST
    parts[order[latest + 1]] = VALID
    return Split(parts, "time")


def given_split(labels: np.ndarray, keys: np.ndarray, seed: int) -> Split:
    parts = np.select([labels == "valid", labels == "test"], [VALID, TEST], TRAIN).astype(np.int8)
    train = np.flatnonzero(parts == TRAIN)
    if len(train) < 3:
        raise MPCNError(
            f"The split column marks {counted(len(train), 'review')} as train. Mark at least 3, or drop --split-col."
        )
    notes = []
    if not (parts == VALID).any():
        parts[train[np.argsort(mix(seed, 1, keys[train]))[: max(1, len(train) // 10)]]] = VALID
        notes.append("The split column has no valid rows, so a tenth of train is used for validation.")
    if not (parts == TEST).any():
        notes.append("The split column has no test rows, so errors are measured on validation and look too good.")
    return Split(parts, "given", tuple(notes))
