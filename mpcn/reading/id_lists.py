"""A file that lists users, or items."""

import re
from collections.abc import Iterable
from pathlib import Path

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.containers import open_content
from mpcn.reading.delimited import UnclosedQuote
from mpcn.reading.options import ReadOptions
from mpcn.reading.raw import Request
from mpcn.reading.source import check_has_rows, load
from mpcn.reading.texts import clean_id_list


def read_ids(path: Path, role: str, options: ReadOptions) -> list[str]:
    """The `role` column of a table, or else one id a line. In a plain list a comma is part of the id."""
    try:
        raw = load(path, Request(options, columns.recogniser(options, also=("id",))))
    except UnclosedQuote:
        if options.column(role) or columns.recogniser(options, also=("id",))(_lines(path, options)[0].split(",")[0]):
            raise
        return _ids(path, role, _lines(path, options))
    named = [name for name in raw.columns if columns.fold(name) == "id"]
    named = [] if options.column(role) else columns.candidates(role, raw.columns) or named
    if named or options.column(role):
        check_has_rows(raw)
        return _ids(
            path, role, raw.cells[named[0] if len(named) == 1 else columns.require(raw, options, (role,))[role]]
        )
    try:
        return _ids(path, role, _lines(path, options))
    except UnicodeError:
        raise MPCNError(f"{path} has no {role} column. {columns.listing(raw.columns)}") from None


def _lines(path: Path, options: ReadOptions) -> list[str]:
    """Each line is one id, so a stray quote cannot join it to the next."""
    with open_content(path, Request(options, bool)) as (_, stream):
        lines = stream.read().decode(options.encoding or "utf-8-sig").splitlines()
    return [
        line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*"', line) else line
        for line in map(str.strip, lines)
    ]


def _ids(path: Path, role: str, cells: Iterable[str]) -> list[str]:
    if not (ids := list(filter(None, clean_id_list(cells)))):
        raise MPCNError(f"{path} lists no {role}s. Give one id a line, or a table with a column called {role}.")
    return ids
