"""What a shop has taken down: reviews that its moderators withdrew, and products that are not on sale."""

import re
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading import columns
from mpcn.reading.options import ReadOptions
from mpcn.reading.people import quoted
from mpcn.reading.tables import TextTable
from mpcn.reading.texts import NO_VALUE

WITHDRAWN_REVIEW = "marked as deleted, rejected, spam or not approved"
_NAMED_VALUES = 5

# Folded names of columns.
_OF_A_REVIEW = "(reviews?|comment)?"
_TAKEN_DOWN = "(deleted|removed|rejected|spam|trash|trashed|hidden|unapproved|unpublished)"
_YES_IF_DOWN = re.compile(f"{_OF_A_REVIEW}(is|marked|markedas)?{_TAKEN_DOWN}")
_DATED_IF_DOWN = re.compile(f"{_OF_A_REVIEW}{_TAKEN_DOWN}(at|on|date)")
_YES_IF_SHOWN = re.compile(f"{_OF_A_REVIEW}(is)?(approved|published|visible)")
_STATUS = re.compile(f"{_OF_A_REVIEW}(moderation|approval|publish|publication)?(status|state)|curated")
_AMBIGUOUS = ("state", "published")  # These may hold a place or a date instead.
_PRODUCT_STATUS = re.compile("(product|post|listing)?status")
_PRODUCT_SHOWN = re.compile("(is)?published(ononlinestore)?")

# Their cells, as `_words` gives them.
_YES = {"true", "yes", "t", "y", "1"}
_NO = {"false", "no", "f", "n", "0"}
_GONE = {"deleted", "removed", "trash", "trashed", "hidden", "unpublished", "notpublished", "disabled", "inactive"}
_REFUSED = {"rejected", "declined", "denied", "disapproved", "unapproved", "notapproved", "spam", "posttrashed"}
_WAITING = {"pending", "pendingapproval", "awaitingapproval", "awaitingmoderation", "hold", "onhold", "draft"}
_NOT_FOR_SALE = {"draft", "archived", "unlisted"}
_SHOWN = {"", "approved", "approve", "published", "publish", "accepted", "active", "enabled", "live", "visible", "ok"}


def _words(cells: pd.Series) -> pd.Series:
    """Cells without case, spacing or punctuation. A number keeps its sign."""
    given = cells.str.strip().str.removesuffix(".0")
    words = given.str.lower().str.replace(r"[\s_.]|\b-", "", regex=True)
    return words.mask(given.str.fullmatch(NO_VALUE), "")


@lru_cache(maxsize=4096)
def is_about_moderation(name: str) -> bool:
    return any(kind.fullmatch(columns.fold(name)) for kind in (_YES_IF_DOWN, _DATED_IF_DOWN, _YES_IF_SHOWN, _STATUS))


def _meanings(name: str) -> tuple[set[str], set[str]]:
    """The words in this column that withdraw a review, and those that let it stand."""
    down = _GONE | _REFUSED | _WAITING
    if _YES_IF_DOWN.fullmatch(columns.fold(name)):
        return down | _YES, _SHOWN | _NO
    if _YES_IF_SHOWN.fullmatch(columns.fold(name)):
        return down | _NO, _SHOWN | _YES
    return down | {"false"}, _SHOWN | {"true"}  # Shops number their statuses in different ways.


def _status_columns(file: TextTable, options: ReadOptions, taken: Iterable[str | None]) -> list[str]:
    if options.is_off("status_col"):
        return []
    if not options.status_col:
        return [name for name in file.cells.columns.difference(list(filter(None, taken))) if is_about_moderation(name)]
    named = columns.find(options.status_col, file.columns)
    if named is None:
        problem = f"--status-col {options.status_col!r} is not one of the file's columns."
        raise MPCNError(f"{problem} {columns.listing(file.columns)}")
    return [named]


def withdrawn_reviews(file: TextTable, options: ReadOptions, taken: Iterable[str | None]) -> pd.Series:
    """[row]: a column other than those `taken` says that the shop does not show it. Unknown values get a warning."""
    withdrawn = pd.Series(False, file.cells.index)
    for name in _status_columns(file, options, taken):
        words = _words(file.cells[name])
        if _DATED_IF_DOWN.fullmatch(columns.fold(name)):
            withdrawn |= words.str.contains("[1-9]") & ~words.str.startswith("0001")  # Zeros and year 1 mean never.
            continue
        down, shown = _meanings(name)
        known = words.isin(down | shown)
        is_ambiguous = columns.fold(name) in _AMBIGUOUS and not options.status_col
        if is_ambiguous and known[words.ne("")].mean() < 0.5:
            continue
        withdrawn |= words.isin(down)
        if not known.all():
            unknown = file.cells[name][~known].str.strip()
            values = ", ".join(map(quoted, unknown.value_counts().index[:_NAMED_VALUES]))
            file.warnings.append(
                f"Rows with a status that is not known, which were kept: {len(unknown):,}. Their column {name!r} "
                f"holds {values}. If that means that a review is withdrawn, write 'rejected' there."
            )
    return withdrawn


def is_about_selling(name: str) -> bool:
    return any(kind.fullmatch(columns.fold(name)) for kind in (_PRODUCT_STATUS, _PRODUCT_SHOWN))


def not_for_sale(rows: pd.DataFrame) -> pd.Series:
    """[row] of a catalogue: it is a draft, or archived, or not published in the shop."""
    found = pd.Series(False, rows.index)
    for name in filter(is_about_selling, rows):
        words = _words(rows[name])
        if _PRODUCT_STATUS.fullmatch(columns.fold(name)):
            found |= words.isin(_GONE | _NOT_FOR_SALE)
        elif words.isin({"", "-1", *_YES, *_NO}).all():  # Or it may be the year in which a book was published.
            found |= words.isin({"-1", *_NO})  # WooCommerce's drafts are -1.
    return found


def warn_of_unknown_status(rows: pd.DataFrame, warnings: list[str]) -> None:
    """Only in a shop's kind of status column, since a film's status may be "Released"."""
    for name in (name for name in rows if _PRODUCT_STATUS.fullmatch(columns.fold(name))):
        words = _words(rows[name])
        known = words.isin(_GONE | _NOT_FOR_SALE | _SHOWN)
        if (known & words.ne("")).any() and not known.all():
            values = ", ".join(map(quoted, rows[name][~known].value_counts().index[:_NAMED_VALUES]))
            warnings.append(
                f"The catalogue's column {name!r} holds a status that is not known: {values}. Those items are listed. "
                "To withdraw them, write 'archived' there."
            )
