"""The rules that decide which rows are reviews, and the report that accounts for every row.

A report is stored with its model and shown to visitors, so it gives a dropped row's number and none of its cells.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.columns import Roles
from mpcn.reading.people import SHORT_NOTE_CHARS, quoted
from mpcn.reading.texts import NO_VALUE, cell_text, folded, shorten
from mpcn.wording import counted, percent

REMOVED_USER = "user was removed from this model"
REPEATED_PAIR = "earlier review of the same item by the same user"
REPEATED_TEXT = "same text as another review by the same user"
_MAX_BARS = 21  # 0 to 10 in halves


@dataclass
class Ledger:
    """Every dropped row goes through here, so that kept and dropped add up to read."""

    counts: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[int]] = field(default_factory=dict)

    def record(self, reason: str, numbers: Any) -> None:
        if len(numbers):
            self.counts[reason] = self.counts.get(reason, 0) + len(numbers)
            self.examples.setdefault(reason, [int(row) for row in numbers[:3]])

    def drop(self, rows: pd.DataFrame, unfit: Any, reason: str) -> pd.DataFrame:
        unfit = np.asarray(unfit, dtype=bool)
        self.record(reason, rows.index[unfit])
        # Column by column, since filtering a whole frame first joins all its texts into one more copy.
        return pd.DataFrame({name: column[~unfit] for name, column in rows.items()}) if unfit.any() else rows

    def summary(self) -> str:
        reasons = (f"{why}: {count:,}, first row {self.examples[why][0]:,}" for why, count in self.counts.items())
        return f"Rows dropped: {'; '.join(reasons)}." if self.counts else ""


def copy_keys(texts: Iterable[str], ratings: Iterable[float], times: Iterable[float]) -> np.ndarray:
    """Two reviews by one author with the same positive key are one review that a shop copied to a product's variants.

    A copy has the same text and rating, and a short note such as "Good game" also the same date. An undated note has a
    negative key, since it cannot tell by itself, and no text has 0. Keys can be compared within one process only.
    """

    def key(text: str, rating: float, time: float) -> int:
        is_note = len(text) <= SHORT_NOTE_CHARS
        sign = -1 if is_note and math.isnan(time) else 1
        return sign * (hash((text, str(rating), str(time) if is_note else "")) % 2**62) if text else 0

    return np.fromiter(map(key, map(folded, texts), ratings, times), np.int64)


def drop_repeated_pairs(rows: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """The latest review of a pair stays. An undated one is the oldest, and on a tie the last row wins."""
    pairs = rows[["user", "item", "time"]].sort_values("time", kind="stable", na_position="first")
    return ledger.drop(rows, pairs.duplicated(["user", "item"], keep="last").sort_index(), REPEATED_PAIR)


def drop_repeated_and_rare(rows: pd.DataFrame, least: int, ledger: Ledger) -> pd.DataFrame:
    rows = drop_repeated_pairs(rows, ledger)
    # The earliest copy stays. The item id breaks ties, so that the order of the rows does not matter.
    copies = rows[["user", "item", "time", "copy_key"]].query("copy_key != 0")
    copies = copies[copies.duplicated(["user", "copy_key"], keep=False)].sort_values(["time", "item"])
    original = copies.groupby(["user", "copy_key"])["item"].transform("first")
    # An undated note is a copy only between two items that a sure copy shows to be variants.
    variants = (copies["item"] + "\n" + original)[copies["item"] != original]
    copied = variants.index[variants.isin(variants[copies["copy_key"] > 0])]
    rows = ledger.drop(rows, rows.index.isin(copied), REPEATED_TEXT)
    users = pd.factorize(rows["user"])[0]
    items = pd.factorize(rows["item"])[0]
    core = rows.index
    # Each drop can leave another user or item short, so this repeats.
    while True:
        enough = (np.bincount(users)[users] >= least) & (np.bincount(items)[items] >= least)
        if enough.all():
            break
        users = users[enough]
        items = items[enough]
        core = core[enough]
    if least > 1 and core.empty:
        raise MPCNError(f"No review is left once every user and item must have {least}. Lower --min-reviews.")
    return ledger.drop(rows, ~rows.index.isin(core), f"user or item has fewer than {least} reviews")


def build_report(table: pd.DataFrame, ledger: Ledger, chosen: Roles) -> dict[str, Any]:
    """The figures of a `DataReport`, with warnings about the whole file. Data that cannot teach is refused."""
    for role in ("user", "item", "rating"):
        if table[role].nunique() == 1:
            raise MPCNError(
                f"Every review has the same {role}, {shorten(cell_text(table[role].iloc[0]))!r}, which leaves nothing "
                f"to learn. Add reviews, or check --{role}-col (now {chosen[role]!r}). {ledger.summary()}".strip()
            )
    if table["text"].eq("").all():
        raise MPCNError(f"No review has any text for the model to learn from. Check --text-col ({chosen['text']!r}).")
    kept = len(table)
    read = len(table) + sum(ledger.counts.values())
    empty = int(table["text"].eq("").sum())
    values, counts = np.unique(table["rating"], return_counts=True)
    if len(values) > _MAX_BARS:
        counts, edges = np.histogram(table["rating"], bins=_MAX_BARS - 1)
        values = ((edges[:-1] + edges[1:]) / 2).round(6)
    warnings = []
    lost = 1 - kept / read
    if lost > 0.2:
        warnings.append(f"The reader dropped {percent(lost)} of the rows. Check the reasons before training.")
    if kept < 200:
        warnings.append(f"The data has only {counted(kept, 'review')}, too few to learn much from or to measure on.")
    if empty > kept / 2:
        warnings.append(f"Pointers have little to point at: {percent(empty / kept)} of the reviews have no text.")
    report = {
        "rows_read": read,
        "rows_kept": kept,
        "dropped": ledger.counts,
        "dropped_examples": ledger.examples,
        "columns": chosen,
        "repeated_pairs": ledger.counts.get(REPEATED_PAIR, 0),
        "repeated_texts": ledger.counts.get(REPEATED_TEXT, 0),
        "empty_texts": empty,
        "rating_histogram": pd.DataFrame({"rating": values, "count": counts}).to_dict("records"),
        "has_dates": bool(table["time"].notna().any()),
        "warnings": warnings,
    }
    for role in ("user", "item"):
        per_id = table[role].value_counts()
        spread = {"min": int(per_id.min()), "median": float(per_id.median()), "max": int(per_id.max())}
        report |= {f"{role}s": len(per_id), f"reviews_per_{role}": spread | {"mean": round(float(per_id.mean()), 2)}}
        # A review is never its own evidence, so an only review leaves its side empty.
        alone = per_id.eq(1).sum() / kept
        if alone > 0.5:
            warnings.append(
                f"The data is too sparse to learn much from: {percent(alone)} of the reviews are their {role}'s only "
                f"one, which leaves no evidence on the {role}'s side. Add reviews, or try --min-reviews 3."
            )
    return report


def warn_of_ids(table: pd.DataFrame, warnings: list[str]) -> None:
    for role in ("user", "item"):
        ids = table[role].drop_duplicates().sort_values()
        lower = ids.str.lower()
        alike = lower.duplicated()
        if alike.any():
            examples = " and ".join(map(quoted, ids[lower == lower[alike].iloc[0]].iloc[:2]))
            warnings.append(f"Some {role} ids differ only in letter case, such as {examples}. They stay apart.")
        rounded = ids[ids.str.fullmatch(r"[0-9][.,][0-9]+[Ee]\+[0-9]+")]
        if rounded.size:
            warnings.append(
                f"Some {role} ids, such as {rounded.iloc[0]!r}, look rounded by a spreadsheet, which can merge "
                f"different {role}s. Export that column as text."
            )
        blank = ids[ids.str.fullmatch(NO_VALUE)]
        if blank.size and role == "item":
            warnings.append(f"The item id {blank.iloc[0]!r} is read as one item. If it means none, empty those cells.")
