"""One quantity has one value: in the view's data, in the waterfall and in the pass that made the score."""

import json

import numpy as np
import pytest

from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import Detail, opening_pointer, scene
from mpcn.view import encoded
from mpcn.wording import signed
from tests.samples import random_engine, rated


def drawn(output):
    return json.loads(encoded({"scene": scene(output, "", Detail(True, True))}))["scene"]


@pytest.fixture(scope="module")
def explanations(demo):
    return [demo.explain(*demo._engine.corpus.ids(review)) for review in demo._engine.corpus.judged[:25]]


def test_a_quoted_review_is_on_the_card_of_the_pointer_that_opens(explanations):
    outputs = [output for one in explanations for output in one.outputs.values() if output.reasoning.item_quote]
    assert {output.about.name for output in outputs} == {"rating", "interest", "personal"}
    for output in outputs:
        for quote, review in zip(
            output.reasoning.quotes, output.pointers[opening_pointer(output)].reviews, strict=True
        ):
            assert not quote or quote.review.text == review.text


DRAWN = "Text match", "Similar item"


def test_shared_words_add_up_to_their_cell_and_cells_to_their_row(explanations):
    for found in (drawn(one.interest) for one in explanations):
        rows, columns = ([review["text"]["weights"] for review in side] for side in found["reviews"])
        cells = [[sum(row[word] * column.get(word, 0) for word in row) for column in columns] for row in rows]
        np.testing.assert_allclose(cells, found["heads"][0]["cells"], atol=1e-5)
        np.testing.assert_allclose(np.sum(cells, 1), np.add(*map(found["heads"][0]["terms"][0].get, DRAWN)), atol=1e-4)


def test_a_words_stars_are_the_same_on_its_card_and_in_the_waterfall(explanations, paper, pair):
    for output in (*explanations[:8], paper.explain(**pair)):
        found = drawn(output.at(0))
        for row, step in zip(output.contributions, found["waterfall"]["steps"], strict=False):
            if row.kind == "pointed_review":
                side, place = (0, row.row) if row.column is None else (1, row.column)
                totals = {}
                stars = found["shadings"]["contribution"]["values"][f"{side}-{place}"]
                for word, value in zip(found["reviews"][side][place]["text"]["pieces"][1::2], stars, strict=True):
                    totals[word.lower()] = totals.get(word.lower(), 0) + value
                words = {part["label"].lower(): part["value"] for part in step["parts"]["steps"]}
                assert {word: signed(totals[word]) for word in words.keys() & totals.keys()}.items() <= words.items()
                assert step["parts"]["steps"][-1]["value"] == step["value"]


@pytest.mark.parametrize("recipe", ["guided", "paper", "authors"])
def test_each_pointers_map_picks_and_effects_are_its_own_even_with_few_reviews(recipe):
    engine = random_engine(recipe=recipe, pointers=4)
    for pair in (engine.corpus.ids(200), ("loner", "P001"), ("loner", "rare"), ("loner", "pair")):
        explanation = rated(scenario := Scenario(engine, *pair))
        found = drawn(explanation)
        assert found["run"]["picks"] == explanation.picks.tolist()
        for side, reviews in enumerate(found["reviews"]):
            assert ["".join(one["text"]["pieces"]) + one["text"]["unread"] for one in reviews] == [
                one.text for one in explanation.evidence(side)
            ]
        for pointer in range(4 if explanation.affinity.size else 0):
            np.testing.assert_allclose(
                found["heads"][pointer % len(found["heads"])]["cells"], explanation.at(pointer).affinity
            )
            assert found["effects"][pointer][-1][0] == pytest.approx(
                rated(scenario, {pointer: (len(explanation.affinity) - 1, 0)}).score, abs=1e-5
            )


@pytest.mark.parametrize("name", ["rating", "interest"])
@pytest.mark.parametrize("temperature", [0, 0.3, 1, 5, 100])
def test_the_first_pick_is_the_highest_bar_with_its_noise(demo, pair, name, temperature):
    found = drawn(demo.explain(**pair, draw=3, temperature=temperature, output=name).outputs[name])
    for side, terms in enumerate(found["heads"][0]["terms"]):
        closed = [review["closed"] for review in found["reviews"][side]]
        logits, noise = np.where(closed, -np.inf, np.sum(list(terms.values()), 0)), np.array(found["gumbel"][side][0])
        assert np.argmax(logits + temperature * noise) == found["run"]["picks"][side][0]


def test_the_first_part_of_a_scene_has_only_the_picked_texts_and_agrees_with_the_whole(demo, pair):
    for output in demo.explain(**pair).outputs.values():
        first, whole = json.loads(encoded(scene(output, ""))), drawn(output)
        for side, reviews in enumerate(first["reviews"]):
            having = {place for place, review in enumerate(reviews) if review["text"]}
            assert having == {cell[side] for cell in first["run"]["cells"]}
        assert all(first[part] == whole[part] for part in ("answer", "ledger", "heads", "score"))
        assert len(json.dumps(first)) < len(json.dumps(whole)) / 2
