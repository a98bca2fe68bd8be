"""The interest output: its accounting, its order, and what must never reach it."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

import mpcn
from mpcn import Edit, MPCNError, NewReview
from mpcn.data.split import TRAIN, VALID
from mpcn.demo.generate import ASPECTS
from mpcn.guided.engine import Engine
from mpcn.guided.offsets import Offsets
from mpcn.interest import baselines, forecast
from mpcn.interest.counts import Coreviews
from mpcn.interest.formula import COREVIEW, SIMILAR, TEXT, Formula
from mpcn.interest.per_user import gains, ranking
from mpcn.interest.ranker import Profiles, Ranker, places
from mpcn.interest.report import remarks
from tests.samples import SMALL, reviews


def interest(model, *pair, **choices):
    return model.explain(*pair, output="interest", **choices).interest


def over(model, **changes):
    """The same learned numbers over a changed corpus."""
    ranker, engine = model._bundle.ranker, model._engine
    bias = Offsets.fit(replace(engine.corpus, **changes), engine.bias.shrinkage)
    return Ranker.of(Engine.of(engine.tokenizer, bias, engine.network).index, ranker.words, ranker.formula)


@given(st.integers(0, 6), st.integers(1, 5), st.integers(0, 999))
def test_ranking_every_item_at_once_gives_each_pairs_own_pass(rows, pointers, seed):
    rng, formula = np.random.default_rng(seed), Formula(pointers, 0)
    signals, ages = rng.random((4, rows, 7), np.float32), np.arange(rows, dtype=np.float32)
    free = np.zeros(rows, bool), np.zeros((pointers, rows)), np.full(pointers, -1)
    each = [formula.run(signals[:, :, item], ages, *free).pointed for item in range(7)]
    np.testing.assert_allclose(formula.at_best(formula.logits(signals, ages)), each, atol=1e-4)


@pytest.mark.parametrize("choices", [{}, {"force": {1: (4, 2)}}, {"temperature": 3.0, "draw": 2}])
def test_the_parts_add_up_at_every_level(demo, pair, choices):
    found = interest(demo, *pair.values(), **choices)
    assert sum(part.value for part in found.contributions) == pytest.approx(found.score, abs=1e-6)
    np.testing.assert_allclose(found.affinity.sum(1), found.trace.parts[[TEXT, SIMILAR]].sum(0), atol=1e-5)
    texts = {part.row: part for part in found.contributions if part.kind == "text_match"}
    for ours, theirs in (pointer.reviews for pointer in found.pointers):
        part = texts[ours.position]
        assert sum(one.value for one in part.parts) == pytest.approx(part.value, abs=1e-6)
        assert sum(word.value for word in ours.words) == pytest.approx(part.value - part.parts[-1].value, abs=1e-5)
        assert sum(word.value for word in theirs.words) == pytest.approx(part.parts[theirs.position].value, abs=1e-5)
        assert "".join(word.space + word.text for word in ours.words) + ours.ending == ours.text


def test_forcing_and_temperature_move_only_the_chosen_output(demo, pair):
    plain = demo.explain(**pair)
    worst = int(plain.interest.trace.logits.argmin())
    forced = demo.explain(**pair, force={0: (worst, 3)}, output="interest")
    assert forced.rating == plain.rating and forced.interest.score < plain.interest.score
    assert [review.position for review in forced.interest.pointers[0].reviews] == [worst, 3]
    assert (
        demo.explain(**pair, force={0: (worst, 3)}).interest.trace.picks.tolist() == plain.interest.trace.picks.tolist()
    )
    hot = {tuple(interest(demo, *pair.values(), temperature=50, draw=draw).trace.picks) for draw in range(4)}
    assert len(hot) > 1 and plain.interest.at_random().max() <= plain.interest.score + 1e-9


@pytest.mark.parametrize("user", ["young_lynx", None])
def test_a_list_is_the_best_items_by_their_explained_scores(demo, user):
    written = [NewReview("The battery dies before lunch.", 1, other="P003")] * (user is None)
    found = demo.recommend(user, 5, reviews=written, by="interest")
    new = [item for item in demo.items if item not in (demo.catalogue.reviewed(user) if user else ["P003"])]
    outputs = {item: interest(demo, user, item, edits=written) for item in new}
    new = [item for item in new if not any("passes this item over" in note for note in outputs[item].notes)]
    assert [one.item for one in found] == sorted(new, key=lambda item: -outputs[item].score)[:5]
    explained = [interest(demo, user, one.item, edits=written) for one in found]
    assert [(one.rank, one.reason) for one in explained] == [(rank, one.reason) for rank, one in enumerate(found, 1)]
    np.testing.assert_allclose([one.score for one in explained], [one.score for one in found], atol=1e-4)
    gap = sum(row.value for row in explained[0].minus(explained[-1]))
    assert gap == pytest.approx(found[0].score - found[-1].score, abs=1e-4) and gap > 0


def test_the_report_ranks_by_the_personal_score_as_an_explanation_scores(experiment):
    corpus, found = experiment._engine.corpus, []
    for user, item in map(corpus.ids, corpus.judged):
        scores = {one.item: one.score for one in experiment.shortlist(user, 99, (), "personal", min_rating=1)}
        own = experiment.explain(user, item).outputs["personal"].score
        found.append(1 + sum(score > own + 1e-5 for other, score in scores.items() if other != item))
    assert gains(np.array(found))["ndcg"].mean() == pytest.approx(
        experiment.list_report.ranking.ndcg["personal_score"], 0.01
    )


def test_a_tie_never_favours_the_true_item():
    assert places(np.array([[1.0, 1, 1, 1, 1], [3, 2, 2, -np.inf, 0]]), np.array([0, 1])).tolist() == [3, 3]
    found = gains(np.array([1, 3, 11]))
    assert (found["ndcg"].tolist(), found["hr"].tolist()) == ([1, 0.5, 0], [1, 1, 0])


def test_no_held_out_review_reaches_an_items_text_count_or_coreviews(awkward):
    corpus = awkward._engine.corpus
    held = corpus.part != TRAIN
    texts = [
        "battery charger comfort" if out else text for out, text in zip(held, corpus.text.to_pylist(), strict=True)
    ]
    pairs = corpus.pairs.copy()
    pairs[held, 1] = 0
    changed = over(awkward, text=pa.chunked_array([texts]), pairs=pairs, time=np.where(held, 0, corpus.time))
    ranker, users = awkward._bundle.ranker, np.arange(len(awkward.users))
    assert np.array_equal(changed.tally.reviews, np.bincount(corpus.pairs[~held, 1], minlength=len(awkward.items)))
    for before, after in zip(ranker.histories(users), changed.histories(users), strict=True):
        np.testing.assert_allclose(ranker.scores(before), changed.scores(after), atol=1e-6)


def test_a_catalogue_too_large_to_share_signals_gives_the_same_histories(demo, monkeypatch):
    ranker, users = demo._bundle.ranker, np.arange(40)
    shared = list(ranker.histories(users))
    monkeypatch.setattr("mpcn.interest.ranker.CELLS", 3 * ranker.size)
    for together, apart in zip(shared, ranker.histories(users), strict=True):
        np.testing.assert_allclose(together.signals, apart.signals, atol=1e-6)


def test_a_training_pair_is_scored_without_its_own_review(demo):
    corpus = demo._engine.corpus
    own = np.flatnonzero((corpus.part == TRAIN) & (corpus.rating > 3))[7]
    found, item = interest(demo, *corpus.ids(own)), corpus.pairs[own, 1]
    coreviews = Coreviews(corpus, 0, demo._bundle.ranker.coreviews.counted & (np.arange(len(corpus)) != own))
    assert found.scored.item.tally.supporting == coreviews.counts()[item]
    assert corpus.ids(own) not in {(review.user, review.item) for review in found.evidence(0) + found.evidence(1)}
    sources = found.scored.user.history.items
    np.testing.assert_allclose(found.scored.signals[COREVIEW], coreviews.coreview(sources)[:, item], atol=1e-6)
    assert (demo._bundle.ranker.coreviews.coreview(sources)[:, item] > coreviews.coreview(sources)[:, item]).any()


def test_edits_reach_the_text_match_the_count_and_the_coreviews(demo, pair):
    before = interest(demo, *pair.values())
    gone = [Edit(review.user, review.item, remove=True) for review in before.evidence(1)]
    after = interest(demo, *pair.values(), edits=gone)
    assert (
        after.scored.item.tally.reviews == before.scored.item.tally.reviews - len(gone)
        and not after.trace.parts[TEXT].any()
    )
    assert after.trace.parts[COREVIEW].sum() < before.trace.parts[COREVIEW].sum() and "no words" in after.notes[0]
    ours = before.pointers[0].user_review
    blank = interest(demo, *pair.values(), edits=[Edit(ours.user, ours.item, "zebra banana window")])
    assert blank.trace.parts[TEXT, ours.position] == 0 and blank.score < before.score


def test_a_new_user_who_writes_on_one_aspect_gets_items_that_are_good_at_it(demo):
    good = []
    for aspect, own in list(ASPECTS.items())[::3]:
        texts = (re.sub(r"[][]", "", own[kind][0]) for kind in ("reasons", "praise", "complaints"))
        found = demo.recommend(
            None, reviews=[NewReview(text, stars) for text, stars in zip(texts, (4, 5, 2), strict=True)]
        )
        good.append(sum(demo.planted.qualities[one.item].get(aspect, 0) > 0 for one in found))
    assert np.mean(good) >= 7


@pytest.mark.parametrize(
    "pair", [("loner", "P001"), ("loner", "rare"), ("emoji", "long-item"), ("chinese", "chinese-item"), (None, "pair")]
)
def test_an_empty_side_or_a_single_review_gives_a_score_that_adds_up(awkward, pair):
    found = awkward.explain(*pair).to_dict()["interest"]
    assert sum(part["value"] for part in found["contributions"]) == pytest.approx(found["score"], abs=1e-6)
    assert 1 <= found["rank"] <= len(awkward.items) and found["reason"]


def test_without_dates_there_is_no_timing_or_recency_and_a_saved_model_ranks_alike(tmp_path):
    model = mpcn.train(reviews().drop(columns="time"), out=tmp_path / "model", progress=False, **SMALL | {"epochs": 1})
    found = model.recommend(model.users[0], 1000)
    assert 0 < len(found) < len(model.items) and found == mpcn.load(tmp_path / "model").recommend(model.users[0], 1000)
    assert not {part.kind for part in interest(model, model.users[0], found[0].item).contributions} & {
        "timing",
        "recency",
    }


def test_a_model_without_interest_recommends_by_rating_and_says_so(paper, pair):
    assert paper.recommend(pair["user"], 1)[0].by == "rating" and paper.explain(**pair).interest is None
    with pytest.raises(MPCNError, match="no interest output"):
        paper.recommend(pair["user"], by="interest")
    with pytest.raises(MPCNError, match="must be rating"):
        paper.recommend(pair["user"], by="stars")


def test_a_catalogue_too_large_for_a_baseline_skips_it_and_says_so(experiment, monkeypatch):
    monkeypatch.setattr(baselines, "MOST_ITEMS", 5)
    found, _ = ranking(experiment._bundle.ranker, experiment._engine.corpus.judged)
    assert found.skipped == ["item_knn", "ease"] and "ease" not in found.ndcg and "skipped" in remarks(found)[-1]
    assert found.ndcg["model"] == experiment.list_report.ranking.ndcg["model"]


def test_ease_is_the_ridge_regression_of_each_item_on_the_others(awkward):
    simple = baselines.Baselines(awkward._bundle.ranker)
    settings, scores = next(iter(simple.family("ease").items()))
    seen = simple._histories[0].toarray()
    others = seen[:, 1:]
    weights = np.linalg.solve(others.T @ others + 30 * np.eye(others.shape[1]), others.T @ seen[:, 0])
    assert settings == "penalty 30, recency 0"
    np.testing.assert_allclose(scores(np.arange(len(seen)))[:, 0], others @ weights, atol=1e-4)


def test_no_other_setting_of_a_baseline_ranks_the_validation_reviews_better(experiment):
    ranker, corpus = experiment._bundle.ranker, experiment._engine.corpus
    users, items = corpus.pairs[corpus.rows(VALID)].T
    reviewed = np.zeros((len(experiment.users), len(experiment.items)), bool)
    reviewed[tuple(corpus.pairs.T)] = True

    def ndcg(scores):
        own, others = scores[np.arange(len(items)), items, None], np.where(reviewed[users], -np.inf, scores)
        place = 1 + (others > own).sum(1) + np.ceil((others == own).sum(1) / 2)
        return np.mean((place <= 10) / np.log2(place + 1))

    for name in ("item_knn", "ease", "tfidf"):
        tried = {setting: ndcg(scores(users)) for setting, scores in baselines.Baselines(ranker).family(name).items()}
        assert tried[experiment.list_report.ranking.baselines[name]] == max(tried.values()) > min(tried.values())


def test_a_large_corpus_keeps_its_weights_and_still_takes_in_every_review(awkward, experiment, monkeypatch):
    monkeypatch.setattr(forecast, "LARGE", 10)
    words, _, formula = forecast.fit_interest(experiment._engine.corpus, experiment.config, True).parts
    assert formula.weights == experiment._bundle.ranker.formula.weights
    assert (formula.today, words.names) == (awkward._bundle.ranker.formula.today, awkward._bundle.ranker.words.names)


@pytest.mark.parametrize("items", [5, 9_000, 12_000])
def test_matches_are_scipys_product_at_every_width(items):
    shapes = (4, 900), (900, items)
    rows, matrix = (random_array(shape, density=0.05, format="csr", dtype=np.float32, rng=0) for shape in shapes)
    rows.data[: rows.indptr[1]] = 0
    rows.eliminate_zeros()
    np.testing.assert_allclose(Profiles(matrix).matches(rows), (rows @ matrix).toarray(), rtol=1e-5)
