"""What a model and its lists do when no option is set."""

from collections import Counter
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpcn
from mpcn import NewReview
from mpcn.explain.parts import Wanted
from mpcn.explain.scenario import Bars, Scenario
from mpcn.interest.choosing import in_turns
from mpcn.interest.making import Making
from mpcn.interest.parts import UserSignals
from mpcn.interest.per_user import variants
from tests.samples import SMALL, reviews

QUICK = SMALL | {"epochs": 1, "progress": False}


@pytest.fixture(scope="module")
def default():
    return mpcn.train(reviews(), **QUICK)


@pytest.fixture(scope="module")
def lists(demo):
    return {user: demo.recommend(user) for user in demo.users[:25]}


def test_a_default_model_uses_every_review_and_has_the_experiments_report(default):
    experiment = mpcn.train(reviews(), split="time", **QUICK)
    assert (default.report, default.list_report) == (experiment.report, experiment.list_report)
    assert "uses every review" in default.evaluate()["kind"] and "experiment" in experiment.kind
    assert "experiment" in default.comparisons(experiment)[0].kind
    user, item = default._engine.corpus.ids(default._engine.corpus.judged[0])
    for model, used in ((default, True), (experiment, False)):
        assert (item in [review.item for review in model.explain(user, "rare").at(0).evidence(0)]) == used
        tested = model.explain(user, item).at(0)
        assert "True (test)" in tested.figures and item not in [review.item for review in tested.evidence(0)]


@pytest.mark.parametrize("asked", [{"recipe": "paper"}, {"split": "random"}, {"split_col": "part"}])
def test_an_experiment_keeps_its_reviews_out_unless_it_is_final(asked):
    frame = reviews().assign(part=lambda rows: np.resize(["train"] * 4 + ["valid", "test"], len(rows)))
    kinds = [mpcn.train(frame, **QUICK, **asked, interest=False, final=final).kind for final in (False, True)]
    assert "experiment" in kinds[0] and "every review" in kinds[1]


def test_no_error_that_is_called_test_gains_from_the_reviews_taken_in(default):
    reported = default.report.mse["model"]
    assert np.square(default.overview.pairs["error"]).mean() == pytest.approx(reported)
    assert np.square(default.probe(progress=False)["test_error"]).mean() == pytest.approx(reported)
    swept = default.overview._held_out.pairs
    assert np.square(swept["prediction_now"] - swept["truth_now"]).mean() == pytest.approx(reported, abs=1e-5)


@pytest.mark.parametrize("by", [None, "interest", "personal"])
def test_nothing_is_listed_that_is_predicted_below_both_the_middle_and_the_users_usual(demo, by):
    usual = demo.split().groupby("user")["rating"].mean().clip(upper=3)
    listed, unfloored = (
        demo.recommend_all(demo.users[:40], by=by, min_rating=least, progress=False) for least in (None, 1)
    )
    assert len(listed) == 400 and (listed["rating"] >= listed["user"].map(usual) - 1e-5).all()
    assert (unfloored["rating"] < unfloored["user"].map(usual)).any()


def test_a_strict_user_and_a_poor_choice_still_fill_a_list(demo):
    written = [NewReview("Dreadful. Everything about it is awful.", 1)] * 5
    assert len(demo.recommend(None, reviews=written)) == 10
    worst = [one.item for one in demo.recommend(demo.users[0], 500, by="rating")[-4:]]
    assert [one.item for one in demo.recommend(demo.users[0], 3, among=worst)] == worst[:3]
    assert not demo.recommend(demo.users[0], 3, among=worst, min_rating=4.9)


@given(st.lists(st.integers(0, 30), unique=True), st.lists(st.integers(0, 30), unique=True), st.integers(1, 12))
def test_the_first_order_begins_and_gives_at_least_half_of_a_list_while_it_lasts(first, second, top):
    found = in_turns([first, second], top)
    assert len(found) == min(top, len({*first, *second}))
    assert 2 * Counter(found.values())[0] >= top or set(first) <= set(found)
    assert not first or next(iter(found)) == first[0]


