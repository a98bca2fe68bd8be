"""Open a file by its content, unpack it within the limits, and hand it to the parser of its format."""

import gzip
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mpcn.errors import MPCNError, flag
from mpcn.reading import columns, limits, tables
from mpcn.reading.dates import OUT_OF_RANGE
from mpcn.reading.tables import Batch, Request, TextTable
from mpcn.reading.texts import BATCH_ROWS

Source: TypeAlias = str | Path | pd.DataFrame
MEND_BROKEN = "Put quotes around a text that holds the separator, and keep each JSON record whole on its line."
_UNSUPPORTED = rb"(?s)\xd0\xcf\x11\xe0|\xfd7zXZ|7z\xbc|Rar!|\x28\xb5\x2f\xfd|BZh\d1AY|%PDF-|SQLite format|.{256}\0ustar"
_KINDS = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "zip", b"PK\x05\x06": "zip", b"PAR1\x15": "parquet"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz"}


def in_pandas(given: Any) -> Any:
    """A table with Arrow's stream interface, as polars and pyarrow have, becomes a DataFrame. All else stays."""
    if isinstance(given, pd.DataFrame | pd.Series) or not hasattr(given, "__arrow_c_stream__"):
        return given
    stream = pa.chunked_array(given)
    if not pa.types.is_struct(stream.type):  # one column, and no table
        return given
    # As floats, long ids in a column with a gap would lose their last digits.
    return pa.Table.from_struct_array(stream).to_pandas(integer_object_nulls=True)


def load(source: Source, request: Request, may_be_empty: bool = False) -> TextTable:
    source = in_pandas(source)
    if not isinstance(source, str | Path | pd.DataFrame):
        raise MPCNError(f"Pass the path of a file, or a pandas, polars or Arrow table, not a {type(source).__name__}.")
    try:
        table = _read_frame(source, request) if isinstance(source, pd.DataFrame) else _read_file(source, request)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, pa.ArrowInvalid) as error:
        raise MPCNError(f"The file is damaged or cut short ({error}). Download or export it again.") from error
    except (OSError, UnicodeDecodeError, pa.ArrowNotImplementedError) as error:
        raise MPCNError(f"The file could not be read ({error}). Check it, or export it again.") from error
    if len(table.broken) > len(table.cells):
        row, start = next(iter(table.broken.items()))
        raise MPCNError(
            f"Most rows cannot be read ({table.broken_reason}), first row {row:,}: {start!r}. "
            f"{MEND_BROKEN} For another separator, give --delimiter."
        )
    if not len(table.cells) and not may_be_empty:
        raise MPCNError(f"The file is empty: it has no rows of data. {columns.listing(table.columns)}")
    return table


def _read_file(path: str | Path, request: Request) -> TextTable:
    with unpacked(path, request) as (kind, stream, line_count):
        if kind != "text":
            return (_read_parquet if kind == "parquet" else _read_workbook)(stream, request)
        with decoded(stream, request) as text:
            start = text.read(256 * 1024).lstrip("\ufeff")
            text.seek(0)
            if "\0" in start[:16]:
                raise UnicodeError("it starts with zero bytes")
            if re.match(r"\s*<(!doctype|html|\?xml|head|body|table)", start, re.IGNORECASE):
                raise MPCNError("The file is a web page or XML, not a table. Download it again, or export it as CSV.")
            if re.match(r"""\s*((```|//|#).*\n\s*)+(\[\s*)?\{\s*["']""", start):
                raise MPCNError("The JSON has a comment or a code fence around it. Remove those lines.")
            is_json = re.match(r"""\s*(\{\s*["'}]|\[\s*[{\[\]])""", start)
            return (tables.read_json if is_json else tables.read_csv)(text, start, line_count, request)


def _unreadable(error: UnicodeError) -> str:
    """Where it fails, as the person would find it in their file."""
    if not isinstance(error, UnicodeDecodeError):
        return str(error)
    before = error.object[max(0, error.start - 20) : error.start].decode("ascii", "ignore")
    readable = " ".join("".join(filter(str.isprintable, part)) for part in before.split())
    return f"the character after “{readable}” cannot be read" if readable else "some characters cannot be read"


@contextmanager
def decoded(stream: IO[bytes], request: Request) -> Iterator[IO[str]]:
    encoding = getattr(request.options, request.encoding_option)
    try:
        yield io.TextIOWrapper(stream, encoding=encoding or "utf-8-sig")
    except UnicodeError as error:
        raise MPCNError(
            f"The file is not {encoding or 'UTF-8'} text: {_unreadable(error)}. Save it as UTF-8, "
            f"or name its encoding with {flag(request.encoding_option)} (cp1252 and utf-16 are common on Windows)."
        ) from error


