"""Signs that another tool was trained on a different split, where it may have seen our held-out reviews."""

import numpy as np
import pandas as pd

from mpcn.data import ITEM
from mpcn.data.split import TRAIN
from mpcn.errors import MPCNError
from mpcn.intervals import FEWEST_PAIRS
from mpcn.reading.texts import shorten
from mpcn.store.bundle import Bundle
from mpcn.wording import counted

REMEDY = "Train that tool on the train rows from `mpcn split`, and leave only those out of its lists."
FALSE_ALARM = 1e-4  # the chance that one of the tests by date refuses a file of the right split
LEAST_SHARE_MISSING = 0.1  # a tool may well lack a few of the oldest pairs


def _day(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s").astype("datetime64[D]"))


def check_period(times: np.ndarray, covered: np.ndarray) -> None:
    """A tool that was trained up to a date answers only for the held-out reviews after it."""
    dated = ~np.isnan(times)
    answered = times[dated & covered]
    if not len(answered):
        return
    earlier = times[dated] < answered.min()
    chance = (1 - earlier.mean()) ** len(answered)
    if earlier.mean() >= LEAST_SHARE_MISSING and chance < FALSE_ALARM:
        raise MPCNError(
            f"It covers none of the {earlier.sum():,} held-out reviews before {_day(answered.min())}, so it seems to "
            "come from another split, by date. Train that tool on the train rows from `mpcn split`, and give its "
            "answers for all of the test rows."
        )


def _check_early_hits(given: pd.DataFrame, cases: pd.DataFrame, hit: np.ndarray) -> None:
    """A tool that was trained up to a date leaves the held-out reviews before it out of its lists, as known."""
    first_hit = cases["time"][hit].min()
    earlier = cases[cases["time"] < first_hit]
    # What the same lists would hit if they were dealt out at random. So a taste for new items is no sign.
    share_of_lists = given["item"].value_counts() / given["user"].nunique()
    expected = share_of_lists.reindex(earlier["item"]).sum()
    if np.exp(-expected) < FALSE_ALARM:
        raise MPCNError(
            f"Its lists hold none of the {len(earlier):,} held-out reviews before {_day(first_hit)}, where chance "
            f"alone would give {expected:.0f}, so it seems to come from another split, by date. {REMEDY}"
        )


def check_lists(trained: Bundle, given: pd.DataFrame, pairs: np.ndarray, cases: pd.DataFrame) -> None:
    """`pairs` are the rows of the `given` ids, and `cases` the held-out reviews of the users who have a list."""
    corpus = trained.engine.corpus
    unknown = pairs[:, ITEM] < 0
    if unknown.mean() > 0.5:
        raise MPCNError(
            f"Most of its items, such as {shorten(given['item'].iloc[unknown.argmax()], 40)!r}, are unknown to this "
            "model. Use the ids in the file from `mpcn split`."
        )
    reviews = corpus.find(pairs)
    known = given[(reviews >= 0) & (corpus.tested_parts[reviews] == TRAIN)]
    if len(known):
        user, item = (shorten(known[side].iloc[0], 40) for side in ("user", "item"))
        raise MPCNError(
            f"Its lists hold {counted(len(known), 'item')} that the user reviewed in training, such as {item!r} for "
            f"{user!r}, so it seems to come from another split. {REMEDY}"
        )
    hit = np.isin(cases["review"], reviews)
    if len(cases) >= FEWEST_PAIRS and not hit.any():
        raise MPCNError(
            f"None of its {len(cases):,} lists holds its user's held-out item, so it seems to come from another split, "
            f"in which those were known. {REMEDY}"
        )
    _check_early_hits(given, cases, hit)
