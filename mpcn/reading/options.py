"""What a person can say about their file, and what a model remembers of its own."""

from __future__ import annotations

import io
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mpcn.errors import MPCNError, flag
from mpcn.wording import listed

if TYPE_CHECKING:
    from pandas import DataFrame

ANONYMOUS = "anonymous:"  # This begins the id that is made for each review under an id that many people share.
_ORDERS = ("dmy", "mdy", "ymd")
_EXTENTS = ("whole", "partial")
# A tab is hard to type in a shell or a text box.
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def _option(text: str, default: Any = None, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": text, **metadata})


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the flag of the same name. What is left as None is worked out, or asked for if it is ambiguous."""

    user_col: str | None = _option("column that says who wrote the review")
    item_col: str | None = _option("column that says what was reviewed")
    rating_col: str | None = _option("column of ratings, on any scale")
    text_col: str | None = _option("column of review texts")
    time_col: str | None = _option("column of review dates, or 'none' to ignore dates")
    title_col: str | None = _option("column of item titles, in the reviews or the titles file, or 'none'")
    split_col: str | None = _option("column that holds train, valid or test for each review")
    titles: str | Path | DataFrame | None = field(default=None, metadata={"help": "a file of item ids and titles"})
    delimiter: str | None = _option("the character between cells, or 'tab' (default: found from the header)")
    encoding: str | None = _option("text encoding of this file only, such as cp1252 or utf-16 (default: UTF-8)")
    min_reviews: int = _option("keep only users and items with at least this many reviews", 1)
    headline_col: str | None = _option("column of review headlines, joined in front of the text, or 'none'")
    date_order: str | None = _option("how to read a date like 01/02/2024: dmy, mdy or ymd", choices=_ORDERS)
    decimal: str | None = _option("the decimal mark in a rating like 1.234: '.' or ','", choices=(".", ","))
    sheet: str | None = _option("the sheet of a workbook, or the file in a zip archive, that holds the reviews")
    unrated: str | float | Iterable[str | float] | None = _option(
        "the value that means 'not rated', such as 0 or 0,-1; or 'none' if every number is a rating"
    )
    rating_map: str | Mapping[Any, float] | None = _option("a number for each worded rating, such as good=1,bad=0")
    items: str | Path | DataFrame | None = field(default=None, metadata={"help": "a catalogue that describes items"})
    items_encoding: str | None = _option("text encoding of the catalogue (default: UTF-8)")
    items_sheet: str | None = _option("the sheet of a workbook, or the file in a zip archive, that holds the catalogue")
    items_id_col: str | None = _option("the catalogue's column of item ids (default: the one that holds the reviews')")
    items_title_col: str | None = _option("the catalogue's column of titles, or 'none'")
    items_description_col: str | None = _option("the catalogue's column of descriptions, or 'none'")
    catalogue_is: str | None = _option(
        "whole: the items that it lacks are withdrawn from every list; partial: they stay as they are", choices=_EXTENTS
    )
    titles_encoding: str | None = _option("text encoding of the titles file (default: UTF-8)")
    shared_ids: str | int | Iterable[str | int] | None = _option(
        "user ids that stand for many people, such as 0 or 0,visitor; or 'none' if each id is one person"
    )
    status_col: str | None = _option("column that marks deleted or rejected reviews, or 'none' to keep them all")

    def __post_init__(self) -> None:
        if not isinstance(self.min_reviews, int) or self.min_reviews < 1:
            raise MPCNError(f"--min-reviews must be a whole number, 1 or more, not {self.min_reviews!r}.")
        for option in fields(self):
            given = getattr(self, option.name)
            choices = option.metadata.get("choices")
            if choices and given and given not in choices:
                raise MPCNError(f"{flag(option.name)} must be {listed(list(map(repr, choices)), 'or')}, not {given!r}.")
        if self.separator not in (None, "::") and (len(str(self.separator)) != 1 or str(self.separator) in '"\r\n'):
            raise MPCNError(
                f"--delimiter must be one character, such as ';', or 'tab' or '::', not {self.delimiter!r}."
            )
        for name in ("encoding", "items_encoding", "titles_encoding"):
            try:
                io.TextIOWrapper(io.BytesIO(), encoding=getattr(self, name) or "utf-8")
            except (LookupError, ValueError):
                raise MPCNError(f"{flag(name)} must be a text encoding, such as utf-8, cp1252 or utf-16.") from None
        self.rating_words()

    def is_off(self, name: str) -> bool:
        return str(getattr(self, name, None) or "").strip().lower() == "none"

    def values(self, name: str) -> list[str]:
        """The values of an option that takes one, a list, or several joined by commas."""
        given = getattr(self, name)
        if given is None or self.is_off(name):
            return []
        parts = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
        return [text for value in parts if (text := str(value).strip())]

    def rating_words(self) -> dict[str, float]:
        """The rating map, with its words in lower case."""
        given: Any = self.rating_map or {}
        try:
            typed = isinstance(given, str)
            entries = [entry.rsplit("=", 1) for entry in given.split(",") if entry.strip()] if typed else given.items()
            pairs = {(str(word).strip().lower(), float(number)) for word, number in entries}
            if len(dict(pairs)) == len(pairs) and all(word and math.isfinite(number) for word, number in pairs):
                return dict(pairs)
        except (AttributeError, TypeError, ValueError):
            pass
        raise MPCNError(f"--rating-map must give each word one number, like good=1,fair=0.5,bad=0, not {given!r}.")

    @property
    def separator(self) -> str | None:
        """The delimiter as the character itself."""
        return _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter) if self.delimiter else None

    def column(self, role: str) -> str:
        """The column named for a role, or an empty string."""
        name = getattr(self, f"{role}_col", None)
        return "" if name is None else str(name)

    def remembered(self, inferred: dict[str, Any]) -> dict[str, Any]:
        """A report's `reading`: what was given or inferred that will also hold for the files of later updates."""
        given = {
            "date_order": self.date_order,
            "decimal": self.decimal,
            "rating_map": self.rating_words(),
            "unrated": "none" if self.is_off("unrated") else self.values("unrated"),
            "untitled": self.is_off("title_col"),
            "status_col": self.status_col,
        }
        return {name: value for name, value in (*inferred.items(), *given.items()) if value}


@dataclass(frozen=True)
class UpdateTarget:
    """The model that an update's rows will join. Their file is read as its training file was."""

    columns: dict[str, str | None]  # by role
    reading: dict[str, Any]  # see `ReadOptions.remembered`
    scale: tuple[float, float]
    items: Collection[str]
    users: Collection[str]
    in_catalogue: Collection[str] = ()  # items that a new catalogue may not lack without saying why
    withdrawn: Collection[str] = ()
    titles: Mapping[str, str] = field(default_factory=dict)  # of the items that have one

    def options(self, given: ReadOptions) -> ReadOptions:
        """What is given now wins. An encoding belongs to one file, so it is never inherited."""
        names = ("date_order", "decimal", "rating_map", "unrated", "shared_ids", "status_col")
        inherited: dict[str, Any] = {name: self.reading.get(name) for name in names}
        inherited["title_col"] = "none" if self.reading.get("untitled") else None
        more = given.values("shared_ids")
        if more and isinstance(inherited["shared_ids"], list):
            given = replace(given, shared_ids=more + inherited["shared_ids"])
        return replace(given, **{name: value for name, value in inherited.items() if getattr(given, name) is None})
