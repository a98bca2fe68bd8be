"""What the picture writes: its sum, its sentences and its examples all agree with the pass that made the score."""

import re

import numpy as np
import pytest

from mpcn.cli import main
from mpcn.explain.contributions import by_words
from mpcn.explain.ledger import ledger
from mpcn.explain.parts import noticeable
from mpcn.explain.scenario import Scenario
from mpcn.guided.contribution import total
from mpcn.guided.surprise import by_stars
from tests.samples import random_engine, rated


def number(written):
    return float(written.replace("−", "-"))


@pytest.fixture(scope="module")
def ratings(demo, paper):
    """Of the demos, and of an untrained model in which every term pulls its own way."""
    found = [model.explain(*demo._engine.corpus.ids(row)).at(0) for model in (demo, paper) for row in range(0, 300, 10)]
    engine = random_engine(pointers=5)
    return found + [rated(Scenario(engine, *engine.corpus.ids(row))) for row in range(0, 380, 5)]


@pytest.fixture(scope="module")
def interests(demo):
    users = demo.users[:10]
    return [
        demo.explain(user, item).outputs[by] for user in users for item in demo.items[:4] for by in demo.outputs[1:]
    ]


def test_the_sum_adds_up_as_written_with_no_zero_and_no_large_cause_in_the_rest(ratings, interests):
    for output in ratings + interests:
        found = ledger(output)
        values = [number(row["value"]) for row in found["rows"]]
        assert number(found["start"] or "0") + sum(values) == pytest.approx(round(output.score, 2))
        assert all(values) and len(values) <= 8
        rest = [abs(one["value"]) for row in found["rows"] if row["rest"] for one in row["sources"]]
        for row in (row for row in found["rows"] if not row["rest"]):
            sizes = [abs(one["value"]) for one in row["sources"]]
            assert number(row["value"]) == round(sum(one["value"] for one in row["sources"]), 2)
            assert max(abs(number(row["value"])), *sizes) >= max(rest, default=0) - 0.005


def test_the_baseline_equals_its_parts(ratings):
    with_offsets = [one for one in ratings if one.config.offsets]
    assert with_offsets
    for output in with_offsets:
        assert output.baseline == pytest.approx(sum(row.value for row in output.contributions[:3]))


def test_a_review_is_quoted_or_named_only_if_it_moves_the_rating_the_way_that_is_said(ratings):
    quoted = named = 0
    for output in ratings:
        reason, least = output.reasoning, noticeable(output.scale)
        cell = reason.cell(output.evidence(0), output.evidence(1))
        for side, quote in enumerate(reason.quotes):
            if quote:
                quoted += 1
                way = 1 if "favour it" in reason.text else -1
                rows = output.rows_of(side, cell[side])
                assert way * by_words(rows) >= least and way * rows[0].value >= least
        if reason.review:
            named += 1
            way = 1 if "above what we expected" in reason.text else -1
            (row,) = output.rows_of(0, cell[0])
            assert way * by_stars(row) >= least and way * row.value >= least
    assert quoted > 20 and named > 3


def test_the_pictures_sentence_gives_the_causes_of_the_reason(ratings):
    for output in ratings:
        told, reason = output.onlookers_reason, output.reasoning
        assert (told.because, told.review, told.quotes) == (reason.because, reason.review, reason.quotes)
        assert f"{output.score:.2f}★" in told.text and not re.search(r"\byour?\b", told.text, re.IGNORECASE)


def test_a_list_reason_leads_with_no_trifle(interests):
    with_cause = [one for one in interests if one.reasoning.because]
    assert len(with_cause) > 10
    for output in with_cause:
        assert abs(total(output.contributions, output.reasoning.because)) >= noticeable(output.scale)


def test_a_figure_of_words_that_move_nothing_says_so_and_shows_what_does(interests, demo, tmp_path):
    def worth(output):
        return abs(output.rows_of(0, output.picks[0, 0])[0].value)

    idle = min(interests, key=worth)
    assert worth(idle) < 0.005
    demo.explain(*idle.scenario.ids).save_figure(f"{idle.about.name}-words", tmp_path / "words.svg")
    saved = (tmp_path / "words.svg").read_text("utf-8")
    assert "No word of the pointed review moves" in saved and saved.count(">+0.00<") <= 1


def test_each_example_teaches_its_lesson(demo):
    found = {lesson: demo.explain(*pair) for lesson, pair in demo.examples.chosen}
    assert len({(one.user, one.item) for one in found.values()}) == len(found) >= 4

    rows = found["The picks decide"].contributions
    others = [abs(row.value) for row in rows if row.kind not in ("average", "pointed_review")]
    assert abs(total(rows, "pointed_review")) > max(others)
    assert demo.examples.standing(found["A typical pair"].at(0)).startswith("A typical pair")
    wrong = found["The model is most wrong"]
    assert abs(wrong.rating - wrong.true_rating) > demo.probe(progress=False)["error"].abs().quantile(0.99)
    second, first = np.sort(found["The first pick is a toss-up"].at(0).logits(0))[-2:]
    assert first - second < 0.1


def test_most_pairs_are_called_typical_and_lie_in_the_stated_range(demo):
    outputs = [demo.explain(*demo._engine.corpus.ids(row)).at(0) for row in demo._engine.corpus.judged[:100]]
    said = [demo.examples.standing(output) for output in outputs]
    low, high = map(float, re.search(r"between ([\d.]+) and ([\d.]+)★ .* 8 pairs of 10", said[0]).groups())
    moves = np.abs([total(output.contributions, "pointed_review") for output in outputs])
    typical = np.array([line.startswith("A typical") for line in said])
    assert 70 <= typical.sum() <= 90
    assert low - 0.005 <= moves[typical].min() and moves[typical].max() <= high + 0.005


@pytest.mark.parametrize("output", ["interest", "personal"])
def test_a_list_entry_is_explained_by_the_score_that_placed_it(demo, pair, output, capsys, tmp_path):
    entry = demo.recommend(pair["user"], 3, by=output)[2]
    assert demo.explain(pair["user"], entry.item).outputs[output].score == pytest.approx(entry.score, abs=1e-5)
    command = ["explain", "demo", "--user", pair["user"], "--item", entry.item, "--output", output]
    assert main([*command, "--brief"]) == 0 and capsys.readouterr().out == entry.reason + "\n"
    assert main([*command, "--figure", "waterfall", "--out", str(tmp_path / "sum.svg")]) == 0
    assert f">+{entry.score:.2f}<" in (tmp_path / "sum.svg").read_text("utf-8")
