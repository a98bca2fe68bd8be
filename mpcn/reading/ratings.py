"""Ratings as people write them: 4, 4.5, 4,5, 4/5, "4 out of 5 stars", 80%, ★★★★☆, yes and no."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from mpcn.errors import MPCNError
from mpcn.reading.columns import fold
from mpcn.reading.options import ReadOptions, UpdateTarget
from mpcn.reading.scales import whole_scale
from mpcn.reading.tables import TextTable
from mpcn.reading.texts import shorten

_RATING = re.compile(
    r"'?(?P<number>[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d\d?)?)"
    r"\s*(?:(?P<percent>%)|(?:/|out of|of)\s*(?P<top>\d+)(?:[.,]0+)?)?\s*(?:stars?|points?|pts|[★⭐*])?"
)
_STARS = re.compile(r"[★⭐]+☆*|☆+")
_THUMBS = dict.fromkeys(("true", "yes", "t", "y", "👍"), 1.0) | dict.fromkeys(("false", "no", "f", "n", "👎"), 0.0)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1.234 is a little over one, or over a thousand.
# Only Goodreads has these folded names together, in its reviews, its shelves and its spoiler set.
_GOODREADS = ({"bookid", "dateadded"}, {"bookid", "isread"}, {"bookid", "hasspoiler"})


def read_ratings(
    cells: pd.Series, file: TextTable, options: ReadOptions, target: UpdateTarget | None, inferred: dict[str, Any]
) -> tuple[pd.Series, pd.Series]:
    """The numbers, and which rows have no rating: an empty cell, or a code for "not rated"."""
    decimal = "." if cells.name in file.numeric else options.decimal
    thumbs = not target or target.scale == (0, 1)
    ratings = pd.Series(parse_ratings(cells, decimal, options.rating_words(), inferred, thumbs), cells.index)
    top = inferred.get("top")
    if target and top and top not in (target.scale[1], whole_scale(target.scale, target.reading.get("top"))[1]):
        raise MPCNError(
            f"These ratings are out of {top}, but this model's scale is {target.scale[0]:g} to {target.scale[1]:g}. "
            "Nothing was changed. Put them on the model's scale."
        )
    codes = [_tidy(code) for code in options.values("unrated")]
    coded = ratings.isin(pd.to_numeric(pd.Series(codes), errors="coerce").dropna())
    coded |= cells.isin([cell for cell in cells.unique() if _tidy(cell) in codes])
    is_goodreads = any(layout <= set(map(fold, file.columns)) for layout in _GOODREADS) and ratings.max() > 1
    is_goodreads &= ratings[~coded].dropna().isin(range(6)).all() and not options.is_off("unrated")
    if is_goodreads and (zeros := ratings.eq(0) & ~coded).any():
        coded = coded | zeros
        inferred["unrated"] = ["0"]
    unrated = coded | cells.str.strip().eq("")
    # A few words are slips. More than that are ratings in words.
    words = cells[ratings.isna() & ~unrated]
    if len(words) > (0 if options.rating_map else 0.05 * len(cells)):
        count = f"Ratings that are not numbers: {len(words):,} of {len(cells):,}, first in row {words.index[0]:,}"
        remedy = "Give each word its number with --rating-map, like good=1,bad=0"
        if ratings[~unrated].nunique() < (1 if target else 2):
            common = ", ".join(repr(shorten(word, 30)) for word in words.str.strip().value_counts().index[:6])
            raise MPCNError(f"{count}: {common}. {remedy}, or check --rating-col (now {cells.name!r}).")
        file.warnings.append(f"{count}. {remedy}. Until then, those rows are dropped.")
    return ratings, unrated


def parse_ratings(
    cells: pd.Series, decimal: str | None, words: dict[str, float], inferred: dict[str, Any], thumbs: bool = True
) -> np.ndarray:
    """A float or NaN for each cell. `inferred` gets the decimal mark, and the 5 of "4/5" as `top`."""
    codes, distinct = pd.factorize(cells)
    texts = [_tidy(text) for text in distinct.tolist()]
    words = {_tidy(word): number for word, number in words.items()}
    matches = [_RATING.fullmatch(text) if len(text) < 60 and text not in words else None for text in texts]

    def example(at: int) -> str:
        return f"{distinct[at].strip()!r} in row {cells.index[np.argmax(codes == at)]:,}"

    numbers = {at: match["number"] for at, match in enumerate(matches) if match}
    scales = {match["percent"] or match["top"] or "": at for at, match in reversed(list(enumerate(matches))) if match}
    if "%" not in scales:
        scales.pop("", None)  # A bare 4 beside 4/5 is on that scale, but a bare 0.8 beside 80% may not be.
    if len(scales) > 1:
        first, second = sorted(scales.values())[:2]
        raise MPCNError(f"The ratings mix scales: {example(first)} and {example(second)}. Put them on one scale.")

    doubtful = [at for at, number in numbers.items() if _EITHER_WAY.fullmatch(number)]
    marks = {mark for at in numbers.keys() - doubtful for mark in ".," if mark in numbers[at]}
    if not decimal and len(marks) == 1:
        decimal = inferred["decimal"] = marks.pop()
    if doubtful and not decimal:
        raise MPCNError(
            f"The rating {example(doubtful[0])} could have decimals or thousands. "
            "Give the decimal mark with --decimal . or --decimal ,"
        )
    if top := next(iter(scales), ""):
        inferred["top"] = 100 if top == "%" else int(top)

    values = np.array([len(text.rstrip("☆")) if _STARS.fullmatch(text) else np.nan for text in texts], float)
    numbers |= {at: numbers[at].replace("," if decimal == "." else ".", "") for at in doubtful}  # It marks thousands.
    values[list(numbers)] = [float(number.replace(",", ".")) for number in numbers.values()]
    # Among stars a "no" is a slip and not a 0, and among letter grades F is not "false".
    letters = {text for text in texts if text not in words and len(text) == 1 and text.isalpha()}
    thumbs &= letters <= set(_THUMBS) and set(words.values()) <= {0, 1}
    if thumbs and np.isin(values[~np.isnan(values)], (0, 1)).all():
        words = _THUMBS | words
    return np.array([words.get(text, value) for text, value in zip(texts, values, strict=True)])[codes]


def _tidy(text: str) -> str:
    text = text.replace("½", ".5").replace("−", "-").replace("\ufe0f", "")
    return unicodedata.normalize("NFKC", text).replace("\u200b", "").strip().lower()


def warn_of_odd_ratings(ratings: pd.Series, options: ReadOptions, warnings: list[str]) -> None:
    """Ratings that lie off the scale of the others may be a code for "not rated"."""
    counts = ratings.value_counts().sort_index()
    codes = []
    negative = counts.index[counts.index < 0]
    positive = counts.index[counts.index > 0]
    # Thumbs up and down are 1 and 0, or 1 and -1, and a scale such as -2 to 2 has more than one negative value.
    if len(negative) <= 1 and len(positive) >= 2 and positive[-1] > 1:
        zeros = counts.get(0.0, 0)
        lowest = counts.loc[positive[0]]
        # Five stars start at one. On a longer scale, a true 0 is about as common as the value above it.
        is_stars = positive[-1] == 5 and np.all(positive * 2 % 1 == 0)
        is_odd = zeros * 10 < lowest or zeros > max(10 * lowest, len(ratings) / 10, 20)
        codes = [*negative, 0.0] if is_stars or is_odd else [*negative]
    rest = ratings[~ratings.isin(codes)]
    low, high = (rest.quantile(share, interpolation=way) for share, way in ((0.01, "higher"), (0.99, "lower")))
    far = (rest > high + 2 * (high - low)) | (rest < low - 2 * (high - low))
    odd = ratings[ratings.isin([*codes, *(rest[far].unique() if high > low else ())])]
    if odd.empty or options.is_off("unrated") or options.rating_map:
        return
    others = ratings.drop(odd.index)
    values = ",".join(f"{value:.15g}" for value in odd.unique()[:5])
    # After a space, the command line would take -1,0 for another flag.
    remedy = f"--unrated{'=' if values.startswith('-') else ' '}{values}"
    warnings.append(
        f"Ratings outside the others' range of {others.min():g} to {others.max():g}: {len(odd):,}, and row "
        f"{odd.index[0]:,} has {odd.iloc[0]:g}. A slip or a code for 'not rated' stretches the scale: leave such rows "
        f"out with {remedy}. If they are true ratings, give --unrated none."
    )
