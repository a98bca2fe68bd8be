"""What the first release offered, from its docs/reference.md. Add to this file, and never edit what is here."""

import csv
import inspect
import json
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mpcn
from mpcn.cli import main
from tests.samples import ROOT, reviews

OLD = ROOT / "tests" / "format_1"
USER, ITEM = "vivid_seal", "P003"
READING = (
    "user-col item-col rating-col text-col time-col title-col split-col titles delimiter encoding min-reviews "
    "headline-col date-order decimal sheet"
)
SETTINGS = {
    "recipe": "guided", "split": "random", "seed": 1, "split_seed": 2, "epochs": 1, "patience": 1, "batch_size": 64,
    "learning_rate": 0.01, "dropout": 0.1, "vocabulary": 500, "max_reviews": 4, "max_tokens": 20, "dim": 6,
    "pointers": 2, "factors": 3, "tau": 1.0, "temperature": 0.5, "gate": "published", "aggregation": "sum",
    "guidance": 1.0, "word_guidance": 1.0,
}  # fmt: skip
SWITCHES = ("review-sum", "replacement", "cosine", "typicality", "warm-start", "offsets", "refit")
FLAGS = {
    "app": "read-only port",
    "inspect": f"json max-tokens split split-seed {READING}",
    "train": " ".join(["out resume device", READING, *SETTINGS, *SWITCHES, *(f"no-{name}" for name in SWITCHES)]),
    "evaluate": "against json",
    "explain": "user item json html",
    "predict": "out user-col item-col delimiter encoding sheet",
    "recommend": "user top json",
    "download": "",
}
EXPLANATION = {"rating", "baseline", "true_rating", "summary", "caveats", "pointers", "contributions", "affinity"}
RECOMMENDATION = {"item", "title", "rating", "text_stars", "user_quote", "item_quote", "summary"}
KINDS = {"average", "user_offset", "item_offset", "pointed_review", "empty_side", "other_reviews", "clipping"}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reviews().to_csv("reviews.csv", index=False)

    def call(*arguments):
        assert main([str(argument) for argument in arguments]) == 0
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in arguments else output

    return call


@pytest.fixture(scope="module")
def old():
    return mpcn.load(OLD / "guided")


def check_report(report):
    assert set(report) >= {"mse_difference", "verdict", "faithfulness", "relevance", "habits", "history"}
    for metric in ("mse", "rmse", "mae"):
        assert all(report[metric][name] > 0 for name in ("model", "mean", "bias"))
    assert set(report["mse_difference"]["bias"]) >= {"mean", "low", "high"}
    assert isinstance(report["verdict"]["headline"], str) and report["verdict"]["meaningful"] in (True, False)
    assert set(report["history"][0]) >= {"epoch", "train_mse", "valid_mse"}


def check_explanation(found):
    assert set(found) >= EXPLANATION | {"evidence"}
    assert np.shape(found["affinity"]) == (len(found["evidence"]["user"]), len(found["evidence"]["item"]))
    for side in ("user_review", "item_review"):
        assert set(found["pointers"][0][side]) >= {"user", "item", "text", "words"}
    assert all(set(row) >= {"kind", "label", "stars", "parts"} for row in found["contributions"])
    assert sum(row["stars"] for row in found["contributions"]) == pytest.approx(found["rating"], abs=1e-4)


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(re.findall(r"--([a-z-]+)", capsys.readouterr().out)) >= set(FLAGS[command].replace("_", "-").split())


def test_the_commands_that_make_and_use_a_model(run, tmp_path):
    found = run("inspect", "reviews.csv", "--json")
    assert set(found) >= {"rows_read", "rows_kept", "users", "items", "dropped", "columns", "warnings"}
    assert set(found) >= {"token_limit", "split"}
    flags = [word for name, value in SETTINGS.items() for word in ("--" + name.replace("_", "-"), value)]
    run("train", "reviews.csv", "--out", "model", "--device", "cpu", "--resume", *flags)
    run("train", "reviews.csv", "--out", "model-paper", *flags, "--recipe", "paper", *(f"--no-{s}" for s in SWITCHES))
    check_report(run("evaluate", "model", "--json"))
    assert len(run("evaluate", "model", "--against", "model-paper", "--json")["against"]["mse"]) == 2
    pairs = [["loner", "P002"], ["=who", "P001"], ["loner", "P001"]]
    pd.DataFrame(pairs, columns=["user", "item"]).to_csv("pairs.csv", index=False)
    run("predict", "model", "pairs.csv", "--out", "predictions.csv")
    header, *rows = csv.reader((tmp_path / "predictions.csv").read_text().splitlines())
    assert header == ["user", "item", "prediction"]
    assert [row[:2] for row in rows] == [pairs[0], ["'=who", "P001"], pairs[2]]
    assert run("explain", "model", "--user", "loner", "--item", "P001", "--json")["pointers"][0]["user_review"] is None


@pytest.mark.parametrize("name", ["demo", "demo-paper", "demo-tau2"])
def test_the_commands_on_a_demo(run, name):
    check_explanation(run("explain", name, "--user", "young_lynx", "--item", "P049", "--json"))
    found = run("recommend", name, "--user", "young_lynx", "--top", 3, "--json")
    assert len(found) == 3 and set(found[0]) >= RECOMMENDATION
    check_report(run("evaluate", name, "--json"))


