"""Edits, forced pointers and recommendations."""

import re

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn import Edit, MPCNError, NewReview
from mpcn.demo.generate import ASPECTS, PHRASES
from mpcn.explain.change import changed_scene, moved, telling_pointer
from tests.samples import SMALL, reviews

WRITTEN = [NewReview("The battery dies before lunch.", 1, other="P003"), NewReview("Charging is quick.", 5)]


@pytest.fixture(params=["demo", "paper"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def pair(demo):
    corpus = demo._engine.corpus
    return corpus.ids(corpus.judged[1])


def stars(explanation, kind):
    return next(row.stars for row in explanation.contributions if row.kind == kind)


def turned_around(demo, rewrite):
    """For each pair: the move in the new opinion's direction, and whether the pointer stayed on that review."""
    corpus, planted, found = demo._engine.corpus, demo._bundle.planted, []
    for user, item in map(corpus.ids, corpus.judged[:60]):
        before = demo.explain(user, item)
        pointed = before.pointers[0].item_review
        (aspect,) = planted.aspects(pointed.user, item)
        good = planted.qualities[item][aspect] > 0
        if (text := rewrite(pointed.text, aspect, good)) != pointed.text:
            after = demo.explain(user, item, edits=[Edit(pointed.user, item, text)])
            move = (after.rating - before.rating) * (-1 if good else 1)
            found.append((move, after.pointers[0].item_review.user == pointed.user))
    return map(np.array, zip(*found, strict=True))


def test_swapping_the_pointed_reviews_opinion_word_moves_the_rating_that_way(demo):
    def swap(text, aspect, good):
        opinions = "|".join(word.strip("[]") for word in PHRASES["praise" if good else "complaint"])
        return re.sub(opinions, "terrible" if good else "excellent", text)

    moves, _ = turned_around(demo, swap)
    assert np.mean(moves > 0) > 0.95 and moves.mean() > 0.3


def test_rewriting_the_pointed_review_moves_the_rating_that_way_unless_the_pointer_leaves_it(demo):
    def rewrite(text, aspect, good):
        return re.sub(r"[][]", "", ". ".join(ASPECTS[aspect]["complaints" if good else "praise"][:3]))

    moves, stayed = turned_around(demo, rewrite)
    assert stayed.any() and (moves[stayed] > 0).all() and moves.mean() > 0.3


def test_the_effect_map_is_the_rating_of_each_forced_cell(model, pair):
    explanation = model.explain(*pair, force={0: (1, 1)})
    ratings = explanation.at(0).effect_map(1)
    for cell in ((0, 0), (2, 5), (1, 19)):
        assert ratings[cell] == pytest.approx(model.explain(*pair, force={0: (1, 1), 1: cell}).rating, abs=1e-5)
    assert ratings[tuple(explanation.at(0).trace.picks[0, :, 1])] == pytest.approx(explanation.rating, abs=1e-5)


def test_leave_one_out_equals_removing_each_review(model, pair):
    explanation = model.explain(*pair)
    ranked = explanation.at(0).leave_one_out()
    assert [abs(change) for _, change in ranked] == sorted((abs(change) for _, change in ranked), reverse=True)
    for candidate, change in ranked:
        assert model.explain(*pair, edits=[candidate.removal]).rating - explanation.rating == pytest.approx(
            change, abs=1e-5
        )


def test_a_removal_set_does_what_it_says_or_none_is_found(demo, pair):
    explanation = demo.explain(*pair)
    change = 0.5 if explanation.rating < 3 else -0.5
    chosen, rating = explanation.removal_set(change)
    assert demo.explain(*pair, edits=[one.removal for one in chosen]).rating == pytest.approx(rating, abs=1e-5)
    assert (rating - explanation.rating) / change >= 1
    assert explanation.removal_set(4.5) is None


def test_a_freed_place_stays_free_and_a_new_review_always_has_one(demo, pair):
    before = demo.explain(*pair)
    assert len(before.at(0).evidence(1)) == 20 < before.scenario.sides[1].count
    gone = before.at(0).evidence(1)[4]
    assert len(demo.explain(*pair, edits=[Edit(gone.user, gone.item, remove=True)]).at(0).evidence(1)) == 19
    added = demo.explain(*pair, edits=[NewReview("Fresh words.", 2, "item")]).at(0).evidence(1)
    assert [review.text for review in added] == ["Fresh words.", *(review.text for review in before.at(0).evidence(1))]


def test_stars_act_through_offsets_and_never_through_the_network(demo, paper, pair):
    review = paper.explain(*pair).at(0).evidence(0)[0]
    low, high = ([Edit(review.user, review.item, rating=value)] for value in (1, 5))
    assert paper.explain(*pair, edits=low).rating == paper.explain(*pair, edits=high).rating
    lower, higher = demo.explain(*pair, edits=low), demo.explain(*pair, edits=high)
    engine = demo._engine
    step = 4 * engine.network.offset_term.weight[0].item() / (lower.scenario.sides[0].count + engine.bias.shrinkage[0])
    assert stars(higher, "user_offset") - stars(lower, "user_offset") == pytest.approx(step) and step > 0
    assert lower.at(0).trace.z.equal(higher.at(0).trace.z) and stars(lower, "item_offset") == stars(
        higher, "item_offset"
    )


def test_edits_never_change_the_model(demo, pair):
    before = demo.explain(*pair)
    review = before.at(0).evidence(0)[0]
    demo.explain(*pair, edits=[Edit(review.user, review.item, "Other words", 1), *WRITTEN[1:]])
    assert demo.explain(*pair).to_json() == before.to_json()


def test_a_new_user_who_retypes_a_users_reviews_gets_that_users_rating(demo, pair):
    pair = pair[0], next(item for item in demo.items if item not in demo.catalogue.reviewed(pair[0]))
    known = demo.explain(*pair)
    retyped = [NewReview(review.text, review.rating, other=review.item) for review in known.at(0).evidence(0)]
    assert demo.explain(None, pair[1], edits=retyped).rating == pytest.approx(known.rating, abs=1e-3)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"edits": [Edit("nobody", "P001", remove=True)]}, "does not use a review"),
        ({"edits": [NewReview("Fine", 9)]}, "Use 1 to 5"),
        ({"edits": [NewReview("  ", 3)]}, "needs some text"),
        ({"edits": [NewReview("Fine", 3, "shop")]}, "'user' or 'item'"),
        ({"edits": NewReview("Fine", 3)}, "as a list"),
        ({"force": {0: (99, 0)}}, "Cannot force"),
        ({"temperature": -1}, "takes 0, or numbers"),
    ],
)
def test_a_bad_what_if_is_refused(demo, pair, choices, message):
    with pytest.raises(MPCNError, match=message):
        demo.explain(*pair, **choices)


