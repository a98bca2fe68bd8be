"""A first file is small. Its ratings must stay near what its few reviews can support."""

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.guided.offsets import USUAL_SHRINKAGE
from mpcn.intervals import FEWEST_PAIRS, PLENTY_HELD_OUT, proven
from tests.samples import ROOT


def shows():
    """18 items with 20 reviews each, so that an item's evidence is all of its other reviews."""
    return pd.read_csv(ROOT / "tests" / "reading" / "cases" / "small_sparse.csv")


def assert_sane(model, frame, side):
    predicted = frame.assign(predicted=model.predict(frame)).groupby(side)[["rating", "predicted"]].mean()
    assert predicted["rating"].corr(predicted["predicted"]) > 0.95
    assert model.report.mse["model"] < 1.1 * model.report.mse["bias"]
    parts = model.probe(progress=False)[["part_pointed_review", "part_other_reviews"]]
    assert parts.abs().max(axis=None) < 1


def test_terms_that_few_pairs_cannot_prove_stay_off():
    model = mpcn.train(shows(), interest=False, progress=False)
    assert_sane(model, shows(), "item")
    assert model.report.mse["model"] == pytest.approx(model.report.mse["bias"], rel=0.02)
    assert not model.network.taste_term.weight.any() and not model.network.surprise_term.scale.any()
    assert tuple(model._engine.bias.shrinkage) == USUAL_SHRINKAGE


@pytest.mark.parametrize("side", ["item", "user"])
def test_the_refit_does_not_read_a_rating_off_the_review_that_its_side_lacks(side, monkeypatch):
    """The folds alone must prevent it, with no help from validation or from the rule for small files."""
    monkeypatch.setattr("mpcn.guided.refit.PLENTY_HELD_OUT", 0)
    monkeypatch.setattr("mpcn.guided.refit.VALIDATION_WEIGHT", 0.0)
    frame = shows() if side == "item" else shows().rename(columns={"user": "item", "item": "user"})
    assert_sane(mpcn.train(frame, interest=False, epochs=1, progress=False), frame, side)


def test_a_gain_needs_more_proof_the_fewer_pairs_there_are():
    def gains(mean, pairs):
        return mean + np.resize([1.0, -1.0], pairs)

    assert proven(gains(0.01, PLENTY_HELD_OUT)) and not proven(gains(-0.01, PLENTY_HELD_OUT))
    assert proven(gains(0.5, 100)) and not proven(gains(0.2, 100))
    assert not proven(gains(9, FEWEST_PAIRS - 2))
