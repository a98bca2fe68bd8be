"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any

from mpcn.errors import MPCNError
from mpcn.reading import grid, limits
from mpcn.reading.raw import RawTable, Request

_CELL_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,7})(\d{1,12})["']""")
_UNPLACED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s>])(?![^<>]*\sr\s*=)")
_ROW_END = re.compile(rb"</(?:\w+:)?row>|<(?:\w+:)?row/>")
_SHARED_TEXT_USE = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,12})<""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def read(stream: IO[bytes], request: Request) -> RawTable:
    import python_calamine as calamine

    _check_size(stream)
    stream.seek(0)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        return grid.read(_rows(_choose_sheet(book, names, request)), request)
    except calamine.CalamineError as error:
        raise MPCNError(f"The workbook is damaged ({error}). Save it again, as xlsx or CSV.") from error


def _rows(sheet: Any) -> Iterator[list[Any]]:
    return sheet.iter_rows() if sheet.height else iter(())


def _choose_sheet(book: Any, names: list[str], request: Request) -> Any:
    """The sheet asked for, or the one whose header has most familiar names."""
    if wanted := request.options.sheet:
        for name in names:
            if name.strip().casefold() == wanted.strip().casefold():
                return book.get_sheet_by_name(name)
        if len(names) > 1:
            raise MPCNError(f"--sheet {wanted!r} is not in the workbook. Its sheets are: {', '.join(names)}.")
    best, best_names, best_score = None, [], -1
    for name in names:
        sheet = book.get_sheet_by_name(name)
        top = list(islice((row for row in _rows(sheet) if not grid.is_blank(row)), grid.HEADER_SEARCH_ROWS))
        if not top:
            continue
        # Any header with a user, an item, a rating and a text is as good as another.
        score = min(grid.find_header(top, request).recognised, 4)
        if score > best_score:
            best, best_names, best_score = sheet, [name], score
        elif score == best_score:
            best_names.append(name)
    if best is None:
        raise MPCNError("The workbook is empty. Pass a file with a header and one review a row.")
    if len(best_names) > 1:
        raise MPCNError(f"Several sheets could hold the data: {', '.join(best_names)}. Name one with --sheet.")
    return best


def _check_size(stream: IO[bytes]) -> None:
    """Calamine lays a sheet out whole, gaps included, and copies a shared text into every cell that uses it.

    So a workbook of a few kilobytes can ask for gigabytes, and its XML is measured first: with patterns, since an XML
    parser stops at control characters that Calamine reads.
    """
    packed = stream.seek(0, io.SEEK_END)
    with zipfile.ZipFile(stream) as archive:
        parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
        size = sum(part.file_size for part in parts)
        _check_bytes(size, packed)
        if any(part.flag_bits & 1 or part.compress_type not in (0, zipfile.ZIP_DEFLATED) for part in parts):
            raise MPCNError("The workbook is locked or oddly packed. Save it again, as xlsx or CSV.")
        lengths = [0]
        for part in parts:
            if part.filename.lower().endswith("sharedstrings.xml"):
                for block in _blocks(archive, part):
                    first, *others = map(len, _SHARED_TEXT_END.split(block))
                    lengths[-1] += first
                    lengths += others
        for part in parts:
            extent = _Extent()
            for block in _blocks(archive, part):
                extent.widen(block)
                size += sum(lengths[use] for use in map(int, _SHARED_TEXT_USE.findall(block)) if use < len(lengths))
                _check_bytes(size, packed)


@dataclass
class _Extent:
    """How far a sheet's cells reach. A cell with no address follows on from the one before it."""

    last_addressed_row: int = 0
    last_addressed_column: int = 0
    last_row: int = 0
    ended_rows: int = 0
    unplaced_in_this_row: int = 0
    most_unplaced: int = 0

    def widen(self, block: bytes) -> None:
        addresses = sorted(_CELL_ADDRESS.findall(block), key=lambda address: int(address[1]))
        for letters, digits in dict(addresses).items():  # the lowest cell of each column
            self.last_row = max(self.last_row, int(digits))
            if letters:
                self.last_addressed_row = max(self.last_addressed_row, int(digits))
                self.last_addressed_column = max(self.last_addressed_column, _column_number(letters))
        first, *others = (len(_UNPLACED_CELL.findall(row)) for row in _ROW_END.split(block))
        counts = [self.unplaced_in_this_row + first, *others]
        self.unplaced_in_this_row, self.most_unplaced = counts[-1], max(self.most_unplaced, *counts)
        self.ended_rows += len(others)
        rows = max(self.last_row, self.ended_rows) if self.most_unplaced else self.last_addressed_row
        columns = self.last_addressed_column + self.most_unplaced
        if rows * columns > limits.MAX_WORKBOOK_CELLS:
            raise MPCNError(
                f"A sheet spans {rows:,} rows by {columns:,} columns, over the limit of "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells. Delete stray far-off cells, or save it as CSV."
            )


def _check_bytes(size: int, packed: int) -> None:
    limits.check_unpacked(size, packed)
    if size > limits.MAX_WORKBOOK_BYTES:
        limit = limits.size_in_words(limits.MAX_WORKBOOK_BYTES)
        raise MPCNError(f"The workbook unpacks to more than the limit of {limit}. Save it as CSV.")


def _blocks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """A part's XML in pieces that end between tags."""
    rest = b""
    with archive.open(part) as xml:
        while more := xml.read(4 * 1024**2):
            block = rest + more
            cut = block.rfind(b"<", -4096)
            block, rest = (block[:cut], block[cut:]) if cut > 0 else (block, b"")
            yield block
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