@contextmanager
def unpacked(path: str | Path, request: Request) -> Iterator[tuple[str, IO[bytes], int]]:
    """The kind of content ("text", "xlsx" or "parquet"), a stream of it, and about how many lines it has.

    pandas and pyarrow choose the compression by the file's name, which an upload lacks, and unpack with no limit.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        what = f"{str(path)!r} is a folder or a pipe" if path.exists() else f"There is no file {str(path)!r}"
        raise MPCNError(f"{what}. Give the path of one saved file on this computer.")
    if path.stat().st_size > limits.MAX_UPLOAD_BYTES:
        most = limits.size_in_words(limits.MAX_UPLOAD_BYTES)
        raise MPCNError(f"The file is larger than the limit of {most}. Compress it with gzip, or pass a part of it.")
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        stream: Any = file
        for _ in range(4):
            start = stream.read(512)
            if re.match(_UNSUPPORTED, start):
                raise MPCNError(
                    "The file is an old or password-protected Excel workbook, a PDF, a database or an unusual archive. "
                    "Pass CSV, TSV, JSON, JSON Lines, Parquet or xlsx, plain, gzipped or zipped."
                )
            kind = next((kind for magic, kind in _KINDS.items() if start.startswith(magic)), "text")
            line_count = _measure(stream, file, is_sample=kind == "text" and request.sample_rows is not None)
            if kind != "text" and stream is not file:
                stream = io.BytesIO(stream.read())  # Its parser seeks, which a packed stream does by starting again.
            if kind == "gzip":
                stream = stack.enter_context(gzip.open(stream))
            elif kind == "zip" and "xl/workbook.xml" not in (archive := zipfile.ZipFile(stream)).namelist():
                stream = stack.enter_context(archive.open(_member(archive, request.options.sheet)))
            else:
                yield "xlsx" if kind == "zip" else kind, stream, line_count
                return
        raise MPCNError("The file is an archive inside other archives. Unpack it and pass the table itself.")


def _measure(stream: IO[bytes], file: IO[bytes], is_sample: bool) -> int:
    """Count the lines and keep nothing, so that a bomb or a cut download is refused before any row is held."""
    stream.seek(0)
    total = 0
    line_count = 1
    while block := stream.read(1024**2):
        if is_sample and total > limits.RATIO_APPLIES_FROM_BYTES:
            break
        total += len(block)
        line_count += block.count(b"\n") or block.count(b"\r")
        limits.check_unpacked(total, file.tell())
    stream.seek(0)
    return 0 if is_sample else line_count


def _member(archive: zipfile.ZipFile, wanted: str | None) -> str:
    if {"content.xml", "xl/workbook.bin"} & set(archive.namelist()):
        raise MPCNError("The file is an OpenDocument or binary Excel workbook. Save it as xlsx or CSV.")
    # macOS adds hidden companions to every archive that it makes.
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    chosen = [name for name in names if wanted in (name, PurePosixPath(name).name)]
    chosen = chosen or [name for name in names if PurePosixPath(name).suffix.lower() in _TABLE_SUFFIXES] or names
    if not chosen:
        raise MPCNError(tables.EMPTY)
    if len(chosen) > 1:
        raise MPCNError(f"The zip archive holds several files: {', '.join(chosen[:20])}. Name one with --sheet.")
    _check_packing([archive.getinfo(chosen[0])])
    return chosen[0]


def _check_packing(members: list[zipfile.ZipInfo]) -> None:
    # Python unpacks the other methods with no bound on memory, or not at all.
    if any(one.flag_bits & 1 or one.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for one in members):
        raise MPCNError("The file has a password or an unusual compression method. Unpack it, or save it again.")


def _read_frame(frame: pd.DataFrame, request: Request) -> TextTable:
    limits.check_shape(len(frame))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)  # A named index is often the user or the item.
    names = tables.column_names(list(frame.columns))

    def batch(start: int) -> Batch:
        rows = frame.iloc[start : start + BATCH_ROWS].set_axis(names, axis=1)
        return range(start + 1, start + len(rows) + 1), {name: _values(rows[name]) for name in names}

    return TextTable(names).fill(map(batch, range(0, len(frame), BATCH_ROWS)), request)


def _values(column: pd.Series) -> list[Any]:
    if column.dtype == "float32":  # As a Python float, the 32-bit 4.1 would read 4.099999904632568.
        return list(column.to_numpy())
    if isinstance(column.dtype, pd.ArrowDtype | pd.DatetimeTZDtype):
        return _arrow_values(pa.array(column))
    return column.tolist()


def _arrow_values(column: pa.Array) -> list[Any]:
    if column.type == "float32":
        return list(column.to_numpy(zero_copy_only=False))
    try:
        return column.to_pylist()
    except OverflowError:
        return list(map(_arrow_value, column))


def _arrow_value(cell: pa.Scalar) -> Any:
    """Arrow's dates reach far past the year 9999, and databases store "no end" there."""
    if isinstance(cell, pa.StructScalar) and cell.is_valid:
        return {key: _arrow_value(part) for key, part in cell.items()}
    try:
        return cell.as_py()
    except OverflowError:
        return OUT_OF_RANGE


