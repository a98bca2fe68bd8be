"""The ways in: read reviews, preview a file, and read pairs or ids to ask a model about."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import cleaning, columns, people, status
from mpcn.reading.catalogue import has_title_column, read_items
from mpcn.reading.cleaning import Ledger
from mpcn.reading.dates import holds_dates, parse_dates
from mpcn.reading.files import MEND_BROKEN, Source, decoded, in_pandas, load, unpacked
from mpcn.reading.options import ANONYMOUS, ReadOptions, UpdateTarget
from mpcn.reading.ratings import read_ratings, warn_of_odd_ratings
from mpcn.reading.tables import Request, TextTable, column_names
from mpcn.reading.texts import clean_id_list, clean_ids, clean_texts, folded, names_by_id, other_spelling, shorten

SkipUsers = Callable[[list[str]], np.ndarray]  # Given distinct ids, it is True for those to leave out.
PICKED_ROLES = ("user", "item", "rating", "text", "time", "title")  # whose columns a person confirms
_DEFAULTS = ReadOptions()
_SAMPLE_ROWS = 2_000  # This is enough to tell an item's title from a review's headline.
_SPLITS = {"training": "train", "testing": "test", "validation": "valid", "val": "valid", "dev": "valid"}


@dataclass
class Reviews:
    table: pd.DataFrame  # user, item, rating, text, time and perhaps split, in file order
    item_titles: dict[str, str]
    user_names: dict[str, str]
    report: dict[str, Any]  # An update's has only `dropped`, `warnings`, `reading` and perhaps `catalogue`.
    dropped: pd.DataFrame  # the user and item of each row that was read but not kept
    catalogue: pd.DataFrame | None = None
    listed_titles: dict[str, str] = field(default_factory=dict)  # those from the titles file and the catalogue
    shared_ids: dict[str, str] = field(default_factory=dict)  # by anonymous author, the id that the file gave them
    withdrawn: pd.DataFrame | None = None  # like `table`: the reviews that an update takes out of its model

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        like: Any,
        item_titles: dict[str, str],
        user_names: dict[str, str],
        dropped: pd.DataFrame,
        catalogue: pd.DataFrame | None = None,
    ) -> "Reviews":
        """Reviews that are clean already, with a new report. It keeps how `like`, a `DataReport`, was read."""
        report = cleaning.build_report(table, Ledger(), like.columns) | {"reading": like.reading}
        return cls(table.reset_index(drop=True), item_titles, user_names, report, dropped, catalogue)

    def before(self, moment: float, least: int = 1) -> "Reviews":
        """As a file of that day would have been read. These must have been read with `repeats`."""
        rows = self.table[~(self.table["time"] >= moment)]
        kept = cleaning.drop_repeated_and_rare(rows, least, Ledger())
        return replace(self, table=kept, dropped=rows.drop(index=kept.index))


@dataclass
class Preview:
    columns: list[str]
    head: pd.DataFrame
    guess: dict[str, str | None]  # None where no column fits a role, or several do


def read_reviews(
    source: Source,
    options: ReadOptions = _DEFAULTS,
    target: UpdateTarget | None = None,
    repeats: bool = False,
    skip_users: SkipUsers | None = None,
) -> Reviews:
    """Read and clean a file or DataFrame of reviews, accounting for every row.

    With `target` they only join a trained model, so one review or none will do. With `repeats`, repeated and rare rows
    stay, for `Reviews.before` to drop.
    """
    source = in_pandas(source)  # now, since a stream can be read only once
    options = target.options(options) if target else options
    trained = target.columns if target else None
    has_role = columns.recogniser(options, filter(None, (*(trained or {}).values(), options.status_col)))
    request = Request(options, lambda name: has_role(name) or status.is_about_moderation(name))
    file = load(source, request, may_be_empty=bool(target))
    if target and not file.columns:
        return _only_items(options, target, Ledger(), [])
    chosen = columns.require(file, options, **_hints(options, target))
    ledger = Ledger()
    inferred = dict[str, Any]()
    warnings = file.warnings
    warnings += columns.differences(file, options, chosen, trained) if trained else ()
    ledger.record(file.broken_reason, list(file.broken))
    if file.broken:
        warnings.append(f"Some rows are malformed. {ledger.summary()} {MEND_BROKEN}")
    identities = file.cells[columns.other_people(name for name in file.cells if name != chosen["user"])]
    rows = _cells_by_role(file, chosen)
    rows["withdrawn"] = status.withdrawn_reviews(file, options, chosen.values())
    file.cells = pd.DataFrame()  # This frees the columns that are not read.

    rows["user"] = clean_ids(rows["user"], target.users if target else ())
    rows["item"] = clean_ids(rows["item"], target.items if target else ())
    rows = _without_removed(rows, skip_users, ledger)
    rows["user"] = people.one_spelling(rows["user"], target.users if target else (), warnings)
    pairs = rows[["user", "item"]]
    rows["text"] = clean_texts(rows["text"])
    rows["rating"], unrated = read_ratings(rows["rating"].rename(chosen["rating"]), file, options, target, inferred)
    rows = ledger.drop(rows, rows["user"].eq(""), "no user")
    rows = ledger.drop(rows, rows["item"].eq(""), "no item")
    # A row that only says which review is withdrawn needs no rating.
    rows = ledger.drop(rows, unrated.loc[rows.index] & ~rows["withdrawn"], "no rating")
    rows = ledger.drop(rows, rows["rating"].isna() & ~rows["withdrawn"], "rating is not a number")
    if rows.empty and target and unrated.all():
        return _only_items(options, target, ledger, warnings)
    if rows.empty:
        check = ", ".join(f"--{role}-col (now {chosen[role]!r})" for role in ("user", "item", "rating"))
        raise MPCNError(f"No row has a user, an item and a rating. {ledger.summary()} Check {check} and --unrated.")
    if target:
        rows["undated"], rows["user_in_file"] = rows["time"].str.strip().eq(""), rows["user"]
    rows["time"] = parse_dates(rows["time"], options.date_order, inferred, warnings) if chosen["time"] else np.nan
    if "split" in rows:
        rows["split"] = rows["split"].str.strip().str.lower().replace(_SPLITS)
        for row, cell in rows["split"][~rows["split"].isin(("train", "valid", "test")) & ~rows["withdrawn"]].items():
            raise MPCNError(f"Row {row:,} has {shorten(cell)!r} in --split-col. Use train, valid or test.")
    # Folding whole texts is slow, and a text that begins like no other is told apart by its beginning.
    starts = rows["text"].str[:200].map(lambda text: folded(text)[:60]).astype("str")
    texts = rows["text"].where(starts.duplicated(keep=False), starts)
    rows["copy_key"] = cleaning.copy_keys(texts, rows["rating"], rows["time"])
    inferred["shared_ids"] = "none"
    shared_ids: dict[str, str] = {}
    if not options.is_off("shared_ids"):
        standing = rows.drop(columns="text")[~rows["withdrawn"]]  # A spammer's repeats make no crowd.
        inferred["shared_ids"] = people.find_shared_ids(standing, identities, options.values("shared_ids"), warnings)
        if not target and identities.empty:  # With a second column of people, that one has been offered.
            people.warn_of_first_names(standing, str(chosen["user"]), warnings)
        rows, shared_ids = _with_anonymous_authors(rows, inferred["shared_ids"])
    if shared_ids:
        rows = _without_removed(rows, skip_users, ledger)
    rows, withdrawn = _without_withdrawn(rows, ledger)
    if rows.empty and not target:
        raise MPCNError(f"No review is left. {ledger.summary()} To keep withdrawn reviews, give --status-col none.")
    if not repeats:
        rows = cleaning.drop_repeated_and_rare(rows, options.min_reviews, ledger).drop(columns="copy_key")

    titles = names_by_id(rows["item"], rows.pop("title")) if "title" in rows else {}
    names = names_by_id(rows["user"], rows.pop("user_name")) if "user_name" in rows else {}
    names |= dict.fromkeys(rows["user"][rows["user"].str.startswith(ANONYMOUS)], "Anonymous")
    known = dict.fromkeys([*rows["item"].unique(), *(target.items if target else ())])
    report = {"dropped": ledger.counts, "warnings": warnings, "reading": options.remembered(inferred)}
    listed, catalogue = read_items(options, str(chosen["item"]), known, target, report)
    cleaning.warn_of_ids(rows, warnings)
    if not target:
        warn_of_odd_ratings(rows["rating"], options, warnings)
        whole = cleaning.build_report(rows, ledger, chosen)
        report |= whole | {"warnings": warnings + whole["warnings"] + _about_dates(rows, source, options, chosen)}
    dropped = pairs.drop(index=rows.index)
    table = rows.reset_index(drop=True)
    taken_out = withdrawn.reset_index(drop=True) if target else None
    return Reviews(table, titles | listed, names, report, dropped, catalogue, listed, shared_ids, taken_out)


def no_reviews(options: ReadOptions, target: UpdateTarget) -> Reviews:
    """For an update that brings only titles or a catalogue."""
    if options.encoding:
        raise MPCNError("--encoding is for a file of reviews. Give --items-encoding or --titles-encoding instead.")
    if options.title_col and not options.is_off("title_col") and not has_title_column(options):
        raise MPCNError(f"--title-col {options.title_col!r} is not one of the file's columns. Check its spelling.")
    return _only_items(options, target, Ledger(), [])


def _only_items(options: ReadOptions, target: UpdateTarget, ledger: Ledger, warnings: list[str]) -> Reviews:
    report = {"dropped": ledger.counts, "warnings": warnings, "reading": {}}
    listed, catalogue = read_items(options, str(target.columns["item"]), set(target.items), target, report)
    table = pd.DataFrame(columns=["user", "item", "text", "user_in_file"], dtype="str").assign(rating=0.0, time=0.0)
    return Reviews(table, {}, {}, report, table, catalogue, listed)


def _hints(options: ReadOptions, target: UpdateTarget | None) -> dict[str, Any]:
    """What helps to choose the columns, from outside the file."""
    hints = {"title_elsewhere": has_title_column(options)}
    return hints | {"trained": target.columns, "titles": target.titles} if target else hints


def _with_anonymous_authors(rows: pd.DataFrame, shared: list[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    """Each review under a shared id gets an author of its own. Also the id that each of those authors had."""
    anonymous = rows["user"].isin(shared) | rows["user"].str.fullmatch(people.NOBODY)
    if not anonymous.any():
        return rows, {}
    authors = people.anonymous_ids(rows[anonymous])
    shared_ids = dict(zip(authors, rows["user"][anonymous], strict=True))
    rows.loc[anonymous, "user"] = authors
    return rows, shared_ids


def _without_withdrawn(rows: pd.DataFrame, ledger: Ledger) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that stand, and those that are withdrawn. Where a file has one review twice, its last row decides."""
    marked = rows.pop("withdrawn")
    if not marked.any():
        return rows, rows[:0]
    last = marked.groupby([rows[name] for name in ("user", "item", "time", "copy_key")], dropna=False).transform("last")
    return ledger.drop(rows, marked | last, status.WITHDRAWN_REVIEW), rows[marked & last]


