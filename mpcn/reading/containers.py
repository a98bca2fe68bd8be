"""Open a file by its content, not its name, taking off gzip and zip on the way.

pandas and pyarrow choose the compression by the name, which an upload lacks, and unpack with no limit.
"""

import gzip
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.reading.raw import Request

_MAX_LAYERS = 3
_TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".gz"}
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    b"\xfd7zXZ": "an xz archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"BZh91AY": "a bzip2 archive",
    b"%PDF-": "a PDF document",
    b"SQLite format": "an SQLite database",
}


@contextmanager
def open_content(path: Path, request: Request) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the kind of content ("text", "xlsx" or "parquet") and a seekable stream of it."""
    size = _size_of(path)
    with ExitStack() as stack:
        stream: IO[bytes] = stack.enter_context(path.open("rb"))
        for layer in range(_MAX_LAYERS + 1):
            kind = _kind_of(stream)
            if kind == "text":
                yield kind, stream
                return
            if layer:
                # Zip, xlsx and Parquet are read from the end, which a packed stream can only do by starting again.
                shutil.copyfileobj(stream, copy := stack.enter_context(tempfile.TemporaryFile()))
                stream = copy
                stream.seek(0)
            if kind == "gzip":
                unpacked = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream, mode="rb")))
            elif kind == "zip" and not _is_workbook(archive := stack.enter_context(zipfile.ZipFile(stream))):
                unpacked = stack.enter_context(archive.open(_member(archive, request.options.sheet, size)))
            else:
                stream.seek(0)
                yield ("xlsx" if kind == "zip" else kind), stream
                return
            _measure(unpacked, stream, size, whole=request.sample_rows is None or _kind_of(unpacked) != "text")
            stream = unpacked
        raise MPCNError("The file is an archive inside other archives. Unpack it and pass the table itself.")


def _size_of(path: Path) -> int:
    if not path.exists():
        raise MPCNError(f"There is no file {str(path)!r}. Give the path of a file on this computer.")
    if not path.is_file():
        raise MPCNError(f"{str(path)!r} is a folder or a pipe, not a file. Give the path of one saved file.")
    size = path.stat().st_size
    if size > limits.MAX_UPLOAD_BYTES:
        raise MPCNError(
            f"The file is larger than the limit of {limits.size_in_words(limits.MAX_UPLOAD_BYTES)}. "
            "Compress it with gzip, or pass a part of it."
        )
    return size


def _kind_of(stream: IO[bytes]) -> str:
    start = stream.read(512)
    stream.seek(0)
    unsupported = [what for magic, what in _UNSUPPORTED.items() if start.startswith(magic)]
    if start[257:262] == b"ustar" and b"\0" in start:
        unsupported.append("a tar archive")
    if unsupported:
        raise MPCNError(
            f"The file is {unsupported[0]}. Pass CSV, TSV, JSON, JSON Lines, Parquet or xlsx, plain, gzipped or zipped."
        )
    kinds = {b"\x1f\x8b": "gzip", b"PK\x03\x04": "zip", b"PK\x05\x06": "zip", b"PAR1\x15": "parquet"}
    return next((kind for magic, kind in kinds.items() if start.startswith(magic)), "text")


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    names = set(archive.namelist())
    if {"mimetype", "content.xml"} <= names or "xl/workbook.bin" in names:
        raise MPCNError("The file is an OpenDocument or binary Excel workbook. Save it as xlsx or CSV.")
    return "xl/workbook.xml" in names


def _member(archive: zipfile.ZipFile, wanted: str | None, size: int) -> zipfile.ZipInfo:
    # macOS adds hidden companions to every archive that it makes.
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if not members:
        raise MPCNError("The zip archive is empty. Pass a file with one review a row.")
    chosen = (
        [member for member in members if wanted in (member.filename, PurePosixPath(member.filename).name)]
        or [member for member in members if PurePosixPath(member.filename).suffix.lower() in _TABLE_SUFFIXES]
        or members
    )
    if len(chosen) > 1:
        names = ", ".join(member.filename for member in chosen[:20])
        raise MPCNError(f"The zip archive holds several files: {names}. Name one with --sheet, or unpack it.")
    if chosen[0].flag_bits & 1:
        raise MPCNError("The zip archive has a password. Unpack it and pass the file inside.")
    if chosen[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods with no bound on memory, or not at all.
        raise MPCNError("The zip archive uses an unusual compression method. Unpack it and pass the file inside.")
    limits.check_unpacked(chosen[0].file_size, size)
    return chosen[0]


def _measure(unpacked: IO[bytes], packed: IO[bytes], size: int, whole: bool) -> None:
    """Unpack once and keep nothing, so that a bomb or a cut download is refused before any row is held."""
    total = 0
    while block := unpacked.read(1024**2):
        total += len(block)
        limits.check_unpacked(total, min(packed.tell(), size))
        if not whole and total > limits.RATIO_APPLIES_FROM_BYTES:
            break
    unpacked.seek(0)