def test_a_page_is_written_and_an_unknown_id_refused(run, tmp_path, capsys):
    run("explain", "demo", "--user", "young_lynx", "--item", "P049", "--html", "explanation.html")
    assert "young_lynx" in (tmp_path / "explanation.html").read_text("utf-8")
    for command in (["explain", "demo", "--user", "who", "--item", "P049"], ["recommend", "demo", "--user", "who"]):
        assert main(command) != 0
        assert "who" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "positional", "keywords"),
    [
        (mpcn.train, ["reviews"], {"out": None, "resume": False, "device": "auto", "progress": True}),
        (mpcn.load, ["folder"], {}),
        (mpcn.Model.predict, ["self", "user", "item"], {}),
        (mpcn.Model.explain, ["self", "user", "item"], {"edits": (), "force": None, "temperature": None, "draw": 0}),
        (mpcn.Model.recommend, ["self", "user", "top"], {"top": 10, "reviews": ()}),
        (mpcn.Model.evaluate, ["self", "against"], {"against": None}),
        (mpcn.Model.save, ["self", "folder"], {}),
        (mpcn.Edit, ["user", "item", "text", "rating", "remove"], {"text": None, "rating": None, "remove": False}),
        (mpcn.NewReview, ["text", "rating", "side", "other"], {"side": "user", "other": None}),
    ],
)
def test_every_argument_keeps_its_name_place_and_default(call, positional, keywords):
    parameters = inspect.signature(call).parameters
    assert list(parameters)[: len(positional)] == positional
    assert {name: parameters[name].default for name in keywords} == keywords


def test_python_trains_saves_and_predicts(tmp_path):
    switches = {name.replace("-", "_"): True for name in SWITCHES}
    model = mpcn.train(reviews(), out=tmp_path / "a", progress=False, min_reviews=1, **SETTINGS, **switches)
    assert isinstance(model, mpcn.Model) and "loner" in model.users and "P001" in model.items
    model.save(str(tmp_path / "b"))
    rating = model.predict("loner", "P002")
    assert isinstance(rating, float)
    for again in (mpcn.load(tmp_path / "a"), mpcn.load(str(tmp_path / "b"))):
        assert again.predict(["loner"], ["P002"]).tolist() == pytest.approx([rating])
        assert again.predict(pd.DataFrame({"user": ["loner"], "item": ["P002"]})).tolist() == pytest.approx([rating])
    with pytest.warns(UserWarning, match="who"):
        assert np.isfinite(model.predict("who", "P002"))
    check_report(model.evaluate())
    assert model.evaluate(against=again)["against"]["mse_difference"]["mean"] == 0
    with pytest.raises(mpcn.MPCNError):
        mpcn.load(tmp_path / "nothing")


def test_python_explains_and_recommends(demo):
    explanation = demo.explain("young_lynx", "P049")
    assert isinstance(explanation, mpcn.Explanation) and all(hasattr(explanation, name) for name in EXPLANATION)
    check_explanation(explanation.to_dict())
    check_explanation(json.loads(explanation.to_json()))
    assert explanation.to_csv().startswith("table,row,column,value")
    assert "<html" in explanation.to_html() and "young_lynx" in explanation._repr_html_()
    assert sum(row.stars for row in explanation.contributions) == pytest.approx(explanation.rating, abs=1e-4)
    assert all(row.kind and row.label and row.parts is not None for row in explanation.contributions)
    review = explanation.pointers[0].item_review
    assert review.item == "P049" and review.text and review.words
    edited = demo.explain("young_lynx", "P049", edits=[mpcn.Edit(review.user, review.item, text="A gorgeous design.")])
    assert edited.rating != explanation.rating
    forced = demo.explain("young_lynx", "P049", force={0: (1, 2)}, temperature=1.0, draw=2)
    assert forced.pointers[0].item_review.text == forced.to_dict()["evidence"]["item"][2]["text"]
    written = [mpcn.NewReview("The battery dies before lunch.", 1)]
    assert demo.explain(None, "P049", edits=written).pointers[0].user_review.text == written[0].text
    found = demo.recommend(None, 3, reviews=written)
    assert len(found) == 3 and all(hasattr(found[0], name) for name in RECOMMENDATION)


def test_an_old_model_keeps_its_kinds_of_contribution_and_its_order_by_rating(old):
    assert {row.kind for row in old.explain(USER, ITEM).contributions} <= KINDS
    ratings = [one.rating for one in old.recommend(USER)]
    assert ratings == sorted(ratings, reverse=True)


def shown(page, path, *texts):
    expect(page.locator("h1")).to_be_visible()
    for text in texts:
        expect(page.get_by_test_id("stMain")).to_contain_text(text)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    expect(page.get_by_role("alert").filter(has_text="link")).to_have_count(0)
    address = urlsplit(page.evaluate("location.href"))
    assert address.path == f"/{path}"
    return dict(parse_qsl(address.query))


def test_every_page_address_and_link_key(visit, server, old):
    pair = {"model": "guided", "user": USER, "item": ITEM}
    rating, paper = old.predict(USER, ITEM), mpcn.load(OLD / "paper")
    forced = old.explain(USER, ITEM, force={0: (1, 2), 1: (0, 0)}).rating
    hot = old.explain(USER, ITEM, temperature=20, draw=3).rating
    links = [
        ("", {"pointer": "2", "force": "1-2-3_2-1-1", "effect": "1"}, f"{forced:.2f}"),
        ("temperature", {"temperatures": "0_20", "draw": "3"}, f"{hot:.2f}"),
        ("what_if", {"tab": "write"}, f"{rating:.2f}", "New review"),
        ("recommend", {}, old.recommend(USER)[0].title),
        ("report", {"tab": "compare", "against": "paper"}, f"{paper.evaluate()['mse']['model']:.3f}"),
        ("how_it_works", {}, f"{rating:.2f}"),
        ("your_data", {}, "Train"),
    ]
    page = visit("data:,")
    for path, view, *texts in links:
        page.goto(server.link(path, **pair, **view))
        assert shown(page, path, *texts).items() >= (pair | view).items()
        expect(page.get_by_test_id("stException")).to_have_count(0)
