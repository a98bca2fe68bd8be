"""A reason says what decided, and quotes only what the model weighed."""

import pandas as pd
import pytest

from mpcn.cli import main
from mpcn.explain.parts import Contribution
from mpcn.explain.rating.reason import rating_reason
from mpcn.explain.reason import Quote, Reason
from mpcn.explain.review import Review
from mpcn.text.sentences import sentences
from mpcn.ui import show
from mpcn.wording import ordinal


@pytest.fixture(scope="module")
def explanations(demo, awkward):
    pairs = [(demo, *demo._engine.corpus.ids(review)) for review in demo._engine.corpus.judged[:20]]
    pairs += [(awkward, name, f"{other}-item") for name, other in (("emoji", "long"), ("arabic", "chinese"))]
    return [model.explain(user, item) for model, user, item in pairs]


def test_quotes_are_whole_sentences_of_reviews_that_counted(explanations):
    quoted = 0
    for output in (*explanations, *(explanation.interest for explanation in explanations)):
        reason = output.reasoning
        for side, quote in enumerate((reason.user_quote, reason.item_quote)):
            if quote:
                quoted += 1
                pointed = [pointer.reviews[side] for pointer in output.pointers]
                counted = output.evidence(side) if side and hasattr(output, "rank") else pointed
                assert quote.review.text in [review.text for review in counted]
                assert (quote.start, quote.end) in sentences(quote.review.text)
                assert (f"“{quote.text}”" in output.reason) == ("“" in reason.about)
    assert quoted > 60


def test_a_quote_leads_an_interest_reason_only_when_text_is_its_largest_part(explanations):
    led = []
    for interest in (explanation.interest for explanation in explanations):
        largest = max(("text_match", "coreview", "timing", "popularity", "rating"), key=interest.total)
        led.append(interest.reason.startswith("You wrote"))
        assert led[-1] == (largest == "text_match" and interest.score > 0 and "“" in interest.reason)
        assert f"It ranks {ordinal(interest.rank)} for you" in interest.reason
    assert any(led) and not all(led)


@pytest.mark.parametrize(
    ("user", "item", "text", "start"),
    [
        (
            0.1,
            -0.6,
            0.02,
            "You are predicted to give it 4.0★, mainly because others rate this item below average (−0.60), though",
        ),
        (
            0.4,
            0.01,
            -0.2,
            "You are predicted to give it 4.0★, mainly because you tend to rate generously (+0.40); review",
        ),
        (
            0.01,
            0.0,
            0.02,
            "You are predicted to give it 4.0★, which is about the average; review text hardly moves it",
        ),
        (0.1, 0.1, 0.9, "In your review of"),
    ],
)
def test_a_rating_reason_opens_with_what_decided(explanations, user, item, text, start):
    kinds = {"average": 4.0, "user_offset": user, "item_offset": item, "pointed_review": text}
    picks = [[pointer.reviews[side] for pointer in explanations[0].pointers] for side in (0, 1)]
    rows = [Contribution(kind, kind, stars) for kind, stars in kinds.items()]
    assert rating_reason(rows, picks, 4.0, (1, 5)).text.startswith(start)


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


@pytest.mark.parametrize(("listed", "message"), [("who\nelse", "names no user"), ("user\n", "file is empty")])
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


@pytest.mark.parametrize("text_decided", [True, False])
def test_on_a_page_quotes_are_played_down_unless_they_decided(text_decided):
    quote = Quote(Review("u", "i", "i", "<b>Loud</b>", 5, None), 0, 11)
    reason = Reason("It ranks 1st.", f"You wrote {quote}", text_decided, quote)
    shown = show.reason(reason)
    assert shown.striptags() == reason.text and "<b>" not in shown
    assert ("mpcn-quiet" in shown) != text_decided
