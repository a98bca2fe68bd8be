"""The three ways in: read reviews, preview a file, read pairs to predict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import cleaning, columns, unrated
from mpcn.reading.dates import holds_dates, parse_dates
from mpcn.reading.earlier import Earlier, to_keep
from mpcn.reading.options import ReadOptions
from mpcn.reading.ratings import parse_ratings
from mpcn.reading.raw import RawTable, Request, column_names, shorten
from mpcn.reading.report import build_report, shared_ids
from mpcn.reading.source import MEND_BROKEN, Source, check_has_rows, load
from mpcn.reading.texts import clean_ids, join_texts
from mpcn.reading.titles import Items, names_by_id, read_items

_DEFAULTS = ReadOptions()
_STRAY_WORDS_SHARE = 0.05  # more than this are ratings in words, not a few slips
_NULL = ("NULL", "\\N")
_UPDATE_COLUMNS = {"user": "str", "item": "str", "rating": float, "text": "str", "time": float, "undated": bool}
_PREVIEW_ROWS = 8
_PREVIEW_SAMPLE_ROWS = 2_000  # enough to tell an item's title from a review's headline


@dataclass
class Reviews:
    table: pd.DataFrame  # user, item, rating, text, time and perhaps split, in file order
    item_titles: dict[str, str]
    user_names: dict[str, str]
    report: dict[str, Any]
    dropped: pd.DataFrame  # the user and item of each row that was read but not kept
    listed: Items = field(default_factory=Items)  # by the titles file and the catalogue

    @property
    def catalogue(self) -> pd.DataFrame | None:
        return self.listed.catalogue

    def before(self, moment: float, least: int = 1) -> "Reviews":
        """As a file of that day would have been read. These must have been read with `repeats`."""
        rows = self.table[~(self.table["time"] >= moment)]
        kept = _drop_repeated_and_rare(rows, rows["text"], least, cleaning.Ledger())
        return replace(self, table=kept, dropped=rows.drop(index=kept.index))


@dataclass
class Preview:
    columns: list[str]
    head: pd.DataFrame
    guess: dict[str, str | None]  # None where no column fits a role, or several do


def _cells(raw: RawTable, chosen: columns.Roles) -> dict[str, pd.Series]:
    """By role. A database's word for no value is an empty cell, and so is "No Negative" under "Negative"."""

    def column(name: str) -> pd.Series:
        return raw.cells[name].mask(raw.cells[name].isin(_NULL), "")

    def part(name: str) -> pd.Series:
        fillers = [f"no {word}" for word in re.findall(r"[^\W_]+", name.lower())]
        return column(name).mask(column(name).str.strip().str.lower().isin(fillers), "").str.strip()

    cells = {role: column(name) for role, name in chosen.items() if name and name in raw.cells}
    if "text" not in cells:
        first, *rest = map(part, columns.text_parts(str(chosen["text"]), raw.columns))
        cells["text"] = first.str.cat(rest, "\n")
    if "time" in cells and (clock := columns.clock_column(raw)) and clock != chosen["time"]:
        days = cells["time"].str.strip()
        cells["time"] = days.where(days.eq("") | days.str.contains(":"), days + " " + raw.cells[clock])
    return cells


def _unused_dates(source: Source, options: ReadOptions, chosen: columns.Roles) -> list[str]:
    top = load(source, Request(options, columns.recogniser(options), _PREVIEW_SAMPLE_ROWS)).cells
    return [name for name in top if name not in chosen.values() and holds_dates(top[name])]


def no_reviews(options: ReadOptions, earlier: Earlier, warnings: Sequence[str] = ()) -> Reviews:
    """For an update that brings at most titles or a catalogue."""
    items, about_items = read_items(options, str(earlier.columns["item"]), earlier.items)
    table = pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in _UPDATE_COLUMNS.items()})
    return Reviews(table, {}, {}, {"dropped": {}, "warnings": [*warnings, *about_items]}, table, items)