def test_half_of_a_list_rests_on_the_users_own_liked_reviews(demo, lists):
    for user, listed in lists.items():
        liked = {review.item for review in demo.explain(user, listed[0].item).at(0).evidence(0) if review.rating >= 4}
        own = [one.because in ("text_match", "similar", "coreview") for one in listed]
        assert not liked or (sum(own) >= 5 and own[0])
        assert {one.because_item for one in listed} <= {None, *liked}


def largest_cause(output):
    parts = pd.Series([row.value for row in output.contributions], [row.kind for row in output.contributions])
    return parts.groupby(level=0).sum().idxmax()


def test_a_personal_entry_never_rests_on_popularity(demo):
    """Here popularity weighs so much that it leads the personal score, so the list must look further down."""
    ranker = demo._bundle.ranker
    personal = msgspec.structs.replace(ranker.personal.formula, popularity=30.0)
    popular = replace(ranker, formula=msgspec.structs.replace(ranker.formula, personal=personal))
    model = mpcn.Model(replace(demo._bundle, ranker=popular))
    checked = 0
    for user in model.users[:6]:
        highest = max(model.recommend(user, 200, by="personal"), key=lambda entry: entry.score)
        assert largest_cause(model.explain(user, highest.item).outputs["personal"]) == "popularity"
        for entry in model.recommend(user):
            if entry.by == "personal":
                cause = largest_cause(model.explain(user, entry.item).outputs["personal"])
                assert cause in ("text_match", "similar", "coreview")
                checked += 1
    assert checked >= 15


def test_an_entry_has_the_reason_and_rank_of_its_explanation_and_names_the_largest_cause(demo, lists):
    for user in list(lists)[:5]:
        for by, listed in ((None, lists[user]), ("personal", demo.recommend(user, by="personal"))):
            for rank, one in enumerate(listed, 1):
                explanation = demo.explain(user, one.item, output=one.by)
                found = explanation.outputs[one.by]
                assert (found.reason, found.score) == (one.reason, pytest.approx(one.score, abs=1e-4))
                assert found.rank == rank if by else found.figures["Place in the default list"] == str(rank)
                assert one.because == largest_cause(found) or found.score <= 0
                assert one.rating == pytest.approx(explanation.rating, abs=1e-5)
                assert one.summary[:30] == explanation.summary[:30]


def test_the_default_list_takes_the_top_of_the_one_personal_order(demo, lists):
    for user, listed in lists.items():
        by_interest = {one.item for one in listed if one.by == "interest"}
        own = [one.item for one in listed if one.by == "personal"]
        personal = [one.item for one in demo.recommend(user, by="personal") if one.item not in by_interest]
        assert own == personal[: len(own)]


def test_what_is_suggested_to_everyone_is_predicted_at_least_as_an_average_item(demo):
    popular = msgspec.structs.replace(demo._bundle.ranker.formula, popularity=30.0)
    model = mpcn.Model(replace(demo._bundle, ranker=replace(demo._bundle.ranker, formula=popular)))
    margins = {None: [], 1: []}
    bias = model._engine.bias
    # For a generous user, an average item lies well above the middle of the scale, which is the other rule's floor.
    for user in np.array(model.users)[np.argsort(-bias.of_side(0)[:-1])[:40]].tolist():
        average = bias.mean + bias.of_side(0)[model.users.index(user)] + bias.of_side(1)[:-1].mean()
        for least, found in margins.items():
            entries = model.recommend(user, min_rating=least)
            found += [one.rating - average for one in entries if one.because == "popularity"]
    assert len(margins[None]) > 50 and min(margins[None]) >= -1e-6
    assert min(margins[1]) < 0  # a least rating of one's own replaces the rule