def _cells_by_role(file: TextTable, chosen: columns.Roles) -> pd.DataFrame:
    """A database's word for no value is an empty cell, and so is "No Negative" under "Negative"."""

    def column(name: str) -> pd.Series:
        return file.cells[name].mask(file.cells[name].isin(("NULL", "\\N")), "")

    def part(name: str) -> pd.Series:
        fillers = [f"no {word}" for word in re.findall(r"[^\W_]+", name.lower())]
        return column(name).mask(column(name).str.strip().str.lower().isin(fillers), "").str.strip()

    cells = {role: column(name) for role, name in chosen.items() if name and name in file.cells}
    if "text" not in cells:
        first, *rest = map(part, columns.text_parts(str(chosen["text"]), file.columns))
        cells["text"] = first.str.cat(rest, "\n")
    headlines = cells.pop("headline", None)
    if headlines is not None and chosen["headline"] != chosen["text"]:
        cells["text"] = headlines.str.strip() + "\n" + cells["text"].str.strip()
    if "time" in cells and (clock := columns.clock_column(file)) and clock != chosen["time"]:
        days = cells["time"].str.strip()
        cells["time"] = days.where(days.eq("") | days.str.contains(":"), days + " " + file.cells[clock])
    return pd.DataFrame(dict.fromkeys(("user", "item", "rating", "text", "time"), "") | cells)


