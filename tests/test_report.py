"""The report must tell a faithful model from one that ignores its pointers."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace as changed

import mpcn
from mpcn import MPCNError
from mpcn.demo.build import train_planted
from mpcn.explain.parts import noticeable
from mpcn.intervals import Interval, interval
from mpcn.report import tables
from mpcn.report import verdict as verdicts
from mpcn.report.behaviour import Picks, relevance
from mpcn.report.records import Relevance, Replaced
from mpcn.report.verdict import build_report, probed
from mpcn.ui.verdict import _rating_measures
from tests.samples import SMALL


@pytest.fixture(scope="module")
def faithful():
    return train_planted({"epochs": 4, "split": "time"}, users=220, items=70)


def altered(model, change):
    network = copy.deepcopy(model.engine.network)
    change(network)
    return build_report(replace(model.engine, network=network))[0]


def beaten(report):
    return [row["Better than random"] for row in tables.erasure(report)]


def test_guided_finds_the_planted_truth(faithful):
    report = faithful.report
    assert report.mse["model"] < 0.6 * report.mse["bias"]
    for name, floor in (("item", 0.9), ("user", 0.8), ("word", 0.8)):
        assert report.planted[name].found > floor
    assert report.planted["item"].chance < 0.3
    assert report.verdict.meaningful
    assert beaten(report) == ["yes"] * 2


def test_a_model_that_ignores_its_pointers_is_found_out(faithful):
    def ignore(network):
        network.surprise_term.scale.zero_()
        for weights in (network.machine.linear, network.machine.factors):
            network.split(weights.data.t()).pointed.zero_()

    report = altered(faithful, ignore)
    assert report.faithfulness.pointers["random"].shift < 1e-6
    assert report.verdict.depends_on_pick.answer == "no"
    assert report.verdict.relevant_pick.answer == "yes"
    assert not report.verdict.meaningful
    assert report.verdict.headline.startswith("Do not read")


def test_a_model_that_ignores_text_beats_no_control(faithful):
    def ignore(network):
        network.machine.linear.data.zero_()
        network.machine.factors.data.zero_()
        network.surprise_term.scale[:] = network.taste_term.weight[:2] = 0  # these read text too

    report = altered(faithful, ignore)
    assert beaten(report) == ["no"] * 2
    assert report.verdict.text_matters.answer == "no"
    assert report.mse["model"] == pytest.approx(report.mse["without_text"], abs=1e-5)


def test_pointers_that_matter_but_pick_at_random_are_not_called_meaningful(faithful):
    engine = replace(faithful.engine, config=replace(faithful.engine.config, temperature=1e6))
    report = build_report(engine)[0]
    verdict = report.verdict
    # A random pick is above chance half of the time, and then the right answer is "unclear".
    assert all(side.over_random.low < 0 < side.over_random.high for side in report.relevance.values())
    assert verdict.depends_on_pick.answer == "yes" and verdict.relevant_pick.answer != "yes"
    assert not verdict.meaningful


@pytest.mark.parametrize(
    ("ratio", "low", "answer"), [(1.3, 0.01, "yes"), (1.3, -0.01, "unclear"), (1.01, 0.01, "no"), (0.7, -0.1, "no")]
)
def test_the_answer_on_relevance_agrees_with_the_ratio_that_it_quotes(demo, ratio, low, answer):
    found = Relevance(100, 0, {"pointer": ratio / 10, "random": 0.1}, Interval(0, low, 1), 0.5, Interval(0, low, 1))
    report = changed(demo.report, relevance={"user": found, "item": found})
    assert verdicts.verdict(report, (1, 5)).relevant_pick.answer == answer


def test_long_picks_among_meaningless_reviews_are_not_called_relevant():
    rng = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(300)])
    rows = [
        (user, item, rng.integers(1, 6), " ".join(rng.choice(words, rng.choice([5, 60]))))
        for user in range(100)
        for item in rng.choice(60, 10, replace=False)
    ]
    reviews = pd.DataFrame(rows, columns=["user", "item", "rating", "text"])
    model = mpcn.train(reviews, progress=False, **SMALL | {"epochs": 1})
    picks = Picks(model._engine, probed(model._engine.corpus))
    lengths = np.array([len(text) for text in model._engine.corpus.text.to_pylist()])
    picks.picks[:, :, 0] = picks.best(lengths[picks.evidence])
    found = relevance(picks)
    for side in found.values():
        assert side.cosine["pointer"] > 1.2 * side.cosine["random"]
        assert side.over_unrelated.low < 0 < side.over_random.low
    answer = verdicts.verdict(changed(model.report, relevance=found), (1, 5)).relevant_pick
    assert answer.answer == "unclear"
    assert "unrelated" in answer.text


def test_the_stored_errors_are_those_of_predict(demo):
    corpus, report = demo._engine.corpus, demo.report
    errors = demo.overview._held_out._engine.predict(corpus.pairs[corpus.judged]) - corpus.rating[corpus.judged]
    assert report.mse["model"] == pytest.approx(np.mean(errors**2), abs=1e-4)
    assert report.mae["model"] == pytest.approx(np.mean(np.abs(errors)), abs=1e-4)
    for side in report.relevance.values():
        assert side.cosine["oracle"] == max(side.cosine.values())


def test_the_relevance_table_shows_the_gains_that_the_verdict_rests_on(demo):
    found = demo.report.relevance
    user = changed(found["user"], over_random=Interval(0.2, 0.1, 0.3), over_unrelated=Interval(0.01, -0.02, 0.04))
    item = changed(found["item"], over_random=None, over_unrelated=None)
    report = changed(demo.report, relevance={"user": user, "item": item})
    assert [list(row.values())[1:] for row in tables.relevance(report) if "gain" in row["Pick"]] == [
        ["+0.200 (+0.100 to +0.300)", "–"],
        ["+0.010 (−0.020 to +0.040)", "–"],
    ]


def test_sides_without_a_choice_are_skipped(awkward):
    engine = awkward._engine
    picks = Picks(engine, engine.corpus.written_by(engine.corpus.id_indexes[0].row("loner")))
    assert picks.choice.tolist() == [[False, True]]


def test_the_bootstrap_interval_is_about_two_standard_errors_wide():
    values = np.random.default_rng(0).normal(1, 2, 1600)
    found = interval(values)
    assert found.high - found.low == pytest.approx(2 * 1.96 * 2 / 40, rel=0.1)


def test_only_models_of_one_split_are_compared(demo, paper, awkward):
    found = demo.evaluate(paper)["against"]
    assert found["mse_difference"]["mean"] == pytest.approx(found["mse"][0] - found["mse"][1])
    with pytest.raises(MPCNError, match="different data or splits"):
        demo.evaluate(awkward)


@pytest.fixture(scope="module")
def errors(experiment):
    """Each test review's error, and how many training reviews its user and its item have."""
    split = experiment.split()
    train, test = split[split.split == "train"], split[split.split == "test"]
    counts = {side: test[side].map(train[side].value_counts()).fillna(0) for side in ("user", "item")}
    return pd.DataFrame(counts | {"error": experiment.predict(test.user, test.item) - test.rating})


