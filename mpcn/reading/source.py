"""Send a file or DataFrame to the reader for its format, and put the libraries' failures into plain words."""

import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, TypeAlias

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import columnar, columns, delimited, json_records, workbook
from mpcn.reading.containers import open_content
from mpcn.reading.raw import RawTable, Request

Source: TypeAlias = str | Path | pd.DataFrame
MEND_BROKEN = "Put quotes around a text that holds the separator, and keep each JSON record whole on its line."
_MEND_ENCODING = "Save it as UTF-8, or name its encoding with --encoding (cp1252 and utf-16 are common on Windows)."
_PEEK_CHARS = 256 * 1024


def load(source: Source, request: Request) -> RawTable:
    if not isinstance(source, str | Path | pd.DataFrame):
        raise MPCNError(f"Pass the path of a file or a pandas DataFrame, not a {type(source).__name__}.")
    try:
        if isinstance(source, pd.DataFrame):
            return columnar.read_frame(source, request)
        with open_content(Path(source).expanduser(), request) as (kind, stream):
            read = {"text": _read_text, "xlsx": workbook.read, "parquet": columnar.read_parquet}[kind]
            return read(stream, request)
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise MPCNError(f"The file is damaged or cut short ({error}). Download or export it again.") from error
    except UnicodeDecodeError as error:
        raise MPCNError("A column holds bytes that are not UTF-8 text. Store it as text and try again.") from error
    except OSError as error:
        raise MPCNError(f"The file could not be read: {error.strerror or error}. Check it and try again.") from error


def check_has_rows(raw: RawTable, may_be_empty: bool = False) -> None:
    if len(raw.broken) > len(raw.cells):
        row, start = next(iter(raw.broken.items()))
        raise MPCNError(
            f"Most rows cannot be read ({raw.broken_reason}), first row {row:,}: {start!r}. "
            f"{MEND_BROKEN} For another separator, give --delimiter."
        )
    if not len(raw.cells) and not may_be_empty:
        raise MPCNError(f"The file is empty: it has no rows of data. {columns.listing(raw.columns)}")


def _read_text(stream: IO[bytes], request: Request) -> RawTable:
    with io.TextIOWrapper(stream, encoding=request.options.encoding or "utf-8-sig") as text:
        try:
            start = text.read(_PEEK_CHARS).lstrip("\ufeff")
            text.seek(0)
            if "\0" in start[:16]:
                raise MPCNError(f"The file is not UTF-8 text: it starts with zero bytes. {_MEND_ENCODING}")
            if not start.strip():
                raise MPCNError("The file is empty. Pass a file with a header and one review a row.")
            if re.match(r"\s*<(!doctype|html|\?xml|head|body|table)", start, re.IGNORECASE):
                raise MPCNError("The file is a web page or XML, not a table. Download it again, or export it as CSV.")
            return (json_records if json_records.looks_like_json(start) else delimited).read(text, start, request)
        except UnicodeError as error:
            raise MPCNError(f"The file is not {_where_undecodable(error, stream)}. {_MEND_ENCODING}") from error


def _where_undecodable(error: UnicodeError, stream: IO[bytes]) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return f"in the encoding given ({error})"
    # The error counts from the start of the block that was read last.
    offset = stream.tell() - len(error.object) + error.start
    stream.seek(0)
    blocks = (stream.read(min(1024**2, offset - at)) for at in range(0, offset, 1024**2))
    ends = [(block.count(b"\n"), block.count(b"\r")) for block in blocks]  # old Macs end a line with \r alone
    line = 1 + max(map(sum, zip(*ends, strict=True)), default=0)
    name = "UTF-8" if error.encoding == "utf-8" else "in the encoding given"
    return f"{name}: line {line:,} has the byte 0x{error.object[error.start]:02X}"
