"""What the manual says will keep working: docs/reference.md, docs/research.md, the flags and the app's links."""

import inspect
import json
import re
import shlex
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
import torch
from playwright.sync_api import expect

import mpcn
from mpcn.cli import main
from tests.samples import SMALL, reviews

USER, ITEM = "young_lynx", "P049"
PAIR = f"--user {USER} --item {ITEM}"

IDS = "user-col item-col delimiter encoding sheet"
ADDING = f"{IDS} rating-col text-col time-col title-col headline-col titles items date-order decimal unrated rating-map"
READING = f"{ADDING} split-col min-reviews"
SETTINGS = {
    "recipe": "guided", "split": "random", "seed": 1, "split_seed": 2, "epochs": 1, "patience": 1, "batch_size": 64,
    "learning_rate": 0.01, "dropout": 0.1, "attention_dropout": 0.1, "l2": 1e-6, "clip_norm": 1.0, "vocabulary": 500,
    "max_reviews": 4, "max_tokens": 20, "dim": 6, "pointers": 2, "factors": 3, "tau": 1.0, "temperature": 0.5,
    "gate": "published", "aggregation": "sum", "guidance": 1.0, "word_guidance": 1.0,
}  # fmt: skip
SWITCHES = "review-sum replacement shared-attention cosine typicality warm-start offsets taste refit interest"
TRAINING = " ".join(["out device", READING, *SETTINGS, SWITCHES, *(f"no-{name}" for name in SWITCHES.split())])
FLAGS = {
    "app": "read-only port",
    "inspect": f"json max-tokens split split-seed {READING}",
    "train": f"resume final {TRAINING}",
    "study": f"seeds vary jobs {TRAINING}",
    "backtest": f"from every json {TRAINING}",
    "update": f"remove-user out json {ADDING}",
    "split": "out",
    "evaluate": f"against json {IDS}",
    "explain": "user item json html brief figure out pointer output",
    "lesson": "out user item",
    "probe": f"temperatures draws output out {IDS}",
    "predict": f"out keep-columns {IDS}",
    "recommend": f"user users all top by among where min-rating details strict no-strict json out {IDS}",
    "similar": "item top where json",
    "themes": "item user json",
    "download": "help",
}
LIMITS = "by=None, among=None, where=None, min_rating=None, strict=True"
CALLS = {
    "train": "reviews, *, out=None, resume=False, final=False, device='auto', progress=True",
    "load": "folder",
    "inspect": "reviews",
    "update": "model, reviews=None, *, remove_users=(), out=None",
    "study": "reviews, *, out, seeds=3, vary=None",
    "backtest": "reviews, *, start=None, every=None, out=None",
    "Edit": "user, item, text=None, rating=None, remove=False",
    "NewReview": "text, rating, side='user', other=None",
    "Model.predict": "user, item=None",
    "Model.explain": "user, item, *, edits=(), force=None, temperature=None, draw=0, output='rating'",
    "Model.recommend": f"user, top=10, *, reviews=(), {LIMITS}",
    "Model.recommend_all": f"users=None, top=10, *, details=False, out=None, progress=True, {LIMITS}",
    "Model.similar": "item, top=10, where=None",
    "Model.themes": "*, item=None, user=None",
    "Model.rivals": "item",
    "Model.suited": "item",
    "Model.evaluate": "against=None",
    "Model.comparisons": "against",
    "Model.split": "out=None",
    "Model.save": "folder",
    "Model.probe": "pairs=None, temperatures=None, draws=1, output='rating'",
    "Model.attributions": "pairs, methods=None",
    "Model.trace": "user, item, grad=False",
    "Explanation.save_figure": "name, path, pointer=0",
    "Explanation.removal_set": "change",
    "Explanation.relaxation": "taus, draw=0",
}
OUTPUT_CALLS = {
    "sweep": "temperatures, draw=0, draws=200",
    "effect_map": "pointer=0",
    "at_random": "draws=50",
    "minus": "other",
}
EXPLANATION = "rating range reason baseline true_rating summary caveats pointers contributions affinity interest"
KINDS = (
    "average user_offset item_offset pointed_review empty_side other_reviews clipping user_taste item_appeal "
    "offset_slope"
)
INTEREST_KINDS = "text_match similar coreview timing popularity rating novelty trend"
RECOMMENDATION = "item title by score rating reason user_quote item_quote text_stars summary"
LIST_COLUMNS = ["user", "rank", "item", "score", "rating", "reason"]
DETAILS = ["because", "because_item", "terms", "quote", "quote_rating"]