def _read_parquet(stream: IO[bytes], request: Request) -> TextTable:
    import pyarrow.parquet as pq

    packed = stream.seek(0, io.SEEK_END)
    metadata = pq.read_metadata(stream)
    limits.check_shape(metadata.num_rows)
    limits.check_unpacked(sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)), packed)
    # Parquet stores a repeated text once. Keeping it so lets its full size be counted before it is spent.
    file = pq.ParquetFile(stream, read_dictionary=[leaf.path for leaf in metadata.schema], buffer_size=1024**2)
    fields = dict(zip(tables.column_names(file.schema_arrow.names), file.schema_arrow, strict=True))
    wanted = {field.name: name for name, field in fields.items() if request.wants(name) or field.type.num_fields}

    def batches() -> Iterator[Batch]:
        size = count = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=list(wanted), use_threads=False):
            cells: dict[str, Any] = dict.fromkeys(fields, ())
            for field, column in zip(batch.schema.names, batch.columns, strict=True):
                is_coded = pa.types.is_dictionary(column.type)
                full = pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() if is_coded else 0
                size = size + (full or column.nbytes)
                limits.check_unpacked(size, packed)
                cells[wanted[field]] = _arrow_values(column)
            yield range(count + 1, count + batch.num_rows + 1), cells
            count += batch.num_rows

    return TextTable(list(fields)).fill(batches(), request)


def _sheet_rows(sheet: Any) -> Iterator[list[Any]]:
    rows = sheet.iter_rows() if sheet.height else iter(())
    for number in itertools.count(1):
        try:
            row = next(rows)
        except StopIteration:
            return
        except BaseException as error:
            # Calamine gives up the whole row. Its panic is no Exception, and has no class that can be imported.
            if not isinstance(error, OverflowError | ValueError) and type(error).__name__ != "PanicException":
                raise
            raise MPCNError(
                f"Row {number:,} of the sheet {sheet.name!r} has a date or a duration that is out of range. "
                "Clear that cell, or format it as a number."
            ) from error
        yield row


def _read_workbook(stream: IO[bytes], request: Request) -> TextTable:
    """The sheet that was asked for, or the one whose header has most familiar names."""
    import python_calamine as calamine

    def rows(name: str) -> Iterator[list[Any]]:
        return _sheet_rows(book.get_sheet_by_name(name))

    _check_workbook_size(stream)
    try:
        book = calamine.CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        best = names
        if len(best) > 1 and (wanted := request.options.sheet):
            best = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        elif len(names) > 1:
            headers = {name: tables.find_header(rows(name), request) for name in names}
            # Any header with a user, an item, a rating and a text is as good as another, and better than no header.
            scores = {name: (min(familiar, 4), width > 0) for name, (familiar, width, _) in headers.items()}
            best = [name for name in names if scores[name] == max(scores.values())]
        if len(best) != 1:
            raise MPCNError(f"The workbook's sheets are: {', '.join(names)}. Name one of them with --sheet.")
        return tables.read_rows(rows(best[0]), request)
    except calamine.CalamineError as error:
        raise MPCNError(f"The workbook is damaged ({error}). Save it again, as xlsx or CSV.") from error


def _check_workbook_size(stream: IO[bytes]) -> None:
    """Calamine lays a sheet out whole, gaps included, and copies a shared text into every cell that uses it.

    So a few kilobytes can ask for gigabytes. Patterns measure the XML, since a parser stops at control characters.
    """
    packed = stream.seek(0, io.SEEK_END)
    archive = zipfile.ZipFile(stream)
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    _check_packing(parts)
    size = sum(part.file_size for part in parts)
    limits.check_unpacked(size, packed, workbook=True)
    shared = (archive.read(part) for part in parts if part.filename.lower().endswith("sharedstrings.xml"))
    lengths = [len(text) for xml in shared for text in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>", xml)]
    for xml in map(archive.read, parts):
        uses = (int(use[1]) for use in re.finditer(rb"""\st=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,12})<""", xml))
        size = size + sum(lengths[use] for use in uses if use < len(lengths))
        limits.check_unpacked(size, packed, True)
        height = width = column = row = 0
        # A row or a cell with no address follows on from the one before it.
        for tag in re.finditer(rb"""<(?:\w+:)?(row|c)(?=[\s>/])(?:[^<>]*?\sr\s*=\s*["']([A-Za-z]*)(\d{1,12}))?""", xml):
            if tag[1] == b"row":
                row = int(tag[3] or row + 1)
                column = 0
                continue
            column = reduce(lambda sum_, letter: 26 * sum_ + letter % 32, tag[2][:7], 0) if tag[2] else column + 1
            height = max(height, int(tag[3] or row))
            width = max(width, column)
        if height * width > limits.MAX_WORKBOOK_CELLS:
            raise MPCNError(
                f"A sheet spans {height:,} rows by {width:,} columns, over the limit of "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells. Delete stray far-off cells, or save it as CSV."
            )
    stream.seek(0)
