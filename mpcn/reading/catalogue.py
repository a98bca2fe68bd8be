"""The files that describe items: a list of titles, and a catalogue."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd

from mpcn.errors import MPCNError, flag
from mpcn.reading import columns
from mpcn.reading.files import load
from mpcn.reading.options import ReadOptions, UpdateTarget
from mpcn.reading.tables import Request, TextTable
from mpcn.reading.texts import clean_ids, clean_texts, names_by_id
from mpcn.wording import counted

ATTRIBUTE = "column:"  # This goes before the name of a catalogue's own column, which could be any of ours.
LISTING, LISTED, WITHDRAWN = "listing", "listed", "withdrawn"  # a column of ours, and what its cells may hold
_FILES = {"titles": "titles file", "items": "catalogue"}
_FATES = {"whole": " They are withdrawn.", None: " To withdraw them, set --catalogue-is to 'whole'."}
_ROLES = ("id", "title", "description")


def described(catalogue: pd.DataFrame | None) -> list[str]:
    """The items that can be recommended without a review."""
    if catalogue is None or "description" not in catalogue:
        return []
    return catalogue.index[catalogue["description"].fillna("").ne("")].tolist()


def has_title_column(options: ReadOptions) -> bool:
    """Whether the column that --title-col names is in the titles file or the catalogue."""
    given = (option for option in _FILES if options.title_col and getattr(options, option) is not None)
    return any(columns.find(options.column("title"), _load(options, option, "id", 1).columns) for option in given)


def read_items(
    options: ReadOptions, item_column: str, items: Collection[str], target: UpdateTarget | None, report: dict[str, Any]
) -> tuple[dict[str, str], pd.DataFrame | None]:
    """The titles of these items and of described ones, and the catalogue by id. `report` is told what was taken."""
    listed, catalogue, warnings = dict[str, str](), None, report["warnings"]
    for option, what in _FILES.items():
        if getattr(options, option) is None:
            own = (f"{option}_", "catalogue_is") if option == "items" else f"{option}_"
            for name in (name for name, value in vars(options).items() if name.startswith(own) and value):
                raise MPCNError(f"{flag(name)} is for a {what}. Give one with --{option}, or leave it out.")
            continue
        file, earlier = _load(options, option, item_column), target.reading.get("catalogue", {}) if target else {}
        given = {role: name for role in _ROLES if option == "items" and (name := options.column(f"items_{role}"))}
        chosen = _choose_columns(file, option, given, earlier, item_column, options.column("title"), items)
        ids = clean_ids(file.cells[chosen["id"]], items)
        catalogue = _catalogue(file.cells, ids, chosen) if option == "items" else None
        wanted = ids.isin([*items, *described(catalogue)])
        titles = names_by_id(ids[wanted], file.cells[chosen["title"]][wanted]) if chosen["title"] else {}
        listed |= titles
        if file.broken:
            skipped = f"{len(file.broken):,}, first row {next(iter(file.broken)):,}"
            warnings.append(f"Rows of the {what} that were skipped ({file.broken_reason}): {skipped}.")
        missing = sorted(set(items) - set(ids if option == "items" else titles))
        if catalogue is not None:
            matched, kept = len(items) - len(missing), ids[wanted].nunique()
            counts = {"matched": matched, "added": kept - matched, "left_out": len(catalogue) - kept}
            report["catalogue"] = {"columns": chosen, "joined": int(ids.ne("").sum()) - len(catalogue)} | counts
            report["reading"]["catalogue"] = {role: name for role, name in chosen.items() if name} | earlier | given
            _check_extent(options.catalogue_is, file, matched, set(target.in_catalogue if target else ()) - set(ids))
            if options.catalogue_is == "whole":
                catalogue = catalogue.reindex([*catalogue.index, *missing]).fillna({LISTING: WITHDRAWN})
        # An update's file may well name few items, or only new ones.
        if missing and not (target and wanted.any()):
            warnings.append(
                f"Items with no {'row' if option == 'items' else 'title'} in the {what}: {len(missing):,} of "
                f"{len(items):,}, such as {missing[0]!r}. Its ids look like {ids.iloc[0]!r}."
                + _FATES.get(options.catalogue_is or None, "")
                * (option == "items" and bool(matched))
            )
    return listed, catalogue


def _check_extent(extent: str | None, file: TextTable, matched: int, lacking: set[str]) -> None:
    if lacking and not extent:
        raise MPCNError(
            f"The file lacks {counted(len(lacking), 'item')} of the model's catalogue, such as {min(lacking)!r}. "
            "Nothing was changed. Set --catalogue-is to 'whole' to withdraw what it lacks, or to 'partial' to keep it."
        )
    if extent == "whole" and not matched:
        raise MPCNError("The catalogue has none of the known items, so all would be withdrawn. Check its ids.")
    if extent == "whole" and file.broken:
        raise MPCNError(
            f"Row {next(iter(file.broken)):,} of the catalogue cannot be read ({file.broken_reason}), so its item "
            "would be withdrawn. Mend that row."
        )


def _load(options: ReadOptions, option: str, item_column: str, sample_rows: int | None = None) -> TextTable:
    named = filter(None, (options.column(f"items_{role}") for role in _ROLES))
    recognises = columns.recogniser(options, also=(item_column, "id", "name", "description", *named))
    try:
        # The separator and the sheet were said of the reviews, and this file often comes from elsewhere.
        for delimiter in dict.fromkeys((None, options.delimiter)):
            own = replace(options, delimiter=delimiter, sheet=options.items_sheet)
            request = Request(own, recognises, sample_rows, option == "items", f"{option}_encoding")
            if len((file := load(getattr(options, option), request)).columns) > 1:
                break
    except MPCNError as error:
        raise MPCNError(f"In the {_FILES[option]}: {error.with_flags.replace('--sheet', '--items-sheet')}") from error
    return file


def _catalogue(cells: pd.DataFrame, ids: pd.Series, chosen: columns.Roles) -> pd.DataFrame:
    """Rows that share an id are a product's variants. It has their first description, and all their other values."""
    about = chosen["description"]
    kept = {"description": clean_texts(cells[about], "catalogue's description")} if about else {}
    kept |= {ATTRIBUTE + name: column.str.strip() for name, column in cells.items() if name not in chosen.values()}
    rows = pd.DataFrame(kept, cells.index).set_axis(ids).drop(index="", errors="ignore")
    catalogue = rows[~rows.index.duplicated()].assign(**{LISTING: LISTED})
    for name, column in rows[rows.index.duplicated(keep=False)].items():
        distinct = column[column.ne("") & ~column.reset_index(allow_duplicates=True).duplicated().to_numpy()]
        lines = (distinct + "\n").astype(object).groupby(level=0)
        joined = lines.first() if name == "description" else lines.sum()
        catalogue.loc[joined.index, name] = joined.astype("str").str.rstrip()
    return catalogue


