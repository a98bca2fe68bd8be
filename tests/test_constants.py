"""What each constant of interest means, on histories small enough to work out by hand."""

import numpy as np
import pytest

from mpcn.data.corpus import Corpus, IdIndex
from mpcn.interest.counts import Coreviews
from mpcn.interest.formula import DAY, Formula


def coreviews(days):
    """One user, who reviewed item i on days[i]."""
    count = len(days)
    ids = IdIndex.of(["ann"], {}), IdIndex.of([f"{item:03}" for item in range(count)], {})
    pairs = np.stack([np.zeros(count, int), np.arange(count)], 1)
    corpus = Corpus(ids, pairs, np.ones(count), np.array(days, float) * DAY, np.zeros(count, np.int8), *[None] * 3)
    return Coreviews(corpus, 0, np.ones(count, bool))


def weights(found, source):
    _, reviews, weight = found.links(np.array([source]))
    return dict(zip(reviews.tolist(), weight.tolist(), strict=True))


def test_a_link_counts_more_towards_what_came_next_and_less_with_distance():
    author = 4**-0.25
    assert weights(coreviews([0, 3, 6, 18]), 1) == pytest.approx(
        {0: 0.7 * 4**-0.15 * author, 2: 4**-0.15 * author, 3: 2**-0.5 * 16**-0.15 * author}
    )
    assert set(weights(coreviews(range(50)), 25)) == set(range(5, 46)) - {25}
    assert set(weights(coreviews([np.nan] * 4), 1).values()) == {0.25 * author}


def test_coreviews_are_shrunk_by_both_items_counts():
    found = coreviews([0, 3])
    assert found.coreview(np.array([0]))[0].tolist() == pytest.approx(
        [0, (weights(found, 0)[1] / 4**0.5 / 4**0.25) ** 0.5]
    )


def test_timing_favours_what_was_reviewed_soon_after():
    found = coreviews(range(100))
    (near,) = found.nearby(np.array([50.0 * DAY]))
    assert near[[46, 50, 52, 54]].tolist() == pytest.approx([0.1 * np.exp(-2), 1, np.exp(-1), np.exp(-2)])
    assert found.timing(np.array([50.0 * DAY]))[0, 50] == pytest.approx(11**-0.5)


def test_a_later_pointer_weighs_less():
    assert Formula(2, 0).shares.tolist() == pytest.approx([1 / 1.7, 0.7 / 1.7])
