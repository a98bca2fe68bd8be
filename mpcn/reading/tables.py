"""Rows and records become a `TextTable`, the one form that every format is read into. CSV and JSON are parsed here."""

import ast
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import IO, Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import documents, limits
from mpcn.reading.options import ReadOptions
from mpcn.reading.texts import BATCH_ROWS, cell_text, shorten, text_array

EMPTY = "The file is empty. Pass a file with a header and one review a row."
TYPE_SUFFIX = re.compile(r":(?:token|float)(?:_seq)?\b", re.IGNORECASE)  # RecBole's header has user_id:token.
PREFIX = re.compile(r"^(?:.*[./]|[^_ ]*[_ ])")  # as in reviews.rating or rv_rating
_HEADER_SEARCH_ROWS = 50
# The csv module takes one character, so this one stands in for "::". Of three colons, the first ends a text.
_COLONS, _FOR_COLONS = re.compile(r"::(?=(?:::)*(?!:))"), "\x1f"
Batch = tuple[Sequence[int], dict[str, Sequence[Any]]]  # row numbers, and cells by column


@dataclass(frozen=True)
class Request:
    """What to take from a file."""

    options: ReadOptions
    recognises: Callable[[str], bool]  # picks the columns to load, and tells the header from a title above it
    sample_rows: int | None = None  # for a preview: stop about here, and load every column
    verbatim: bool = False  # for columns that are passed on: load every one, and keep a cell's leading spaces
    encoding_option: str = "encoding"

    def wants(self, column: str) -> bool:
        may_count = self.recognises(column) or self.recognises(PREFIX.sub("", column)) or column in ("id", "name")
        return self.verbatim or self.sample_rows is not None or may_count


@dataclass
class TextTable:
    columns: list[str]  # all of them, loaded or not
    broken_reason: str = ""
    broken: dict[int, str] = field(default_factory=dict)  # how each malformed row begins, for error messages only
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)  # text, indexed by the row number that a person sees
    numeric: set[str] = field(default_factory=set)  # columns stored as numbers, where 1.234 is not ambiguous
    warnings: list[str] = field(default_factory=list)

    def fill(self, batches: Iterable[Batch], request: Request) -> "TextTable":
        frames = []
        names = dict[str, Any]()
        count = 0
        for numbers, batch in batches:
            flat = dict(chain.from_iterable(_flattened(*column, request) for column in batch.items()))
            names = names | dict.fromkeys(flat)
            count = count + len(numbers)
            limits.check_shape(count, len(names))
            texts = {}
            for name in filter(request.wants, flat):
                kinds = set(map(type, flat[name]))
                if str not in kinds and any(issubclass(kind, float | np.floating) for kind in kinds):
                    self.numeric.add(name)
                texts[name] = text_array(flat[name] if kinds == {str} else list(map(cell_text, flat[name])))
            frames.append(pd.DataFrame(texts, index=np.asarray(numbers, np.int64)))
            # A file that is mostly malformed will be refused, so the rest of it need not be read.
            if len(self.broken) > max(count, 10 * BATCH_ROWS) or count >= (request.sample_rows or np.inf):
                break
        self.columns = list(names) or self.columns
        self.cells = pd.concat(frames).fillna("") if frames else pd.DataFrame(columns=self.columns, dtype="str")
        return self


def _flattened(name: str, cells: Sequence[Any], request: Request, depth: int = 3) -> Iterator[tuple[str, Any]]:
    """A column of objects becomes one for each key, such as user.id. MongoDB's {"$oid": x} is just x."""
    if dict not in set(map(type, cells)) or not depth:
        yield name, cells
        return
    keys = list(dict.fromkeys(key for cell in cells if isinstance(cell, dict) for key in cell))
    if all(str(key).startswith("$") for key in keys):
        bare = [next(iter(cell.values()), None) if isinstance(cell, dict) else cell for cell in cells]
        yield from _flattened(name, bare, request, depth - 1)
        return
    plain = [None if isinstance(cell, dict) else cell for cell in cells]
    if any(map(cell_text, plain)):
        yield name, plain
    for key in keys:
        if len(keys) <= 20 or request.recognises(f"{name}.{key}"):  # A larger object is a bag of details.
            inner = [cell.get(key) if isinstance(cell, dict) else None for cell in cells]
            yield from _flattened(f"{name}.{key}", inner, request, depth - 1)


