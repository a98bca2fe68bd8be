import numpy as np
import pytest

from mpcn.explain.explanation import Explanation
from mpcn.explain.scenario import Scenario
from mpcn.explain.temperature import entropy, pick_probability, relaxation, sweep
from tests.samples import random_engine


@pytest.fixture(params=["guided", "paper"])
def scenario(request):
    engine = random_engine(recipe=request.param)
    return Scenario(engine, *engine.corpus.ids(200))


def test_sampled_picks_follow_the_softmax(scenario):
    found = sweep(Explanation.of(scenario), [0, 0.05, 1, 20], 0, draws=2000)
    for side in (0, 1):
        # By Hoeffding, one of these 48 frequencies is off by 0.06 with odds below 1 in 10,000.
        assert np.abs(found.frequency(side) - pick_probability(found.logits[side], found.temperatures)).max() < 0.06


def test_entropy_rises_from_nothing_to_uniform():
    bits = entropy(pick_probability(np.array([2.0, 1, 0, -1]), np.array([0, 0.1, 1, 10, 1e6])))
    assert bits[0] == 0 and (np.diff(bits) > 0).all() and bits[-1] == pytest.approx(2)


def test_tau_flattens_the_soft_weights_but_never_moves_a_pick(scenario):
    for draw in range(10):
        weights, picks = relaxation(Explanation.of(scenario), [0.1, 1, 10], draw)
        assert (picks == picks[0]).all() and (weights.argmax(3) == picks).all()
        assert (np.diff(weights.max(3), axis=0) < 0).all()


def test_the_marked_setting_gives_explains_rating(scenario):
    found = sweep(Explanation.of(scenario), [scenario.engine.config.temperature], 0, draws=0)
    assert found.rating[0] == pytest.approx(Explanation.of(scenario).rating, abs=1e-6)


def test_temperatures_share_one_draw_and_a_new_draw_differs(scenario):
    first, second = (sweep(Explanation.of(scenario), [100, 101], draw, draws=0).picks for draw in (1, 2))
    assert (first[0] == first[1]).all()
    assert (first != second).any()


def test_the_drawn_bars_name_the_pick(scenario):
    explanation = Explanation.of(scenario, temperature=3, draw=4)
    for side, review in enumerate(explanation.pointers[0].reviews):
        assert np.argmax(explanation.logits(side) + explanation.noise(side, 0)) == review.position
