"""What each constant of interest means, on histories small enough to work out by hand."""

import json
import shutil

import numpy as np
import pytest
from msgspec.structs import asdict

import mpcn
from mpcn.data.corpus import Corpus, IdIndex
from mpcn.interest.constants import Constants
from mpcn.interest.coreviews import DAY, Coreviews
from mpcn.interest.scorer import Scorer
from mpcn.store.migrations import FORMAT_2_CONSTANTS
from tests.samples import ROOT


def coreviews(days, **constants):
    """One user, who reviewed item i on days[i]."""
    count = len(days)
    ids = IdIndex.of(["ann"], {}), IdIndex.of([f"{item:03}" for item in range(count)], {})
    pairs = np.stack([np.zeros(count, int), np.arange(count)], 1)
    corpus = Corpus(ids, pairs, np.ones(count), np.array(days, float) * DAY, np.zeros(count, np.int8), *[None] * 3)
    return Coreviews(corpus, 0, Constants(**constants), np.ones(count, bool))


def weights(found, source):
    _, reviews, weight = found.links(np.array([source]))
    return dict(zip(reviews.tolist(), weight.tolist(), strict=True))


def test_a_link_counts_more_towards_what_came_next_and_less_with_distance():
    author = 4**-0.25
    assert weights(coreviews([0, 3, 6, 18]), 1) == pytest.approx(
        {0: 0.7 * 4**-0.15 * author, 2: 4**-0.15 * author, 3: 2**-0.5 * 16**-0.15 * author}
    )
    assert set(weights(coreviews(range(9), window=2), 4)) == {2, 3, 5, 6}
    assert set(weights(coreviews([np.nan] * 4), 1).values()) == {0.25 * author}


def test_coreviews_are_shrunk_by_both_items_counts():
    found = coreviews([0, 3], few_linked=8, source_reviews=1, target_reviews=0.5)
    assert found.coreview(np.array([0]))[0].tolist() == pytest.approx([0, (weights(found, 0)[1] / 9 / 3) ** 0.5])


def test_timing_favours_what_was_reviewed_soon_after():
    found = coreviews(range(100))
    (near,) = found.nearby(np.array([50.0 * DAY]))
    assert near[[46, 50, 52, 54]].tolist() == pytest.approx([0.1 * np.exp(-2), 1, np.exp(-1), np.exp(-2)])
    assert found.timing(np.array([50.0 * DAY]))[0, 50] == pytest.approx(11**-0.5)


def test_a_later_pointer_weighs_less():
    assert Scorer(2, constants=Constants(later_pointer=0.25)).shares.tolist() == pytest.approx([0.8, 0.2])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    model = mpcn.load(ROOT / "tests" / "format_2" / "held-out")
    model.save(folder := tmp_path_factory.mktemp("constants") / "model")
    # The later terms are switched on, so that their constants count too.
    manifest = json.loads((folder / "manifest.json").read_bytes())
    later = {"mean_rating": 1, "trend": [1, 1, 1], "today": np.nanmax(model._engine.corpus.time)}
    manifest["scorer"] |= later | {"weights": [*manifest["scorer"]["weights"][:3], 5]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder, mpcn.load(folder).explain("vivid_seal", "P003").interest.score


@pytest.mark.parametrize("name", [name for name in FORMAT_2_CONSTANTS if name not in ("undated", "description")])
def test_a_model_scores_by_the_constants_in_its_own_folder(saved, tmp_path, name):
    folder, score = saved
    shutil.copytree(folder, tmp_path / "model")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert manifest["scorer"]["constants"].keys() == asdict(Constants()).keys()
    manifest["scorer"]["constants"][name] = {"periods": 5, "half_lives": [1, 2, 3], "same_age": 1e7}.get(name, 1)
    (tmp_path / "model" / "manifest.json").write_text(json.dumps(manifest))
    assert abs(mpcn.load(tmp_path / "model").explain("vivid_seal", "P003").interest.score - score) > 1e-5