def column_names(header: Sequence[Any]) -> list[str]:
    """Tidy and distinct names, so that each column can be asked for."""
    limits.check_shape(columns=len(header))
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(cell_text(cell).replace("\ufeff", "").split()) or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def _is_blank(row: Sequence[Any]) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in row)


def find_header(rows: Iterable[Sequence[Any]], request: Request) -> tuple[int, int, int]:
    """The header's count of familiar names, its width, and its place among the rows that are not blank."""
    top = list(islice((row for row in rows if not _is_blank(row)), _HEADER_SEARCH_ROWS)) or [[]]
    filled = [[text for cell in row if (text := cell_text(cell).strip())] for row in top]
    familiar = [len({cell for cell in row if len(cell) < 200 and request.recognises(cell)}) for row in filled]
    if max(familiar) >= 2:
        place = familiar.index(max(familiar))
        return max(familiar), len(top[place]), place
    # With no familiar names, it is the first row that is about as full as the data.
    usual = Counter(len(row) for row in reversed(filled)).most_common(1)[0][0]
    place = next(at for at, row in enumerate(filled) if len(row) >= min(usual, max(2, usual - 1)))
    return 0, len(top[place]), place


def read_rows(rows: Iterator[Sequence[Any]], request: Request) -> TextTable:
    """The rows of a CSV file or a sheet."""
    numbered = ((number, row) for number, row in enumerate(rows, 1) if not _is_blank(row))
    top = list(islice(numbered, _HEADER_SEARCH_ROWS))
    if not top:
        raise MPCNError(EMPTY)
    place = find_header((row for _, row in top), request)[2]
    header = list(top[place][1])
    body = chain(top[place + 1 :], numbered)
    # A separator at the end of the header makes no column, and must not hide a row that has a cell too many.
    while _is_blank(header[-1:]):
        header.pop()
    table = TextTable(column_names(header), "more cells than the header")
    width = len(header)
    short = []

    def batch(rows: list[tuple[int, Sequence[Any]]]) -> Batch:
        fitting = {}
        for number, row in rows:
            if len(row) < width:
                short.append(number)
                fitting[number] = [*row, *[""] * (width - len(row))]
            elif len(row) == width or _is_blank(row[width:]):
                fitting[number] = list(row[:width])
            else:
                table.broken[number] = shorten(" | ".join(map(cell_text, row)))
        return list(fitting), dict(zip(table.columns, zip(*fitting.values(), strict=True), strict=False))

    table.fill(map(batch, _batched(body)), request)
    if short:
        count = f"{len(short):,}, first row {short[0]:,}"
        table.warnings.append(f"Rows with fewer cells than the header: {count}. Their last columns were read as empty.")
    return table


def _batched(rows: Iterator[Any]) -> Iterator[list[Any]]:
    return iter(lambda: list(islice(rows, BATCH_ROWS)), [])


def _lines(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, limits.MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > limits.MAX_LINE_CHARS:
            most = f"the limit of {limits.MAX_LINE_CHARS:,} characters"
            raise MPCNError(f"Line {number:,} is longer than {most}. Give each review a line of its own.")
        yield line.removeprefix("\ufeff")  # Files joined end to end keep each one's byte-order mark.


def _with_one_character(lines: Iterable[str], mark: str) -> tuple[Iterator[str], str]:
    return (map(partial(_COLONS.sub, _FOR_COLONS), lines), _FOR_COLONS) if mark == "::" else (iter(lines), mark)


def read_csv(text: IO[str], start: str, line_count: int, request: Request) -> TextTable:
    # The module's own limit, which is global, is below the longest review that we accept.
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARS))
    colons = [] if TYPE_SUFFIX.search(start.partition("\n")[0]) else ["::", ":"]
    marks = [request.options.separator] if request.options.separator else [*",;\t|$^~", *colons]

    def parse(lines: Iterable[str], mark: str) -> Iterator[list[str]]:
        lines, mark = _with_one_character(lines, mark)
        return csv.reader(lines, delimiter=mark, skipinitialspace=True)

    # csv.Sniffer is misled by the commas of prose. The right separator splits the header into familiar names.
    headers = {mark: find_header(parse(io.StringIO(start), mark), request) for mark in marks}
    separator = max(headers, key=lambda mark: headers[mark][:2])
    if separator == ":" and "::" in headers and headers["::"][:2] >= (headers[":"][0], 2):
        separator = "::"
    _, width, place = headers[separator]
    if line_count > limits.MAX_ROWS:  # Counting the rows is many times quicker than reading them.
        limits.check_shape(sum(map(any, parse(text, separator))) - place - 1)
        text.seek(0)
    doubtful = list[int]()
    rows = _csv_rows(*_with_one_character(_lines(text), separator), width, doubtful, request.verbatim)
    if separator == "::":
        rows = ([cell.replace(_FOR_COLONS, "::") for cell in row] for row in rows)
    table = read_rows(rows, request)
    if doubtful:
        table.warnings.append(
            f"Quoted texts whose later lines look like whole rows: {len(doubtful):,}, first at line {doubtful[0]:,}. "
            "Each was read as one review. If a stray quotation mark began it, remove the mark."
        )
    return table


