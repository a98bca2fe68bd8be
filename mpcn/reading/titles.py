"""Names that people recognise, for items and users, and the rest of a catalogue."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.markup import decode_entities
from mpcn.reading.options import ReadOptions
from mpcn.reading.raw import RawTable, Request
from mpcn.reading.source import Source, check_has_rows, load
from mpcn.reading.texts import clean_ids, join_texts

_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|span|div|font|img|h\d|sup|li|ul)\b[^<>]*(?:>|$)", re.IGNORECASE)
# Some Amazon 2018 titles are the script of the page that they were taken from.
_SCRIPT = re.compile(r"<script|<style|\bvar \w+ ?=|\.getTime\(\)")
_MAX_NAME_CHARS = 500
ATTRIBUTE = "column:"  # before the name of a catalogue's own column, which could be any of ours


def names_by_id(ids: pd.Series, names: pd.Series) -> dict[str, str]:
    """The first usable name of each id."""
    pairs = pd.DataFrame({"id": ids, "name": names}).drop_duplicates()
    found: dict[str, str] = {}
    for key, name in zip(pairs["id"].tolist(), pairs["name"].tolist(), strict=True):
        if key not in found and (name := _plain(name)):
            found[key] = name
    return found


def _plain(name: str) -> str:
    name = name[: _MAX_NAME_CHARS * 4]
    if _SCRIPT.search(name):
        return ""
    return " ".join(decode_entities(_TAG.sub(" ", name)).split())[:_MAX_NAME_CHARS]


@dataclass(frozen=True)
class Items:
    """What the titles file and the catalogue say, for every id that they hold."""

    titles: dict[str, str] = field(default_factory=dict)
    catalogue: pd.DataFrame | None = None  # by id: `description` and the other columns, each if the file has it


def described(catalogue: pd.DataFrame | None) -> list[str]:
    """The items that can be recommended without a review."""
    return (
        []
        if catalogue is None or "description" not in catalogue
        else catalogue.index[catalogue["description"].ne("")].tolist()
    )


def read_items(options: ReadOptions, item_column: str, items: Collection[str]) -> tuple[Items, list[str]]:
    """Also warnings, about these reviewed items."""
    found, warnings = Items(), list[str]()
    for option, file in (("titles", "titles file"), ("items", "catalogue")):
        if (source := getattr(options, option)) is None:
            continue
        try:
            raw = _load(source, options, item_column, option == "items")
            id_column, title_column = _choose_columns(raw, options, item_column, option == "titles")
        except MPCNError as error:
            raise MPCNError(f"In the {file} (--{option}): {error.with_flags}") from error
        ids, cells = clean_ids(raw.cells[id_column]), raw.cells.drop(columns=[id_column, *filter(None, [title_column])])
        catalogue = _catalogue(cells.set_axis(ids)) if option == "items" else None
        wanted = ids.isin([*items, *described(catalogue)])
        titles = names_by_id(ids[wanted], raw.cells[title_column][wanted]) if title_column else {}
        found = Items(found.titles | titles, catalogue)
        if raw.broken:
            skipped = f"{len(raw.broken):,}, first row {next(iter(raw.broken)):,}"
            warnings.append(f"Rows of the {file} that were skipped ({raw.broken_reason}): {skipped}.")
        if catalogue is not None and (repeated := ids[ids.duplicated() & ids.ne("")]).size:
            warnings.append(
                f"The {file} repeats ids like {repeated.iloc[0]!r} ({len(repeated):,} rows). The first of each counts."
            )
        missing = len(set(items) - set(ids if option == "items" else titles))
        if missing == len(items):
            warnings.append(
                f"The {file} names none of the items: its ids look like {ids.iloc[0]!r}, and the reviews' like "
                f"{next(iter(items))!r}. Items will be shown by id."
            )
        elif missing:
            warnings.append(
                f"Items with no {'row' if option == 'items' else 'title'} in the {file}: {missing:,} of {len(items):,}."
            )
    return found, warnings


def _load(source: Source, options: ReadOptions, item_column: str, whole: bool) -> RawTable:
    # The separator and sheet were said of the reviews, and this file often comes from elsewhere.
    for delimiter in dict.fromkeys((None, options.delimiter)):
        own = replace(options, delimiter=delimiter, sheet=None)
        raw = load(
            source,
            Request(own, columns.recogniser(own, also=(item_column, "id", "name", "description")), verbatim=whole),
        )
        if len(raw.columns) > 1:
            break
    check_has_rows(raw)
    return raw


def _catalogue(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells[~cells.index.duplicated() & (cells.index != "")]
    about = next((name for name in cells if columns.fold(name).endswith("description")), None)
    about = columns.find("description", list(cells)) or about
    others = {ATTRIBUTE + name: column.str.strip() for name, column in cells.items() if name != about}
    return pd.DataFrame(
        ({"description": join_texts(cells[about], None)[0]} if about and len(cells) else {}) | others, cells.index
    )


def _choose_columns(raw: RawTable, options: ReadOptions, item_column: str, titled: bool) -> tuple[str, str | None]:
    def called(name: str | None) -> list[str]:
        return [match] if name and (match := columns.find(name, raw.columns)) else []

    same_name = called(item_column)
    titles = called(options.title_col)
    if options.title_col and not titles and (titled or options.titles is None):
        raise MPCNError(f"--title-col {options.title_col!r} is not one of its columns. {columns.listing(raw.columns)}")
    others = [name for name in raw.columns if name not in same_name]
    titles = titles or called("title") or columns.candidates("title", others) or called("name")
    if len(titles) > 1 or (titled and not titles):
        raise MPCNError(f"Name its column of titles with --title-col. {columns.listing(raw.columns)}")
    ids = same_name or columns.candidates("item", (name for name in raw.columns if name not in titles)) or called("id")
    if len(ids) != 1:
        raise MPCNError(
            f"Call its column of item ids {item_column!r}, as in the reviews. {columns.listing(raw.columns)}"
        )
    return ids[0], next(iter(titles), None)