def _without_removed(rows: pd.DataFrame, skip_users: SkipUsers | None, ledger: Ledger) -> pd.DataFrame:
    if skip_users is None or rows.empty:
        return rows
    codes, distinct = pd.factorize(rows["user"])
    removed = skip_users(distinct.tolist()) | skip_users(list(map(other_spelling, distinct)))
    return ledger.drop(rows, removed[codes], cleaning.REMOVED_USER)


def _about_dates(rows: pd.DataFrame, source: Source, options: ReadOptions, chosen: columns.Roles) -> list[str]:
    if not chosen["time"] and not options.time_col:
        top = load(source, Request(options, columns.recogniser(options), _SAMPLE_ROWS)).cells
        if named := " or ".join(repr(name) for name in top if name not in chosen.values() and holds_dates(top[name])):
            return [f"No date was read, though {named} holds dates. If they are the reviews', name it with --time-col."]
    undated = rows["time"].isna()
    if undated.all():
        cause = f"The column {chosen['time']!r} has no usable date" if chosen["time"] else "There are no dates"
        return [] if "split" in rows else [f"{cause}, so a random split will be used."]
    counts = f"{undated.sum():,} of {len(rows):,}, first row {undated.idxmax():,}"
    return [f"Reviews with no date: {counts}."] if undated.any() else []


