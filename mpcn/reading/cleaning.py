"""The rules that decide which rows are reviews and whose they are, and the report that accounts for every row.

A report is stored with its model and shown to visitors, so it gives a dropped row's number and none of its cells.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.columns import Roles
from mpcn.reading.options import ANONYMOUS
from mpcn.reading.texts import NO_VALUE, cell_text, folded, other_spelling, shorten
from mpcn.wording import counted, percent

REMOVED_USER = "user was removed from this model"
REPEATED_PAIR = "earlier review of the same item by the same user"
REPEATED_TEXT = "same text as another review by the same user"
_SHORT_NOTE_CHARS = 40  # Anyone may write a note this short again, about something else.
_CROWD = 5  # Nobody has this many e-mail addresses at one shop, or this many opinions of each of several items.
_NOBODY = rf"{NO_VALUE}|(?i:anonymous|guest|\[removed\])"
_PERHAPS_NOBODY = r"0+|-1|(?i:\D*(?:guest|anon|unknown|deleted|customer|user)\D*)"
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
        self.record(reason, rows.index[unfit := np.asarray(unfit, dtype=bool)])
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
        is_note = len(text) <= _SHORT_NOTE_CHARS
        sign = -1 if is_note and math.isnan(time) else 1
        return sign * (hash((text, str(rating), str(time) if is_note else "")) % 2**62) if text else 0

    return np.fromiter(map(key, map(folded, texts), ratings, times), np.int64)


def drop_repeated_and_rare(rows: pd.DataFrame, least: int, ledger: Ledger) -> pd.DataFrame:
    # The latest review of a pair stays. An undated one is the oldest, and on a tie the last row wins.
    pairs = rows[["user", "item", "time"]].sort_values("time", kind="stable", na_position="first")
    rows = ledger.drop(rows, pairs.duplicated(["user", "item"], keep="last").sort_index(), REPEATED_PAIR)
    # The earliest copy stays. The item id breaks ties, so that the order of the rows does not matter.
    copies = rows[["user", "item", "time", "copy_key"]].query("copy_key != 0")
    copies = copies[copies.duplicated(["user", "copy_key"], keep=False)].sort_values(["time", "item"])
    original = copies.groupby(["user", "copy_key"])["item"].transform("first")
    # An undated note is a copy only between two items that a sure copy shows to be variants.
    variants = (copies["item"] + "\n" + original)[copies["item"] != original]
    copied = variants.index[variants.isin(variants[copies["copy_key"] > 0])]
    rows = ledger.drop(rows, rows.index.isin(copied), REPEATED_TEXT)
    users, items, core = pd.factorize(rows["user"])[0], pd.factorize(rows["item"])[0], rows.index
    # Each drop can leave another user or item short, so this repeats.
    while not (enough := (np.bincount(users)[users] >= least) & (np.bincount(items)[items] >= least)).all():
        users, items, core = users[enough], items[enough], core[enough]
    if least > 1 and core.empty:
        raise MPCNError(f"No review is left once every user and item must have {least}. Lower --min-reviews.")
    return ledger.drop(rows, ~rows.index.isin(core), f"user or item has fewer than {least} reviews")


def find_shared_ids(rows: pd.DataFrame, people: pd.DataFrame, named: list[str], warnings: list[str]) -> list[str]:
    """The user ids that stand for many people. `people` has columns that tell them apart, such as an e-mail address."""
    users, remedy = rows["user"], "If every id is one person, give --shared-ids none."
    shared = {*named, *users[users.str.fullmatch(_NOBODY) | users.isin(map(other_spelling, named))]}
    for name, column in people.items():
        given = column.str.strip().str.lower()
        behind = given[given.ne("")].groupby(users).agg(["nunique", "size"]).query("size > 1")["nunique"]
        offer = f"The column {name!r} gives {given[given.ne('')].nunique():,} users: choose it with --user-col."
        if (several := behind.gt(1).sum()) > max(1, len(behind) / 5):  # First names are shared like this.
            warnings.append(f"User ids that stand for several people, but are read as one: {several:,}. {offer}")
        elif behind.max() >= _CROWD:
            shared, remedy = shared | set(behind.index[behind >= _CROWD]), offer
    again = rows.drop(columns="text")[rows.duplicated(["user", "item"], keep=False) & ~users.isin(shared)]
    per_pair = again.drop_duplicates(["user", "item", "rating", "time", "copy_key"]).groupby(["user", "item"]).size()
    repeats = (per_pair - 1).groupby("user").sum()
    # In an export that holds each review's older versions, many users have repeats. A crowd has most of them.
    for id_, count in repeats[repeats >= max(_CROWD, repeats.sum() / 2)].items():
        if re.fullmatch(_PERHAPS_NOBODY, id_) or (per_pair[id_] >= _CROWD).sum() >= 3:
            shared.add(id_)
        elif count >= 2 * _CROWD:
            warnings.append(
                f"The user id {_quoted(id_)} has {count:,} more reviews of items that it had already reviewed, and "
                "only the latest are kept. If it stands for many people, name it with --shared-ids."
            )
    if len(theirs := users[users.isin(shared)]):
        kept = f"Reviews kept as anonymous, since an id such as {_quoted(theirs.iloc[0])} stands for many people"
        warnings.append(f"{kept}: {len(theirs):,}. {remedy}")
    return sorted(shared)


def anonymous_ids(rows: pd.DataFrame) -> pd.Series:
    """An id made from each review, so that the same export gives the same people in any order of its rows.

    A review's copies on a product's variants get one id, and so count once. But many people may write one short note on
    one day, so those stay apart unless they also share the time of day.
    """
    texts = rows["text"].map(folded).astype("str")
    content = texts + "\n" + rows["rating"].map(repr).astype("str") + "\n" + rows["time"].map(repr).astype("str")
    is_one_review = (texts.str.len() > _SHORT_NOTE_CHARS) | (texts.ne("") & (rows["time"] % 86_400 > 0))
    content = content.where(is_one_review, content + "\n" + rows["item"])
    content = content.where(is_one_review, content + "\n" + content.groupby(content).cumcount().astype("str"))
    return content.map(lambda text: ANONYMOUS + blake2b(text.encode(), digest_size=8).hexdigest())


def _quoted(id_: str) -> str:
    return "(an e-mail address)" if "@" in id_ else repr(shorten(id_))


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
    kept, read, empty = len(table), len(table) + sum(ledger.counts.values()), int(table["text"].eq("").sum())
    values, counts = np.unique(table["rating"], return_counts=True)
    if len(values) > _MAX_BARS:
        counts, edges = np.histogram(table["rating"], bins=_MAX_BARS - 1)
        values = ((edges[:-1] + edges[1:]) / 2).round(6)
    warnings = []
    if (lost := 1 - kept / read) > 0.2:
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
        if (alone := per_id.eq(1).sum() / kept) > 0.5:
            warnings.append(
                f"The data is too sparse to learn much from: {percent(alone)} of the reviews are their {role}'s only "
                f"one, which leaves no evidence on the {role}'s side. Add reviews, or try --min-reviews 3."
            )
    return report


def warn_of_ids(table: pd.DataFrame, warnings: list[str]) -> None:
    for role in ("user", "item"):
        ids = table[role].drop_duplicates().sort_values()
        lower = ids.str.lower()
        if (alike := lower.duplicated()).any():
            examples = " and ".join(map(_quoted, ids[lower == lower[alike].iloc[0]].iloc[:2]))
            warnings.append(f"Some {role} ids differ only in letter case, such as {examples}. They stay apart.")
        if (rounded := ids[ids.str.fullmatch(r"[0-9][.,][0-9]+[Ee]\+[0-9]+")]).size:
            warnings.append(
                f"Some {role} ids, such as {rounded.iloc[0]!r}, look rounded by a spreadsheet, which can merge "
                f"different {role}s. Export that column as text."
            )
        if (blank := ids[ids.str.fullmatch(NO_VALUE)]).size and role == "item":
            warnings.append(f"The item id {blank.iloc[0]!r} is read as one item. If it means none, empty those cells.")
