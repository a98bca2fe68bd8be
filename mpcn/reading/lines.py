"""Text a piece at a time: bounded in length, with the line named when its bytes do not decode."""

from collections.abc import Iterator
from typing import IO

from mpcn.errors import MPCNError
from mpcn.reading import limits

PEEK_CHARS = 256 * 1024
_REMEDY = "Save it as UTF-8, or name its encoding with --encoding (cp1252 and utf-16 are common on Windows)."


def peek(text: IO[str]) -> str:
    """The start of the text, leaving it at its beginning."""
    start = read(text, PEEK_CHARS, 1).lstrip("\ufeff")
    if "\0" in start[:16]:
        raise MPCNError(f"The file is not UTF-8 text: it starts with zero bytes. {_REMEDY}")
    text.seek(0)
    return start


def read(text: IO[str], size: int, line: int) -> str:
    """Up to `size` characters, from a text that stands at `line`."""
    pieces = []
    try:
        # By lines, since one large read would not say how far it had come when it failed.
        while size and (piece := text.readline(size)):
            pieces.append(piece)
            size -= len(piece)
    except UnicodeError as error:
        raise _undecodable(error, line + len(pieces)) from error
    return "".join(pieces)


def each_line(text: IO[str]) -> Iterator[str]:
    number = 1
    try:
        while line := text.readline(limits.MAX_LINE_CHARS + 1):
            if len(line) > limits.MAX_LINE_CHARS:
                raise MPCNError(
                    f"Line {number:,} is longer than the limit of {limits.MAX_LINE_CHARS:,} characters. "
                    "Give each review a line of its own."
                )
            # Files joined end to end keep each one's byte-order mark.
            yield line.removeprefix("\ufeff")
            number += 1
    except UnicodeError as error:
        raise _undecodable(error, number) from error


def _undecodable(error: UnicodeError, line: int) -> MPCNError:
    if not isinstance(error, UnicodeDecodeError):
        return MPCNError(f"The file is not in the encoding given ({error}). {_REMEDY}")
    # Bytes are decoded a block ahead of the line being read.
    line += error.object[: error.start].count(b"\n")
    name = "UTF-8" if error.encoding == "utf-8" else "in the encoding given"
    return MPCNError(f"The file is not {name}: line {line:,} has the byte 0x{error.object[error.start]:02X}. {_REMEDY}")
