"""A file that lists users, or items."""

import csv
from pathlib import Path

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.options import ReadOptions
from mpcn.reading.raw import Request
from mpcn.reading.source import check_has_rows, load
from mpcn.reading.texts import clean_id_list


def read_ids(path: Path, role: str, options: ReadOptions) -> list[str]:
    """The `role` column of a table, or else one id a line. In a plain list a comma is part of the id."""
    raw = load(path, Request(options, columns.recogniser(options, also=("id",))))
    named = [name for name in raw.columns if columns.fold(name) == "id"]
    named = [] if options.column(role) else columns.candidates(role, raw.columns) or named
    if named or options.column(role):
        check_has_rows(raw)
        ids = raw.cells[named[0] if len(named) == 1 else columns.require(raw, options, (role,))[role]].tolist()
    else:
        try:
            ids = [",".join(row) for row in csv.reader(path.read_text(options.encoding or "utf-8-sig").splitlines())]
        except (UnicodeError, csv.Error):
            raise MPCNError(f"{path} has no {role} column. {columns.listing(raw.columns)}") from None
    if not (ids := list(filter(None, clean_id_list(ids)))):
        raise MPCNError(f"{path} lists no {role}s. Give one id a line, or a table with a column called {role}.")
    return ids
