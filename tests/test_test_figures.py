"""A figure that is called "test" has one value, whatever happens to the model afterwards."""

import shutil

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.ui.browse import AXES, PRESETS, Browsed

BROWSED = ["user", "item", "prediction", "truth", "error", "miss", "rank"]
PROBED = ["user", "item", "test_prediction", "test_truth", "test_error"]


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return shutil.copytree(awkward_folder, tmp_path / "model")


def edited_test_reviews(model, **changes):
    test = model.split().query("split == 'test'").drop(columns="split")
    return test.assign(text=test["text"] + " Really.", **changes)


def test_each_error_is_its_own_prediction_minus_its_own_truth(awkward, experiment):
    pairs, probed = awkward.overview.pairs, awkward.probe(progress=False)
    np.testing.assert_allclose(pairs["prediction"] - pairs["truth"], pairs["error"])
    np.testing.assert_allclose(pairs["prediction"], experiment.predict(pairs[["user", "item"]]), atol=1e-5)
    np.testing.assert_allclose(pairs["prediction_now"], awkward.predict(pairs[["user", "item"]]), atol=1e-5)
    np.testing.assert_allclose(probed["test_prediction"] - probed["test_truth"], probed["test_error"])


def test_browse_lists_the_ratings_of_the_moment_that_its_axes_are_of():
    def columns(preset):
        return [AXES[name] for name in Browsed(None, None, *PRESETS[preset], None, None, None).columns]

    assert all("in the test" in column for column in columns("Most wrong"))
    assert not any("in the test" in column for column in columns("Pointers matter most"))


def test_new_ratings_and_a_removal_change_no_test_figure(awkward, folder):
    gone = awkward.overview.pairs["user"][0]
    mpcn.update(folder, edited_test_reviews(awkward, rating=3), remove_users=gone, progress=False)
    updated = mpcn.load(folder)
    assert updated.report == awkward.report and updated.overview.pairs["truth_now"].eq(3).all()
    for table in (lambda model: model.overview.pairs[BROWSED], lambda model: model.probe(progress=False)[PROBED]):
        pd.testing.assert_frame_equal(table(updated), table(awkward).query("user != @gone").reset_index(drop=True))


def test_an_edited_test_review_stays_out_of_all_pairs(awkward, folder):
    mpcn.update(folder, edited_test_reviews(awkward), progress=False)
    before, after = (model.overview.sweep().query("measure == 'mse_change'") for model in (awkward, mpcn.load(folder)))
    assert before["mean"].abs().max() > 0
    pd.testing.assert_frame_equal(after, before)
