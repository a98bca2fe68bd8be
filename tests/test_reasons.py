"""A reason says what decided, and quotes only what the model weighed."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn import Edit, NewReview
from mpcn.cli import main
from mpcn.explain.reason import Carrier, rating_reason
from mpcn.guided.contribution import Contribution
from mpcn.interest.reason import shared_terms
from mpcn.interest.usage import Authors
from mpcn.interest.vocabulary import Words
from mpcn.text.phrases import Worded
from mpcn.text.sentences import sentences
from mpcn.view.style import bars
from tests.samples import SMALL, reviews


@pytest.fixture(scope="module")
def explanations(demo, awkward):
    pairs = [(demo, *demo._engine.corpus.ids(review)) for review in demo._engine.corpus.judged[:30]]
    pairs += [(awkward, name, f"{other}-item") for name, other in (("emoji", "long"), ("arabic", "chinese"))]
    return [model.explain(user, item) for model, user, item in pairs]


def test_quotes_are_whole_sentences_of_reviews_that_counted(explanations):
    quoted = 0
    for output in (*(one.at(0) for one in explanations), *(explanation.interest for explanation in explanations)):
        reason = output.reasoning
        for side, quote in enumerate((reason.user_quote, reason.item_quote)):
            if quote:
                quoted += 1
                pointed = [pointer.reviews[side] for pointer in output.pointers]
                counted = output.evidence(side) if side and hasattr(output, "rank") else pointed
                assert quote.review.text in [review.text for review in counted]
                assert (quote.start, quote.end) in sentences(quote.review.text)
    assert quoted > 30


@pytest.mark.parametrize("by", ["interest", "personal", "rating"])
def test_a_listed_reason_is_one_short_sentence_that_rests_on_no_low_rating(demo, by):
    named = 0
    for user in demo.users[:6]:
        for entry in demo.shortlist(user, 4, (), by):
            reason = entry.reason
            assert len(reason.text.replace(reason.review.label if reason.review else "", "")) <= 160
            assert reason.text.count(". ") == 0 and not re.search(r"%|point(s$|er)|logit|offset", reason.text)
            assert all(quote.review.rating >= 3 for quote in reason.quotes if quote)
            assert all(term.lower() in reason.item_quote.text.lower() for term in reason.terms[:1])
            if review := reason.review:
                named += 1
                without = demo.explain(user, entry.item, edits=[Edit(user, review.item, remove=True)], output=by)
                assert review.rating >= 3 and without.outputs[by].score < entry.score
                assert review.label in reason.text and entry.parts[max(entry.parts, key=entry.parts.get)] > 0
    assert named > 10 or by == "rating"


@pytest.fixture(scope="module")
def named():
    """Each reviewer of two items also writes the same few words. Ratings go from 1 to 10."""
    frame = reviews().assign(rating=lambda rows: 2 * rows.rating + 1 - (rows.rating == 5))
    frame.loc[0, "rating"] = 1
    for item, words in (("P001", " I love Zorblax Prime."), ("P002", " A plectrum, or two plectrums.")):
        frame.loc[frame.item == item, "text"] += words
    titles = pd.DataFrame({"item": ["P001"], "title": ["Zorblax Prime (2001)"]})
    return mpcn.train(frame, items=titles, progress=False, **SMALL | {"epochs": 1})


def reason_for(model, item, text, stars):
    return model.recommend(None, reviews=[NewReview(text, stars)], among=[item], by="personal")[0]


def test_an_item_is_not_said_to_be_mentioned_by_its_own_reviewers(named):
    assert reason_for(named, "P001", "It is like Zorblax Prime.", 9).reason.startswith("You mentioned it")


def test_a_word_and_its_plural_are_named_once(named):
    assert len(reason_for(named, "P002", "My plectrum beats all plectrums.", 9).terms) == 1


def test_a_lukewarm_review_is_not_given_as_a_reason(named):
    lukewarm, liked = (reason_for(named, "P002", "My plectrum.", stars) for stars in (6, 7))
    assert lukewarm.score < liked.score and not lukewarm.terms and liked.terms == ["plectrum"]


def test_a_poor_item_is_told_what_counts_against_it(demo, pair):
    worst = demo.recommend(pair["user"], 1000)[-1]
    assert worst.score < 0 and worst.reason.startswith("Not an obvious choice for you: ")


def test_a_rank_among_a_few_is_never_claimed(demo, pair):
    last = demo.recommend(pair["user"], 100)[-1]
    assert demo.recommend(pair["user"], among=[last.item])[0].reason == last.reason and "1st" not in last.reason


def test_a_part_of_a_name_is_not_a_word_of_its_own():
    text = Worded("A story of World War II. Silence follows, and I liked James Stewart's calm.")
    assert [text.written(text.name_at(next(text.places(word)))) for word in ("ii", "james", "liked")] == [
        "World War II", "James Stewart's", "liked",
    ]  # fmt: skip
    assert [text.capital(next(text.places(word))) for word in ("silence", "james", "calm")] == [None, True, False]
    assert not list(text.find(["ii", "silence"])) and list(text.find(["war", "ii"])) == [range(4, 6)]


def terms_of(ours, theirs):
    """What one review shares with an item's reviews, when every word has the same weight."""
    names = sorted({word for text in (ours, *theirs) for word in Worded(text).words} - {"in", "of", "the", "a", "is"})
    words = Words(names, np.full(len(names), 3, np.float32))
    item = SimpleNamespace(
        ranker=SimpleNamespace(words=words), text=words.vectors([" ".join(theirs)]), authors=Authors(theirs, "", words)
    )
    return [term.text for term in shared_terms(words.vectors([ours]), 0, item, ours)]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("In a Cary Grant, the Grant is.", ["A Hugh Grant.", "The Grant.", "Is a Grant.", "In Hugh Grant."], []),
        ("In Hugh Grant, the Grant is.", ["Is a Hugh Grant.", "In a Grant.", "In Hugh Grant."], ["Hugh Grant"]),
        ("Is in Tower Hill.", ["Is a Nob Hill.", "Is in Nob Hill.", "Is the Hill.", "In the Hill."], []),
        ("Is a Blade.", ["Is a Blade Runner."] * 2 + ["Is the Blade."] * 3, []),
        ("Is in York.", ["Is in New York."] * 3, []),
        ("Is a Puss.", ["Is a Puss in Boots."] * 3, []),
        ("Is the Lord of the Rings.", ["Is in Lord of the Rings."] * 2, ["Lord of the Rings"]),
        ("Is a Samuel L. Jackson.", ["Is in Samuel L. Jackson."] * 2, ["Samuel L. Jackson"]),
        ("The albums feel.", ["The albums feel."] * 2, []),
        ("The pop filter.", ["A pop filter."] * 3, ["pop filter"]),
        ("A tuner is tuning.", ["The tuner is in tuning."] * 3, ["tuner"]),
    ],
)
def test_a_term_is_a_whole_name_or_phrase_on_both_sides(ours, theirs, expected):
    assert terms_of(ours, theirs) == expected


