"""Where one item stands in a user's lists."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mpcn.data import ITEM, USER
from mpcn.explain.parts import Wanted
from mpcn.explain.scenario import Scenario
from mpcn.interest.choosing import Queue, like_a_dislike
from mpcn.interest.making import Making, clipped_ratings
from mpcn.interest.parts import PairScore, UserSignals

RATED_ABOVE = 60  # items; past these, a rank does not allow for those that a list would pass over
TOP = 10


class Standing(NamedTuple):
    rank: int  # from 1, in the list by one order, if the item itself is not passed over
    passed_over: str  # why that list would pass it over, or nothing


def user_alone(pair: Scenario) -> Scenario:
    """The pair's user with their new reviews, as a list sees them."""
    return Scenario(pair.engine, pair.ids[USER], None, pair.new_reviews(USER))


def standing(order: str, pair: Scenario, user: Scenario, scored: PairScore, score: float) -> Standing:
    """`score` is the item's own on the scale of `Ranker.scores`, with any edits and without the pair's own review."""
    ranker = scored.user.ranker
    item = scored.item.row
    signals = scored.user.history.signals.copy()
    signals[:, :, item] = scored.signals
    history = replace(scored.user.history, signals=signals)
    scores = ranker.scores(history)
    if not np.isclose(scores[item], score, atol=1e-4):  # or rounding could turn a tie
        scores[item] = score

    disliked = like_a_dislike(history)
    allowed = pair.unreviewed() & ~disliked & ~pair.corpus.id_indexes[ITEM].withdrawn
    allowed[item] = True
    queue = Queue.of(order, ranker, history, scores, allowed)
    place = int(np.argmax(queue.items == item))
    rated = np.append(queue.items[: min(place, RATED_ABOVE)], item)
    is_too_low = clipped_ratings(user, rated) < user.bars.own
    rank = 1 + place - int(is_too_low[:-1].sum())

    if not pair.unreviewed()[item]:
        return Standing(rank, "")  # it is in no list anyway
    if disliked[item]:
        return Standing(rank, "it is like something that the user disliked")
    return Standing(rank, "its predicted rating is too low" if is_too_low[-1] else "")


def default_place(user: Scenario, signals: UserSignals, item: int) -> int | None:
    """From 1, in the default list's top ten. `signals` have the ranker of interest."""
    wanted = Wanted(~user.corpus.id_indexes[ITEM].withdrawn, TOP, None)
    listed = list(Making.of("mixed", signals, user, wanted).chosen())
    return listed.index(item) + 1 if item in listed else None
