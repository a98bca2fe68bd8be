"""The taste terms: their definition, what they may see, and how edits reach them."""

from dataclasses import replace

import numpy as np
import pytest

from mpcn import Edit, NewReview
from mpcn.data.review import stored_review
from mpcn.data.split import TRAIN, VALID
from mpcn.explain.contributions import by_words, start_rating
from mpcn.explain.lists import ratings_of
from mpcn.explain.scenario import Scenario
from mpcn.guided import taste
from mpcn.guided.contribution import total
from mpcn.guided.engine import Engine
from mpcn.guided.offsets import Offsets
from mpcn.guided.taste import SHRINKAGE, TERMS
from mpcn.intervals import FEWEST_PAIRS, PLENTY_HELD_OUT
from mpcn.report.accuracy import accuracy, judge
from mpcn.wording import signed
from tests.samples import explained, random_engine, varied_pairs


@pytest.fixture(scope="module")
def engine():
    return random_engine(max_reviews=3)


def explain(engine, user, item, *edits):
    return explained(Scenario(engine, user, item, edits))


def plain_terms(engine, pair):
    """The definition, one review at a time."""
    corpus, bias, table = engine.corpus, engine.bias, engine.network.embeddings.detach().numpy()[:, :-1]

    def vector(review):
        summed = table[corpus.tokens[review]].sum(0)
        centred = summed / np.linalg.norm(summed) - engine.network.taste_term.centre.numpy()[:-1]
        return centred / np.linalg.norm(centred)

    def rated(side, row):
        return [r for r in corpus.rows(TRAIN) if corpus.pairs[r, side] == row and (corpus.pairs[r] != pair).any()]

    def profile(side, row):
        summed = sum((vector(r) for r in rated(side, row) if len(corpus.tokens[r])), np.zeros(table.shape[1]))
        return summed / np.sqrt(summed @ summed + 1)

    offsets, terms = bias.sums(pair[None]).offsets[0], np.zeros(3)
    for term, side in enumerate((0, 1, 0)):
        for review in (reviews := rated(side, pair[side])):
            other, partner = 1 - side, corpus.pairs[review, 1 - side]
            fit = profile(other, partner) @ profile(other, pair[other])
            fit = bias.of_side(other)[partner] * offsets[other] if term == 2 else fit
            terms[term] += (bias.residuals[review, side] - offsets[side]) * fit / (len(reviews) + SHRINKAGE[term])
    return terms


def test_the_terms_are_their_definition(engine):
    pairs = varied_pairs(engine.corpus)[-9:]
    expected = np.array([plain_terms(engine, pair) for pair in pairs])
    assert (np.abs(expected).max(0) > 1e-3).all()
    np.testing.assert_allclose(engine.taste_terms(pairs), expected, atol=1e-5)


def test_a_pairs_own_review_is_left_out_of_its_terms(engine):
    corpus = engine.corpus
    for own in corpus.rows(TRAIN)[::60]:
        values, rating = corpus.tokens.values.copy(), corpus.rating.copy()
        values[corpus.tokens.starts[own] : corpus.tokens.starts[own + 1]] = 7
        retyped = replace(corpus, tokens=replace(corpus.tokens, values=values))
        other = Engine.of(engine.tokenizer, Offsets.fit(retyped, (3, 5)), engine.network)
        pair = corpus.pairs[[own]]
        np.testing.assert_allclose(other.taste_terms(pair), engine.taste_terms(pair), atol=1e-6)
        # Its stars, with other people's offsets held.
        residuals, totals = engine.bias.residuals.copy(), [one.copy() for one in engine.bias.totals]
        rating[own] += 3
        residuals[own] += 3
        for side in (0, 1):
            totals[side][pair[0, side]] += 3
        bias = replace(engine.bias, corpus=replace(corpus, rating=rating), residuals=residuals, totals=tuple(totals))
        other = Engine.of(engine.tokenizer, bias, engine.network)
        np.testing.assert_allclose(other.taste_terms(pair), engine.taste_terms(pair), atol=1e-5)


def test_each_term_is_a_row_that_opens_into_ratings_and_is_not_text(engine):
    corpus = engine.corpus
    results = judge(engine)
    found = explain(engine, *corpus.ids(results.review[0]))
    rows = [row for row in found.contributions if row.kind in TERMS]
    assert [row.stars for row in rows] == pytest.approx(found.at(0).trace.taste[0].tolist(), abs=1e-5)
    assert found.rating == pytest.approx(results.prediction[0], abs=1e-5)
    assert results.text[0] == pytest.approx(by_words(found.contributions), abs=1e-4)
    assert [part.kind for part in rows[1].parts] == ["review"] * 3 + ["beyond_evidence"]
    other = explain(engine, found.user, "P001")
    assert sum(row.stars for row in found.at(0).minus(other.at(0))) == pytest.approx(
        found.rating - other.rating, abs=1e-4
    )

    taste = engine.run(engine.batch(corpus.pairs[results.review])).taste.numpy()
    report, text = accuracy(engine, results), np.abs(results.text).sum()
    assert report.text.share == pytest.approx(
        text / (text + np.abs(results.offsets + taste.sum(1) + results.carried).sum())
    )
    blind = np.clip(start_rating(engine.network) + results.offsets + taste[:, 2], *corpus.scale)
    assert report.mse["without_text"] == pytest.approx(np.mean((blind - corpus.rating[results.review]) ** 2))


