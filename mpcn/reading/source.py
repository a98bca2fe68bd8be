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
from mpcn.reading import columnar, columns, delimited, json_records, lines, workbook
from mpcn.reading.containers import open_content
from mpcn.reading.raw import RawTable, Request

Source: TypeAlias = str | Path | pd.DataFrame
MEND_BROKEN = "Put quotes around a text that holds the separator, and keep each JSON record whole on its line."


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


def check_has_rows(raw: RawTable) -> None:
    if len(raw.broken) > len(raw.cells):
        row, start = next(iter(raw.broken.items()))
        raise MPCNError(
            f"Most rows cannot be read ({raw.broken_reason}), first row {row:,}: {start!r}. "
            f"{MEND_BROKEN} For another separator, give --delimiter."
        )
    if not len(raw.cells):
        raise MPCNError(f"The file is empty: it has no rows of data. {columns.listing(raw.columns)}")


def _read_text(stream: IO[bytes], request: Request) -> RawTable:
    with io.TextIOWrapper(stream, encoding=request.options.encoding or "utf-8-sig") as text:
        start = lines.peek(text)
        if not start.strip():
            raise MPCNError("The file is empty. Pass a file with a header and one review a row.")
        if re.match(r"\s*<(!doctype|html|\?xml|head|body|table)", start, re.IGNORECASE):
            raise MPCNError("The file is a web page or XML, not a table. Download it again, or export it as CSV.")
        if json_records.looks_like_json(start):
            return json_records.read(text, start, request)
        return delimited.read(text, start, request)