def read_reviews(
    source: Source, options: ReadOptions = _DEFAULTS, earlier: Earlier | None = None, repeats: bool = False
) -> Reviews:
    """Read and clean a file or DataFrame of reviews, accounting for every row.

    With `earlier` they only join a trained model, so one review or none will do. With `repeats`, repeated and rare
    rows stay, for `Reviews.before` to drop.
    """
    options, before = (earlier.options(options), earlier.columns) if earlier else (options, None)
    raw = load(source, Request(options, columns.recogniser(options, filter(None, (before or {}).values()))))
    check_has_rows(raw, may_be_empty=bool(earlier))
    if earlier and not len(raw.cells):
        if raw.columns:  # a lone line that is no header may be a review
            columns.require(
                replace(raw, cells=raw.cells.reindex(columns=raw.columns).astype("str")), options, before=before
            )
        return no_reviews(options, earlier)
    chosen = columns.require(raw, options, before=before)
    # Only `cells` holds on to the columns, so that the raw texts are freed once they have been joined.
    cells, found = _cells(raw, chosen), dict[str, Any]()
    people = raw.cells[columns.other_people(name for name in raw.cells if name != chosen["user"])]
    rows_read = len(raw.cells) + len(raw.broken)
    raw.cells = pd.DataFrame()
    warnings = raw.warnings + (columns.differences(raw, options, chosen, before) if before else [])
    ledger = cleaning.Ledger()
    ledger.record(raw.broken_reason, list(raw.broken), raw.broken.__getitem__)
    if raw.broken:
        warnings.append(f"Some rows could not be read ({ledger.summary()}). {MEND_BROKEN}")

    texts, text_keys = join_texts(
        cells.pop("text"), cells.pop("headline", None) if chosen["headline"] != chosen["text"] else None
    )
    rows = pd.DataFrame({"user": clean_ids(cells["user"]), "item": clean_ids(cells["item"]), "text_key": text_keys})
    rows["rating"], missing, about_ratings = _read_ratings(cells["rating"], raw, options, earlier, found)
    warnings += about_ratings
    pairs = rows[["user", "item"]]
    rows = _drop_incomplete(rows, cells["rating"], missing, texts, ledger)
    if rows.empty and earlier and missing.all():
        return no_reviews(options, earlier, [f"No row has a rating ({ledger.summary()})."])
    if rows.empty:
        raise MPCNError(
            f"No row has a user, an item and a numeric rating. Rows dropped: {ledger.summary()}. Check --user-col "
            f"(now {chosen['user']!r}), --item-col ({chosen['item']!r}) and --rating-col ({chosen['rating']!r})."
        )
    rows["time"] = np.nan
    if "time" in cells:
        rows["time"], about_dates = parse_dates(cells["time"].loc[rows.index], options.date_order, found)
        warnings += about_dates
    if earlier:
        rows["undated"] = cells["time"].str.strip().eq("") if "time" in cells else True
    elif "time" not in cells and not options.time_col and (dated := _unused_dates(source, options, chosen)):
        found["unused_dates"] = dated
    warnings += shared_ids(pairs.loc[rows.index].assign(text=rows["text_key"]), people.loc[rows.index])
    if "split" in cells:
        rows["split"] = cleaning.parse_splits(cells["split"].loc[rows.index])
    if not repeats:
        rows = _drop_repeated_and_rare(rows, texts, options.min_reviews, ledger).drop(columns="text_key")

    table = rows.copy(deep=False)
    table.insert(3, "text", texts[texts.index.isin(rows.index)] if len(rows) < len(texts) else texts)
    if not earlier:
        cleaning.check_learnable(table, chosen, ledger)
    if not earlier and not (options.takes_every_rating or options.rating_map):
        warnings += unrated.suspects(table["rating"])

    item_titles = names_by_id(table["item"], cells["title"].loc[table.index]) if "title" in cells else {}
    user_names = names_by_id(table["user"], cells["user_name"].loc[table.index]) if "user_name" in cells else {}
    # A title column that the reviews have need not be in the other files too.
    spent = columns.find(options.title_col or "", raw.columns) or columns.is_switched_off("title", options)
    for_items = replace(options, title_col=None) if spent else options
    known = list(dict.fromkeys([*table["item"].unique(), *(earlier.items if earlier else ())]))
    items, about_items = read_items(for_items, str(chosen["item"]), known)
    warnings += about_items
    report = build_report(table, rows_read, ledger, chosen, warnings, found.pop("unused_dates", []))
    report |= {"warnings": warnings} if earlier else {"reading": to_keep(options, found)}
    dropped = pairs.drop(index=table.index)
    return Reviews(table.reset_index(drop=True), item_titles | items.titles, user_names, report, dropped, items)