def lacks(found, names):
    """Those of the names that are not among its keys, columns or attributes."""
    return set(names.split()) - set(found if isinstance(found, dict | pd.DataFrame) else dir(found))


def fields(found, names):
    return [[one[name] if isinstance(one, dict) else getattr(one, name) for name in names.split()] for one in found]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line):
        assert main(shlex.split(line)) == 0
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in line else output

    return call


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Reviews, a catalogue, and the model that the command makes of them with every setting given."""
    folder, frame = tmp_path_factory.mktemp("interface"), reviews()
    frame.to_csv(folder / "reviews.csv", index=False)
    items = pd.DataFrame({"item": frame.item.unique()})
    items.assign(city=np.where(items.item < "P010", "Seattle", "Oslo")).to_csv(folder / "items.csv", index=False)
    flags = SETTINGS | {"out": folder / "shop", "items": folder / "items.csv", "device": "cpu"}
    words = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    assert main(["train", str(folder / "reviews.csv"), "--resume", *words]) == 0
    return folder


@pytest.fixture(scope="module")
def shop(files):
    return mpcn.load(files / "shop")


@pytest.fixture
def here(files, tmp_path):
    for path in files.iterdir():
        (tmp_path / path.name).symlink_to(path)


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_offered(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(re.findall(r"--([\w-]+)", capsys.readouterr().out)) >= set(FLAGS[command].replace("_", "-").split())


def assert_takes(call, documented):
    positional, _, keywords = (re.findall(r"[^, ]+", part) for part in documented.partition("*"))
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(call).parameters.values()]
    parameters = [one for one in parameters if one.name != "self"]
    assert [str(one) for one in parameters if one.kind == one.POSITIONAL_OR_KEYWORD][: len(positional)] == positional
    assert set(keywords) <= set(map(str, parameters))


@pytest.mark.parametrize("name", CALLS)
def test_every_argument_keeps_its_name_place_and_default(name, demo, pair):
    owner, _, call = name.rpartition(".")
    assert_takes(getattr({"": mpcn, "Model": demo, "Explanation": demo.explain(**pair)}[owner], call), CALLS[name])


def test_inspect_accounts_for_every_row(run, here):
    found, frame = run("inspect reviews.csv --json"), reviews()
    assert not lacks(found, "rows_kept dropped columns warnings token_limit split")
    assert (found["rows_read"], found["users"], found["items"]) == (len(frame), *frame[["user", "item"]].nunique())
    assert mpcn.inspect(frame).users == found["users"]


def test_python_trains_the_model_that_the_command_does_and_saves_it(shop, files, tmp_path):
    model = mpcn.train(reviews(), out=tmp_path / "a", progress=False, items=files / "items.csv", **SETTINGS)
    assert (set(model.users), set(model.items)) == (set(reviews().user), set(reviews().item))
    model.save(str(tmp_path / "b"))
    rating = model.predict("loner", "P002")
    assert isinstance(rating, float) and model.today == shop.today <= reviews().time.max()
    for again in (shop, mpcn.load(tmp_path / "a"), mpcn.load(str(tmp_path / "b"))):
        assert again.predict(["loner"], ["P002"]).tolist() == pytest.approx([rating])
        assert again.predict(pd.DataFrame({"user": ["loner"], "item": ["P002"]})).tolist() == pytest.approx([rating])


def test_predict_keeps_the_order_and_takes_an_unknown_id_as_new(run, here, shop):
    pairs = pd.DataFrame({"user": ["loner", "=who", "loner"], "item": ["P002", "P001", "P001"], "note": list("abc")})
    pairs.to_csv("pairs.csv", index=False)
    run("predict shop pairs.csv --out plain.csv")
    run("predict shop pairs.csv --out kept.csv --keep-columns")
    plain, kept = pd.read_csv("plain.csv"), pd.read_csv("kept.csv")
    assert list(plain) == ["user", "item", "prediction"] and kept.equals(plain.assign(note=pairs.note))
    assert plain.user.tolist() == ["loner", "'=who", "loner"]
    with pytest.warns(UserWarning, match="who"):
        np.testing.assert_allclose(plain.prediction, shop.predict(pairs), atol=1e-4)


def test_an_unknown_id_is_refused_unless_a_list_is_not_strict(run, demo, capsys):
    for command in (f"explain demo --user who --item {ITEM}", "recommend demo --user who", "similar demo --item who"):
        assert main(command.split()) != 0
        assert "who" in capsys.readouterr().err
    with pytest.raises(mpcn.MPCNError, match="who"):
        demo.recommend("who")
    found = run("recommend demo --user who --no-strict --top 2 --json")
    assert fields(found, "item") == fields(demo.recommend(None, 2), "item")


def assert_is_a_forecast(found):
    assert found["start"] <= found["end"] and found["users"] > 0
    baselines = "recent_popularity ease ease_recent item_knn tfidf popularity random"
    assert not any(lacks(found[name], f"model {baselines}") for name in ("ndcg", "ndcg_liked", "coverage"))
    for name in baselines.split():
        assert found["lead"][name]["mean"] == pytest.approx(found["ndcg"]["model"] - found["ndcg"][name], abs=1e-6)


@pytest.mark.parametrize(("name", "meaningful"), [("demo", True), ("demo-paper", False), ("demo-tau2", True)])
def test_a_report(run, name, meaningful):
    report = run(f"evaluate {name} --json")
    assert not lacks(report, "faithfulness relevance habits ranges history")
    for predictor in ("model", "mean", "bias"):
        assert (
            0 < report["mae"][predictor] < report["rmse"][predictor] == pytest.approx(report["mse"][predictor] ** 0.5)
        )
    gap = report["mse_difference"]["bias"]
    assert gap["low"] < gap["mean"] < gap["high"]
    assert gap["mean"] == pytest.approx(report["mse"]["model"] - report["mse"]["bias"])
    assert report["verdict"]["meaningful"] is meaningful
    if name == "demo-paper":
        assert report["ranking"] is report["interest_verdict"] is None
    else:
        rankers = "model random popularity trending item_knn ease tfidf"
        assert not any(lacks(report["ranking"][metric], rankers) for metric in ("ndcg", "hr", "mrr"))
        assert "forecast" in report["interest_verdict"]["headline"]
        assert_is_a_forecast(report["forecast"])


def test_a_model_is_compared_with_models_predictions_and_lists(run, here, shop, demo, paper):
    found, mse = run("evaluate demo --against demo-paper --json"), [m.evaluate()["mse"]["model"] for m in (demo, paper)]
    assert found["against"]["mse"] == pytest.approx(mse)
    assert fields(found["comparisons"], "name mse") == [["demo-paper", pytest.approx(mse[1])]]
    assert demo.evaluate(against=paper)["against"] == found["against"]
    run("split shop --out split.csv")
    assert list(pd.read_csv("split.csv")) == list(shop.split()) == ["user", "item", "rating", "text", "time", "split"]
    test = shop.split().query("split == 'test'")
    predictions = test[["user", "item"]].assign(prediction=test.rating)
    predictions.to_csv("true.csv", index=False)
    test[["user", "item"]].assign(rank=1).to_csv("first.csv", index=False)
    ratings, lists = run("evaluate shop --against true.csv first.csv --json")["comparisons"]
    assert (ratings["name"], ratings["mse"], lists["name"], lists["ndcg"]) == ("true.csv", 0, "first.csv", 1)
    assert fields(shop.comparisons([predictions]), "mse") == [[0]]


def test_a_backtest(run, here):
    table = mpcn.backtest("reviews.csv", start="2025-04-01", every="quarter", progress=False)
    assert table.attrs == run("backtest reviews.csv --from 2025-04-01 --every quarter --json")
    for found in (table.attrs, *table.attrs["periods"]):
        assert_is_a_forecast(found)
    assert table.query("ranker == 'ease'").ndcg.tolist() == [one["ndcg"]["ease"] for one in table.attrs["periods"]]


def test_an_update_and_a_study(run, here, shop):
    Path("new.csv").write_text("user,item,rating,text,time\nann,P001,5,Lovely bass.,2025-08-01\n")
    assert run("update shop new.csv --remove-user loner --out copy --json")["added"] == 1
    assert set(mpcn.load("copy").users) ^ set(shop.users) == {"ann", "loner"}
    mpcn.update("copy", remove_users=["ann"], progress=False)
    assert set(mpcn.load("copy").users) ^ set(shop.users) == {"loner"}
    settings = SMALL | {"epochs": 1, "recipe": "authors"}
    table = mpcn.study(reviews(), out="study", seeds=1, vary={"pointers": [1]}, progress=False, **settings)
    pd.testing.assert_frame_equal(pd.read_csv("study/study.csv"), table)
    assert {path.suffix for path in Path("study").glob("study.*")} == {".csv", ".md", ".tex"}


@pytest.mark.parametrize("name", ["demo", "demo-paper"])
def test_an_explanation_as_json(run, name):
    found = run(f"explain {name} {PAIR} --json")
    assert not lacks(found, EXPLANATION) and found["range"][0] < found["rating"] <= found["range"][1]
    assert np.shape(found["affinity"]) == (len(found["evidence"]["user"]), len(found["evidence"]["item"]))
    ours, theirs = (found["pointers"][0][side] for side in ("user_review", "item_review"))
    assert (ours["user"], theirs["item"]) == (USER, ITEM)
    assert not any(lacks(review, "user item text words") for review in (ours, theirs))
    kinds, _, stars, _ = zip(*fields(found["contributions"], "kind label stars parts"), strict=True)
    assert set(kinds) <= set(KINDS.split()) and sum(stars) == pytest.approx(found["rating"], abs=1e-4)
    assert run(f"explain {name} {PAIR} --brief").strip() == found["reason"]
    interest = found["interest"]
    assert (interest is None) == (name == "demo-paper")
    if interest:
        assert not lacks(interest, "rank reason pointers affinity")
        kinds, _, values = zip(*fields(interest["contributions"], "kind label value"), strict=True)
        assert set(kinds) == set(INTEREST_KINDS.split()) and sum(values) == pytest.approx(interest["score"], abs=1e-4)


def test_an_explanation_in_python_is_shaped_as_the_json(demo):
    explanation = demo.explain(USER, ITEM)
    found, interest = json.loads(explanation.to_json()), explanation.interest
    assert isinstance(explanation, mpcn.Explanation) and not lacks(explanation, EXPLANATION)
    assert explanation.rating == pytest.approx(demo.predict(USER, ITEM)) and list(explanation.range) == found["range"]
    for ours, theirs, names in (
        ([explanation], [found], "rating reason baseline true_rating summary"),
        ([explanation.to_dict()], [found], "rating reason affinity"),
        (explanation.contributions, found["contributions"], "kind label stars"),
        ([explanation.pointers[1].item_review], [found["pointers"][1]["item_review"]], "user item text"),
        ([interest], [found["interest"]], "score rank reason"),
        (interest.contributions, found["interest"]["contributions"], "kind label value"),
    ):
        assert fields(ours, names) == fields(theirs, names)
    assert explanation.to_csv().startswith("table,row,column,value")
    assert "<html" in explanation.to_html() and USER in explanation._repr_html_()


def test_edits_new_reviews_and_forcing(demo):
    plain = demo.explain(USER, ITEM)
    review, evidence = plain.pointers[0].item_review, plain.to_dict()["evidence"]
    edited = demo.explain(USER, ITEM, edits=[mpcn.Edit(review.user, review.item, text="A gorgeous design.")])
    assert "A gorgeous design." in [one["text"] for one in edited.to_dict()["evidence"]["item"]]
    for name, other in (("rating", "interest"), ("interest", "rating")):
        outputs = demo.explain(USER, ITEM, force={0: (1, 2)}, temperature=1.0, draw=2, output=name).outputs
        pointer = outputs[name].pointers[0]
        assert pointer.user_review.text == evidence["user"][1]["text"]
        assert pointer.item_review.text == evidence["item"][2]["text"]
        assert outputs[other].score == plain.outputs[other].score
    written = mpcn.NewReview("The battery lasts all week.", 5, other="P003")
    new = demo.explain(None, ITEM, edits=[written]).pointers[0].user_review
    assert (new.text, new.item) == (written.text, "P003")
    assert demo.explain(None, ITEM).pointers[0].user_review is None
    assert fields(demo.recommend(None, 3, reviews=[written]), "item") != fields(demo.recommend(None, 3), "item")


@pytest.mark.parametrize("name", ["rating", "interest"])
def test_an_output_answers_as_explain_does(demo, name):
    def output(item=ITEM, **choices):
        return demo.explain(USER, item, output=name, **choices).outputs[name]

    found, other = output(), output("P001")
    for call, documented in OUTPUT_CALLS.items():
        assert_takes(getattr(found, call), documented)
    assert not lacks(found, "reason affinity pointers")
    assert sum(row.value for row in found.contributions) == pytest.approx(found.score, abs=1e-4)
    assert sum(row.value for row in found.minus(other)) == pytest.approx(found.score - other.score, abs=1e-4)
    sweep = found.sweep([0, 20], draw=2, draws=5)
    assert sweep.scores == pytest.approx([found.score, output(temperature=20, draw=2).score], abs=1e-4)
    assert sweep.sampled_scores.shape == (2, 5) and not np.array_equal(*sweep.picks)
    assert found.effect_map(1)[3, 2] == pytest.approx(output(force={1: (3, 2)}).score, abs=1e-4)
    assert len(scores := found.at_random(7)) == 7 and np.ptp(scores) > 0
    left_out, changes = zip(*found.leave_one_out(), strict=True)
    first = left_out[0]
    assert sorted(changes, key=abs, reverse=True) == list(changes)
    assert first.removal == mpcn.Edit(first.review.user, first.review.item, remove=True)
    assert output(edits=[first.removal]).score == pytest.approx(found.score + changes[0], abs=1e-4)


def test_the_ratings_removal_set_and_relaxation(demo):
    found = demo.explain(USER, ITEM)
    removed, rating = found.removal_set(-0.1)
    assert rating <= found.rating - 0.1
    assert demo.explain(USER, ITEM, edits=[one.removal for one in removed]).rating == pytest.approx(rating, abs=1e-4)
    (sharp, blunt), picks = found.relaxation([0.1, 10])
    assert np.array_equal(*picks) and (sharp.max(-1) > blunt.max(-1)).all()
    np.testing.assert_allclose(blunt.sum(-1), 1, atol=1e-5)


def test_pages_and_figures_are_written(run):
    run(f"explain demo {PAIR} --html page.html")
    run(f"lesson demo {PAIR} --out lesson.html")
    page, lesson = (Path(name).read_text("utf-8") for name in ("page.html", "lesson.html"))
    assert USER in page and USER in lesson and len(lesson) > len(page)
    drawn = set()
    for name in ("affinity", "effect", "words", "waterfall"):
        for prefix in ("", "interest-"):
            run(f"explain demo {PAIR} --figure {prefix}{name} --pointer 2 --out figure.svg")
            drawn.add(Path("figure.svg").read_text("utf-8"))
    assert len(drawn) == 8 and all(svg.startswith("<svg") for svg in drawn)


@pytest.mark.parametrize("by", ["interest", "personal", "rating"])
def test_a_list(run, demo, by):
    found = run(f"recommend demo --user {USER} --top 3 --by {by} --min-rating 4 --json")
    assert fields(found, RECOMMENDATION) == fields(demo.recommend(USER, 3, by=by, min_rating=4), RECOMMENDATION)
    orders, scores, ratings = zip(*fields(found, "by score rating"), strict=True)
    assert orders == (by,) * 3 and list(scores) == sorted(scores, reverse=True) and min(ratings) >= 4


def test_lists_in_a_file_and_their_limits(run, here, shop):
    users, among = ["loner", shop.users[0]], sorted(shop.items)[5:]
    Path("users.txt").write_text("\n".join(users))
    Path("items.txt").write_text("\n".join(among))
    run("recommend shop --users users.txt --among items.txt --where city=Seattle --details --out some.csv")
    found = pd.read_csv("some.csv")
    assert list(found) == LIST_COLUMNS + DETAILS
    assert set(found.item[found.user == "loner"]) == {item for item in among if item < "P010"}
    table = shop.recommend_all(users, among=among, where={"city": "Seattle"}, details=True, progress=False)
    assert list(table) == list(found) and table[LIST_COLUMNS].values.tolist() == found[LIST_COLUMNS].values.tolist()
    run("recommend shop --all --top 1 --out all.csv")
    assert list(found := pd.read_csv("all.csv")) == LIST_COLUMNS and sorted(found.user) == sorted(shop.users)


def test_similar_items_themes_rivals_and_suited_users(run, here, shop, demo):
    found, names = run("similar shop --item P001 --top 3 --where city=Oslo --json"), "item title score terms"
    ours = shop.similar("P001", 3, {"city": "Oslo"})
    assert json.loads(json.dumps(fields(ours, names))) == fields(found, names)
    assert len(ours) == 3 and all(one.item >= "P010" and 0 < one.score <= 1 and one.terms for one in ours)
    for side, subject in (("item", ITEM), ("user", USER)):
        found, ours = run(f"themes demo --{side} {subject} --json"), demo.themes(**{side: subject})
        names = "name words reviews quotes opposed mentions"
        assert ours.praised
        assert fields(found["praised"] + found["criticised"], names) == fields(ours.praised + ours.criticised, names)
    assert fields(demo.rivals(ITEM)[-3:], "item") == fields(demo.similar(ITEM, 3), "item")
    suited = {one.user for one in demo.suited(ITEM)}
    assert suited and suited <= set(demo.users) - set(demo.split().query("item == @ITEM").user)


def test_a_probe_and_attributions(run, demo):
    Path("pairs.csv").write_text(f"user,item\n{USER},{ITEM}\n")
    run("probe demo pairs.csv --temperatures 0,1,5 --draws 2 --out probe.csv")
    found = pd.read_csv("probe.csv")
    assert not lacks(found, "truth error picks_changed entropy lead user_pick_1 item_pick_1 part_pointed_review")
    assert len(found) == 6 and found.prediction[0] == pytest.approx(demo.predict(USER, ITEM), abs=1e-5)
    np.testing.assert_allclose(found.filter(like="part_").sum(axis=1), found.prediction, atol=1e-4)
    np.testing.assert_allclose(demo.probe([(USER, ITEM)], [0, 1, 5], 2).prediction, found.prediction, atol=1e-5)
    columns = "user item side review_user review_item position word"
    methods = "attention contribution gradient integrated_gradients occlusion"
    assert " ".join(demo.attributions("pairs.csv")) == f"{columns} {methods}"


def test_a_trace_has_the_documented_axes(shop):
    user, item = shop.users[0], "P002"
    trace, slots, pointers = shop.trace(user, item, grad=True), SETTINGS["max_reviews"], SETTINGS["pointers"]
    tokens, dim = trace.attention.shape[-1], SETTINGS["dim"]
    shapes = {
        "encoded gated": (len(trace.encoded), dim),
        "slots mask logits": (1, 2, slots),
        "affinities": (1, 1, slots, slots),
        "scores soft": (1, 2, pointers, slots),
        "picks": (1, 2, pointers),
        "word_logits attention word_mask": (1, 2, pointers, tokens),
        "pointed": (1, 2, pointers, dim),
        "z": (1, trace.z.shape[-1]),
        "unclipped rating": (1,),
    }
    for names, shape in shapes.items():
        assert {getattr(trace, name).shape for name in names.split()} == {shape}, names
    assert trace.word_affinity(0, 1).shape == tuple(len(trace.pointed_tokens(0, side, 1)) for side in (0, 1))
    assert trace.rating.item() == pytest.approx(shop.predict(user, item), abs=1e-5)
    assert isinstance(shop.network, torch.nn.Module)
    assert torch.autograd.grad(trace.unclipped.sum(), shop.network.embeddings)[0].to_dense().any()


def test_every_page_address_and_link_key(visit, server, demo, paper):
    pair = {"model": "demo", "user": USER, "item": ITEM}
    forced = demo.explain(USER, ITEM, force={0: (1, 2), 1: (0, 0)}).rating
    interest = demo.explain(USER, ITEM, force={0: (1, 2)}, output="interest").interest.score
    hot = demo.explain(USER, ITEM, temperature=20, draw=3).rating
    limited = [one.reason for one in demo.recommend(USER, by="personal", min_rating=4.5)]
    browsed = demo.split().query("split == 'test' and rating == 5 and user.str.contains('lynx')")
    rating, report = f"{demo.predict(USER, ITEM):.2f}", demo.evaluate()
    selection = {"x": "prediction", "y": "truth", "box": "0_6_4.5_6", "find": "lynx", "sort": "prediction"}
    links = [
        ("", {"pointer": "2", "force": "1-2-3_2-1-1", "effect": "1", "shade": "attention-occlusion"}, f"{forced:.2f}"),
        ("", {"output": "interest", "force": "1-2-3"}, f"{abs(interest):.2f}"),
        ("temperature", {"temperatures": "0_20", "draw": "3"}, f"{hot:.2f}"),
        ("what_if", {"tab": "write"}, rating, "New review"),
        ("recommend", {"by": "personal", "min_rating": "4.5"}, *limited),
        ("recommend", {"where": "city=Seattle"}, "catalogue"),  # the demo has none, and says so
        ("item", {}, demo.themes(item=ITEM).summary),
        ("browse", selection, f"{len(browsed)} selected"),
        ("report", {"tab": "ranking"}, f"{report['ranking']['ndcg']['model']:.4f}"),
        ("report", {"tab": "compare", "against": "demo-paper"}, f"{paper.evaluate()['mse']['model']:.3f}"),
        ("how_it_works", {}, rating),
        ("your_data", {}, "Train"),
    ]
    page = visit("data:,")
    for path, view, *texts in links:
        page.goto(server.link(path, **pair, **view))
        for text in texts:
            expect(page.get_by_test_id("stMain")).to_contain_text(text)
        expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
        expect(page.get_by_role("alert").filter(has_text="link")).to_have_count(0)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        address = urlsplit(page.evaluate("location.href"))
        assert address.path == f"/{path}" and dict(parse_qsl(address.query)).items() >= (pair | view).items()
