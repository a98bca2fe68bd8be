"""The best items that a user has not reviewed, and why one stands above another."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mpcn.data.sides import ITEM, USER
from mpcn.errors import MPCNError
from mpcn.explain.edits import NewReview
from mpcn.explain.explanation import Explanation
from mpcn.explain.many import ratings_of
from mpcn.explain.scenario import Scenario
from mpcn.explain.waterfall import TEXT_KINDS, total
from mpcn.explain.words import PointedReview
from mpcn.model.engine import Engine

QUOTED_WORDS = 14  # on either side of the most attended word
FEWEST_QUOTED = 5


@dataclass(frozen=True)
class Recommendation:
    item: str
    title: str
    rating: float
    text_stars: float  # how much of the rating comes from text, and so how far the quotes are reasons
    user_quote: str | None  # from the first pointer's two reviews
    item_quote: str | None
    summary: str


def rank(user: Scenario) -> np.ndarray:
    """The items that this user has not reviewed, best first. Ratings before clipping settle ties at the top."""
    corpus = user.engine.corpus
    unseen = np.ones(len(corpus.rosters[ITEM]), bool)
    unseen[corpus.items_reviewed(user.pair[USER])] = False
    named = (new.other for new in user.edits if isinstance(new, NewReview) and new.other is not None)
    unseen[corpus.rosters[ITEM].rows(named)] = False
    items = np.flatnonzero(unseen)
    return items[np.argsort(-ratings_of(user, items), kind="stable")]


def quote(review: PointedReview | None) -> str | None:
    """The sentence around the most attended word, cut to a line or two."""
    if review is None:
        return None
    words = review.words
    peak = max(range(len(words)), key=lambda index: words[index].times_uniform)
    ends = [index + 1 for index, word in enumerate(words) if word.text[-1:] in ".!?。！？"]
    stop = min([len(words), *(end for end in ends if end > peak)])
    start = max([0, *(end for end in ends if end <= min(peak, stop - FEWEST_QUOTED))])
    first, last = max(start, peak - QUOTED_WORDS), min(stop, peak + QUOTED_WORDS + 1)
    # A line break stays, or a headline would run on into its review.
    text = re.sub(r"\s*\n\s*", "\n", "".join(word.space + word.text for word in words[first:last]).strip())
    return "…" * (first > start) + text + "…" * (last < stop or (last == len(words) and bool(review.unread)))


def recommend(engine: Engine, user: Any, top: int, reviews: Sequence[NewReview] = ()) -> list[Recommendation]:
    if top < 1:
        raise MPCNError(f"--top must be at least 1, not {top}.")
    if any(not isinstance(review, NewReview) or review.side != "user" for review in reviews):
        raise MPCNError("Recommendations take only new reviews by the user: NewReview(text, rating).")
    found = []
    for row in rank(Scenario(engine, user, None, reviews))[:top]:
        item = engine.corpus.rosters[ITEM].ids[row]
        explanation = Explanation.of(Scenario(engine, user, item, reviews))
        user_quote, item_quote = map(quote, explanation.pointers[0].reviews)
        title, text = explanation.name(ITEM), total(explanation.contributions, *TEXT_KINDS)
        found.append(Recommendation(item, title, explanation.rating, text, user_quote, item_quote, explanation.summary))
    return found