def _csv_rows(lines: Iterator[str], separator: str, width: int, doubtful: list[int], verbatim: bool) -> Iterator[Any]:
    """pyarrow and pandas let a stray quote swallow the next rows, and do not keep a skipped row's number."""
    taken: list[str] = []  # the lines of the row being parsed
    returned: list[str] = []  # lines that a stray quote ran into, last first

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    line_number = 1
    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                if len(taken) > 1 and _look_like_rows(taken, separator, width):
                    if separator == "\t":  # Prose may have rows of commas, but it has no rows of tabs.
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


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    rows = [line.split(separator) for line in lines if line.strip()]
    columns = zip(*rows, strict=True) if all(len(row) == width for row in rows) else ()
    return any(all(re.fullmatch(r"\s*\d+([.,]\d+)?\s*", cell) for cell in column) for column in columns)


def _loosely_quoted(lines: list[str], separator: str, width: int, line_number: int) -> list[str]:
    """The first line as a row, where it has only one sensible reading despite its quotes."""
    line = lines[0].rstrip("\n")
    # People type spaces after a closing quote, and some exporters escape a quote with a backslash.
    for text, escape in ((re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line), None), (line, "\\")):
        with suppress(csv.Error):
            row = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True, escapechar=escape))
            if len(row) <= width:
                return row
    # Many exporters never quote, so that a review may simply begin with a quotation.
    row = line.split(separator)
    runs_on = len(lines) > 1 and lines[1].strip() and lines[1].count(separator) < width - 1
    if len(row) == width and not runs_on and not any(re.fullmatch(r'\s*"[^"]*"\s*', cell) for cell in row):
        return row
    raise MPCNError(
        f"Line {line_number:,} has a quotation mark that is not closed where its cell ends: {shorten(line)!r}. "
        'Put the whole text in quotes and double each quote inside it (""), or check --delimiter.'
    )


def read_json(text: IO[str], start: str, line_count: int, request: Request) -> TextTable:
    """pyarrow and pandas refuse a whole file for one cut line, and give a column one type, which changes ids."""
    if re.match(r"\s*\{('|.*[^\[:\s]\s*\n\s*\{)", start):  # Each line holds one record.
        if line_count > limits.MAX_ROWS:
            limits.check_shape(sum(map(bool, map(str.strip, text))))
            text.seek(0)
        lines = enumerate((line.strip().removesuffix(",") for line in _lines(text)), 1)
        values: Iterator[tuple[int, Any]] = ((number, _line_value(line)) for number, line in lines if line)
    else:
        values = enumerate(documents.records(text, request.recognises), 1)
    table = TextTable([], "not a valid JSON object")

    def batch(values: list[tuple[int, Any]]) -> Batch:
        table.broken.update((number, shorten(str(value))) for number, value in values if not isinstance(value, dict))
        records = {number: value for number, value in values if isinstance(value, dict) and value}
        keys = dict.fromkeys(chain.from_iterable(records.values()))
        limits.check_shape(columns=len(keys))
        return list(records), {str(key).strip(): [record.get(key) for record in records.values()] for key in keys}

    return table.fill(map(batch, _batched(values)), request)


def _line_value(line: str) -> Any:
    """The JSON value or Python literal that a line spells, or else the line itself. Nothing in it is run."""
    with suppress(ValueError, RecursionError):
        return documents.DECODER.decode(line)
    with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError), catch_warnings(action="ignore"):
        # Python's parser needs some hundred bytes for each character, and warns of each stray backslash.
        return ast.literal_eval(line) if len(line) <= 1024**2 else line
    return line