def _read_ratings(
    cells: pd.Series, raw: RawTable, options: ReadOptions, earlier: Earlier | None, found: dict[str, Any]
) -> tuple[pd.Series, pd.Series, list[str]]:
    """The numbers, which rows have no rating, and warnings."""
    decimal = "." if cells.name in raw.numeric else options.decimal
    thumbs = not earlier or earlier.scale == (0, 1)
    ratings = pd.Series(parse_ratings(cells, decimal, options.rating_words(), found, thumbs), cells.index)
    if earlier and (top := found.get("top")) and top not in (earlier.scale[1], earlier.reading.get("top")):
        raise MPCNError(
            f"These ratings are out of {top}, but this model's scale is {earlier.scale[0]:g} to {earlier.scale[1]:g}. "
            "Nothing was changed. Put them on the model's scale."
        )
    coded, warnings = unrated.find_unrated(cells, ratings, raw.columns, options)
    if warnings:
        found["unrated"] = ["0"]
    if coded.all() and not earlier:
        raise MPCNError(f"Every rating is a code for 'not rated'. Check --unrated and --rating-col ({cells.name!r}).")
    missing = coded | cells.str.strip().eq("")
    words = cells[ratings.isna() & ~missing]
    if len(words) > (0 if options.rating_map else _STRAY_WORDS_SHARE * len(cells)):
        common = ", ".join(repr(shorten(word, 30)) for word in words.str.strip().value_counts().index[:6])
        about = (
            f"Ratings that are not numbers: {len(words):,} of {len(cells):,}, first in row {words.index[0]:,}: "
            f"{common}. Give each word its number with --rating-map, like good=1,bad=0"
        )
        if ratings[~missing].nunique() < (1 if earlier else 2):
            raise MPCNError(f"{about}, or check --rating-col (now {cells.name!r}).")
        warnings.append(f"{about}. Until then, those rows are dropped.")
    return ratings, missing, warnings


def _drop_incomplete(
    rows: pd.DataFrame, ratings: pd.Series, missing: pd.Series, texts: pd.Series, ledger: cleaning.Ledger
) -> pd.DataFrame:
    users, items = rows["user"], rows["item"]

    def whole_row(row: int) -> str:
        return " | ".join((users[row], items[row], ratings[row], texts[row]))

    rows = ledger.drop(rows, rows["user"].eq(""), "no user", whole_row)
    rows = ledger.drop(rows, rows["item"].eq(""), "no item", whole_row)
    rows = ledger.drop(rows, missing.loc[rows.index], "no rating", whole_row)
    return ledger.drop(rows, rows["rating"].isna(), "rating is not a number", ratings.__getitem__)


def _drop_repeated_and_rare(rows: pd.DataFrame, texts: pd.Series, least: int, ledger: cleaning.Ledger) -> pd.DataFrame:
    users, items = rows["user"], rows["item"]

    def pair(row: int) -> str:
        return f"{users[row]} | {items[row]}"

    rows = ledger.drop(rows, cleaning.superseded(rows), cleaning.REPEATED_PAIR, pair)
    rows = ledger.drop(rows, cleaning.twins(rows), cleaning.REPEATED_TEXT, texts.__getitem__)
    if least > 1:
        rare = cleaning.outside_core(rows, least)
        if rare.all():
            raise MPCNError(f"No review is left once every user and item must have {least}. Lower --min-reviews.")
        rows = ledger.drop(rows, rare, f"user or item has fewer than {least} reviews", pair)
    return rows


def preview(source: Source, options: ReadOptions = _DEFAULTS, earlier: Earlier | None = None) -> Preview:
    """The top of a file and a guess at its columns, for a person to confirm."""
    options, before = (earlier.options(options), earlier.columns) if earlier else (options, None)
    raw = load(source, Request(options, columns.recogniser(options), _PREVIEW_SAMPLE_ROWS))
    check_has_rows(raw)
    chosen, _ = columns.assign(raw, options, before=before)
    guess = {role: chosen[role] for role in ("user", "item", "rating", "text", "time", "title")}
    return Preview(raw.columns, raw.cells[raw.columns].head(_PREVIEW_ROWS).reset_index(drop=True), guess)


def read_pairs(path: Source, options: ReadOptions = _DEFAULTS, keep_columns: bool = False) -> pd.DataFrame:
    """The user and item of every row, in order. No row is dropped, so that predictions line up with the input.

    With `keep_columns`, the input's other columns follow, as text.
    """
    raw = load(path, Request(options, columns.recogniser(options), verbatim=keep_columns))
    if raw.broken:
        row, start = next(iter(raw.broken.items()))
        raise MPCNError(f"Row {row:,} cannot be read ({raw.broken_reason}): {start!r}. {MEND_BROKEN}")
    check_has_rows(raw)
    chosen = columns.require(raw, options, ("user", "item"))
    pairs = pd.DataFrame({role: clean_ids(raw.cells[name]) for role, name in chosen.items()})
    lacking = pairs.eq("")
    if lacking.any(axis=None):
        row = lacking.any(axis=1).idxmax()
        raise MPCNError(f"Row {row:,} has no {lacking.loc[row].idxmax()}. Fill it in, or remove the row.")
    if keep_columns:
        others = [name for name in raw.columns if name not in chosen.values()]
        # Another column may itself be called user or item.
        pairs = pd.concat([pairs, raw.cells[others]], axis=1).set_axis(column_names([*pairs, *others]), axis=1)
    return pairs.reset_index(drop=True)