def preview(source: Source, options: ReadOptions = _DEFAULTS, target: UpdateTarget | None = None) -> Preview:
    """The top of a file and a guess at its columns, for a person to confirm."""
    options = target.options(options) if target else options
    file = load(source, Request(options, columns.recogniser(options), _SAMPLE_ROWS))
    chosen, _ = columns.assign(file, options, **_hints(options, target))
    guess = {role: chosen[role] for role in PICKED_ROLES}
    return Preview(file.columns, file.cells[file.columns].head(8).reset_index(drop=True), guess)


def read_pairs(path: Source, options: ReadOptions = _DEFAULTS, keep_columns: bool = False) -> pd.DataFrame:
    """The user and item of every row, then any kept columns. No row is dropped, so that predictions line up."""
    file = load(path, Request(options, columns.recogniser(options), verbatim=keep_columns))
    for row, start in file.broken.items():
        raise MPCNError(f"Row {row:,} cannot be read ({file.broken_reason}): {start!r}. {MEND_BROKEN}")
    chosen = columns.require(file, options, ("user", "item"))
    pairs = pd.DataFrame({role: clean_ids(file.cells[name]) for role, name in chosen.items()})
    lacking = pairs.eq("")
    if lacking.any(axis=None):
        row = lacking.any(axis=1).idxmax()
        raise MPCNError(f"Row {row:,} has no {lacking.loc[row].idxmax()}. Fill it in, or remove the row.")
    others = [name for name in file.columns if keep_columns and name not in chosen.values()]
    names = column_names([*pairs, *others])  # Another column may itself be called user or item.
    return pd.concat([pairs, file.cells[others]], axis=1).set_axis(names, axis=1).reset_index(drop=True)


def read_ids(path: Path, role: str, options: ReadOptions) -> list[str]:
    """The `role` column of a table, or else one id a line. In a plain list, a comma or a quote is part of the id."""
    request = Request(options, columns.recogniser(options, also=("id",)))
    with unpacked(path, request) as (kind, stream, _), decoded(stream, request) as text:
        lines = [line.strip() for line in text if line.strip()] if kind == "text" else []
    cells = [line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', line) else line for line in lines]
    # A table has a familiar name near its top.
    if not lines or options.column(role) or any(map(request.recognises, re.split(r"[^\w .-]", "\n".join(lines[:50])))):
        file = load(path, request, may_be_empty=True)
        named = columns.candidates(role, file.columns) or [name for name in file.columns if columns.fold(name) == "id"]
        if len(named) == 1 and not options.column(role):
            cells = file.cells[named[0]]
        elif named or not lines or options.column(role):
            cells = file.cells[columns.require(file, options, (role,))[role]]
    ids = list(filter(None, clean_id_list(cells)))
    if not ids:
        raise MPCNError(f"{path} lists no {role}s. Give one id a line, or a table with a column called {role}.")
    return ids
