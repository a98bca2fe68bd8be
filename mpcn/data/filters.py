"""Choosing items by the columns of their catalogue."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mpcn.data.corpus import IdIndex
from mpcn.errors import MPCNError
from mpcn.reading.columns import find
from mpcn.reading.texts import cell_text, shorten

Where = Mapping[str, Any]  # a column, and a value or several
LISTED = 20


def _values(items: IdIndex, column: str) -> pd.Series:
    """By item row. A cell that held a list has a value a line."""
    return items.attribute(column).str.split("\n").explode().str.strip()


def values(items: IdIndex, column: str) -> list[str]:
    """The commonest first."""
    return [value for value in _values(items, column).value_counts().index if value]


def _some(names: list[str]) -> str:
    more = f", and {len(names) - LISTED:,} more" * (len(names) > LISTED)
    return ", ".join(repr(shorten(name, 40)) for name in names[:LISTED]) + more


def matching(items: IdIndex, where: Where) -> np.ndarray:
    """[item]: whether it has one of the given values in every given column. Letter case does not count."""
    if not isinstance(where, Mapping):
        raise MPCNError(f"--where must map columns to values, such as {{'city': 'Seattle'}}, not {where!r}.")
    allowed = np.ones(len(items), bool)
    for name, given in where.items():
        if not items.attributes:
            raise MPCNError("This model has no catalogue columns to choose by. Give --items to train or update.")
        if (column := find(str(name), items.attributes)) is None:
            raise MPCNError(f"The catalogue has no column {name!r}. Its columns are: {_some(items.attributes)}.")
        own = _values(items, column).str.casefold()
        several = isinstance(given, Iterable) and not isinstance(given, str)
        wanted = {cell_text(value).strip().casefold(): value for value in (given if several else [given])}
        if unknown := wanted.keys() - set(own):
            raise MPCNError(
                f"No item has {wanted[min(unknown)]!r} as its {column}. The values are: {_some(values(items, column))}."
            )
        allowed &= np.isin(np.arange(len(items)), own.index[own.isin(wanted)])
    return allowed
