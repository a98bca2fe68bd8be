"""What counts for more in interest, on histories small enough to work out by hand."""

import numpy as np
import pytest

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.interest.counts import Coreviews
from mpcn.interest.formula import DAY, Formula


def coreviews(*histories):
    """Each history is one user's {item: day}."""
    rows = [(user, item, day) for user, history in enumerate(histories) for item, day in sorted(history.items())]
    users, items, days = np.array(rows, float).T
    ids = [IdIndex.of([f"{row:03}" for row in range(int(rows.max()) + 1)], {}) for rows in (users, items)]
    pairs, count = np.column_stack([users, items]).astype(int), len(rows)
    corpus = Corpus(tuple(ids), pairs, np.ones(count), days * DAY, np.zeros(count, np.int8), *[None] * 3)
    return Coreviews(corpus, 0, np.ones(count, bool))


def link(*histories):
    """The weight of the link from item 0 to item 1, in the first user's history."""
    _, reviews, weights = coreviews(*histories).links(np.array([0]))
    return dict(zip(reviews.tolist(), weights.tolist(), strict=True)).get(1, 0)


def coreview(*histories):
    return coreviews(*histories).coreview(np.array([0]))[0, 1]


def test_a_link_counts_more_towards_what_came_next_than_towards_what_came_before():
    assert link({0: 10, 1: 13}) > link({0: 13, 1: 10}) > 0


def test_a_link_counts_less_the_more_days_or_reviews_lie_between():
    assert link({0: 0, 1: 1}) > link({0: 0, 1: 30}) > link({0: 0, 1: 900}) > 0
    assert link({0: 0, 1: 30, 2: 40}) > link({0: 0, 1: 30, 2: 20})
    assert link({0: 0, 1: 900} | {item: item for item in range(2, 100)}) == 0


def test_a_link_counts_less_from_someone_who_reviews_everything_and_without_a_date():
    assert link({0: 0, 1: 3}) > link({0: 0, 1: 3} | dict.fromkeys(range(2, 12), 500))
    assert link({0: 0, 1: 3}) > link({0: np.nan, 1: np.nan}) == link({1: np.nan, 0: np.nan}) > 0


def test_coreviews_rise_with_the_people_who_wrote_both_and_fall_with_those_who_wrote_one():
    both = {0: 0, 1: 3}
    assert coreview(both, both) > coreview(both) > 0
    assert coreview(both) > coreview(both, {0: 5})
    assert coreview(both) > coreview(both, {1: 5})
    assert coreview({0: 0}, {1: 3}) == 0


def test_timing_favours_what_was_reviewed_soon_after():
    (timing,) = coreviews({item: item for item in range(100)}).timing(np.array([50.0 * DAY]))
    assert timing.argmax() == 50
    assert timing[52] > timing[54] > timing[70]
    assert timing[52] > timing[48]


@pytest.mark.parametrize("pointers", [1, 2, 5])
def test_the_pointers_share_one_weight_and_a_later_one_has_less_of_it(pointers):
    shares = Formula(pointers, 0).shares
    assert shares.sum() == pytest.approx(1) and (np.diff(shares) < 0).all()
