"""What the second release offered, from its docs/reference.md. Add to this file, and never edit what is here."""

import inspect
import json
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import mpcn
from mpcn.cli import main
from tests import test_release
from tests.samples import ROOT, SMALL, reviews
from tests.test_release import check_explanation, check_report, shown

OLD = ROOT / "tests" / "format_2"
HELD_OUT = OLD / "held-out"
USER, ITEM = "vivid_seal", "P003"
READING = test_release.READING + " unrated rating-map"
SETTINGS = (
    "attention-dropout l2 clip-norm shared-attention no-shared-attention taste no-taste interest no-interest "
    f"recipe epochs seed pointers {READING}"
)
FLAGS = {
    "inspect": READING,
    "train": f"final {SETTINGS}",
    "study": f"out seeds vary jobs device {SETTINGS}",
    "update": "remove-user out json " + READING.replace("split-col", "").replace("min-reviews", ""),
    "split": "out",
    "explain": "brief figure out pointer",
    "predict": "keep-columns",
    "recommend": "users all among by out user-col item-col delimiter encoding sheet",
    "themes": "item user json",
}
FIGURES = ("affinity", "effect", "words", "waterfall", "interest-affinity", "interest-words", "interest-waterfall")
RECOMMENDATION = {
    "item",
    "title",
    "by",
    "score",
    "rating",
    "reason",
    "user_quote",
    "item_quote",
    "text_stars",
    "summary",
}
BASELINES = {"model", "random", "popularity", "trending", "item_knn", "ease", "tfidf"}
LIST_COLUMNS = ["user", "rank", "item", "score", "rating", "reason"]
run = test_release.run


@pytest.fixture(scope="module")
def old():
    return mpcn.load(HELD_OUT)


def check_figures(model, expected):
    for pair in expected["pairs"]:
        found = model.explain(pair["user"], pair["item"])
        assert (found.rating, *found.range) == pytest.approx((pair["rating"], *pair["range"]), abs=1e-4)
        assert (found.interest.score, found.interest.rank) == (pytest.approx(pair["interest"], abs=1e-4), pair["rank"])
        parts = [[kind, pytest.approx(value, abs=1e-4)] for kind, value in pair["parts"]]
        assert [[part.kind, part.value] for part in found.interest.contributions] == parts
    for listed in expected["lists"]:
        written = [mpcn.NewReview(*review) for review in listed["written"]]
        found = model.recommend(listed["user"], 5, by=listed["by"], reviews=written)
        assert [one.item for one in found] == listed["items"]
        assert [one.score for one in found] == pytest.approx(listed["scores"], abs=1e-4)
    report = model.evaluate()
    assert (report["mse"], report["ranking"]["ndcg"]) == (expected["mse"], expected["ndcg"])


@pytest.mark.parametrize("name", ["held-out", "updated"])
def test_a_format_2_folder_opens_whole_and_survives_a_save(name, tmp_path):
    expected = json.loads((OLD / f"{name}.json").read_bytes())
    model = mpcn.load(OLD / name)
    check_figures(model, expected)
    model.save(tmp_path / "again")
    check_figures(mpcn.load(tmp_path / "again"), expected)
    assert ("changes" in model.evaluate()) == ("newcomer" in model.users) == (name == "updated")


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(re.findall(r"--([a-z2-]+)", capsys.readouterr().out)) >= set(FLAGS[command].split())


def check_interest(found):
    assert set(found) >= {"score", "rank", "reason", "pointers", "affinity", "contributions"}
    assert all(set(part) >= {"kind", "label", "value"} for part in found["contributions"])
    assert {part["kind"] for part in found["contributions"]} >= {"text_match", "popularity", "rating"}
    assert sum(part["value"] for part in found["contributions"]) == pytest.approx(found["score"], abs=1e-4)
    assert set(found["pointers"][0]["user_review"]["words"][0]) >= {"text", "space", "points"}


