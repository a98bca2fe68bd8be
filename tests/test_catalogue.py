"""Titles, descriptions and columns of items: choosing by them, and recommending what nobody has reviewed."""

import json
import shutil

import pandas as pd
import pytest

import mpcn
from mpcn import MPCNError, NewReview
from mpcn.cli import main
from tests.samples import SMALL, reviews

DESCRIPTION = "The battery lasts all week on one charge, and charging is quick."


def catalogue():
    items = [*sorted(set(reviews()["item"])), "fresh", "unlisted"]
    return pd.DataFrame({"id": items, "title": [f"Title of {item}" for item in items]}).assign(
        description=[DESCRIPTION * (item == "fresh") for item in items],
        city=[("Seattle", "Oslo", "São Paulo")[place % 3] for place in range(len(items))],
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("catalogue") / "model"
    mpcn.train(reviews(), items=catalogue(), out=folder, progress=False, **SMALL | {"epochs": 1})
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "model")


def test_a_described_item_is_recommended_and_explained_through_its_text(trained):
    model, liked = mpcn.load(trained), [NewReview("Charging is quick and the battery lasts all week.", 5)]
    assert "fresh" in model.items and "unlisted" not in model.items
    (found,) = model.recommend(None, reviews=liked, among=["fresh"], by="personal")
    assert found.title == "Title of fresh" and found.quote is found.quote_rating is None
    assert found.score > model.recommend(None, among=["fresh"], by="personal")[0].score + 0.2
    explained = model.explain(None, "fresh", edits=liked).interest
    assert not explained.evidence(1) and "description" in explained.notes[0]
    assert [part.kind for part in explained.contributions[0].parts] == ["description", "average"]


def test_where_keeps_the_order_and_names_what_is_known(trained, capsys):
    model, cities = mpcn.load(trained), catalogue().set_index("id")["city"]
    everything = [one.item for one in model.recommend(model.users[0], 100)]
    assert main(["recommend", str(trained), "--user", model.users[0], "--where", "City=são paulo", "--json"]) == 0
    listed = [one["item"] for one in json.loads(capsys.readouterr().out)]
    assert listed == [item for item in everything if cities[item] == "São Paulo"] != []
    for where, message in (({"town": "Oslo"}, "columns are: 'city'"), ({"city": "Bergen"}, "values are: .*'Oslo'")):
        with pytest.raises(MPCNError, match=message):
            model.similar("P001", where=where)
    assert {cities[one.item] for one in model.similar("P001", where={"city": "Oslo"})} == {"Oslo"}


def test_neighbours_share_what_they_are_good_or_bad_at(demo, paper):
    def traits(item):
        return {(aspect, quality > 0) for aspect, quality in demo.planted.qualities[item].items() if quality}

    nearest = {item: demo.similar(item, 1)[0] for item in demo.items[:20]}
    assert sum(bool(traits(item) & traits(one.item)) for item, one in nearest.items()) >= 0.9 * len(nearest)
    assert all(one.terms and 0 < one.score <= 1 for one in (*nearest.values(), *paper.similar("P001", 2)))


def test_a_back_end_can_ask_for_anyone_and_any_choice(demo):
    assert demo.recommend("stranger", 3, strict=False) == demo.recommend(None, 3)
    assert demo.recommend(demo.users[0], among=[]) == demo.recommend(demo.users[0], among=["what"], strict=False) == []
    table = demo.recommend_all(["stranger", demo.users[0]], 2, strict=False, progress=False)
    assert set(table["user"]) == {"stranger", demo.users[0]}
    with pytest.raises(MPCNError, match="no user"):
        demo.recommend("stranger")


@pytest.mark.parametrize("option", ["titles", "items"])
@pytest.mark.parametrize("with_reviews", [False, True])
def test_an_update_corrects_a_title(folder, option, with_reviews):
    new = pd.DataFrame([("loner", "P002", 4, "Another one.", "2024-01-01")], columns=list(reviews()))
    names = pd.DataFrame({"item": ["P001"], "title": ["Corrected"]})
    given = {option: names} | ({"catalogue_is": "partial"} if option == "items" else {})
    done = mpcn.update(folder, new if with_reviews else None, progress=False, **given)
    model = mpcn.load(folder)
    assert done.changed_items == 1
    assert [model.catalogue.name(1, item) for item in ("P001", "P002")] == ["Corrected", "Title of P002"]
    assert model.catalogue.values("city") and model.catalogue.description("fresh") == DESCRIPTION
    assert not mpcn.update(folder, progress=False, **given).summary


def test_an_update_adds_described_items_and_a_removal_keeps_them(folder):
    before = mpcn.load(folder)
    more = pd.DataFrame({"item": ["A first", "fresh"], "description": ["The bass is deep.", ""], "floor": ["2", "3"]})
    assert mpcn.update(folder, items=more, catalogue_is="partial", progress=False).new_items == 1
    mpcn.update(folder, remove_users="loner", progress=False)
    model = mpcn.load(folder)
    assert {*model.items} ^ {*before.items} == {"A first", "fresh"} and model.catalogue.columns == ["city", "floor"]
    assert [one.item for one in model.recommend(None, where={"floor": 2})] == ["A first"]
    assert model.predict(model.users[3], "P009") == pytest.approx(before.predict(model.users[3], "P009"), abs=0.05)