@pytest.fixture(scope="module")
def shop():
    """Twelve kinds of thing, each with words of its own. Tuners are by far the most reviewed, and well rated."""
    rng = np.random.default_rng(0)
    kinds = ["tuner", "strap", "capo", "cable", "pedal", "stand", "pick", "case", "slide", "winder", "amp", "mic"]
    items = [f"{kind} {number}" for kind in kinds for number in range(4)]
    chances = np.where(np.char.startswith(items, "tuner"), 6.0, 1.0)
    rows = [
        (f"u{user}", item, 5 if "tuner" in item else rng.choice([1, 4, 5]), f"A good {item[:-2]}, as {item[:-2]}s go.")
        for user in range(150)
        for item in rng.choice(items, 8, replace=False, p=chances / chances.sum())
    ]
    return mpcn.train(pd.DataFrame(rows, columns=["user", "item", "rating", "text"]), **QUICK)


def test_a_dislike_keeps_out_what_is_like_it_unless_a_like_is_too(shop):
    def tuners(*written, top=10, **limits):
        return ["tuner" in one.item for one in shop.recommend(None, top, reviews=written, **limits)]

    disliked = NewReview("A terrible tuner.", 1)
    assert any(tuners()) and any(tuners(NewReview("A terrible tuner.", 3)))
    assert not any(tuners(disliked)) and not any(tuners(disliked, NewReview("A good strap.", 5), by="personal"))
    assert any(tuners(disliked, NewReview("A good tuner.", 5)))
    assert tuners(disliked, among=["tuner 0", "capo 1"]) == [False, True]  # but only while others are left
    assert "the user disliked" in shop.explain(None, "tuner 0", edits=[disliked]).interest.notes[-1]


def test_every_reason_that_rests_on_a_review_names_a_thing(demo):
    table = demo.recommend_all(demo.users[:80], details=True, progress=False)
    titles = [demo.catalogue.name(1, item) for item in demo.items]
    own = table[table["because"].isin(["coreview", "similar", "timing", "text_match"])]
    assert len(own) > 400 and all(any(title in reason for title in titles) for reason in own["reason"])


def test_the_report_scores_the_lists_that_users_get(demo):
    """With the offsets' ratings in place of the network's, as the report has them."""
    ranker, users = demo._bundle.ranker, np.arange(12)
    bias, corpus = ranker.offsets, demo._engine.corpus
    scenarios = [Scenario(demo._engine, demo.users[user], None) for user in users]
    scores, _ = variants(ranker, users, np.array([one.unreviewed() for one in scenarios]), "interest")
    for user, scenario in enumerate(scenarios):
        average = bias.mean + bias.of_side(0)[user]
        ratings = (average + bias.of_side(1)).clip(*corpus.scale)
        wanted, bars = Wanted(scenario.unreviewed(), 10, None), Bars.of(bias, bias.of_side(0)[user], ())
        for by, name in {"mixed": "model", "interest": "interest", "personal": "personal"}.items():
            listed = Making(by, UserSignals.of(ranker, scenario), wanted, bars, ratings.take).chosen()
            assert list(listed) == np.argsort(-scores[name][user])[:10].tolist()


def test_many_lists_at_once_are_the_single_ones(demo, lists):
    table = demo.recommend_all(list(lists), progress=False)
    assert list(zip(table["item"], table["reason"], strict=True)) == [
        (one.item, one.reason) for listed in lists.values() for one in listed
    ]


def test_a_disliked_item_has_neighbours():
    frame = reviews()
    model = mpcn.train(frame.assign(rating=frame["rating"].mask(frame["item"] == "P003", 1)), **QUICK)
    near = model.similar("P003", 3)
    assert len(near) == 3 and all(one.terms for one in near)


def test_interests_map_holds_the_two_signals_that_words_make(demo, lists):
    user, listed = next(iter(lists.items()))
    found = demo.explain(user, listed[1].item, output="personal").outputs["personal"]
    terms = found.logit_terms(0)
    assert found.affinity.sum(1) == pytest.approx(terms["Text match"] + terms["Similar item"], abs=1e-4)
    assert terms["Similar item"].max() > 0.1