@pytest.mark.parametrize(("model", "user", "item"), [(HELD_OUT, USER, ITEM), ("demo", "young_lynx", "P049")])
def test_the_commands_that_read_a_model(run, tmp_path, model, user, item):
    pair = ["--user", user, "--item", item]
    found = run("explain", model, *pair, "--json")
    check_explanation(found)
    check_interest(found["interest"])
    assert set(found["pointers"][0]["user_review"]["words"][0]) >= {"text", "space", "attention", "stars"}
    assert found["range"][0] <= found["rating"] <= found["range"][1]
    assert run("explain", model, *pair, "--brief").strip() == found["reason"]
    report = run("evaluate", model, "--json")
    check_report(report)
    assert report["ranges"] and report["interest_verdict"]["headline"]
    assert all(set(report["ranking"][metric]) >= BASELINES for metric in ("ndcg", "hr", "mrr"))
    for by in ("interest", "rating"):
        (best,) = run("recommend", model, "--user", user, "--by", by, "--top", 1, "--json")
        assert set(best) >= RECOMMENDATION and best["by"] == by
    for subject in (pair[:2], pair[2:]):
        themes = run("themes", model, *subject, "--json")
        assert all(
            set(one) >= {"name", "words", "reviews", "quotes"} for one in themes["praised"] + themes["criticised"]
        )


def test_every_figure_is_saved(run, tmp_path):
    for name in FIGURES:
        run(
            "explain",
            "demo",
            "--user",
            "young_lynx",
            "--item",
            "P049",
            "--figure",
            name,
            "--out",
            "a.svg",
            "--pointer",
            2,
        )
        assert (tmp_path / "a.svg").read_text("utf-8").startswith("<svg")


def test_the_commands_that_write_files(run, tmp_path, old):
    (tmp_path / "users.txt").write_text(f"{USER}\nloner\n")
    (tmp_path / "items.txt").write_text("\n".join(old.items[:12]))
    for whom, users in ((["--users", "users.txt"], {USER, "loner"}), (["--all"], set(old.users))):
        run("recommend", HELD_OUT, *whom, "--among", "items.txt", "--top", 2, "--out", "lists.csv")
        lists = pd.read_csv("lists.csv")
        assert list(lists) == LIST_COLUMNS and set(lists.user) == users and set(lists.item) <= set(old.items[:12])
    run("split", HELD_OUT, "--out", "split.csv")
    assert list(split := pd.read_csv("split.csv")) == ["user", "item", "rating", "text", "time", "split"]
    run("predict", HELD_OUT, "split.csv", "--out", "predicted.csv", "--keep-columns")
    assert list(pd.read_csv("predicted.csv")) == ["user", "item", "prediction", *list(split)[2:]]
    ratings, ranks = run("evaluate", HELD_OUT, "--against", "predicted.csv", "lists.csv", "--json")["comparisons"]
    assert ratings["name"] == "predicted.csv" and ratings["mse"] == pytest.approx(old.evaluate()["mse"]["model"], 1e-4)
    assert 0 <= ranks["ndcg"] <= 1
    (tmp_path / "new.csv").write_text("user,item,rating,text,time\nann,P001,5,Lovely bass.,2025-08-01\n")
    assert run("update", HELD_OUT, "new.csv", "--remove-user", "loner", "--out", "copy", "--json")["added"] == 1
    assert set(mpcn.load("copy").users) ^ set(old.users) == {"ann", "loner"}


@pytest.mark.parametrize(
    ("call", "positional", "keywords"),
    [
        (mpcn.train, ["reviews"], {"final": False}),
        (mpcn.inspect, ["reviews"], {}),
        (mpcn.update, ["model", "reviews"], {"reviews": None, "remove_users": (), "out": None, "progress": True}),
        (mpcn.study, ["reviews", "out"], {"seeds": 3, "vary": None, "jobs": 1, "device": "auto", "progress": True}),
        (mpcn.Model.explain, ["self", "user", "item"], {"output": "rating"}),
        (mpcn.Model.recommend, ["self", "user", "top"], {"by": None, "among": None}),
        (
            mpcn.Model.recommend_all,
            ["self", "users", "top"],
            {"users": None, "top": 10, "by": None, "among": None, "out": None, "progress": True},
        ),
        (mpcn.Model.themes, ["self"], {"item": None, "user": None}),
        (mpcn.Model.comparisons, ["self", "against"], {}),
        (mpcn.Model.split, ["self", "out"], {"out": None}),
        (mpcn.Explanation.save_figure, ["self", "name", "path", "pointer"], {"pointer": 0}),
        (mpcn.Explanation.at, ["self", "pointer"], {}),
    ],
)
def test_every_argument_keeps_its_name_place_and_default(call, positional, keywords):
    parameters = inspect.signature(call).parameters
    assert list(parameters)[: len(positional)] == positional
    assert {name: parameters[name].default for name in keywords} == keywords