def test_a_new_reports_errors_are_those_of_predict(awkward, errors):
    report, mse = awkward.evaluate(), np.mean(errors.error**2)
    found = [report[name]["model"] for name in ("mse", "rmse", "mae")]
    assert found == pytest.approx([mse, mse**0.5, errors.error.abs().mean()], abs=1e-5)


@pytest.mark.parametrize("side", ["user", "item"])
def test_errors_by_reviews_are_grouped_by_that_sides_training_reviews(awkward, errors, side):
    groups = awkward.errors(f"{side}_reviews")
    assert groups["pairs"].sum() == len(errors)
    for group in groups.itertuples():
        ends = group.group.split(" to ")
        inside = errors.error[errors[side].between(float(ends[0]), float(ends[-1]))]
        assert (group.pairs, group.mse) == pytest.approx((len(inside), np.mean(inside**2)), abs=1e-5)


def test_habits_count_the_cells_that_the_pointers_take(paper):
    picks = Picks(paper._engine, verdicts.probed(paper._engine.corpus))
    cells = [list(map(tuple, one.T)) for one in picks.picks[picks.choice.all(1)]]
    distinct = np.array([len(set(own)) for own in cells])
    shares_one_side = [any((a[0] == b[0]) != (a[1] == b[1]) for a in own for b in own) for own in cells]
    habits = paper.report.habits
    found = habits.all_unique, habits.one_repeated, habits.all_same, habits.one_with_many
    assert found == pytest.approx([*(np.mean(distinct == count) for count in (3, 2, 1)), np.mean(shares_one_side)])
    assert min(found) > 0