@pytest.mark.parametrize(
    ("user", "item", "text", "cause"),
    [
        (0.1, -0.6, 0.02, "others rate it below average."),
        (0.4, 0.01, -0.2, "you tend to rate generously, though the words of the reviews count against it."),
        (0.01, 0.0, 0.02, "nothing sets it apart."),
        (0.1, 0.1, 0.9, "the words of the reviews favour it."),
    ],
)
def test_a_rating_reason_opens_with_what_decided(explanations, user, item, text, cause):
    kinds = {"average": 4.0, "user_offset": user, "item_offset": item, "pointed_review": text}
    picks = [[pointer.reviews[side] for pointer in explanations[0].pointers] for side in (0, 1)]
    rows = [Contribution(kind, kind, stars) for kind, stars in kinds.items()]
    reason = rating_reason(explanations[0].scenario, rows, picks, 4.0)
    assert reason.text.startswith(f"You would probably give it about 4.0★: {cause}")
    assert "words" in cause or not any(reason.quotes)


@pytest.mark.parametrize(("is_liked", "move", "named"), [(True, 0.5, True), (False, 0.5, False), (True, -0.5, False)])
def test_a_list_names_a_picked_rating_only_if_it_is_liked_and_helps(explanations, monkeypatch, is_liked, move, named):
    monkeypatch.setattr("mpcn.explain.reason._carrier", lambda *_: Carrier(move, "you gave it stars", None, is_liked))
    rows = [Contribution("average", "average", 4.0), Contribution("item_offset", "item_offset", 0.2)]
    scenario = explanations[0].scenario
    assert ("you gave it stars" in rating_reason(scenario, rows, [[], []], 4.0, listed=True).text) == named
    assert "you gave it stars" in rating_reason(scenario, rows, [[], []], 4.0).text


