"""Two models side by side on one pair."""

import re

import numpy as np
import pytest

import mpcn
from mpcn.api.duel import Duel
from mpcn.guided.contribution import total
from mpcn.wording import signed
from tests.samples import SMALL, answered, asked


@pytest.fixture(scope="module")
def duel(demo, paper):
    return Duel([demo, paper], ["Ours", "Theirs"])


def test_the_shared_axes_hold_every_review_that_either_reads_once(duel, pair):
    drawn = duel.scene(**pair)
    for side, axis in enumerate(drawn["axes"]):
        read = [model.explain(**pair).chosen.evidence(side) for model in duel.models]
        assert len(axis) == len({*read[0], *read[1]})
        for model, evidence in enumerate(read):
            drawn_here = {line["places"][model]: line["name"] for line in axis if line["places"][model] >= 0}
            assert drawn_here == {place: review.label for place, review in enumerate(evidence)}
    assert any(-1 in line["places"] for line in drawn["axes"][0]), "only one of the two uses its held-out reviews"
    assert drawn["scenes"][0]["ledger"]["axis"] == drawn["scenes"][1]["ledger"]["axis"]


def test_the_sentence_gives_the_gap_its_largest_cause_and_the_shared_picks(duel):
    for pair, ratings in duel.disagreements():
        outputs = [model.explain(*pair).chosen for model in duel.models]
        said = duel.scene(*pair)["sentence"]
        gap = round(ratings[0], 2) - round(ratings[1], 2)
        assert said.startswith(f"Ours predicts {abs(gap):.2f}★ {'more' if gap > 0 else 'less'}")
        by_picks = [total(one.contributions, "pointed_review") for one in outputs]
        if (by_picks[0] - by_picks[1]) / gap > 0.75:
            assert f"the picked reviews add ({signed(by_picks[0])} against {signed(by_picks[1])})" in said
        ours, theirs = ([{pick.text for pick in side} for side in one.picked] for one in outputs)
        counts = [len(ours[side] & theirs[side]) or "none" for side in (0, 1)]
        shared = "both pick {} of the user's reviews and {} of the item's".format(*counts)
        assert ("no review is picked by both" if counts == ["none", "none"] else shared) in said


def test_a_model_agrees_with_itself(demo, pair):
    drawn = Duel([demo, demo], ["A", "B"]).scene(**pair)
    assert drawn["sentence"].startswith("They give about the same rating, and both pick 3 of the user's reviews and 3")
    assert "blank" not in " ".join(drawn["notes"])


def test_the_offered_pairs_are_those_with_the_largest_gaps(duel, demo, paper):
    tested = demo.split().query("split == 'test'")
    gaps = np.sort(np.abs(demo.predict(tested) - paper.predict(tested)))[::-1]
    np.testing.assert_allclose([np.ptp(found.ratings) for found in duel.disagreements()], gaps[:6], atol=1e-5)


def test_the_route_opens_on_guided_against_paper_and_refuses_another_split(pair, awkward_folder, monkeypatch):
    assert asked("comparison")["scene"]["labels"] == ["Demo: guided", "Demo: paper"]
    assert asked("comparison", model="demo", against="demo-tau2")["scene"]["labels"][1] == "Demo: guided, tau 2"
    monkeypatch.setenv("MPCN_MODELS", f'["{awkward_folder}"]')
    assert "different data or splits" in asked("comparison", model="demo", against="awkward")["fault"]
    assert "only this one" in asked("comparison", model="awkward")["fault"]


def test_the_figure_holds_both_models_with_the_pointers_that_are_shown(demo, paper, pair):
    drawn = answered("file", name="comparison.svg", model="demo", pointers="3-2", **pair).body.decode()
    for name, model in (("Demo: guided", demo), ("Demo: paper", paper)):
        assert f"{name} predicts {model.predict(**pair):.2f}" in drawn
    assert re.findall(r">Pointer (\d): ", drawn) == ["3", "3", "2", "2"]


def test_a_second_recipe_trained_on_a_models_reviews_can_be_compared_with_it(awkward_folder, awkward):
    second = mpcn.train(awkward_folder, recipe="paper", progress=False, epochs=1, pointers=2)
    assert second.config.dim == SMALL["dim"]
    assert second.data.split.fingerprint == awkward.data.split.fingerprint
    for pair in (("loner", "P001"), ("emoji", "emoji-item")):  # with an empty side
        assert Duel([awkward, second], ["A", "B"]).figure(*pair, ".svg", [2, 1]).startswith(b"<svg")
