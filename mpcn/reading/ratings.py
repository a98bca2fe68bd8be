"""Ratings as people write them: 4, 4.5, 4,5, 4/5, "4 out of 5 stars", 80%, ★★★★☆, yes and no."""

import math
import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError

_RATING = re.compile(
    r"'?(?P<number>[+-]?[.,]?\d[\d.,' ]*?(?:e[+-]?\d+)?)"
    r"\s*(?:(?P<percent>%)|(?:/|out of|of)\s*(?P<top>\d+)(?:[.,]0+)?)?\s*(?:stars?|points?|pts|[★⭐*])?"
)
_STARS = re.compile(r"[★⭐]+☆*|☆+")
_THUMBS = dict.fromkeys(("true", "yes", "t", "y", "👍"), 1.0) | dict.fromkeys(("false", "no", "f", "n", "👎"), 0.0)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234: a little over one, or over a thousand
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def parse_ratings(
    cells: pd.Series, decimal: str | None, words: dict[str, float], found: dict[str, Any], thumbs: bool = True
) -> np.ndarray:
    """One float a cell, NaN where it is no number. `found` gets the decimal mark and the top that the cells show."""
    codes, distinct = pd.factorize(cells)
    texts = [tidy(text) for text in distinct.tolist()]
    words = {tidy(word): number for word, number in words.items()}
    matches = [_RATING.fullmatch(text) if len(text) < 60 and text not in words else None for text in texts]

    def example(at: int) -> str:
        return f"{distinct[at].strip()!r} in row {cells.index[np.argmax(codes == at)]:,}"

    numbers = {at: match["number"].strip() for at, match in enumerate(matches) if match}
    scales = {match["percent"] or match["top"] or "": at for at, match in reversed(list(enumerate(matches))) if match}
    if "%" not in scales:
        scales.pop("", None)  # a bare 4 beside 4/5 is on that scale; a bare 0.8 beside 80% may not be
    if len(scales) > 1:
        first, second = sorted(scales.values())[:2]
        raise MPCNError(f"The ratings mix scales: {example(first)} and {example(second)}. Put them on one scale.")

    doubtful = [at for at, number in numbers.items() if _EITHER_WAY.fullmatch(number)]
    marks = {_decimal_mark(number) for number in numbers.values() if not _EITHER_WAY.fullmatch(number)} - {""}
    if not decimal and len(marks) == 1:
        decimal = found["decimal"] = marks.pop()
    if doubtful and not decimal:
        raise MPCNError(
            f"The rating {example(doubtful[0])} could have decimals or thousands. "
            "Give the decimal mark with --decimal . or --decimal ,"
        )
    if top := next(iter(scales), ""):
        found["top"] = 100 if top == "%" else int(top)

    values = np.full(len(texts), np.nan)
    for at, number in numbers.items():
        values[at] = _to_float(number, decimal if decimal and _EITHER_WAY.fullmatch(number) else _decimal_mark(number))
    for at, text in enumerate(texts):
        if _STARS.fullmatch(text):
            values[at] = len(text.rstrip("☆"))
    # Among stars a "no" is a slip and not a 0, and among letter grades F is not "false".
    letters = {text for text in texts if text not in words and len(text) == 1 and text.isalpha()}
    thumbs &= letters <= set(_THUMBS) and set(words.values()) <= {0, 1}
    if thumbs and np.isin(values[~np.isnan(values)], (0, 1)).all():
        words = _THUMBS | words
    return np.array([words.get(text, value) for text, value in zip(texts, values, strict=True)])[codes]


def tidy(text: str) -> str:
    text = text.replace("½", ".5").replace("−", "-").replace("’", "'").replace("\ufe0f", "")
    return unicodedata.normalize("NFKC", text).replace("\u200b", "").strip().lower()


def _decimal_mark(number: str) -> str:
    """The last point or comma, unless it is repeated, as only a thousands mark is."""
    marks = re.findall(r"[.,]", number)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 else ""


def _to_float(number: str, mark: str) -> float:
    if (grouped := _GROUPED.fullmatch(number)) and grouped[1] != mark:
        number = number.replace(grouped[1], "")
    try:
        value = float(number.replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan
