"""The command line and the Python calls, as the docs give them."""

import csv
import html
import json
import subprocess
import sys

import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from tests.samples import MARKUP, ROOT, reviews


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews().to_csv("reviews.csv", index=False)

    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call


def printed_json(run, *arguments):
    status, output, _ = run(*arguments, "--json")
    assert status == 0
    return json.loads(output)


def test_inspect_accounts_for_every_row(run):
    pd.concat([reviews(), reviews().head(2), reviews().head(1).assign(rating="good")]).to_csv(
        "reviews.csv", index=False
    )
    found = printed_json(run, "inspect", "reviews.csv", "--max-tokens", 10)
    assert found["rows_read"] == found["rows_kept"] + sum(found["dropped"].values()) == len(reviews()) + 3
    assert (found["users"], found["columns"]["text"]) == (41, "text")
    assert found["token_limit"]["reviews_cut"] > 0.9
    assert "rating is not a number" in run("inspect", "reviews.csv")[1]


def test_train_shows_progress_on_stderr_and_the_baselines_beside_the_model(run):
    flags = "--recipe paper --split random --seed 1 --split-seed 2 --epochs 1 --patience 1 --pointers 2 --tau 1 --dim 6"
    flags += " --max-reviews 4 --max-tokens 20 --batch-size 64 --device cpu --min-reviews 2 --review-sum"
    status, output, errors = run("train", "reviews.csv", "--out", "model", *flags.split())
    assert status == 0 and "Epoch 1" in errors and "Bias baseline" in output and "Mean baseline" in output
    assert set(printed_json(run, "evaluate", "model")["mse"]) >= {"model", "mean", "bias"}
    assert len(printed_json(run, "explain", "model", "--user", reviews().user[0], "--item", "P001")["pointers"]) == 2


def test_explain_prints_json_text_or_a_page(run, awkward_folder, awkward, tmp_path):
    pair = ["explain", awkward_folder, "--user", "loner", "--item", "P001"]
    found = printed_json(run, *pair)
    assert found["rating"] == pytest.approx(awkward.predict("loner", "P001"), abs=1e-5)
    assert sum(row["stars"] for row in found["contributions"]) == pytest.approx(found["rating"], abs=1e-4)
    assert found["pointers"][0]["user_review"] is None
    assert set(found["pointers"][0]["item_review"]) >= {"user", "item", "text"}
    assert run(*pair, "--html", "page.html")[0] == 0
    assert found["caveats"][0] in html.unescape((tmp_path / "page.html").read_text("utf-8"))
    output = run("explain", awkward_folder, "--user", "markup", "--item", "formula-item")[1]
    assert MARKUP in output and "\x1b" not in output


def test_predict_keeps_the_order_and_warns_of_unknown_ids(run, demo, tmp_path):
    pairs = [[demo.users[9], "P009"], ["007", "P001"], [demo.users[1], "P002"], [demo.users[9], "P009"]]
    pd.DataFrame(pairs, columns=["User", "Item"]).to_csv("pairs.csv", index=False, sep=";")
    status, _, errors = run("predict", "demo", "pairs.csv", "--out", "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert status == 0 and "1 of 4 user ids, such as '007'" in errors
    assert header == ["user", "item", "prediction"] and [row[:2] for row in rows] == pairs
    assert float(rows[2][2]) == pytest.approx(demo.predict(*pairs[2]), abs=1e-5)


def test_recommend_and_evaluate(run, demo):
    found = printed_json(run, "recommend", "demo", "--user", demo.users[0], "--top", 3)
    assert [one["item"] for one in found] == [one.item for one in demo.recommend(demo.users[0], 3)]
    assert found[0]["reason"] in run("recommend", "demo", "--user", demo.users[0])[1]
    output = run("evaluate", "demo", "--against", "demo-paper")[1]
    assert demo.evaluate()["verdict"]["headline"] in output and "This model  The other" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate nowhere", "no model folder"),
        ("app nowhere", "no model folder"),
        ("inspect nothing.csv", "nothing.csv"),
        ("train reviews.csv --out .", "not a model"),
        ("train reviews.csv --out reviews.csv/model", "Cannot write"),
        ("train reviews.csv --out m --split time --split-col x", "only one"),
        ("train reviews.csv --out m --text-col words", "words"),
        ("explain demo --user nobody --item P001", "no user with the id 'nobody'"),
        ("recommend demo --user calm_otter --top 0", "--top"),
        ("predict demo reviews.csv --out reviews.csv", "would be lost"),
        ("explain demo --user calm_otter --item P001 --html no/folder.html", "Cannot write"),
        ("download ../secret", "not a category"),
    ],
)
def test_a_failure_is_one_message_on_stderr(run, arguments, message):
    status, output, errors = run(*arguments.split())
    assert status == 1 and not output and "Traceback" not in errors
    assert errors.count("mpcn: ") == 1 and message in errors.splitlines()[-1]


def test_predict_takes_ids_lists_and_frames(demo):
    user, items = demo.users[0], demo.items[:3]
    ratings = demo.predict(user, items)
    assert isinstance(demo.predict(user, items[0]), float)
    assert ratings.tolist() == demo.predict(pd.DataFrame({"user": user, "item": items})).tolist()
    assert demo.predict([], []).shape == (0,)
    with pytest.raises(mpcn.MPCNError, match="as many of each"):
        demo.predict([user, user], items)


def test_the_public_names_import_without_streamlit_or_slow_libraries_that_few_calls_need():
    assert dir(mpcn) == [
        "Edit",
        "Explanation",
        "MPCNError",
        "Model",
        "Network",
        "NewReview",
        "backtest",
        "inspect",
        "load",
        "study",
        "train",
        "update",
    ]
    script = "import sys; from mpcn import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())
    assert "torch" in loaded
    assert not loaded & {"streamlit", "scipy.stats", "scipy.optimize", "sklearn", "vl_convert"}


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_a_format_1_report_prints(run, recipe):
    folder = ROOT / "tests" / "format_1" / recipe
    status, output, _ = run("evaluate", folder)
    assert status == 0 and f"{mpcn.load(folder).evaluate()['mse']['model']:.3f}" in output
