from dataclasses import replace

import numpy as np
import pytest

from mpcn.explain.scenario import Scenario
from mpcn.explain.temperature import Sweep
from mpcn.explain.temperature_scene import STOPS, sentence, temperature_scene
from tests.samples import asked, open_logits, pick_chances, random_engine, rated


@pytest.fixture(params=["guided", "paper", "authors"])
def scenario(request):
    engine = random_engine(recipe=request.param)
    return Scenario(engine, *engine.corpus.ids(200))


def test_sampled_picks_follow_the_softmax(scenario):
    output = rated(scenario)
    found = output.sweep([0, 0.05, 1, 20], 0, draws=3000)
    for side in (0, 1):
        chances = pick_chances(output.logits(side), found.temperatures)
        frequency = (found.sampled_picks[:, :, side, 0, None] == np.arange(chances.shape[1])).mean(1)
        # By Hoeffding, one of these 48 frequencies is off by 0.05 with odds below 1 in 10,000.
        assert np.abs(frequency - chances).max() < 0.05


def test_the_first_row_of_each_side_is_a_pick_at_zero(scenario):
    output = rated(scenario)
    cold = output.sweep([0], 0, draws=0).picks[0]
    for side, order in enumerate(temperature_scene(output, "", [])["orders"]):
        assert order[0] in cold[side]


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


@pytest.mark.parametrize("force", [None, {1: (2, 0)}])
def test_every_line_and_score_of_the_picture_is_the_models_own_pass(scenario, force):
    drawn = temperature_scene(rated(scenario, force, 0.123, 2), "", [7.5, 1e-4, 1e6])
    assert {0.123, 7.5, 1e-4, 1e6, *STOPS} == {run["temperature"] for run in drawn["runs"]}
    for run, score in zip(drawn["runs"], drawn["scores"], strict=True):
        expected = rated(scenario, force, run["temperature"], 2)
        assert (run["picks"] == expected.picks).all()
        assert score == pytest.approx(expected.score, abs=1e-5)
    assert (drawn["edges"][:-1] < drawn["places"]).all() and (drawn["places"] < drawn["edges"][1:]).all()


def test_redrawing_the_noise_moves_the_lines_and_nothing_else(scenario):
    first, second = (temperature_scene(rated(scenario, draw=draw), "") for draw in (0, 7))
    assert str(first["runs"]) != str(second["runs"])
    for part in ("chances", "orders", "sentence", "dots", "axis"):
        np.testing.assert_equal(first[part], second[part])


def test_a_shade_is_the_chance_that_some_pointer_picks_the_review(scenario):
    output = rated(scenario)
    drawn = temperature_scene(output, "")
    temperatures = [run["temperature"] for run in drawn["runs"]]
    for side, shades in enumerate(drawn["chances"]):
        if not output.replacement:
            np.testing.assert_allclose(shades.sum(0), 3)
            continue
        missed = [1 - pick_chances(open_logits(output, side, pointer), temperatures) for pointer in range(3)]
        # Four standard errors of 200 draws.
        assert np.abs(shades.T - (1 - np.prod(missed, 0))).max() < 0.14


def test_the_dots_hold_every_draw_at_its_score(scenario):
    output = rated(scenario)
    stops, scores, shares = np.array(temperature_scene(output, "")["dots"]).T
    np.testing.assert_allclose(np.bincount(stops.astype(int), shares), 1)
    sampled = output.sweep(STOPS).sampled_scores
    np.testing.assert_allclose(np.bincount(stops.astype(int), shares * scores), sampled.mean(1), atol=1e-3)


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
    logits = open_logits(output, 0, 1)
    if not output.replacement:
        logits[picks[0, 0]] = -np.inf
    chances = pick_chances(logits, [2])[0]
    seen = np.bincount(alike, minlength=len(chances)) / len(alike)
    # By Hoeffding, each frequency is off by this much with odds below 1 in a million.
    assert np.abs(seen - chances).max() < np.sqrt(7.3 / len(alike)) < 0.12
    assert chances.sum() == pytest.approx(1) and (chances[picks[0, 0]] == 0) == (picks[0, 0] not in alike)


def test_a_later_pointers_chances_allow_for_the_earlier_pick(scenario):
    picks = (
        scenario.engine.run(replace(scenario.batch(2.0).repeated(8000), noise=scenario.gumbel(np.arange(8000))))
        .picks[:, 0]
        .numpy()
    )
    check_second_pointers_chances(rated(scenario), picks)


def test_a_later_interest_pointers_chances_allow_for_the_earlier_pick(demo, pair):
    interest = demo.explain(**pair).interest
    check_second_pointers_chances(
        interest, interest.repoint(np.array([2.0]), np.arange(40_000), interest.forced[None])[0][:, 0]
    )


def swept_with_a_cliff(temperatures, lost_from, by):
    """From that temperature on, half of the draws lose the user's first review, and their score moves `by` that."""
    heat = np.array(temperatures, float)
    lost = (heat[:, None] >= lost_from) & (np.arange(200) % 2 == 0)
    picks = np.tile([0, 1, 2], (len(heat), 200, 2, 1))
    picks[:, :, 0, 0] = np.where(lost, 3, 0)
    scores = 3 + by * lost
    return Sweep(heat, picks[:, 1], scores[:, 1], picks, scores)


LOSING = "the pointers can lose {}, and then it is about"


@pytest.mark.parametrize(
    ("lost_from", "by", "expected"),
    [
        (5, 1.5, f"Up to T = 1 the rating stays near 3.00★; beyond that, {LOSING} 4.50★."),
        (0.02, -1, f"The rating is 3.00★ only without noise: with even a little, {LOSING} 2.00★."),
        (5, 0.01, "The picks change as T rises, but it hardly matters: the rating stays near 3.00★ up to T = 100."),
        (1000, 1, "No pick changes with the temperature, so the rating stays at 3.00★."),
    ],
)
def test_the_sentence_says_where_the_score_moves_and_why(demo, pair, lost_from, by, expected):
    output = demo.explain(**pair).chosen
    said = sentence(output, swept_with_a_cliff([0, 0.02, 1, 5, 100], lost_from, by))
    assert said == expected.format(f"the review of {output.evidence(0)[0].label}")


def test_the_route_marks_the_links_temperatures_and_passes_over_bad_ones(pair):
    answer = asked("temperatures", model="demo", temperatures="5_0_7.5", **pair)
    assert answer["scene"]["marked"] == [0, 5, 7.5]
    for bad in ("1_x", "-1", "nan", "1_2_3_4_5_6_7", ""):
        answer = asked("temperatures", model="demo", temperatures=bad, **pair)
        assert answer["scene"]["marked"] == [] and "temperatures" not in answer["link"]


@pytest.mark.parametrize("name", ["temperatures", "interest-temperatures"])
def test_the_figure_names_its_draw_and_every_review(demo, pair, tmp_path, name):
    output = "interest" if "-" in name else "rating"
    explanation = demo.explain(**pair, draw=3, output=output)
    explanation.save_figure(name, tmp_path / "figure.svg")
    drawn = (tmp_path / "figure.svg").read_text("utf-8")
    assert "draw 3 of the noise" in drawn and "log scale" in drawn
    for side in range(len(explanation.chosen.picks)):
        assert all(review.label in drawn for review in explanation.chosen.evidence(side))
