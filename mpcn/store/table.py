"""A table as CSV that is safe to open in a spreadsheet."""

from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from mpcn.reading.texts import FORMULA
from mpcn.store.files import output_file

ROWS_AT_ONCE = 5000


def to_csv(frame: pd.DataFrame, header: bool = True, exact: Sequence[str] = ()) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front, except in the `exact` columns."""
    texts = frame.drop(columns=list(exact)).select_dtypes(exclude="number").astype(object).fillna("").map(str)
    guarded = {name: column.str.replace(FORMULA, "'", regex=True) for name, column in texts.items()}
    # CRLF as the standard has it; it also makes the writer quote a lone CR inside a cell.
    return frame.assign(**guarded).to_csv(index=False, header=header, lineterminator="\r\n")


def write_csv(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], exact: Sequence[str] = ()) -> None:
    """A part at a time, so that memory stays level. An existing file is replaced only once the new one is whole."""
    rows = iter(rows)
    with output_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(to_csv(pd.DataFrame(columns=columns)))
        while part := list(islice(rows, ROWS_AT_ONCE)):
            file.write(to_csv(pd.DataFrame(part, columns=columns), False, exact))
