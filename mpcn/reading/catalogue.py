"""The files that describe items: a list of titles, and a catalogue."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.files import load
from mpcn.reading.options import ReadOptions
from mpcn.reading.tables import Request, TextTable
from mpcn.reading.texts import clean_ids, clean_texts, names_by_id

ATTRIBUTE = "column:"  # This goes before the name of a catalogue's own column, which could be any of ours.
_FILES = {"titles": "titles file", "items": "catalogue"}


def described(catalogue: pd.DataFrame | None) -> list[str]:
    """The items that can be recommended without a review."""
    if catalogue is None or "description" not in catalogue:
        return []
    return catalogue.index[catalogue["description"].ne("")].tolist()


def has_title_column(options: ReadOptions) -> bool:
    """Whether the column that --title-col names is in the titles file or the catalogue."""
    given = (option for option in _FILES if options.title_col and getattr(options, option) is not None)
    return any(columns.find(options.column("title"), _load(options, option, "id", 1).columns) for option in given)


def read_items(
    options: ReadOptions, item_column: str, items: Collection[str], warnings: list[str]
) -> tuple[dict[str, str], pd.DataFrame | None]:
    """The titles of these items and of described ones, and the catalogue by id: `description` and other columns."""
    listed, catalogue = dict[str, str](), None
    for option, what in _FILES.items():
        if getattr(options, option) is None:
            if getattr(options, f"{option}_encoding"):
                raise MPCNError(f"--{option}-encoding is for a {what}. Give one with --{option}, or leave it out.")
            continue
        file = _load(options, option, item_column)
        id_column, title_column = _choose_columns(file, options, option, item_column)
        ids = clean_ids(file.cells[id_column], items)
        others = file.cells.drop(columns=[id_column, *filter(None, [title_column])])
        catalogue = _catalogue(others, ids) if option == "items" else None
        wanted = ids.isin([*items, *described(catalogue)])
        titles = names_by_id(ids[wanted], file.cells[title_column][wanted]) if title_column else {}
        listed |= titles
        if file.broken:
            skipped = f"{len(file.broken):,}, first row {next(iter(file.broken)):,}"
            warnings.append(f"Rows of the {what} that were skipped ({file.broken_reason}): {skipped}.")
        if catalogue is not None and (repeated := ids[ids.duplicated() & ids.ne("")]).size:
            example = f"{repeated.iloc[0]!r} ({len(repeated):,} rows)"
            warnings.append(f"The {what} repeats ids like {example}. The first of each counts.")
        if missing := sorted(set(items) - set(ids if option == "items" else titles)):
            warnings.append(
                f"Items with no {'row' if option == 'items' else 'title'} in the {what}: {len(missing):,} of "
                f"{len(items):,}, such as {missing[0]!r}. Its ids look like {ids.iloc[0]!r}."
            )
    return listed, catalogue


def _load(options: ReadOptions, option: str, item_column: str, sample_rows: int | None = None) -> TextTable:
    recognises = columns.recogniser(options, also=(item_column, "id", "name", "description"))
    try:
        # The separator and the sheet were said of the reviews, and this file often comes from elsewhere.
        for delimiter in dict.fromkeys((None, options.delimiter)):
            own = replace(options, delimiter=delimiter, sheet=None)
            request = Request(own, recognises, sample_rows, option == "items", f"{option}_encoding")
            if len((file := load(getattr(options, option), request)).columns) > 1:
                break
    except MPCNError as error:
        raise MPCNError(f"In the {_FILES[option]} (--{option}): {error.with_flags}") from error
    return file


def _catalogue(cells: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    cells = cells[~ids.duplicated() & ids.ne("")]
    ending = (name for name in cells if columns.fold(name).endswith("description"))
    about = columns.find("description", list(cells)) or next(ending, None)
    kept = {"description": clean_texts(cells[about], "catalogue's description")} if about else {}
    kept |= {ATTRIBUTE + name: column.str.strip() for name, column in cells.items() if name != about}
    return pd.DataFrame(kept, cells.index).set_axis(ids.loc[cells.index])


def _choose_columns(file: TextTable, options: ReadOptions, option: str, item_column: str) -> tuple[str, str | None]:
    def called(name: str | None) -> list[str]:
        return [match] if name and (match := columns.find(name, file.columns)) else []

    where, listing = f"In the {_FILES[option]} (--{option}):", columns.listing(file.columns)
    familiar = columns.candidates("title", (name for name in file.columns if name not in called(item_column)))
    titles = called(options.title_col) or called("title") or familiar or called("name")
    if len(titles) > 1 or (option == "titles" and not titles):
        raise MPCNError(f"{where} Name its column of titles with --title-col. {listing}")
    others = (name for name in file.columns if name not in titles)
    if len(ids := called(item_column) or columns.candidates("item", others) or called("id")) != 1:
        raise MPCNError(f"{where} Call its column of item ids {item_column!r}, as in the reviews. {listing}")
    return ids[0], next(iter(titles), None)
