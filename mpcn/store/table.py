"""A table as CSV that is safe to open in a spreadsheet."""

import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from mpcn.errors import MPCNWarning
from mpcn.reading.texts import FORMULA, shorten
from mpcn.store.files import output_file

ROWS_AT_ONCE = 5000
# Letters, digits and -+@._ alone can call nothing. Ids such as -Zq9 and @bob are like that, and joins need them exact.
RUNNABLE = re.compile(r"^(?![\w+@.-]+\Z)" + FORMULA.pattern)
_ID_COLUMN = re.compile(r"(?:\w+_)?(?:user|item|sku)|(?:user|item)_pick_\d+|.+[_ ]id", re.IGNORECASE)


def _guarded(
    frame: pd.DataFrame, header: bool, exact: Sequence[str] = (), ids: Sequence[str] = ()
) -> tuple[str, list[str]]:
    """The CSV, and the ids that it could not keep as they are."""
    texts = (
        frame.drop(columns=list(exact))
        .select_dtypes(exclude="number")
        .astype(object)
        .fillna("")
        .map(str)
        .astype(object)
    )
    guarded = {}
    changed = []
    for name, cells in texts.items():
        formulas = cells[cells.str.contains(FORMULA)]
        is_id = formulas.isin(ids) | bool(_ID_COLUMN.fullmatch(str(name)))
        runnable = formulas.str.contains(RUNNABLE)
        changed += formulas[is_id & runnable].tolist()
        guarded[name] = cells.mask(cells.isin(formulas[runnable | ~is_id]), "'" + cells)
    # CRLF as the standard has it; it also makes the writer quote a lone CR inside a cell.
    return frame.assign(**guarded).to_csv(index=False, header=header, lineterminator="\r\n"), changed


def _warn_of(changed: list[str]) -> None:
    if changed:
        warnings.warn(
            f"Some ids, such as {shorten(changed[0], 40)!r}, could run as a formula in a spreadsheet, so they have an "
            "apostrophe in front. Remove it before you join on them.",
            MPCNWarning,
            stacklevel=3,
        )


def to_csv(frame: pd.DataFrame, ids: Sequence[str] = ()) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front, and so does an id that could run.

    A column of ids is known by its name. `ids` are any that stand in other columns.
    """
    text, changed = _guarded(frame, header=True, ids=ids)
    _warn_of(changed)
    return text


def write_csv(path: Path, columns: list[str], rows: Iterable[Sequence[Any]], exact: Sequence[str] = ()) -> None:
    """A part at a time, so that memory stays level. An existing file is replaced only once the new one is whole.

    The `exact` columns get no apostrophes.
    """
    rows = iter(rows)
    examples: list[str] = []
    with output_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        file.write(to_csv(pd.DataFrame(columns=columns)))
        while part := list(islice(rows, ROWS_AT_ONCE)):
            text, changed = _guarded(pd.DataFrame(part, columns=columns), header=False, exact=exact)
            file.write(text)
            examples += changed[:1]
    _warn_of(examples)