def _choose_columns(
    file: TextTable,
    option: str,
    given: dict[str, str],
    earlier: dict[str, str],
    item_column: str,
    title_column: str,
    items: Collection[str],
) -> columns.Roles:
    """By role: the column that is named, or else the one that an earlier catalogue had, or else the likeliest."""

    def called(name: str | None) -> list[str]:
        return [match] if name and (match := columns.find(name, free)) else []

    def refusal(text: str) -> MPCNError:
        return MPCNError(f"In the {_FILES[option]}: {text} {columns.listing(file.columns)}")

    chosen, off = dict.fromkeys(_ROLES), [role for role, name in (earlier | given).items() if name.lower() == "none"]
    for role in given.keys() - off:
        chosen[role] = columns.find(given[role], file.columns)
        if not chosen[role]:
            raise refusal(f"--items-{role}-col {given[role]!r} is not one of its columns.")
    free = [
        name for name, cells in file.cells.items() if name not in chosen.values() and cells.str.strip().ne("").any()
    ]
    if not chosen["id"]:
        usual = columns.candidates("item", (name for name in free if not columns.candidates("title", [name])))
        familiar = called(earlier.get("id")), called(item_column), usual, called("id")
        ids = _holding_ids(file.cells[free], familiar, items)
        if not any(familiar) and (_lacks_header(file, ids) or any(name in items for name in file.columns)):
            raise refusal("It seems to have no header. Add a first row that names its columns, such as id and title.")
        if len(ids) != 1:
            remedy = "Name it with --items-id-col." if option == "items" else f"Call it {item_column!r}."
            raise refusal(f"No one column holds the reviews' item ids, which look like {min(items)!r}. {remedy}")
        chosen["id"] = free.pop(free.index(ids[0]))
    if not chosen["title"] and ("title" not in off or option == "titles"):
        named = called(title_column) or called(earlier.get("title")) or called("title")
        titles = named or columns.candidates("title", free) or called("name")
        if len(titles) > 1 or (option == "titles" and not titles):
            raise refusal(f"Name its column of titles with --{'items-' * (option == 'items')}title-col.")
        chosen["title"] = next(iter(titles), None)
    if not chosen["description"] and "description" not in off:
        alike = [name for name in free if columns.fold(name).endswith(("description", "html"))]
        about = called(earlier.get("description")) or called("description") or alike
        chosen["description"] = max(about, key=lambda name: file.cells[name].str.len().sum(), default=None)
    return chosen


def _holding_ids(cells: pd.DataFrame, familiar: tuple[list[str], ...], items: Collection[str]) -> list[str]:
    """The columns that hold most of these ids. Where they tie, or none holds any, the best of the `familiar` names."""
    known = [id_.removesuffix(".0") for id_ in items]
    bare = {name: column.str.strip().str.removesuffix(".0") for name, column in cells.items()}
    held = {name: column[column.isin(known)].nunique() for name, column in bare.items()}
    # A column of prices or of related products holds a few ids by chance.
    least = len(known) / 2 if any(familiar) else 1
    held = {name: count for name, count in held.items() if count >= least or any(name in one for one in familiar)}
    best = [name for name, count in held.items() if count == max(held.values())]
    found = next(filter(None, ([name for name in names if name in best] for names in familiar)), best)
    return found[:1] if any(held.values()) else found


def _lacks_header(file: TextTable, ids: list[str]) -> bool:
    """A name that begins like a number, or that comes again in its own column, is a cell."""
    return any(name[0].isdigit() for name in ids) or any(cells.eq(name).any() for name, cells in file.cells.items())
