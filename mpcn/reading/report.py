"""What a person should know about their data before training on it."""

from typing import Any

import numpy as np
import pandas as pd

from mpcn.reading.cleaning import REPEATED_PAIR, REPEATED_TEXT, Ledger
from mpcn.wording import counted, percent

_MAX_BARS = 21  # 0 to 10 in halves
_FEW_REVIEWS = 200
_CROWD = 5
_NO_VALUE = r"n/a|nan|null|none|<na>|\\n|\[deleted\]|#(?:n/a|div/0!|value!|ref!|name\?|num!|null!)"


def build_report(
    table: pd.DataFrame,
    rows_read: int,
    ledger: Ledger,
    chosen: dict[str, str | None],
    warnings: list[str],
    unused_dates: list[str],
) -> dict[str, Any]:
    per_user, per_item = table["user"].value_counts(), table["item"].value_counts()
    empty_texts = int(table["text"].eq("").sum())
    return {
        "rows_read": rows_read,
        "rows_kept": len(table),
        "users": len(per_user),
        "items": len(per_item),
        "dropped": ledger.counts,
        "dropped_examples": ledger.examples,
        "columns": chosen,
        "repeated_pairs": ledger.counts.get(REPEATED_PAIR, 0),
        "repeated_texts": ledger.counts.get(REPEATED_TEXT, 0),
        "empty_texts": empty_texts,
        "reviews_per_user": _spread(per_user),
        "reviews_per_item": _spread(per_item),
        "rating_histogram": _histogram(table["rating"].to_numpy()),
        "has_dates": bool(table["time"].notna().any()),
        "warnings": [
            *warnings,
            *_about_size(len(table), rows_read, empty_texts),
            *_about_ids("user", per_user),
            *_about_ids("item", per_item),
            *_about_dates(table, unused_dates, chosen["time"]),
        ],
    }


def _spread(counts: pd.Series) -> dict[str, float]:
    return {
        "min": int(counts.min()),
        "median": float(counts.median()),
        "mean": round(float(counts.mean()), 2),
        "max": int(counts.max()),
    }


def _histogram(ratings: np.ndarray) -> list[dict[str, float]]:
    values, counts = np.unique(ratings, return_counts=True)
    if len(values) > _MAX_BARS:
        counts, edges = np.histogram(ratings, bins=_MAX_BARS - 1)
        values = ((edges[:-1] + edges[1:]) / 2).round(6)
    return [{"rating": float(value), "count": int(count)} for value, count in zip(values, counts, strict=True)]


def _about_size(kept: int, read: int, empty_texts: int) -> list[str]:
    warnings = []
    if kept < 0.8 * read:
        warnings.append(
            f"The reader dropped {percent(1 - kept / read)} of the rows. Check the reasons before training."
        )
    if kept < _FEW_REVIEWS:
        warnings.append(
            f"The data has only {counted(kept, 'review')}, too few to learn much from or to measure a model on."
        )
    if empty_texts > kept / 2:
        warnings.append(f"Pointers have little to point at: {percent(empty_texts / kept)} of the reviews have no text.")
    return warnings


def _about_ids(role: str, counts: pd.Series) -> list[str]:
    warnings = []
    # A review is never its own evidence, so an only review leaves its side empty.
    alone = (counts == 1).sum() / counts.sum()
    if alone > 0.5:
        warnings.append(
            f"The data is too sparse to learn much from: {percent(alone)} of the reviews are their {role}'s only "
            f"one, which leaves no evidence on the {role}'s side. Add reviews, or try --min-reviews 3."
        )
    ids = counts.index.to_series().sort_values()
    folded = ids.str.lower()
    if (alike := folded.duplicated()).any():
        one, other = ids[folded == folded[alike].iloc[0]].iloc[:2]
        warnings.append(f"Some {role} ids differ only in letter case, such as {one!r} and {other!r}. They stay apart.")
    if (rounded := ids.str.fullmatch(r"[0-9][.,][0-9]+[Ee]\+[0-9]+")).any():
        warnings.append(
            f"Some {role} ids, such as {ids[rounded].iloc[0]!r}, look rounded by a spreadsheet, which can merge "
            f"different {role}s. Export that column as text."
        )
    if (floats := ids.str.fullmatch(r"[0-9]+\.0")).mean() > 0.5:
        warnings.append(
            f"Most {role} ids, such as {ids[floats].iloc[0]!r}, look like whole numbers saved as decimals. Ids are "
            "text, so they match other files only with the '.0'. Export that column as text."
        )
    if (blank := folded.str.fullmatch(_NO_VALUE)).any():
        code = counts[ids[blank]].idxmax()
        warnings.append(
            f"The {role} id {code!r}, on {counted(int(counts[code]), 'review')}, looks like a code for a missing "
            f"value, but is read as one {role}. If it is such a code, empty those cells."
        )
    return warnings


def shared_ids(rows: pd.DataFrame, people: pd.DataFrame) -> list[str]:
    """A user id that stands for many people, such as a guest's 0. `people` has other columns that tell them apart."""
    for name, column in people.items():
        given = column.str.strip().str.lower()
        behind = given[given.ne("")].groupby(rows["user"]).nunique()
        # People change their address, but then it is still no more than one id for each address.
        if behind.size and (behind.max() >= _CROWD or behind.gt(1).mean() > 0.2) and given.ne("").mean() > 0.5:
            return [
                f"The user id {behind.idxmax()!r} stands for {behind.max():,} people, by the column {name!r}, but is "
                f"read as one user. That column gives {given[given.ne('')].nunique():,} users: choose it with "
                "--user-col."
            ]
    distinct = rows.drop_duplicates()
    again = distinct.duplicated(["user", "item"]).groupby(distinct["user"]).sum()
    if again.max() >= max(2 * _CROWD, again.sum() / 2):
        return [
            f"The user id {again.idxmax()!r} has {again.max():,} more reviews of items that it had already reviewed, "
            "so it may stand for many people. If so, empty those cells, or choose another column with --user-col."
        ]
    return []


def _about_dates(table: pd.DataFrame, unused: list[str], column: str | None) -> list[str]:
    undated = table["time"].isna()
    if unused:
        named = " or ".join(map(repr, unused))
        return [f"No date was read, though {named} holds dates. If they are the reviews', name it with --time-col."]
    if undated.all() and column:
        return [
            f"The column {column!r} has no usable date"
            + ", so a random split will be used" * ("split" not in table)
            + "."
        ]
    if undated.all():
        return [] if "split" in table else ["There are no dates, so a random split will be used."]
    if undated.any():
        return [f"Reviews with no date: {undated.sum():,} of {len(table):,}, first row {undated.idxmax():,}."]
    return []
