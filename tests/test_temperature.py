from dataclasses import replace

import numpy as np
import pytest

from mpcn.explain.scenario import Scenario
from mpcn.explain.temperature import STOPS, entropy, pick_probability
from tests.samples import random_engine, rated


@pytest.fixture(params=["guided", "paper", "authors"])
def scenario(request):
    engine = random_engine(recipe=request.param)
    return Scenario(engine, *engine.corpus.ids(200))


def test_sampled_picks_follow_the_softmax(scenario):
    found = rated(scenario).sweep([0, 0.05, 1, 20], 0, draws=2000)
    for side in (0, 1):
        # By Hoeffding, one of these 48 frequencies is off by 0.06 with odds below 1 in 10,000.
        assert np.abs(found.frequency(side) - pick_probability(found.logits[side][0], found.temperatures)).max() < 0.06


def test_entropy_rises_from_nothing_to_uniform():
    bits = entropy(pick_probability(np.array([2.0, 1, 0, -1]), np.array([0, 0.1, 1, 10, 1e6])))
    assert bits[0] == 0 and (np.diff(bits) > 0).all() and bits[-1] == pytest.approx(2)


def test_tau_flattens_the_soft_weights_but_never_moves_a_pick(scenario):
    for draw in range(10):
        weights, picks = rated(scenario).relaxation([0.1, 1, 10], draw)
        assert (picks == picks[0]).all() and (weights.argmax(3) == picks).all()
        assert (np.diff(weights.max(3), axis=0) < 0).all()


def test_the_marked_setting_gives_explains_rating(scenario):
    found = rated(scenario).sweep([scenario.engine.config.temperature], 0, draws=0)
    assert found.scores[0] == pytest.approx(rated(scenario).score, abs=1e-6)


def test_temperatures_share_one_draw_and_a_new_draw_differs(scenario):
    first, second = (rated(scenario).sweep([100, 101], draw, draws=0).picks for draw in (1, 2))
    assert (first[0] == first[1]).all()
    assert (first != second).any()


def test_the_drawn_bars_name_the_pick(scenario):
    explanation = rated(scenario, temperature=3, draw=4)
    for side, review in enumerate(explanation.pointers[0].reviews):
        assert (
            np.argmax(explanation.logits(side) + 3 * scenario.gumbel(4)[0, side, 0, : len(explanation.logits(side))])
            == review.position
        )


def test_every_stop_is_the_models_own_pass(scenario):
    found = rated(scenario).sweep(STOPS, 2, draws=0)
    for stop, temperature in enumerate(STOPS):
        expected = rated(scenario, temperature=temperature, draw=2)
        assert (found.picks[stop] == expected.picks).all()
        assert found.scores[stop] == pytest.approx(expected.score, abs=1e-5)


def test_every_stop_of_interest_is_the_models_own_pass(demo, pair):
    pair = pair | {"item": demo.recommend(pair["user"], by="interest")[0].item}
    found = demo.explain(**pair).interest.sweep(STOPS, 2, draws=0)
    assert np.ptp(found.scores) > 0.1
    for stop, temperature in enumerate(STOPS):
        expected = demo.explain(**pair, temperature=temperature, draw=2, output="interest").interest
        assert found.picks[stop].tolist() == [expected.trace.picks.tolist()]
        assert found.scores[stop] == pytest.approx(expected.score, abs=1e-5)


def check_second_pointers_chances(output, picks):
    """`picks` is [draw, pointer] on the user's side at T = 2, from draw 0."""
    alike = picks[picks[:, 0] == picks[0, 0], 1]
    logits = output.sweep([2], 0, draws=0).logits[0][1]
    if not output.replacement:
        logits[picks[0, 0]] = -np.inf
    chances = pick_probability(logits, np.array([2]))[0]
    seen = np.bincount(alike, minlength=len(chances)) / len(alike)
    # By Hoeffding, each frequency is off by this much with odds below 1 in a million.
    assert np.abs(seen - chances).max() < np.sqrt(7.3 / len(alike)) < 0.12
    assert chances.sum() == pytest.approx(1) and (chances[picks[0, 0]] == 0) == (picks[0, 0] not in alike)


def test_a_later_pointers_chances_allow_for_the_earlier_pick(scenario):
    picks = (
        scenario.engine.run(replace(scenario.batch(8000, 2.0), noise=scenario.gumbel(np.arange(8000))))
        .picks[:, 0]
        .numpy()
    )
    check_second_pointers_chances(rated(scenario), picks)


def test_a_later_interest_pointers_chances_allow_for_the_earlier_pick(demo, pair):
    interest = demo.explain(**pair).interest
    check_second_pointers_chances(
        interest, interest.repoint(np.array([2.0]), np.arange(40_000), interest.forced[None])[0][:, 0]
    )


def test_the_summary_says_only_what_the_stops_show(demo, pair, awkward):
    found = demo.explain(**pair).at(0).sweep(STOPS, 0, draws=0)
    cold = demo.explain(**pair).at(0).picks
    first = next(one for one in STOPS if (demo.explain(**pair, temperature=one).at(0).picks != cold).any())
    assert f"first change at T = {first:g} " in found.summary
    assert f"{found.scores.min():.2f} to {found.scores.max():.2f}" in found.summary
    assert "no pick changes" in demo.explain(**pair).at(0).sweep([0, 1e-9], 0, draws=0).summary
    assert "at every temperature" in awkward.explain("emoji", "long-item").at(0).sweep(STOPS, 0, draws=0).summary
