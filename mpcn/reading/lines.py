"""A text's lines, bounded in length."""

from collections.abc import Iterator
from typing import IO

from mpcn.errors import MPCNError
from mpcn.reading import limits


def each_line(text: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(limits.MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > limits.MAX_LINE_CHARS:
            raise MPCNError(
                f"Line {number:,} is longer than the limit of {limits.MAX_LINE_CHARS:,} characters. "
                "Give each review a line of its own."
            )
        yield line.removeprefix("\ufeff")  # files joined end to end keep each one's byte-order mark
