"""The rules that decide which rows are reviews, and the account of those that are not."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.raw import shorten

REPEATED_PAIR = "earlier review of the same item by the same user"
REPEATED_TEXT = "same text as another review by the same user"
_EXAMPLES = 3
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("valid", "validation", "val", "dev"), "valid"
)


@dataclass
class Ledger:
    """Every dropped row goes through here, so that kept and dropped add up to read."""

    counts: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def record(self, reason: str, numbers: Any, describe: Callable[[int], str]) -> None:
        if len(numbers):
            self.counts[reason] = len(numbers)
            self.examples[reason] = [{"row": int(row), "value": shorten(describe(row))} for row in numbers[:_EXAMPLES]]

    def drop(self, rows: pd.DataFrame, unfit: Any, reason: str, describe: Callable[[int], str]) -> pd.DataFrame:
        unfit = np.asarray(unfit, dtype=bool)
        self.record(reason, rows.index[unfit], describe)
        return rows[~unfit] if unfit.any() else rows

    def summary(self) -> str:
        return "; ".join(
            f"{reason}: {count:,} (row {self.examples[reason][0]['row']:,}: {self.examples[reason][0]['value']!r})"
            for reason, count in self.counts.items()
        )


def superseded(rows: pd.DataFrame) -> np.ndarray:
    """All but the latest review of each (user, item). An undated one is the oldest; on a tie the last row wins."""
    order = np.argsort(rows["time"].fillna(-np.inf).to_numpy(), kind="stable")
    return _repeats(rows[["user", "item"]], order[::-1])


def twins(rows: pd.DataFrame) -> np.ndarray:
    """All but the earliest of one author's identical texts. The item id breaks ties, so row order does not matter."""
    order = np.lexsort((pd.factorize(rows["item"], sort=True)[0], rows["time"].fillna(np.inf).to_numpy()))
    return _repeats(rows[["user", "text_key"]], order) & rows["text_key"].ne(0).to_numpy()


def _repeats(keys: pd.DataFrame, order: np.ndarray) -> np.ndarray:
    repeated = np.empty(len(keys), dtype=bool)
    repeated[order] = keys.iloc[order].duplicated().to_numpy()
    return repeated


def outside_core(rows: pd.DataFrame, least: int) -> np.ndarray:
    """The rows to drop so that every user and item keeps `least` reviews. Each drop can cause more, so repeat."""
    users, items = pd.factorize(rows["user"])[0], pd.factorize(rows["item"])[0]
    inside = np.arange(len(rows))
    while True:
        enough = (np.bincount(users)[users] >= least) & (np.bincount(items)[items] >= least)
        if enough.all():
            return ~np.isin(np.arange(len(rows)), inside)
        users, items, inside = users[enough], items[enough], inside[enough]


def parse_splits(cells: pd.Series) -> pd.Series:
    splits = cells.str.strip().str.lower().map(_SPLITS)
    if splits.isna().any():
        row = splits.isna().idxmax()
        raise MPCNError(f"Row {row:,} has {shorten(cells[row])!r} in --split-col. Use train, valid or test.")
    return splits.astype("str")


def check_learnable(table: pd.DataFrame, chosen: dict[str, str | None], ledger: Ledger) -> None:
    dropped = f" Rows dropped: {ledger.summary()}." if ledger.counts else ""
    for role in ("user", "item"):
        if table[role].nunique() == 1:
            raise MPCNError(
                f"Every review has the same {role}, {shorten(table[role].iloc[0])!r}, and a recommender needs more "
                f"than one {role}. Add reviews, or check --{role}-col (now {chosen[role]!r}).{dropped}"
            )
    if table["rating"].nunique() == 1:
        raise MPCNError(
            f"Every rating is {table['rating'].iloc[0]:g}, so there is nothing to predict. "
            f"Add reviews with other ratings, or check --rating-col (now {chosen['rating']!r}).{dropped}"
        )
    if table["text"].eq("").all():
        raise MPCNError(
            f"No review has any text, and the model learns from text. Check --text-col (now {chosen['text']!r})."
        )