def test_python_explains_both_outputs(old):
    found = old.explain(USER, ITEM)
    check_interest(found.to_dict()["interest"])
    interest, (low, high) = found.interest, found.range
    assert low <= found.rating <= high and found.reason and interest.reason and interest.rank >= 1
    assert interest.affinity.shape == found.affinity.shape == found.at(1).affinity.shape
    assert sum(part.value for part in interest.contributions) == pytest.approx(interest.score)
    assert all(isinstance(word.points, float) for word in interest.pointers[0].user_review.words)
    assert all(isinstance(word.stars, float) for word in found.pointers[0].user_review.words)
    tables = {line.split(",")[0] for line in found.to_csv().splitlines()}
    assert tables >= {"rating", "contribution", "contribution_part", "attention", "affinity"}
    assert tables >= {"interest", "interest_contribution", "interest_affinity"}
    forced = old.explain(USER, ITEM, force={0: (1, 2)}, temperature=2.0, draw=1, output="interest")
    assert forced.rating == found.rating and [one.position for one in forced.interest.pointers[0].reviews] == [1, 2]


def test_python_lists_compares_updates_and_studies(old, tmp_path):
    assert list(old.recommend_all([USER], 2, progress=False)) == LIST_COLUMNS
    assert all(hasattr(old.recommend(USER, 1)[0], name) for name in RECOMMENDATION)
    assert isinstance(old.themes(item=ITEM).praised, list) and isinstance(old.themes(user=USER).criticised, list)
    test = old.split().query("split == 'test'")
    (versus,) = old.comparisons([test.assign(prediction=test.rating)[["user", "item", "prediction"]]])
    assert versus.mse == 0 and mpcn.inspect(reviews()).users == len(old.users)
    shutil.copytree(HELD_OUT, tmp_path / "model")
    assert "removed 1 user" in mpcn.update(tmp_path / "model", remove_users=["loner"], progress=False).lines[0]
    settings = SMALL | {"epochs": 1, "recipe": "authors"}
    table = mpcn.study(reviews(), out=tmp_path / "study", seeds=1, vary={"pointers": [1]}, progress=False, **settings)
    assert len(table) and {path.name for path in (tmp_path / "study").glob("study.*")} == {
        "study.csv",
        "study.md",
        "study.tex",
    }


def test_every_page_address_and_link_key(visit, server, old):
    pair = {"model": "held-out", "user": USER, "item": ITEM}
    forced = old.explain(USER, ITEM, force={0: (1, 2)}, output="interest").interest.score
    links = [
        ("", {"output": "interest", "force": "1-2-3"}, f"{abs(forced):.2f}"),
        ("recommend", {"by": "rating"}, old.recommend(USER, by="rating")[0].title),
        ("recommend", {"tab": "why"}, f"{abs(old.recommend(USER)[0].score):.2f}"),
        ("item", {}, old.themes(item=ITEM).summary),
        ("item", {"tab": "user"}, old.themes(user=USER).summary),
        ("report", {"tab": "ranking"}, f"{old.evaluate()['ranking']['ndcg']['model']:.4f}"),
        ("temperature", {"tab": "chances", "output": "interest"}, "interest score"),
    ]
    page = visit("data:,")
    for path, view, *texts in links:
        page.goto(server.link(path, **pair, **view))
        assert shown(page, path, *texts).items() >= (pair | view).items()
        expect(page.get_by_test_id("stException")).to_have_count(0)