def test_the_pairs_own_review_cannot_be_brought_in(demo, pair):
    for edit in (Edit(*pair, rating=5), NewReview("Mine", 5, other=pair[1])):
        with pytest.raises(MPCNError):
            demo.explain(*pair, edits=[edit])


def test_recommendations_are_the_best_unreviewed_items_at_predicts_ratings(model, pair):
    user, corpus = pair[0], model._engine.corpus
    reviewed = {corpus.ids(review)[1] for review in corpus.written_by(corpus.id_indexes[0].row(user))}
    found = model.recommend(user, 1000, by="rating", among=[*model.items[:25], *reviewed])
    assert {one.item for one in found} == set(model.items[:25]) - reviewed
    ratings = [one.rating for one in found]
    np.testing.assert_allclose(ratings, model.predict(user, [one.item for one in found]), atol=1e-5)
    assert (np.diff(ratings) <= 1e-5).all()
    assert found[0].summary == model.explain(user, found[0].item).summary
    pointers = model.explain(user, found[0].item).pointers
    for side, quote in enumerate((found[0].user_quote, found[0].item_quote)):
        assert quote is None or any(quote in pointer.reviews[side].text for pointer in pointers)


def test_an_item_reviewed_in_a_dropped_row_is_not_recommended(tmp_path):
    frame = reviews().astype({"rating": str})
    rows = [
        ("loner", "P002", "4", "Only ever wrote this.", "2023-06-06"),
        ("loner", "P003", "", "Forgot the stars.", "2023-06-07"),
        ("loner", "P004", "great", "Stars in words.", "2023-06-08"),
        ("loner", "unknown", "", "An item with no kept review.", "2023-06-09"),
        ("unknown", "P005", "", "A user with no kept review.", "2023-06-09"),
    ]
    trained = mpcn.train(pd.concat([frame, pd.DataFrame(rows, columns=frame.columns)]), **SMALL)
    trained.save(tmp_path / "model")
    for model in (trained, mpcn.load(tmp_path / "model")):
        found = {one.item for one in model.recommend("loner", 1000)}
        assert set(model.items) - found == {"P001", "P002", "P003", "P004"}
        assert len(model.recommend(None, 1000, reviews=[NewReview("Fine.", 3)])) == len(model.items)