@pytest.mark.parametrize(
    ("pairs", "gap", "answer"),
    [
        (30, Interval(-0.2, -0.3, -0.1), "yes"),
        (29, Interval(-0.2, -0.3, -0.1), "unclear"),
        (500, Interval(-0.2, -0.5, 0.01), "unclear"),
        (500, Interval(0.2, -0.01, 0.5), "unclear"),
        (500, Interval(0.2, 0.1, 0.3), "no"),
    ],
)
def test_the_baseline_is_beaten_only_when_the_whole_interval_says_so(demo, pairs, gap, answer):
    report = changed(demo.report, pairs=pairs, mse_difference={"bias": gap})
    assert verdicts.verdict(report, (1, 5)).beats_baseline.answer == answer


@pytest.mark.parametrize(
    ("shift", "low", "scale", "meaningful"),
    [
        (0.06, 0.01, (1, 5), True),
        (0.06, -0.01, (1, 5), False),
        (0.04, 0.01, (1, 5), False),
        (0.06, 0.01, (0, 10), False),
    ],
)
def test_meaningful_pointers_move_the_rating_and_clearly_lower_the_error(demo, shift, low, scale, meaningful):
    random = Replaced(shift, Interval(0.1, low, 0.2))
    report = changed(demo.report, faithfulness=changed(demo.report.faithfulness, pointers={"random": random}))
    found = verdicts.verdict(report, scale)
    assert found.relevant_pick.answer == "yes" and found.meaningful == meaningful


@pytest.mark.parametrize(("scale", "yes"), [((1, 5), True), ((1, 500), False)])
def test_the_first_dot_of_an_answer_stands_on_the_side_that_the_answer_says(demo, scale, yes):
    measures, said = _rating_measures(demo.report, noticeable(scale)), verdicts.verdict(demo.report, scale)
    for field in ("depends_on_pick", "text_matters"):
        assert (measures[field][0].gap.mean > 0) == (getattr(said, field).answer == "yes") == yes


@pytest.mark.parametrize(
    ("ratio", "gain", "corrected"),
    [(1.5, 0.01, 0.01), (1.5, 0.01, -0.01), (1.5, -0.01, 0.01), (1.02, 0.01, 0.01)],
)
def test_the_relevance_verdict_is_yes_just_when_every_bar_of_its_picture_passes(demo, ratio, gain, corrected):
    user = changed(
        demo.report.relevance["user"],
        cosine={"pointer": 0.1 * ratio, "random": 0.1},
        over_random=Interval(0.02, gain, 0.03),
        over_unrelated=Interval(0.02, corrected, 0.03),
    )
    report = changed(demo.report, relevance=demo.report.relevance | {"user": user})
    bars = _rating_measures(report, 0.05)["relevant_pick"]
    says_yes = verdicts.verdict(report, demo.scale).relevant_pick.answer == "yes"
    assert says_yes == all(bar.gap.low > 0 for bar in bars) == ((ratio, gain, corrected) == (1.5, 0.01, 0.01))
