"""Likeness in the logits, and the stars that a picked review carries."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import mpcn
from mpcn import Edit, NewReview
from mpcn.data import ITEM, USER
from mpcn.data.evidence import Evidence, EvidenceIndex
from mpcn.data.split import TRAIN
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import scene
from mpcn.guided import finish, surprise
from mpcn.guided.engine import Engine
from mpcn.guided.likeness import OFFSET_GAP
from mpcn.guided.surprise import by_stars
from mpcn.ragged import Ragged
from tests.samples import SMALL, random_engine, rated, varied_pairs


@pytest.fixture(scope="module")
def engine():
    return random_engine()


EVERYDAY = ("seen", "today", "with", "friends", "at", "home")


def sagas():
    """Each viewer feels the same about both parts of a saga. Only the stars say so: no review holds an opinion."""
    rng, rows = np.random.default_rng(0), []
    names = ["".join(rng.choice(list("bdfgklmnprstaeiou"), 7)) for _ in range(30)]
    for user in range(150):
        for saga in rng.choice(30, 5, replace=False):
            feeling = rng.choice([-1.5, 1.5])
            for part in (1, 2):
                text = " ".join(rng.choice([names[saga], *EVERYDAY], 9))
                stars = np.clip(round(3 + feeling + rng.normal(0, 0.5)), 1, 5)
                rows.append((f"u{user}", f"Saga {saga} part {part}", stars, text, 1.5e9 + rng.integers(1e8)))
    return pd.DataFrame(rows, columns=["user", "item", "rating", "text", "time"])


SAGAS = SMALL | {"max_reviews": 10, "epochs": 1, "interest": False, "split": "time", "progress": False}


@pytest.fixture(scope="module")
def model():
    return mpcn.train(sagas(), **SAGAS)


@pytest.mark.parametrize("side", [USER, ITEM])
def test_likeness_is_a_centred_cosine_of_all_other_reviews_less_the_gap_in_offsets(engine, side, monkeypatch):
    monkeypatch.setattr("mpcn.guided.likeness.HEAVIEST", 10_000)
    engine = Engine.of(engine.tokenizer, engine.bias, engine.network)
    corpus, other, own = engine.corpus, 1 - side, engine.corpus.rows(TRAIN)[40]
    rows = engine.profiles[other].rows(corpus.tokens).toarray() * (corpus.part == TRAIN)[:, None]
    sums = np.array([rows[corpus.pairs[:, other] == row].sum(0) for row in range(len(corpus.id_indexes[other]))])
    units = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
    centre, ours = units[units.any(1)].mean(0), sums[corpus.pairs[own, other]] - rows[own]
    pair = corpus.pairs[[own]]
    partners = corpus.pairs[engine.index.evidence(pair)[0, side], other]
    gaps = np.abs(engine.bias.of_side(other)[partners] - engine.bias.sums(pair).offsets[0, other])
    expected = (units[partners] - centre) @ (ours / np.linalg.norm(ours) - centre)
    expected -= OFFSET_GAP * gaps / engine.bias.variance**0.5
    np.testing.assert_allclose(engine.batch(pair).likeness[0, side], expected, atol=1e-5)


def test_a_training_pairs_own_text_is_not_in_its_profiles(engine):
    corpus, own = engine.corpus, engine.corpus.rows(TRAIN)[40]
    tokens = Ragged.of([corpus.tokens[row if row != own else 7] for row in range(len(corpus))])
    other = Engine.of(engine.tokenizer, replace(engine.bias, corpus=replace(corpus, tokens=tokens)), engine.network)
    for ours, theirs in zip(engine.profiles, other.profiles, strict=True):
        before, after = (
            one.of_pairs(Evidence.of(EvidenceIndex(one.bias.corpus, 6, 0), corpus.pairs[[own]])).toarray()
            for one in (ours, theirs)
        )
        np.testing.assert_allclose(before, after, atol=1e-5)


def test_a_surprise_is_the_stars_less_the_mean_and_both_offsets(engine):
    scenario = Scenario(engine, *engine.corpus.ids(engine.corpus.judged[3]))
    for side in (USER, ITEM):
        for review, found in zip(scenario.sides[side].evidence, scenario.batch().surprise[0, side], strict=False):
            rows = [engine.corpus.known(party, id_) for party, id_ in enumerate((review.user, review.item))]
            offsets = sum(engine.bias.of_side(party)[row] for party, row in enumerate(rows))
            assert found == pytest.approx(review.rating - engine.bias.mean - offsets, abs=0.01)


def test_a_review_counts_for_more_the_better_it_matches_and_for_nothing_when_nothing_does(engine):
    def carried(logit):
        surprises, logits = torch.full((1, 2, 3), 2.0), torch.full((1, 2, 3), logit)
        return engine.network.surprise_term(surprises, logits, torch.tensor([1, 0, 0]))[0, USER].tolist()

    assert carried(-60.0)[0] < 1e-6 < carried(0.0)[0] < carried(9.0)[0] < carried(90.0)[0] <= 2
    assert carried(9.0)[1:] == [0, 0]


def test_one_pair_and_many_get_the_same_rating_and_it_adds_up(engine):
    for pair in varied_pairs(engine.corpus):
        ids = (None if row < 0 else engine.corpus.id_indexes[side].ids[row] for side, row in enumerate(pair))
        found = rated(Scenario(engine, *ids))
        assert found.score == pytest.approx(engine.predict(pair[None])[0], abs=1e-5)
        assert by_stars(*found.contributions) == pytest.approx(found.trace.carried.sum().item(), abs=1e-6)
        assert sum(row.value for row in found.contributions) == pytest.approx(found.score, abs=1e-4)


def test_the_pointers_find_the_other_part_and_carry_its_stars(model):
    report, hits = model.report, []
    assert report.mse["model"] < 0.5 * report.mse["bias"] and report.faithfulness.pointers["random"].mse_change.low > 0
    for user, item in map(model._engine.corpus.ids, model._engine.corpus.judged[:40]):
        found, saga = model.explain(user, item), item[:-1]
        if any(review.item.startswith(saga) for review in found.at(0).evidence(USER)):
            hits.append((named := found.pointers[0].user_review).item.startswith(saga))
            way = {1: "below", 5: "above"}.get(named.rating)
            assert not way or f"{named.item} {named.rating:g}★, well {way} what" in found.reason
    assert len(hits) > 25 and all(hits)


def test_edits_forcing_and_new_users_act_on_the_carried_stars(model):
    loved, hated = (
        model.explain(None, "Saga 3 part 2", edits=[NewReview("Seen.", stars, other="Saga 3 part 1"), *others])
        for others in [[NewReview("At home.", 3, other=f"Saga {saga} part 1") for saga in (5, 6, 7)]]
        for stars in (5, 1)
    )
    assert by_stars(*loved.contributions) > 0.8 > -0.8 > by_stars(*hated.contributions)
    saga = set(sagas().query("item == 'Saga 3 part 1'")["text"].str.split().sum()) - set(EVERYDAY)
    assert f"reviews of both mention “{saga.pop()}”" in loved.reason
    example = model.catalogue.opening
    found = model.explain(example.user, example.item)
    review, rows = found.pointers[0].user_review, len(found.affinity)
    assert abs(by_stars(*found.contributions)) > 1
    flipped = model.explain(
        example.user, example.item, edits=[Edit(review.user, review.item, rating=6 - review.rating)]
    )
    assert by_stars(*flipped.contributions) * by_stars(*found.contributions) < 0
    away = {pointer: ((review.position + pointer + 1) % rows, 0) for pointer in range(3)}
    assert abs(by_stars(*model.explain(example.user, example.item, force=away).contributions)) < 0.5


def test_the_sum_gives_a_picks_effect_to_its_stars_and_not_to_its_words(model):
    example = model.catalogue.opening
    found = model.explain(example.user, example.item).at(0)
    place = found.picks[USER, 0]
    (row,) = found.rows_of(USER, place)
    review = found.evidence(USER)[place]
    drawn = scene(found, "")
    largest = max(drawn["ledger"]["rows"], key=lambda row: abs(row["sources"][0]["value"]))
    assert largest["name"] == f"Their {review.rating:g}★ for {review.label}"
    assert largest["sources"] == [{"side": USER, "place": place, "via": "stars", "value": by_stars(row)}]
    assert abs(row.value - by_stars(row)) < 0.1 < 1 < abs(by_stars(row))
    assert list(drawn["heads"][0]["terms"][USER]) == ["Reviews' match", "Likeness"]


def test_likeness_is_claimed_only_with_a_word_that_the_two_items_share(model):
    """Only the two parts of one saga share a word of their own."""
    claims = 0
    for user, item in map(model._engine.corpus.ids, model._engine.corpus.judged[:60]):
        reason = model.explain(user, item).at(0).reasoning
        assert "closest" not in reason.text and "alike" not in reason.text
        if "mention" in reason.text:
            claims += 1
            assert reason.review.item[:-1] == item[:-1]
    assert claims > 20


@pytest.mark.parametrize(("off", "buffer"), [("likeness", "likeness_term.weight"), ("surprise", "surprise_term.scale")])
def test_each_change_is_a_setting(model, off, buffer):
    assert model.network.get_buffer(buffer).any()
    assert not mpcn.train(sagas(), **SAGAS, **{off: False}).network.get_buffer(buffer).any()


@pytest.mark.parametrize("middle", [-6.0, 0.0, 9.0])
def test_the_fit_finds_a_planted_slope_and_scale_wherever_the_logits_lie(middle):
    rng = np.random.default_rng(0)
    logits, surprises = rng.normal(middle, 2, (500, 8)), rng.normal(0, 1, (500, 8))
    is_picked = logits >= np.sort(logits)[:, [-3]]
    slope, scale = 0.6, 0.2 * np.exp(-0.6 * (middle + 2))
    weights = scale * np.exp(slope * logits) * is_picked
    planted = (weights * surprises).sum(1) / (1 + weights.sum(1))
    found = surprise.fit(logits, surprises, planted[:400], pointers=3)
    assert (found.slope, found.scale) == pytest.approx((slope, scale), rel=1e-2)
    np.testing.assert_allclose(found.stars, planted, atol=1e-3)


@pytest.mark.parametrize(
    ("in_training", "in_validation", "earned"), [(0.5, 0.5, True), (0.5, -0.5, False), (1e-4, 0.5, False)]
)
def test_surprise_is_kept_only_where_both_training_and_validation_gain(in_training, in_validation, earned):
    unexplained = np.random.default_rng(0).normal(size=1000)
    stars = unexplained * np.repeat([in_training, in_validation], 500)
    assert surprise.earns_its_place(stars, unexplained, 500) is earned


def test_no_surprise_is_kept_where_only_training_pairs_show_it(model):
    plain = model._engine.with_terms(surprise_term=surprise.SurpriseTerm())
    pointing = finish._Pointing.of(plain)
    assert finish._carrying(plain, pointing, (0.0,)).network.surprise_term.sides
    contrary = pointing.unexplained * np.where(np.arange(len(pointing.unexplained)) < pointing.training, 1, -1)
    carrying = finish._carrying(plain, pointing._replace(unexplained=contrary), (0.0,))
    assert carrying is None or not carrying.network.surprise_term.sides


def test_a_fit_leaves_the_engine_that_it_was_given_as_it_was():
    given = mpcn.train(sagas(), **SAGAS | {"likeness": False, "surprise": False, "taste": False})._engine
    given = replace(given, config=replace(given.config, likeness=True, surprise=True, taste=True))
    pairs = given.corpus.pairs[::20]
    before = copy.deepcopy(given.network.state_dict())
    best = finish.refitted(given)
    predicted = best.engine.predict(pairs)
    kept = finish.finish(best)
    assert kept.network.surprise_term.sides and not np.allclose(kept.predict(pairs), predicted, atol=0.1)
    np.testing.assert_array_equal(best.engine.predict(pairs), predicted)
    assert all(torch.equal(given.network.state_dict()[name], weights) for name, weights in before.items())