def test_a_new_user_is_recommended_in_order_of_their_explained_ratings(model):
    found = model.recommend(None, 1000, reviews=WRITTEN, by="rating", among=model.items[:25])
    assert {one.item for one in found} == set(model.items[:25]) - {"P003"}
    assert (np.diff([one.rating for one in found]) <= 1e-5).all()


def test_a_headline_does_not_run_on_into_a_quote(demo):
    (found,) = demo.recommend(None, 1, reviews=[NewReview("Great battery \r\n\nIt lasts all week", 5)], by="personal")
    assert found.user_quote in ("Great battery", "It lasts all week")


def test_the_difference_of_two_waterfalls_adds_up_to_the_gap(model, pair):
    first, second = (model.explain(pair[0], item) for item in model.items[:2])
    assert sum(row.stars for row in first.at(0).minus(second.at(0))) == pytest.approx(
        first.rating - second.rating, abs=1e-4
    )


def test_a_change_is_drawn_on_one_axis_and_names_the_pick_that_was_lost(demo, pair):
    before = demo.explain(*pair).outputs["rating"]
    last = before.pointers[2].user_review
    after = demo.explain(*pair, edits=[Edit(last.user, last.item, remove=True)]).outputs["rating"]
    drawn = changed_scene(before, after, "")
    assert drawn["before"]["run"]["score"] == f"{before.score:.2f}"
    low, high = drawn["scene"]["ledger"]["axis"]
    assert drawn["before"]["ledger"]["axis"] == [low, high]
    assert all(low <= level <= high for one in ("scene", "before") for level in drawn[one]["ledger"]["levels"])
    assert drawn["lost"][2].startswith(f"Before, pointer 3 picked the user's review “{last.short_name(0)}”")


def test_the_pointer_on_show_is_the_one_that_picks_the_edited_review(demo, pair):
    before = demo.explain(*pair).outputs["rating"]
    for pointer, picked in enumerate(before.pointers):
        review = picked.item_review
        edit = Edit(review.user, review.item, rating=1 + review.rating % 5)
        after = demo.explain(*pair, edits=[edit]).outputs["rating"]
        assert telling_pointer(before, after) == pointer
        assert changed_scene(before, after, "")["lost"][pointer].endswith("picks the same as before.")


def test_a_change_that_moves_nothing_says_so(demo, pair):
    output = demo.explain(*pair).outputs["rating"]
    assert moved(output, output) == f"Your changes leave the predicted rating at {output.score:.2f}."


@pytest.mark.parametrize(
    ("choices", "message"), [({"reviews": WRITTEN[0]}, "as a list"), ({"min_rating": "3"}, "must be a number")]
)
def test_a_list_says_what_is_wrong_with_an_argument(demo, choices, message):
    with pytest.raises(MPCNError, match=message):
        demo.recommend(None, **choices)


def test_a_pointer_of_interest_is_never_said_to_pick_a_review_of_the_item(demo, pair):
    before = demo.explain(*pair).interest
    shown = before.pointers[0].item_review
    after = demo.explain(*pair, edits=[Edit(shown.user, shown.item, remove=True)]).interest
    assert not any("item's review" in sentence for sentence in changed_scene(before, after, "")["lost"])
