"""What a person can say about their file. Each field is the command-line flag of the same name."""

from __future__ import annotations

import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mpcn.errors import MPCNError

if TYPE_CHECKING:
    from pandas import DataFrame

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = (".", ",")
# A tab is hard to type in a shell or a text box.
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


def _option(text: str, default: Any = None, **metadata: Any) -> Any:
    return field(default=default, metadata={"help": text, **metadata})


@dataclass(frozen=True)
class ReadOptions:
    """Anything left as None is worked out from the file, or asked for if the file is ambiguous."""

    user_col: str | None = _option("column that says who wrote the review")
    item_col: str | None = _option("column that says what was reviewed")
    rating_col: str | None = _option("column of ratings, on any scale")
    text_col: str | None = _option("column of review texts")
    time_col: str | None = _option("column of review dates, or 'none' to ignore dates")
    title_col: str | None = _option("column of item titles, in the reviews or the titles file, or 'none'")
    split_col: str | None = _option("column that holds train, valid or test for each review")
    titles: str | Path | DataFrame | None = field(
        default=None, metadata={"help": "a second file, of item ids and their titles"}
    )
    delimiter: str | None = _option("the character between cells, or 'tab' (default: found from the header)")
    encoding: str | None = _option("text encoding, such as cp1252 or utf-16 (default: UTF-8)")
    min_reviews: int = _option("keep only users and items with at least this many reviews", 1)
    headline_col: str | None = _option("column of review headlines, joined in front of the text, or 'none'")
    date_order: str | None = _option("how to read a date like 01/02/2024: dmy, mdy or ymd", choices=DATE_ORDERS)
    decimal: str | None = _option("the decimal mark in a rating like 1.234: '.' or ','", choices=DECIMAL_MARKS)
    sheet: str | None = _option("the sheet of a workbook, or the file in a zip archive, that holds the reviews")
    unrated: str | float | Iterable[str | float] | None = _option(
        "the value that means 'not rated', such as 0 or 0,-1; or 'none' if every number is a rating"
    )
    rating_map: str | Mapping[Any, float] | None = _option("a number for each worded rating, such as good=1,bad=0")
    items: str | Path | DataFrame | None = field(
        default=None, metadata={"help": "a catalogue: item ids, and any of title, description and other columns"}
    )

    def __post_init__(self) -> None:
        if not isinstance(self.min_reviews, int) or self.min_reviews < 1:
            raise MPCNError(f"--min-reviews must be a whole number, 1 or more, not {self.min_reviews!r}.")
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise MPCNError(f"--date-order must be dmy, mdy or ymd, not {self.date_order!r}.")
        if self.decimal and self.decimal not in DECIMAL_MARKS:
            raise MPCNError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.separator and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise MPCNError(f"--delimiter must be one character, such as ';', or 'tab', not {self.delimiter!r}.")
        if self.encoding:
            try:
                io.TextIOWrapper(io.BytesIO(), encoding=self.encoding)
            except (LookupError, ValueError):
                raise MPCNError(
                    f"--encoding {self.encoding!r} is not a text encoding. Common ones are utf-8, cp1252 and utf-16."
                ) from None
        if not all(self.unrated_codes):
            raise MPCNError(f"--unrated must be one value or several, such as 0 or 0,-1, not {self.unrated!r}.")
        self.rating_words()

    @property
    def unrated_codes(self) -> list[str]:
        given = self.unrated
        if isinstance(given, str):
            given = given.split(",") if given.strip() and not self.takes_every_rating else None
        if given is None:
            return []
        return [str(code).strip() for code in (given if isinstance(given, Iterable) else [given])]

    @property
    def takes_every_rating(self) -> bool:
        return isinstance(self.unrated, str) and self.unrated.strip().lower() == "none"

    def rating_words(self) -> dict[str, float]:
        """The rating map, with its words in lower case."""
        given = self.rating_map
        try:
            if isinstance(given, str):
                entries: Any = [entry.rsplit("=", 1) for entry in given.split(",") if entry.strip()]
            else:
                entries = () if given is None else given.items()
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

    def column(self, role: str) -> str | None:
        """The column named for a role, if any."""
        name = getattr(self, f"{role}_col", None)
        return None if name is None or name == "" else str(name)
