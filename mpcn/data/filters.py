"""Choosing items by the columns of their catalogue."""

import operator
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mpcn.data.corpus import IdIndex
from mpcn.errors import MPCNError, MPCNWarning
from mpcn.reading.columns import find
from mpcn.reading.texts import amount, cell_text, decimal_mark, folded, shorten
from mpcn.reading.variants import BETWEEN_VARIANTS, by_variant, for_sale, variant_counts

Where = Mapping[str, Any] | str | Iterable[str]  # {column: a value or several}, or conditions such as "price<=25"
LISTED = 20
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# It takes in the signs around it, so that `=>` or `^=` is refused and never read as `=`.
_SIGN = r"[^\w)\]=<>]*[=<>~≤≥≠][=<>!~]*"


def parse(condition: str, columns: list[str]) -> tuple[str, str, str]:
    """Its column, sign and value. The last two are empty where it has no sign."""
    known = "".join(f"{re.escape(name)}|" for name in sorted(columns, key=len, reverse=True))
    found = re.fullmatch(rf"(?is)({known}.*?)(?:({_SIGN})(.*))?", condition.strip())
    column, sign, value = (part.strip() for part in found.groups("")) if found else ("", "", "")
    return column, sign, value


def _split(cell: str, commas: bool = True) -> list[str]:
    """A cell's values. The brackets and quotes are those of a list that a program wrote into one cell."""
    pieces = re.split(r"[\n|;]| > ", cell)
    if commas:
        pieces = [part for piece in pieces for part in ([piece] if amount(piece) else piece.split(","))]
    return [value for piece in pieces if (value := piece.strip().strip("[]'\""))]


def _key(cell: str) -> str:
    """One key is inside another when its values follow one another there, as "Portland, Oregon" must."""
    return "|" + "|".join(map(folded, _split(unicodedata.normalize("NFKC", cell)))) + "|"


class _Column:
    """Each distinct cell is read once. Its methods answer for every variant."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, distinct = pd.factorize(cells)
        self.keys = list(map(_key, distinct))
        self.mark = decimal_mark(value for key in self.keys for value in key.split("|"))
        self.amounts = [[one for value in key.split("|") if (one := amount(value, self.mark))] for key in self.keys]

    def has(self, value: Any) -> np.ndarray:
        key = _key(cell_text(value))
        wanted = amount(value, self.mark)
        found = [
            key in own or bool(wanted and any(one.equals(wanted) for one in amounts))
            for own, amounts in zip(self.keys, self.amounts, strict=True)
        ]
        return np.array(found)[self.codes]

    def is_(self, sign: str, value: Any) -> np.ndarray:
        wanted = amount(value, self.mark)
        if not wanted:
            raise MPCNError(f"The sign {sign} compares numbers, and {value!r} is not one. For text, use = or !=.")
        found = [any(_ORDERS[sign](one.number, wanted.number) for one in amounts) for amounts in self.amounts]
        return np.array(found)[self.codes]


class _Variants:
    """Those of all items. An item without variants counts as one."""

    def __init__(self, items: IdIndex) -> None:
        catalogue = items.catalogue[: len(items)]
        self.counts = variant_counts(catalogue)
        self.items = np.repeat(np.arange(len(items)), self.counts)
        self.for_sale = for_sale(catalogue, self.counts)
        self.columns: dict[str, _Column] = {}  # each is read when it is first asked for


_READ: WeakKeyDictionary[IdIndex, _Variants] = WeakKeyDictionary()  # A back end asks again and again.


def parts_of(cell: str) -> list[str]:
    """Its values, over all of an item's variants."""
    return _split(cell.replace(BETWEEN_VARIANTS, "\n"))


def _values_of(cell: str) -> list[str]:
    """A value with commas is offered both whole and in parts."""
    whole = _split(cell.replace(BETWEEN_VARIANTS, "\n"), commas=False)
    return list(dict.fromkeys(parts_of(cell) + whole))


def values(items: IdIndex, column: str) -> list[str]:
    """Those of the items that can be listed, the commonest first."""
    counts = items.attribute(column)[~items.withdrawn].map(_values_of).explode().value_counts()
    return counts.index[~counts.index.map(_key).duplicated()].tolist()


def _some(names: list[str]) -> str:
    more = f", and {len(names) - LISTED:,} more" if len(names) > LISTED else ""
    return (", ".join(repr(shorten(name, 40)) for name in names[:LISTED]) or "none") + more


def _conditions(where: Where, columns: list[str]) -> Iterator[tuple[str, str, list[Any]]]:
    for entry in where if isinstance(where, Iterable) and not isinstance(where, str) else [where]:
        name, sign, value = parse(str(entry), columns)
        wanted = [value]
        if isinstance(where, Mapping) and not value:
            given = where[entry]
            sign = sign or "="
            wanted = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        elif isinstance(where, Mapping) or not sign:
            raise MPCNError(f"--where takes a column, a sign and a value, such as 'price<=25', not {entry!r}.")
        if sign not in ("=", "!=", *_ORDERS):
            raise MPCNError(f"A filter cannot use {sign!r}, as {entry!r} does. Use =, !=, <, <=, > or >=.")
        if not columns:
            raise MPCNError("This model has no catalogue columns to choose by. Give --items to train or update.")
        column = find(name, columns)
        if column is None:
            raise MPCNError(f"The catalogue has no column {name!r}. Its columns are: {_some(columns)}.")
        yield column, sign, wanted


def matching(items: IdIndex, where: Where, strict: bool = True) -> np.ndarray:
    """[item]: it is not withdrawn, and one variant meets every condition. Of several `=` on a column, one is enough.

    With `strict`, a value that no item has is taken for a slip.
    """
    conditions = list(_conditions(where, items.attributes))
    if not conditions:
        return ~items.withdrawn
    if items not in _READ:
        _READ[items] = _Variants(items)
    variants = _READ[items]
    allowed = variants.for_sale.copy()
    either: dict[str, np.ndarray] = {}
    for name, sign, wanted in conditions:
        if name not in variants.columns:
            variants.columns[name] = _Column(by_variant(items.attribute(name), variants.counts))
        column = variants.columns[name]
        if sign == "=":
            either.setdefault(name, np.zeros(len(allowed), bool))
        for value in wanted:
            found = column.is_(sign, value) if sign in _ORDERS else column.has(value)
            if strict and not (any(column.amounts) if sign in _ORDERS else found.any()):
                what = "a number" if sign in _ORDERS else repr(value)
                message = f"No item has {what} as its {name}. The values are: {_some(values(items, name))}."
                if sign != "!=":
                    raise MPCNError(message)
                warnings.warn(message, MPCNWarning, 4)  # On a good day, nothing is sold out.
            if sign == "=":
                either[name] |= found
            else:
                allowed &= ~found if sign == "!=" else found
    meeting = variants.items[np.all([allowed, *either.values()], 0)]
    # Nothing says that an item without a row is not sold out.
    return (np.bincount(meeting, minlength=len(items)) > 0) & items.in_catalogue