def test_reviews_that_do_not_exist_say_nothing(awkward):
    assert "say" not in awkward.explain("loner", "rare").reason + awkward.explain("emoji", "emoji-item").reason


def test_details_give_the_cause_as_columns(demo):
    table = demo.recommend_all(demo.users[:3], 3, by="personal", details=True, progress=False)
    assert list(table)[6:] == ["because", "because_item", "terms", "quote", "quote_rating"]
    for row, one in zip(table[:3].itertuples(), demo.recommend(demo.users[0], 3, by="personal"), strict=True):
        assert (row.because, row.terms) == (one.because, "; ".join(one.terms))
    assert table["because_item"].dropna().isin(demo.items).all() and table["quote_rating"].min() >= 3


def test_brief_prints_only_the_reason(demo, pair, capsys):
    assert main(["explain", "demo", "--user", pair["user"], "--item", pair["item"], "--brief"]) == 0
    assert capsys.readouterr().out == demo.explain(**pair).reason + "\n"


@pytest.mark.parametrize("by", ["interest", "rating"])
@pytest.mark.parametrize("form", ["{}\n{}\nnobody\n", "\ufeffUser ID,note\r\n{},a\r\n\r\n {} ,b\r\nnobody,c"])
def test_a_file_of_lists_holds_each_users_own_list(demo, tmp_path, capsys, by, form):
    users, among = demo.users[3:1:-1], demo.items[:40]
    (tmp_path / "users.csv").write_bytes(form.format(*users).encode())
    (tmp_path / "items.txt").write_text("\n".join(among))
    files = ["--users", tmp_path / "users.csv", "--among", tmp_path / "items.txt", "--out", tmp_path / "out.csv"]
    assert main(["recommend", "demo", "--top", "2", "--by", by, *map(str, files)]) == 0
    assert "1 unknown user of --users: 'nobody'" in capsys.readouterr().err
    written = pd.read_csv(tmp_path / "out.csv")
    expected = [
        (user, rank, one) for user in users for rank, one in enumerate(demo.recommend(user, 2, by=by, among=among), 1)
    ]
    assert list(written) == ["user", "rank", "item", "score", "rating", "reason"] and set(written["item"]) <= set(among)
    assert written[["user", "rank", "item", "reason"]].to_numpy().tolist() == [
        [user, rank, one.item, one.reason] for user, rank, one in expected
    ]
    assert written["score"].tolist() == pytest.approx([one.score for *_, one in expected], abs=1e-5)


@pytest.mark.parametrize(("listed", "message"), [("who\nelse", "names no user"), ("user\n", "lists no users")])
def test_a_bad_list_leaves_the_old_file(tmp_path, capsys, listed, message):
    (users := tmp_path / "users.txt").write_text(listed)
    (out := tmp_path / "out.csv").write_text("kept")
    assert main(["recommend", "demo", "--users", str(users), "--out", str(out)]) == 1
    assert message in capsys.readouterr().err and out.read_text() == "kept"


def test_predict_keeps_the_other_columns(demo, tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text("order,user,item\n007,young_lynx,P049\n")
    assert main(["predict", "demo", str(pairs), "--out", str(tmp_path / "out.csv"), "--keep-columns"]) == 0
    rating = round(demo.predict("young_lynx", "P049"), 6)
    assert (tmp_path / "out.csv").read_text().split() == ["user,item,prediction,order", f"young_lynx,P049,{rating},007"]


def test_a_slight_text_match_names_its_words_and_no_review(demo):
    written = [NewReview("The battery life is superb, one charge lasts all week.", 5)]
    slight = [entry for entry in demo.shortlist(None, 10, written, "interest") if 0.01 < entry.score < 0.04]
    assert slight and not any(entry.reason.review for entry in slight)
    assert any(entry.reason.text.startswith("Only a slight match: its reviewers mention") for entry in slight)


def test_the_bars_of_a_list_of_trifles_are_short():
    (trifle,), _ = bars([{"Text match": 0.03}], ["Text match"], 1.0)
    (large,), _ = bars([{"Text match": 3.0}], ["Text match"], 1.0)
    assert "width: 3.0%" in trifle and "width: 100.0%" in large
