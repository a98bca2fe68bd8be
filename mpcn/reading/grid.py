"""Rows of cells, from a CSV file or a sheet: find the header, skip what is blank, and set aside what does not fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from mpcn.errors import MPCNError
from mpcn.reading.raw import BATCH_ROWS, Collector, RawTable, Request, cell_text, column_names, shorten

HEADER_SEARCH_ROWS = 50


class Header(NamedTuple):
    position: int
    recognised: int  # how many of its cells are familiar column names
    width: int


def is_blank(row: Sequence[Any]) -> bool:
    for cell in row:  # noqa: SIM110 (this runs for every row, and a generator costs more than the test)
        if not isinstance(cell, str) or cell.strip():
            return False
    return True


def find_header(rows: Sequence[Sequence[Any]], request: Request) -> Header:
    """The row with most familiar names, or else the first that is about as full as the data."""
    filled = [[text for cell in row if (text := cell_text(cell).strip())] for row in rows]
    recognised = [len({cell for cell in row if len(cell) < 200 and request.recognises(cell)}) for row in filled]
    if max(recognised) >= 2:
        position = recognised.index(max(recognised))
    else:
        usual = Counter(len(row) for row in reversed(filled)).most_common(1)[0][0]
        position = next(at for at, row in enumerate(filled) if len(row) >= min(usual, max(2, usual - 1)))
    return Header(position, recognised[position], len(rows[position]))


def read(rows: Iterator[Sequence[Any]], request: Request) -> RawTable:
    numbered = ((number, row) for number, row in enumerate(rows, 1) if not is_blank(row))
    top = list(islice(numbered, HEADER_SEARCH_ROWS))
    if not top:
        raise MPCNError("The file is empty. Pass a file with a header and one review a row.")
    position = find_header([row for _, row in top], request).position
    header = list(top[position][1])
    # A separator at the end of the header makes no column, and must not hide a row that has a cell too many.
    while header and is_blank(header[-1:]):
        header.pop()
    names = column_names(header)
    width = len(names)
    wanted = {name: at for at, name in enumerate(names) if request.wants(name)}

    collector = Collector()
    broken: dict[int, str] = {}
    short: list[int] = []
    body = chain(top[position + 1 :], numbered)
    while not request.is_met_by(collector.count, len(broken)) and (batch := list(islice(body, BATCH_ROWS))):
        numbers, fitting = [], []
        for number, row in batch:
            if len(row) > width and not is_blank(row[width:]):
                broken[number] = shorten(" | ".join(map(cell_text, row)))
                continue
            if len(row) < width:
                short.append(number)
                row = [*row, *[""] * (width - len(row))]
            numbers.append(number)
            fitting.append(row)
        collector.add(numbers, {name: [row[at] for row in fitting] for name, at in wanted.items()})

    warnings = []
    if short:
        warnings.append(
            f"Rows with fewer cells than the header: {len(short):,}, first row {short[0]:,}. "
            "Their last columns were read as empty."
        )
    return collector.finish(names, broken=broken, broken_reason="more cells than the header", warnings=warnings)
