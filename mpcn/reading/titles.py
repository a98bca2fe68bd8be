"""Names that people recognise, for items and users."""

import re
from dataclasses import replace

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.markup import decode_entities
from mpcn.reading.options import ReadOptions
from mpcn.reading.raw import RawTable, Request
from mpcn.reading.source import Source, check_has_rows, load
from mpcn.reading.texts import clean_ids

_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|span|div|font|img|h\d|sup|li|ul)\b[^<>]*(?:>|$)", re.IGNORECASE)
# Some Amazon 2018 titles are the script of the page that they were taken from.
_SCRIPT = re.compile(r"<script|<style|\bvar \w+ ?=|\.getTime\(\)")
_MAX_NAME_CHARS = 500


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


def read_titles(
    source: Source, options: ReadOptions, item_column: str, items: pd.Series
) -> tuple[dict[str, str], list[str]]:
    """The titles that a second file gives to these items, and warnings."""
    # The separator and sheet were said of the reviews, and this file often comes from elsewhere.
    own = replace(options, delimiter=None, sheet=None)
    try:
        raw = load(source, Request(own, columns.recogniser(own, also=(item_column, "id", "name"))))
        if options.delimiter and len(raw.columns) == 1:
            own = replace(own, delimiter=options.delimiter)
            raw = load(source, Request(own, columns.recogniser(own, also=(item_column, "id", "name"))))
        check_has_rows(raw)
        id_column, title_column = _choose_columns(raw, options, item_column)
    except MPCNError as error:
        raise MPCNError(f"In the titles file (--titles): {error.with_flags}") from error
    ids = clean_ids(raw.cells[id_column])
    wanted = ids.isin(items.unique())
    titles = names_by_id(ids[wanted], raw.cells[title_column][wanted])
    warnings = []
    if raw.broken:
        warnings.append(
            f"Rows of the titles file that were skipped ({raw.broken_reason}): {len(raw.broken):,}, "
            f"first row {next(iter(raw.broken)):,}."
        )
    if not titles:
        warnings.append(
            f"The titles file names none of the items: its ids look like {ids.iloc[0]!r}, and the reviews' like "
            f"{items.iloc[0]!r}. Items will be shown by id."
        )
    elif missing := items.nunique() - len(titles):
        warnings.append(f"Items with no title in the titles file: {missing:,} of {items.nunique():,}.")
    return titles, warnings


def _choose_columns(raw: RawTable, options: ReadOptions, item_column: str) -> tuple[str, str]:
    def called(name: str | None) -> list[str]:
        return [match] if name and (match := columns.find(name, raw.columns)) else []

    same_name = called(item_column)
    titles = called(options.title_col)
    if options.title_col and not titles:
        raise MPCNError(f"--title-col {options.title_col!r} is not one of its columns. {columns.listing(raw.columns)}")
    others = [name for name in raw.columns if name not in same_name]
    titles = titles or called("title") or columns.candidates("title", others) or called("name")
    if len(titles) != 1:
        raise MPCNError(f"Name its column of titles with --title-col. {columns.listing(raw.columns)}")
    ids = same_name or columns.candidates("item", (name for name in raw.columns if name not in titles)) or called("id")
    if len(ids) != 1:
        raise MPCNError(
            f"Call its column of item ids {item_column!r}, as in the reviews. {columns.listing(raw.columns)}"
        )
    return ids[0], titles[0]
