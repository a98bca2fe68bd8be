"""The errors of groups of test pairs."""

import json

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from mpcn.research.groups import standing_out
from mpcn.view.groups import group_bars
from tests.samples import ROOT, SMALL, reviews

GENRES = ["Drama", "Drama|Comedy", "drama, <b>Noir</b>", ""]


@pytest.fixture(scope="module")
def catalogue():
    items = sorted(set(reviews()["item"]))
    numbers = np.arange(len(items))
    return pd.DataFrame(
        {
            "item": items,
            "genres": np.resize(GENRES, len(items)),
            "price": [f"${3 * number}.50" for number in numbers],
            "weight": np.resize(["10 g", "10 kg"], len(items)),
        }
    ).set_index("item", drop=False)


@pytest.fixture(scope="module")
def folder(catalogue, tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups") / "model"
    mpcn.train(reviews(), out=folder, items=catalogue, interest=False, progress=False, **SMALL)
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return mpcn.load(folder)


@pytest.fixture(scope="module")
def tested(model, catalogue):
    """A row for each test pair, from the documented calls alone."""
    found = model.probe(progress=False).join(catalogue.drop(columns="item"), on="item")
    return found.assign(loss=found["test_error"] ** 2)


def test_a_cell_with_several_values_counts_in_each(model, tested):
    found = model.errors(by="Genres").set_index("group")
    cells = tested["genres"].str.lower()
    members = {name: cells.str.contains(name.lower()) for name in ("Drama", "Comedy", "<b>Noir</b>")}
    members["(none)"] = cells == ""
    assert set(found.index) == set(members)
    for name, inside in members.items():
        expected = inside.sum(), tested["loss"][inside].mean(), tested["test_error"][inside].mean()
        assert tuple(found.loc[name, ["pairs", "mse", "signed_error"]]) == pytest.approx(expected, abs=1e-5)


def test_numbers_are_cut_into_ranges_unless_their_units_differ(model, tested):
    found = model.errors("price")
    prices = tested["price"].str[1:].astype(float)
    assert len(found) == 4 and found["pairs"].sum() == len(tested)
    for group in found.itertuples():
        low, high = map(float, group.group.split(" to "))
        assert group.mse == pytest.approx(tested["loss"][prices.between(low, high)].mean(), abs=1e-5)
    assert set(model.errors("weight")["group"]) == {"10 g", "10 kg"}


@pytest.mark.parametrize("by", ["user_length", "item_length", "item_age", "rating"])
def test_our_own_groups_follow_the_split(model, tested, by):
    split = model.split()
    training = split[split["split"] == "train"]
    test = split[split["split"] == "test"].merge(tested[["user", "item", "loss"]])
    times = pd.to_datetime(split["time"])
    lengths = training["text"].str.len()
    values = {
        "user_length": test["user"].map(lengths.groupby(training["user"]).mean().round()),
        "item_length": test["item"].map(lengths.groupby(training["item"]).mean().round()),
        "item_age": (pd.to_datetime(test["time"]) - test["item"].map(times.groupby(split["item"]).min())).dt.days,
        "rating": test["rating"],
    }[by]
    found = model.errors(by)
    assert found["pairs"].sum() == len(test) and len(found) > 1
    for group in found.itertuples():
        ends = group.group.split(" to ")
        inside = values.isna() if group.group == "(none)" else values.between(float(ends[0]), float(ends[-1]))
        assert (group.pairs, group.mse) == pytest.approx((inside.sum(), test["loss"][inside].mean()), abs=1e-5)


def test_all_pairs_together_have_the_reports_figures(model):
    every, report = model.groups.of("All"), model.report
    gap = report.mse_difference["bias"]
    found = [every[name] for name in ("mse", "baseline", "difference", "low", "high")]
    assert found == pytest.approx([report.mse["model"], report.mse["bias"], gap.mean, gap.low, gap.high])


def test_what_the_picks_add_is_their_rows_of_the_sum(experiment):
    corpus = experiment._engine.corpus
    sums = [
        sum(row.value for row in experiment.explain(*corpus.ids(review)).contributions if row.kind == "pointed_review")
        for review in corpus.judged[:20]
    ]
    found = experiment.groups.of("Some", np.arange(20))
    assert (found["picks_add"], found["picks_size"]) == pytest.approx((np.mean(sums), np.abs(sums).mean()), abs=1e-5)
    assert found["picks_size"] > 0


def test_a_small_group_says_so_and_has_no_interval(demo):
    small, enough = (demo.groups.of("Some", np.arange(count)) for count in (29, 30))
    assert np.isnan(small["low"]) and small["note"] == "too few to say"
    assert enough["low"] < enough["difference"] < enough["high"] and not enough["note"]


def test_chance_is_seldom_called_a_finding_and_a_real_gap_is():
    rng = np.random.default_rng(0)
    groups = list(np.arange(1200).reshape(40, 30))
    alarms = sum(standing_out(rng.normal(size=1200) ** 2, groups).any() for _ in range(60))
    assert alarms <= 10  # 3 are expected, and more than 10 come once in 5,000; uncorrected tests would give about 50
    losses = rng.normal(size=1200) ** 2
    losses[groups[7]] *= 4
    assert np.flatnonzero(standing_out(losses, groups)).tolist() == [7]


def test_the_verdict_quotes_the_group_that_differs_most(demo):
    found = demo.errors("rating")
    furthest = found.loc[(found["mse"] - demo.report.mse["model"])[found["stands_out"]].abs().idxmax()]
    assert f"“{furthest['group']}” differs most, with an MSE of {furthest['mse']:.3f}" in found.attrs["verdict"]


def test_a_removed_user_leaves_the_groups(folder, model, tested, tmp_path):
    mpcn.update(folder, remove_users=[tested["user"][0]], out=tmp_path / "less", progress=False)
    found = mpcn.load(tmp_path / "less").errors("weight")
    assert (found["pairs"] * found["mse"]).sum() == pytest.approx(tested["loss"][1:].sum(), abs=1e-4)


def test_an_older_model_has_groups_without_what_it_never_stored():
    old = mpcn.load(ROOT / "tests" / "format_1" / "guided")
    found = old.errors("rating")
    assert np.average(found["mse"], weights=found["pairs"]) == pytest.approx(old.report.mse["model"])
    assert found["picks_add"].isna().all()


def test_the_picture_keeps_a_name_as_text_and_draws_each_bar_to_scale(model):
    groups = model.errors("genres").to_dict("records")
    drawn = str(group_bars(model.groups.of("All"), groups))
    assert "&lt;b&gt;Noir" in drawn
    largest = max(max(group["mse"], group["baseline"]) for group in groups)
    assert f'width: {0.8 * groups[0]["mse"] / largest:.1%}; background: #7a68dd"></i>{groups[0]["mse"]:.3f}' in drawn


def test_the_command_prints_the_same_groups(folder, model, capsys):
    assert main(["evaluate", str(folder), "--by", "genres", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [group["mse"] for group in printed["groups"]] == pytest.approx(list(model.errors("genres")["mse"]))
    assert main(["evaluate", str(folder), "--by", "genres"]) == 0
    assert printed["verdict"] in capsys.readouterr().out
    assert main(["evaluate", str(folder), "--by", "colour"]) == 1
    assert "'genres'" in capsys.readouterr().err
