"""The form that every file format is read into: cells as text, indexed by the row number that a person would see."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.reading.options import ReadOptions

# Rows wait as Python objects only until this many can be packed into Arrow, which keeps memory near the text's size.
BATCH_ROWS = 2_000
MOST_KEYS = 20  # an object with more is a bag of details, and only its familiar keys become columns


@dataclass(frozen=True)
class Request:
    """What to take from a file."""

    options: ReadOptions
    recognises: Callable[[str], bool]  # picks the columns to load, and tells the header from a title above it
    sample_rows: int | None = None  # for a preview: stop about here, and load every column
    verbatim: bool = False  # for columns that are passed on: load every one, and keep a cell's leading spaces

    def wants(self, column: str) -> bool:
        return self.verbatim or self.sample_rows is not None or self.recognises(column)

    def is_met_by(self, rows: int, broken: int = 0) -> bool:
        """Whether to stop early: there is enough for a preview, or so much is broken that the file will be refused."""
        return broken > max(rows, 10 * BATCH_ROWS) or (self.sample_rows is not None and rows >= self.sample_rows)


@dataclass
class RawTable:
    columns: list[str]  # all of them, loaded or not
    cells: pd.DataFrame  # "" where a cell is empty
    numeric: set[str] = field(default_factory=set)  # stored as numbers, so that 1.234 is not ambiguous
    broken: dict[int, str] = field(default_factory=dict)  # rows that could not be split into cells, and how they begin
    broken_reason: str = ""
    warnings: list[str] = field(default_factory=list)


class Collector:
    """Gathers batches of cells into a RawTable. A column may be absent from some batches, as in JSON."""

    def __init__(self) -> None:
        self.count = 0
        self._batches = [pd.DataFrame(index=np.empty(0, np.int64))]
        self._numeric: set[str] = set()

    def add(self, numbers: Sequence[int], columns: dict[str, Sequence[Any]]) -> None:
        self.count += len(numbers)
        if self.count > limits.MAX_ROWS:
            raise MPCNError(f"The data has more than the limit of {limits.MAX_ROWS:,} rows. Pass a part of it.")
        cells = {name: self._as_text(name, values) for name, values in columns.items()}
        self._batches.append(pd.DataFrame(cells, index=np.asarray(numbers, dtype=np.int64)))

    def finish(self, columns: list[str], **details: Any) -> RawTable:
        return RawTable(columns, pd.concat(self._batches).fillna(""), self._numeric, **details)

    def _as_text(self, name: str, values: Sequence[Any]) -> ExtensionArray:
        kinds = set(map(type, values))
        if any(issubclass(kind, float | np.floating) for kind in kinds) and str not in kinds:
            self._numeric.add(name)
        return text_array(values if kinds == {str} else [cell_text(value) for value in values])


def flattened(name: str, cells: Sequence[Any], recognises: Callable[[str], bool], depth: int = 3) -> dict[str, Any]:
    """A column of objects becomes one for each key, such as user.id. MongoDB's {"$oid": x} is just x."""
    if dict not in set(map(type, cells)) or not depth:
        return {name: cells}
    keys = list(dict.fromkeys(key for cell in cells if isinstance(cell, dict) for key in cell))
    if all(str(key).startswith("$") for key in keys):
        bare = [next(iter(cell.values()), None) if isinstance(cell, dict) else cell for cell in cells]
        return flattened(name, bare, recognises, depth - 1)
    plain = [None if isinstance(cell, dict) else cell for cell in cells]
    found = {name: plain} if any(map(cell_text, plain)) else {}
    for key in keys:
        if len(keys) <= MOST_KEYS or recognises(f"{name}.{key}"):
            inner = [cell.get(key) if isinstance(cell, dict) else None for cell in cells]
            found |= flattened(f"{name}.{key}", inner, recognises, depth - 1)
    return found


def text_array(texts: Sequence[str]) -> ExtensionArray:
    try:
        return pd.array(texts, dtype="str")
    except UnicodeEncodeError:
        # JSON can hold half an emoji, where an exporter cut a text short. No encoding can.
        return pd.array([text.encode("utf-8", "replace").decode() for text in texts], dtype="str")


def cell_text(value: Any) -> str:
    """A typed value as it would be written in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        # Spreadsheets, and pandas columns with a gap, hold the id 7 as 7.0.
        return "" if value != value else str(int(value)) if float(value).is_integer() else str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, list | np.ndarray) and all(isinstance(part, str) for part in value):
        return "\n".join(value)
    return str(value)


def column_names(header: Iterable[Any]) -> list[str]:
    """Tidy and distinct names, so that each column can be asked for."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        check_column_count(position)
        name = " ".join(cell_text(cell).replace("\ufeff", "").split()) or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def check_column_count(count: int) -> None:
    if count > limits.MAX_COLUMNS:
        raise MPCNError(f"The file has more than the limit of {limits.MAX_COLUMNS:,} columns. Give each review a row.")


def shorten(text: str, length: int = 80) -> str:
    """A value as it is quoted in a message or an example."""
    text = " ".join(text[: length * 4].split())
    return text if len(text) <= length else text[: length - 1] + "…"
