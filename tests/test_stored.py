"""Folders that earlier releases saved. They and their figures are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import mpcn
from mpcn.config import Config
from mpcn.store.migrations import ADDED_SETTINGS, VERSION

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("format_*/*/manifest.json"))


def stored(folder, role):
    (path,) = folder.glob(f"{role}-*.arrow")
    return pa.ipc.open_file(path).read_all().to_pandas()


def manifest(folder):
    return json.loads((folder / "manifest.json").read_bytes())


@pytest.fixture(params=[(folder, again) for folder in FOLDERS for again in (False, True)], ids=str)
def opened(request, tmp_path):
    """The folder, its model as it is or after one more save, and the figures that its release gave."""
    folder, saved_again = request.param
    model = mpcn.load(folder)
    if saved_again:
        model.save(tmp_path / "again")
        assert manifest(tmp_path / "again")["format_version"] == VERSION
        model = mpcn.load(tmp_path / "again")
    return folder, model, json.loads(folder.with_suffix(".json").read_bytes())


def test_every_released_format_has_a_folder():
    assert {manifest(folder)["format_version"] for folder in FOLDERS} >= {1, 2, 3, 4}


def test_the_ratings_and_their_parts_are_those_of_its_release(opened):
    _, model, expected = opened
    if "ratings" in expected:
        np.testing.assert_allclose(model.predict(expected["users"], expected["items"]), expected["ratings"], atol=1e-4)
        found = model.explain(expected["users"][0], expected["items"][0])
        assert [pointer.item_review.text for pointer in found.pointers] == expected["pointed"]
        np.testing.assert_allclose([row.stars for row in found.contributions], expected["stars"], atol=1e-4)
    for pair in expected.get("pairs", [])[::3]:
        found = model.explain(pair["user"], pair["item"])
        assert (found.rating, *found.range) == pytest.approx((pair["rating"], *pair["range"]), abs=1e-4)
        for row, (kind, stars) in zip(found.contributions, pair.get("stars", []), strict=False):
            assert (row.kind, row.stars) == (kind, pytest.approx(stars, abs=1e-4))


def test_it_keeps_every_review_id_catalogue_row_and_report(opened, tmp_path):
    folder, model, expected = opened
    model.save(tmp_path / "now")
    for role in ("reviews", "users", "items", "results"):
        before = stored(folder, role).drop(columns="tokens", errors="ignore")
        if role == "users":  # a name that is an e-mail address gives way to a pseudonym
            before = before.drop(columns="name" if before["name"].str.contains("@").any() else [])
        assert stored(tmp_path / "now", role)[before.columns].equals(before), role
    report = model.evaluate()
    assert report["mse"] == expected["mse"] and report["history"] == manifest(folder)["history"]
    if "ndcg" in expected:
        assert report["ranking"]["ndcg"] == expected["ndcg"] and model.today == expected.get("today")


def test_its_lists_follow_todays_rules(opened):
    _, model, _ = opened
    user = model.users[1]
    listed = model.recommend(user, 3)
    assert len(listed) == 3 and not {one.item for one in listed} & set(model.catalogue.reviewed(user))
    if model.list_report:
        parts = model.probe([(user, listed[0].item)], output="interest", progress=False).filter(like="part_")
        score = model.explain(user, listed[0].item).interest.score
        assert "part_recency" not in parts and parts.to_numpy().sum() == pytest.approx(score, abs=1e-4)


def test_every_setting_added_since_format_1_has_a_value_that_means_as_before():
    old = manifest(FOLDERS[0])["config"]
    assert set(ADDED_SETTINGS) == set(vars(Config())) - set(old)
    assert vars(mpcn.load(FOLDERS[0]).config) == old | ADDED_SETTINGS


def test_format_4_keeps_its_likeness_variants_withdrawal_and_removal(tmp_path):
    folders = Path(__file__).parent / "format_4"
    assert mpcn.load(folders / "likeness").network.likeness_term.weight.any()

    shop = mpcn.load(folders / "catalogue")
    everything = {"top": 100, "min_rating": shop.scale[0]}
    for size in ("S", "L"):
        listed = {one.item for one in shop.recommend(None, where={"size": size}, **everything)}
        assert listed == set(shop.items) - {"i5"}

    returning = pd.DataFrame({"user": ["u3", "u4"], "item": "i5", "rating": 4, "text": "Back.", "time": "2025-01-01"})
    mpcn.update(folders / "catalogue", returning, out=tmp_path / "updated", progress=False)
    assert "u3" not in mpcn.load(tmp_path / "updated").users


def test_a_verdict_on_an_earlier_releases_lists_says_so(opened, demo):
    _, model, _ = opened
    assert ("earlier release" in model.headline("mixed")) == (model.list_report is not None)
    assert "earlier release" not in model.headline("rating") + demo.headline("mixed")
