"""The 80% range of a rating."""

from unittest.mock import Mock

import numpy as np
import pytest

import mpcn
from mpcn.data.split import VALID
from mpcn.guided import ranges
from mpcn.guided.offsets import Sums
from mpcn.report import tables
from tests.samples import ROOT, random_engine

ROUNDING = np.array([-1e-4, 1e-4])  # the pair that set the width lies on its edge


def covered(ends, truth):
    return (ends[:, 0] <= truth) & (truth <= ends[:, 1])


def difficulty(bias, ratings, counts, variance):
    """Of pairs whose sides have these numbers of reviews, with residuals of this variance about an offset of 0."""
    sides = Mock(bias, **{name: getattr(bias, name) for name in ("corpus", "mean", "variance", "shrinkage")})
    sides.sums.return_value = Sums(np.zeros(counts.shape), counts, np.zeros(counts.shape))
    sides.squares.return_value = counts * variance
    return ranges.Difficulty.of(sides, np.full(counts.shape, -1), ratings)


def test_whole_star_ratings_are_covered_four_times_in_five_in_easy_and_hard_cases():
    bias, rng, n = random_engine().bias, np.random.default_rng(0), 20_000
    counts, noise = rng.integers(20, 40, (n, 2)), rng.choice([0.5, 1.2], n)
    ratings = rng.uniform(2, 5, n)
    pairs = difficulty(bias, ratings, counts, noise[:, None] ** 2)
    calibrating, truth = np.clip(np.round(rng.normal(ratings, noise, (2, n))), 1, 5)
    ends = ranges.fit(pairs, calibrating).around(pairs)
    assert covered(ends, truth).mean() == pytest.approx(0.8, abs=0.015)  # about four standard errors
    for size in (0.5, 1.2):
        assert covered(ends, truth)[noise == size].mean() == pytest.approx(0.8, abs=0.04)
    assert ((ends[:, 0] >= 1) & (ends[:, 0] < ratings) & (ratings < ends[:, 1]) & (ends[:, 1] <= 5)).all()


def test_a_range_is_wider_with_less_evidence(awkward):
    engine = awkward._engine
    counts = np.array([[0, 0], [0, 20], [2, 20], [20, 20]])
    pairs = difficulty(engine.bias, np.full(4, 3.0), counts, engine.bias.variance)
    assert (np.diff(np.ptp(engine.network.range_widths.around(pairs), axis=1)) < 0).all()


def test_an_explanation_has_its_pairs_range(awkward):
    engine = awkward._engine
    pairs = engine.corpus.pairs[::50]
    ratings = engine.predict(pairs)
    expected = [awkward.explain(*engine.corpus.ids(50 * row)).range for row in range(len(pairs))]
    np.testing.assert_allclose(engine.ranges(pairs, ratings), expected, atol=1e-5)


def test_the_calibration_is_saved_and_holds_on_validation(experiment):
    engine, corpus = experiment._engine, experiment._engine.corpus
    valid = corpus.rows(VALID)
    assert engine.network.range_widths.calibration.isfinite().all()
    ends = engine.ranges(corpus.pairs[valid], engine.predict(corpus.pairs[valid]))
    assert 0.8 <= covered(ends + ROUNDING, corpus.rating[valid]).mean() <= 0.8 + 2 / len(valid)


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_a_model_from_before_ranges_is_calibrated_on_first_use(recipe):
    model = mpcn.load(ROOT / "tests" / "format_1" / recipe)
    engine, valid = model._engine, model._engine.corpus.rows(VALID)
    ends = engine.ranges(engine.corpus.pairs[valid], engine.predict(engine.corpus.pairs[valid]))
    assert 0.8 <= covered(ends + ROUNDING, engine.corpus.rating[valid]).mean() <= 0.8 + 2 / len(valid)
    assert tables.ranges(model.report) == []


def test_the_report_gives_coverage_on_test_beside_one_width_for_all(experiment):
    engine, judged = experiment._engine, experiment._engine.corpus.judged
    ends = engine.ranges(engine.corpus.pairs[judged], engine.predict(engine.corpus.pairs[judged]))
    found = experiment.report.ranges["model"]
    assert found.coverage == pytest.approx(covered(ends, engine.corpus.rating[judged]).mean())
    assert found.width == pytest.approx(np.ptp(ends, axis=1).mean())
    assert [row["80% range"] for row in tables.ranges(experiment.report)] == ["This model's", "One width for all pairs"]


def test_the_report_gives_the_ranges_of_the_thirds_with_least_and_most_evidence(experiment):
    engine, split = experiment._engine, experiment.split()
    train, test = split[split.split == "train"], split[split.split == "test"]
    counts = np.stack([test[side].map(train[side].value_counts()).fillna(0) for side in ("user", "item")], 1)
    order, third = np.argsort((1 / (counts + engine.bias.shrinkage)).sum(1), kind="stable"), -(-len(test) // 3)
    for name, rows in (("most", test.iloc[order[:third]]), ("least", test.iloc[order[-third:]])):
        ends = np.array([experiment.explain(*pair).range for pair in zip(rows.user, rows.item, strict=True)])
        expected = covered(ends, rows.rating).mean(), np.ptp(ends, axis=1).mean()
        assert experiment.evaluate()["ranges"]["model"]["by_evidence"][name] == pytest.approx(expected, abs=1e-4)
