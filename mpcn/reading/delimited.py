"""CSV, TSV and their kin. The csv module parses; this picks the separator and keeps a stray quote from eating rows."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from mpcn.errors import MPCNError
from mpcn.reading import columns, grid, limits, lines
from mpcn.reading.raw import RawTable, Request, shorten

_SEPARATORS = ",;\t|$^~:"
_NUMBER = re.compile(r"\s*\d+([.,]\d+)?\s*")


class UnclosedQuote(MPCNError):
    pass


def read(text: IO[str], start: str, request: Request) -> RawTable:
    # The module's own limit, which is global, is below the longest review that we accept.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARS))
    marks = _SEPARATORS.replace(":", "") if columns.TYPE_SUFFIX.search(start.partition("\n")[0]) else _SEPARATORS
    headers = {mark: _header(start, mark, request) for mark in request.options.separator or marks}
    # csv.Sniffer is misled by the commas of prose. The right separator splits the header into familiar names.
    separator = max(headers, key=lambda mark: _merit(headers[mark]))
    doubtful: list[int] = []
    rows = _rows(lines.each_line(text), separator, headers[separator].width, doubtful, request.verbatim)
    raw = grid.read(rows, request)
    if doubtful:
        raw.warnings.append(
            f"Quoted texts whose later lines look like whole rows: {len(doubtful):,}, first at line {doubtful[0]:,}. "
            "Each was read as one review. If a stray quotation mark began it, remove the mark."
        )
    return raw


def _merit(header: grid.Header) -> tuple[int, int]:
    return (header.recognised if header.recognised >= 2 else 0), header.width


def _header(start: str, separator: str, request: Request) -> grid.Header:
    rows = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
    top = list(islice((row for row in rows if not grid.is_blank(row)), grid.HEADER_SEARCH_ROWS))
    return grid.find_header(top, request) if top else grid.Header(0, 0, 0)


def _rows(
    source: Iterator[str], separator: str, width: int, doubtful: list[int], verbatim: bool
) -> Iterator[list[str]]:
    # pyarrow and pandas let a stray quote swallow the next rows, and do not keep a skipped row's number.
    taken: list[str] = []  # the lines of the row being parsed
    returned: list[str] = []  # lines that a stray quote ran into, last first

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(source, ""):
            taken.append(line)
            yield line

    line_number = 1
    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _are_separate_rows(taken, separator, width):
                    # Prose has commas, so there the valid reading stands. It does not have rows of tabs.
                    if separator == "\t":
                        raise csv.Error
                    doubtful.append(line_number)
                # Leading spaces are skipped only so that a quote after them still opens a cell.
                if verbatim and len(spaced := next(csv.reader(taken, delimiter=separator), [])) == len(row):
                    row = [new if new.lstrip(" ") == old else old for old, new in zip(row, spaced, strict=True)]
                yield row
                line_number += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield _loosely_quoted(taken, separator, width, line_number)
            returned.extend(reversed(taken[1:]))
            line_number += 1
            taken.clear()


def _are_separate_rows(taken: list[str], separator: str, width: int) -> bool:
    """Whether a "text of many lines" may really be whole rows, between one stray quote and the next."""
    rows = [line.split(separator) for line in taken if line.strip()]
    if any(len(row) != width for row in rows):
        return False
    return any(all(_NUMBER.fullmatch(cell) for cell in column) for column in zip(*rows, strict=True))


def _loosely_quoted(taken: list[str], separator: str, width: int, line_number: int) -> list[str]:
    """The first line as a row, where it has only one sensible reading despite its quotes."""
    line = taken[0].rstrip("\n")
    mark = re.escape(separator)
    # Spaces after a closing quote, as people type them.
    tidied = re.sub(rf'" +(?={mark}|$)', '"', line)
    for text, escape in ((tidied, None), (line, "\\")):
        try:
            row = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True, escapechar=escape))
        except csv.Error:
            continue
        if len(row) <= width:
            return row
    # Many exporters never quote, so that a review may simply begin with a quotation.
    row = line.split(separator)
    quotes_its_cells = any(re.fullmatch(r'\s*"[^"]*"\s*', cell) for cell in row)
    runs_on = len(taken) > 1 and taken[1].strip() and taken[1].count(separator) < width - 1
    if len(row) == width and not quotes_its_cells and not runs_on:
        return row
    raise UnclosedQuote(
        f"Line {line_number:,} has a quotation mark that is not closed where its cell ends: {shorten(line)!r}. "
        'Put the whole text in quotes and double each quote inside it (""), or check --delimiter.'
    )
