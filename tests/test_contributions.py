"""Every star is accounted for."""

from itertools import combinations
from math import comb

import numpy as np
import pytest
import torch
from hypothesis import given

from mpcn.data.review import Edit, NewReview
from mpcn.explain.contributions import text_stars, token_stars
from mpcn.explain.parts import ALMOST_EVEN
from mpcn.explain.scenario import Scenario
from mpcn.wording import signed
from tests.samples import explained, options, random_engine


@given(options)
def test_the_parts_add_up_for_every_recipe_and_option(settings):
    engine = random_engine(**settings)
    pairs = [engine.corpus.ids(3), engine.corpus.ids(200), ("loner", "P001"), ("loner", "pair"), (None, "rare")]
    scenarios = [Scenario(engine, *pair) for pair in pairs] + [Scenario(engine, *pairs[1], [NewReview("Fine.", 1)])]
    for scenario in scenarios:
        explanation = explained(scenario)
        assert sum(row.stars for row in explanation.contributions) == pytest.approx(explanation.rating, abs=1e-4)


@pytest.mark.parametrize("aggregation", ["sum", "concat"])
def test_contributions_are_shapley_values(aggregation):
    engine = random_engine(aggregation=aggregation, pointers=2, review_sum=False, max_reviews=2)
    network = engine.network
    network.machine.factors.data *= 20  # so that interactions are large enough to get wrong
    ids = engine.corpus.ids(200)
    shown = [review for side in Scenario(engine, *ids).sides for review in side.evidence]
    texts = ["the battery", "is the", "and the", "sound is"]
    explanation = explained(
        Scenario(engine, *ids, [Edit(r.user, r.item, t) for r, t in zip(shown, texts, strict=True)])
    )
    trace, centre = explanation.at(0).trace, network.mean_pointed
    if aggregation == "sum":
        centre = centre.mean(1, keepdim=True).expand_as(centre)
    players = [tuple(place) for place in trace.word_mask[0].nonzero().tolist()]
    assert len(players) == 8

    @torch.no_grad()
    def worth(coalition):
        pointed = centre.clone()
        for side, pointer, token in coalition:
            embedding = network.embeddings[trace.pointed_tokens(0, side, pointer)[token]]
            pointed[side, pointer] += trace.attention[0, side, pointer, token] * (embedding - centre[side, pointer])
        return network.stars(network.join(pointed, None)).item()

    found = text_stars(network, trace)
    assert found.start == pytest.approx(worth([]), abs=1e-5)
    for player in players:
        others = [other for other in players if other != player]
        shapley = sum(
            (worth([*some, player]) - worth(some)) / (8 * comb(7, size))
            for size in range(8)
            for some in combinations(others, size)
        )
        assert token_stars(network, trace, found)[player] == pytest.approx(shapley, abs=1e-5)


def test_an_offset_opens_into_its_reviews_and_one_row_for_the_rest(demo):
    explanation = demo.explain(*demo._engine.corpus.ids(0))
    offset = next(row for row in explanation.contributions if row.kind == "item_offset")
    assert [part.kind for part in offset.parts] == ["review"] * 20 + ["beyond_evidence"]
    assert offset.stars == pytest.approx(explanation.at(0).trace.offsets[0, 1].item(), abs=1e-5)


def test_the_waterfall_starts_near_the_average_rating(demo, paper):
    for model in (demo, paper):
        start = model.explain(model.users[0], model.items[0]).contributions[0].stars
        assert start == pytest.approx(model._engine.bias.mean, abs=0.25)


def test_the_summary_says_when_the_words_hardly_mattered(demo):
    found = demo.recommend("young_lynx", 150, min_rating=1)
    slight = [abs(one.text_stars) < 0.05 for one in found]
    assert [one.summary.endswith("hardly mattered.") for one in found] == slight and 0 < sum(slight) < len(slight)


def test_the_summary_calls_the_offsets_what_the_waterfall_does(demo):
    explanation = demo.explain("young_lynx", "P049")
    for row in explanation.contributions[1:3]:
        assert row.kind.endswith("_offset")
        assert f"{row.label.lower()} {signed(row.stars)}" in explanation.summary


def test_even_attention_is_one_times_uniform_however_many_pieces_a_word_has():
    engine = random_engine()
    engine.network.word_attention.matrix.data.zero_()
    scenario = Scenario(engine, None, "P001", [NewReview("The xqzzyplughxyz is fine", 3)])
    review = explained(scenario).pointers[0].user_review
    assert review.words[1].attention > 3 * review.words[0].attention
    assert np.allclose([word.times_uniform for word in review.words], 1)
    assert max(word.times_uniform for word in review.words) < ALMOST_EVEN


def test_the_affinity_of_two_words_is_the_mean_over_their_pieces():
    engine = random_engine()
    explanation = explained(Scenario(engine, None, "P001", [NewReview("The xqzzyplughxyz is fine", 3)]))
    pointer, pieces = explanation.pointers[0], explanation.at(0).trace.word_affinity(0, 0).detach().numpy()
    edges = [
        np.cumsum([len(span.tokens) for span in engine.tokenizer.words(review.text, engine.config.max_tokens)])
        for review in pointer.reviews
    ]
    means = [[block.mean() for block in np.hsplit(band, edges[1])[:-1]] for band in np.vsplit(pieces, edges[0])[:-1]]
    assert len(means) < len(pieces) and np.ptp(means) > 1e-3
    np.testing.assert_allclose(pointer.word_affinity, means, atol=1e-5)