def test_the_summary_keeps_taste_apart_from_text(demo, pair):
    found = demo.explain(**pair)
    taste, text = total(found.contributions, *TERMS), by_words(found.contributions)
    assert taste and f"other ratings {signed(taste)}," in found.summary and f"text {signed(text)}" in found.summary


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("beyond", [False, True])
def test_new_text_changes_a_profile_as_it_would_in_the_file(engine, side, beyond):
    corpus = engine.corpus
    ids = corpus.ids(corpus.judged[0])
    before = explain(engine, *ids)
    row = engine.index.eligible(before.scenario.pair, side)[-1 if beyond else 0]
    assert (row in before.scenario.sides[side].others) == beyond
    review, text = stored_review(engine.corpus, row, side), "The battery is the sound"
    rows = [corpus.tokens[one] for one in range(len(corpus))]
    rows[row] = engine.tokenizer.encode([text], 30)[0][0]
    other = Engine.of(
        engine.tokenizer, Offsets.fit(replace(corpus, tokens=corpus.tokens.of(rows)), (3, 5)), engine.network
    )
    # A side's profile is the target of the other side's term.
    edited = explain(engine, *ids, Edit(review.user, review.item, text)).at(0).trace.taste[0, 1 - side].item()
    assert edited == pytest.approx(other.run(Scenario(other, *ids).batch()).taste[0, 1 - side].item(), abs=1e-5)
    assert edited != pytest.approx(before.at(0).trace.taste[0, 1 - side].item(), abs=1e-4)


def test_leaving_out_equals_removing_also_after_edits(engine):
    ids = engine.corpus.ids(engine.corpus.judged[0])
    old = stored_review(engine.corpus, Scenario(engine, *ids).sides[1].others[0], 1)
    edits = [Edit(old.user, old.item, "The battery", 1), NewReview("The sound is fine", 5)]
    before = explain(engine, *ids, *edits)
    for candidate, change in before.at(0).leave_one_out():
        assert explain(engine, *ids, *edits, candidate.removal).rating - before.rating == pytest.approx(
            change, abs=1e-5
        )


def test_a_new_user_who_retypes_a_users_reviews_gets_that_users_terms(engine):
    known = explain(engine, *engine.corpus.ids(engine.corpus.judged[5]))
    stored = [stored_review(engine.corpus, row, 0) for row in engine.index.eligible(known.scenario.pair, 0)]
    retyped = explain(engine, None, known.item, *(NewReview(one.text, one.rating, other=one.item) for one in stored))
    assert known.at(0).trace.taste.abs().min() > 1e-4
    np.testing.assert_allclose(retyped.at(0).trace.taste, known.at(0).trace.taste, atol=1e-3)
    assert not explain(engine, None, known.item).at(0).trace.taste.any()


@pytest.mark.parametrize("known", [True, False])
def test_many_items_are_rated_as_each_is_explained(engine, known):
    user = engine.corpus.ids(0)[0] if known else None
    for written in ([], [NewReview("The battery dies.", 1), NewReview("The sound is fine.", 5)]):
        scenario, ids = Scenario(engine, user, None, written), engine.corpus.id_indexes[1].ids
        items = np.flatnonzero(scenario.unreviewed())
        expected = [explain(engine, user, ids[item], *written).at(0).trace.unclipped.item() for item in items]
        np.testing.assert_allclose(ratings_of(scenario, items), expected, atol=1e-5)


def test_a_term_is_kept_only_where_validation_agrees_with_training():
    engine = random_engine()
    corpus, train = engine.corpus, engine.corpus.rows(TRAIN)
    reviews = np.append(train, np.resize(corpus.rows(VALID), PLENTY_HELD_OUT))
    rating = corpus.rating[reviews]

    def fitted(predicted):
        embeddings = engine.network.embeddings
        return taste.fit(engine.bias, embeddings, reviews[: len(predicted)], len(train), predicted)[0]

    term = fitted(rating)
    assert not term.weighted
    terms = taste.Taste(engine.bias, engine.network.embeddings, term.centre.numpy()).terms(corpus.pairs[reviews])
    planted = 5 * terms[:, 1]
    assert fitted(rating - planted).weight.tolist() == pytest.approx([0, 5, 0], abs=1e-3)
    assert not fitted(rating - planted * (corpus.part[reviews] == TRAIN)).weighted
    assert not fitted((rating - planted)[: len(train) + FEWEST_PAIRS - 1]).weighted
