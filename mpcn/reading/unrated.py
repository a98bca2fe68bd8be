"""Codes for "not rated": numbers that stand in the rating column and are no rating."""

import numpy as np
import pandas as pd

from mpcn.reading import columns
from mpcn.reading.options import ReadOptions
from mpcn.reading.ratings import tidy

# Folded names that only Goodreads has together: its reviews, its shelves and its spoiler set.
_GOODREADS = ({"bookid", "dateadded"}, {"bookid", "isread"}, {"bookid", "hasspoiler"})


def find_unrated(
    cells: pd.Series, ratings: pd.Series, names: list[str], options: ReadOptions
) -> tuple[pd.Series, list[str]]:
    """Which rows hold a code that the person gave or that the layout is known for, and warnings."""
    words = [tidy(code) for code in options.unrated_codes]
    found = ratings.isin(pd.to_numeric(pd.Series(words), errors="coerce").dropna())
    if words:
        found |= cells.isin([cell for cell in cells.unique() if tidy(cell) in words])
    folded = set(map(columns.fold, names))
    is_goodreads = any(layout <= folded for layout in _GOODREADS) and ratings[~found].dropna().isin(range(6)).all()
    zeros = ratings.eq(0) & ~found
    if not is_goodreads or options.takes_every_rating or ratings.max() <= 1 or not zeros.any():
        return found, []
    return found | zeros, [
        f"Ratings of 0, which in Goodreads' layout means not rated: {zeros.sum():,}. Those rows were dropped. "
        "If 0 is a true rating here, give --unrated none."
    ]


def suspects(ratings: pd.Series) -> list[str]:
    """A warning about the ratings that lie off the scale of the others."""
    counts = ratings.value_counts().sort_index()
    codes = _below_the_scale(counts)
    rest = ratings[~ratings.isin(codes)]
    low, high = (rest.quantile(share, interpolation=way) for share, way in ((0.01, "higher"), (0.99, "lower")))
    far = (rest > high + 2 * (high - low)) | (rest < low - 2 * (high - low))
    odd = ratings[ratings.isin([*codes, *(rest[far].unique() if high > low else ())])]
    if odd.empty:
        return []
    others, values = ratings.drop(odd.index), ",".join(f"{value:.15g}" for value in odd.unique()[:5])
    # After a space, the command line would take -1,0 for another flag.
    remedy = f"--unrated{'=' if values.startswith('-') else ' '}{values}"
    return [
        f"Ratings outside the others' range of {others.min():g} to {others.max():g}: {len(odd):,}, and row "
        f"{odd.index[0]:,} has {odd.iloc[0]:g}. A slip or a code for 'not rated' stretches the scale: leave such rows "
        f"out with {remedy}. If they are true ratings, give --unrated none."
    ]


def _below_the_scale(counts: pd.Series) -> list[float]:
    """A lone negative value, and a 0 that does not look like the bottom of the scale."""
    values = counts.index.to_numpy()
    negative, positive = values[values < 0], values[values > 0]
    # Thumbs up and down are 1 and 0, or 1 and -1, and a scale such as -2 to 2 has more than one negative value.
    if len(negative) > 1 or len(positive) < 2 or positive[-1] <= 1:
        return []
    codes = negative.tolist()
    if 0 in values:
        zeros, lowest = counts.loc[0], counts.loc[positive[0]]
        # Five stars start at one. On a longer scale, a true 0 is about as common as the value above it.
        is_stars = positive[-1] == 5 and np.all(positive * 2 % 1 == 0)
        if is_stars or zeros * 10 < lowest or zeros > max(10 * lowest, counts.sum() / 10, 20):
            codes.append(0.0)
    return codes
