"""A catalogue has one row for each item. Where an item's variants differ, its cell holds a value for each of them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mpcn.reading.columns import find, fold
from mpcn.reading.status import is_about_selling, not_for_sale

ATTRIBUTE = "column:"  # This goes before the name of a catalogue's own column, which could be any of ours.
LISTING = "listing"  # a column of ours, whose cells hold one of the next two
LISTED = "listed"
WITHDRAWN = "withdrawn"
BORROWED = "borrowed"  # another: "yes" where an item has only the description of the product that it is a variant of
BETWEEN_VARIANTS = "\x1e"  # ASCII's record separator
# Folded names of the columns that say which variant a row is: one code, or else all of its options together.
_CODES = ("(variant)?sku", "(variant|offer)?id")
_OPTIONS = r"size|colou?r|option\dvalue|variant(name|title)?"


def described(catalogue: pd.DataFrame | None) -> list[str]:
    """The items that can be recommended without a review."""
    if catalogue is None:
        return []
    rows = catalogue.reindex(columns=["description", LISTING, BORROWED]).astype("str").fillna("")
    return rows.index[rows["description"].ne("") & rows[LISTING].ne(WITHDRAWN) & rows[BORROWED].eq("")].tolist()


def attributes(catalogue: pd.DataFrame) -> list[str]:
    return [name for name in catalogue if name.startswith(ATTRIBUTE)]


def joined(variants: pd.DataFrame) -> pd.DataFrame:
    """One row for each id, from one row for each variant."""
    codes, ids = pd.factorize(variants.index)
    order = np.argsort(codes, kind="stable")
    counts = np.bincount(codes, minlength=len(ids))
    starts = np.append(0, counts.cumsum())
    cells = {}
    for name, column in variants.items():
        values = pa.array(column.to_numpy(object)[order], pa.large_string())
        first = values.take(starts[:-1])
        differs = np.asarray(pc.not_equal(values, first.take(codes[order])))
        varies = np.bincount(codes[order], differs, len(ids)) > 0
        separator = pa.scalar(BETWEEN_VARIANTS, pa.large_string())
        each = pc.binary_join(pa.LargeListArray.from_arrays(starts, values), separator)
        cells[name] = pc.if_else(varies, each, first).to_pandas().array
    return pd.DataFrame(cells, ids)


def variant_counts(catalogue: pd.DataFrame) -> np.ndarray:
    separators = [catalogue[name].str.count(BETWEEN_VARIANTS).fillna(0) for name in attributes(catalogue)]
    return 1 + np.max([np.zeros(len(catalogue)), *separators], 0).astype(np.int64)


def by_variant(cells: pd.Series, counts: np.ndarray) -> pd.Series:
    """One column, with a row for each variant. A cell with one value gives it to all of its item's variants."""
    values = cells.fillna("").astype("str").str.split(BETWEEN_VARIANTS)
    each = [value for own, count in zip(values, counts, strict=True) for value in own * (count // len(own))]
    return pd.Series(each, dtype="str")


def for_sale(catalogue: pd.DataFrame, counts: np.ndarray) -> np.ndarray:
    """[variant]: no status column of the catalogue withdraws it."""
    names = (name.removeprefix(ATTRIBUTE) for name in attributes(catalogue))
    status = {name: by_variant(catalogue[ATTRIBUTE + name], counts) for name in filter(is_about_selling, names)}
    return ~not_for_sale(pd.DataFrame(status, range(counts.sum()))).to_numpy(bool)


def with_status(catalogue: pd.DataFrame) -> pd.DataFrame:
    """An item with no variant for sale is withdrawn."""
    counts = variant_counts(catalogue)
    owners = np.repeat(np.arange(len(catalogue)), counts)
    unsold = np.bincount(owners, for_sale(catalogue, counts), len(catalogue)) == 0
    if not unsold.any():
        return catalogue
    listing = catalogue.get(LISTING, pd.Series("", catalogue.index))
    return catalogue.assign(**{LISTING: listing.mask(unsold, WITHDRAWN)})


Variant = dict[str, str]  # its cells, by column


def _variants(row: Variant) -> list[Variant]:
    values = {name: cell.split(BETWEEN_VARIANTS) for name, cell in row.items()}
    count = max(map(len, values.values()))
    return [{name: own[place % len(own)] for name, own in values.items()} for place in range(count)]


def _key_columns(variants: list[Variant], patterns: tuple[str, ...]) -> list[str]:
    """Those that tell these variants apart."""
    filled = [name for name in variants[0] if all(one[name] for one in variants)]
    for pattern in patterns:
        names = [name for name in filled if re.fullmatch(pattern, fold(name.removeprefix(ATTRIBUTE)))]
        if names and len({tuple(one[name] for name in names) for one in variants}) == len(variants):
            return names
    return []


def _corrected(old: list[Variant], new: list[Variant], keep_others: bool) -> list[Variant]:
    """One item's variants, where `new` may lack columns. With `keep_others`, it may also lack variants."""
    # Between two lone rows, another colour is a correction. Only another code makes a second variant.
    names = _key_columns(new, _CODES if len(old) == len(new) == 1 else (*_CODES, _OPTIONS))
    # A key of several values belongs to no one variant.
    stored = {tuple(one[name] for name in names): one for one in old if all(_is_one(one[name]) for name in names)}
    if not names or not stored:
        if len(new) == 1:
            return [one | new[0] for one in old]
        pooled = {name: "\n".join(dict.fromkeys(filter(None, (one[name] for one in old)))) for name in old[0]}
        return [pooled | one for one in new]
    shared = {name: cell if all(one[name] == cell for one in old) else "" for name, cell in old[0].items()}
    given = {tuple(one[name] for name in names): one for one in new}
    found = {key: stored.get(key, shared) | one for key, one in given.items()}
    return list((stored | found if keep_others else found).values())


def _is_one(cell: str) -> bool:
    return bool(cell) and "\n" not in cell


def _with_corrected_variants(old: pd.DataFrame, new: pd.DataFrame, keep_others: bool) -> pd.DataFrame:
    """Both have the same items, and only the catalogue's own columns."""
    rows = zip(old.index, old.to_dict("records"), new.to_dict("records"), strict=True)
    found = {id_: _corrected(_variants(was), _variants(now), keep_others) for id_, was, now in rows}
    ids = [id_ for id_, variants in found.items() for _ in variants]
    return joined(pd.DataFrame([one for variants in found.values() for one in variants], ids))


def merged(old: pd.DataFrame, new: pd.DataFrame, extent: str | None) -> pd.DataFrame:
    """A model's catalogue after a file. A whole one replaces its rows, and any other corrects the columns it has."""
    absent = [name for name in attributes(old) if name not in new]
    respelled = {find(name, list(new)): name for name in absent}
    new = new.rename(columns={own: name for own, name in respelled.items() if own and own not in old})
    names = list(dict.fromkeys([*old, *new]))
    before = old.reindex(old.index.union(new.index), columns=names).astype("str").fillna("")
    after = before.copy()
    if extent == "whole":
        after.loc[new.index] = new.reindex(columns=names).astype("str").fillna("")
        after.loc[before.index.difference(new.index), LISTING] = WITHDRAWN
        return after
    after.loc[new.index, list(new)] = new.assign(**{LISTING: LISTED})  # The status of all its variants decides.
    given = new.loc[new.index.intersection(old.index), attributes(new)]
    stored = before.loc[given.index, attributes(before)]
    is_partial = extent == "partial"  # Its one row for an item may be a second variant.
    varied = (variant_counts(given) > 1) | (variant_counts(stored) > 1) | is_partial
    keeps_something = is_partial or len(attributes(new)) < len(attributes(before))
    if varied.any() and attributes(new) and keeps_something:
        corrected = _with_corrected_variants(stored[varied], given[varied], keep_others=is_partial)
        after.loc[corrected.index, list(corrected)] = corrected
    return with_status(after)
