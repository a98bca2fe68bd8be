"""Interest as a forecast: what it knows of today, what stars do, and that nothing later reaches a list."""

import gc
import json
import weakref

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import mpcn
from mpcn import Edit, MPCNError, NewReview
from mpcn.cli import main
from mpcn.config import Config
from mpcn.data.prepare import assemble
from mpcn.explain.temperature_scene import temperature_scene
from mpcn.guided.contribution import total
from mpcn.interest.counts import DAY, today_of, weights
from mpcn.interest.cuts import Cutter, folds
from mpcn.interest.fitting import Cases, Loss, fit_ranker
from mpcn.interest.forecast import trial_at
from mpcn.interest.formula import Formula
from mpcn.interest.report import interest_verdict
from mpcn.intervals import Interval
from mpcn.reading.reviews import read_reviews
from mpcn.research.backtest import Replay
from tests.samples import ROOT, SMALL, reviews

CUT = pd.Timestamp("2024-12-01")


def fashions():
    """Each item is reviewed in the two months after it comes out."""
    rng = np.random.default_rng(0)
    days = rng.integers(0, 600, 1500)
    items = (days - rng.integers(0, 60, len(days))).clip(0) // 10
    texts = [f"Review {number} says that thing{item} is fine." for number, item in enumerate(items)]
    ids = {"user": rng.integers(0, 60, len(days)), "item": items, "rating": rng.integers(1, 6, len(days))}
    return pd.DataFrame(ids).assign(text=texts, time=pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D"))


def test_what_is_new_leads_the_list_for_today_and_an_update_moves_today_on(tmp_path):
    model = mpcn.train(fashions(), out=tmp_path / "model", progress=False, **SMALL | {"epochs": 1})
    now = model.recommend(None, 3, min_rating=1)
    assert model.today == "2024-08-22" and min(int(one.item) for one in now) >= 53
    assert {one.because for one in now} <= {"trend", "novelty"} and "everyone" in now[0].reason
    forecast = model.evaluate()["forecast"]
    assert forecast["ndcg"]["model"] > 3 * forecast["ndcg"]["popularity"] and "forecast" in model.headline("interest")
    whole, personal = (model.explain("1", now[0].item, output=by).outputs[by] for by in ("interest", "personal"))
    assert total(whole.contributions, "novelty", "trend") > 0 == total(personal.contributions, "novelty", "trend")
    rows = [(user, "new", 5, f"Just out, says {user}.", "2024-08-30") for user in range(8)]
    mpcn.update(tmp_path / "model", pd.DataFrame(rows, columns=list(fashions())), progress=False)
    updated = mpcn.load(tmp_path / "model")
    assert updated.today == "2024-08-30" and updated.recommend(None, 1, min_rating=1)[0].item == "new"
    rows = [(user, "0", 1, f"Dated by now, says {user}.", "2025-12-01") for user in range(8)]
    mpcn.update(tmp_path / "model", pd.DataFrame(rows, columns=list(fashions())), progress=False)
    (newest,) = mpcn.load(tmp_path / "model").recommend(None, among=["new"])
    assert "It was first reviewed in August 2024, later than" in newest.reason  # over a year old, so not called new


def test_a_cut_is_freed_as_soon_as_it_is_scored():
    """At a million reviews each ranker that waits for the garbage collector holds half a gigabyte."""
    corpus = assemble(read_reviews(fashions()))[0]
    gc.disable()
    try:
        ranker = weakref.ref(trial_at(corpus, Cutter(corpus, Config()), 0.9)[0].ranker)
        assert ranker() is None
    finally:
        gc.enable()


def test_the_reviews_before_a_cut_have_the_later_cuts_of_the_whole():
    times = np.append(1.6e9 + np.random.default_rng(0).integers(0, 40, 90) * DAY, np.nan)
    whole = list(folds(times))
    assert np.array_equal(whole[1:], list(folds(np.where(whole[0][0], times, np.inf))))
    assert np.array_equal(sum(later for _, later in whole), np.isfinite(times))  # each is a target once
    assert all(np.nanmax(times[known], initial=0) < times[later].min() and known[-1] for known, later in whole)


def test_a_fit_is_the_same_after_others_that_share_its_cuts():
    corpus = assemble(read_reviews(fashions()))[0]
    trial_at(corpus, used := Cutter(corpus, Config()), 0.9)
    before, ranker = len(used.cases), fit_ranker(corpus, used)
    assert len(used.cases) == before + 1 and ranker.formula == fit_ranker(corpus, Cutter(corpus, Config())).formula
    rows = np.arange(len(corpus))
    counted, read = ranker.words.of_reviews(corpus, rows), ranker.words.vectors(corpus.texts(rows))
    np.testing.assert_allclose(counted.toarray(), read.toarray(), atol=1e-6)


def test_the_loss_scores_as_the_formula_does_and_has_the_right_gradient():
    corpus = assemble(read_reviews(fashions()))[0]
    cut = Cutter(corpus, Config()).cut(corpus, *next(folds(corpus.time)), 20)
    cases, formula = Cases.of(cut, 0), replace(cut.ranker.formula, weights=(3, 1, 2, 4), fading=(0.1, 0.5, 0.2, 0.9))
    point = np.array([*np.log(formula.weights), *formula.fading, *weights(formula)])
    loss = Loss(cases, formula, np.ones(cases.features.shape[2]), point + 0.01)
    for user, place, leads in zip(loss.users, loss.places, loss.scored(point)[1], strict=True):
        rows = slice(cases.rows[user])
        scores = formula.at_best(formula.logits(cases.signals[user, :, rows], cases.ages[user, rows]))
        scores = scores + cases.features[user] @ weights(formula)
        np.testing.assert_allclose(leads, scores[-len(leads) :] - scores[place], atol=1e-4)
    slopes = [(loss(point + step)[0] - loss(point - step)[0]) / 2e-3 for step in np.eye(len(point)) * 1e-3]
    np.testing.assert_allclose(loss(point)[1], slopes, rtol=0.01, atol=1e-4)
    assert np.abs(slopes).max() > 0.05


def test_today_is_no_stray_or_future_date():
    times = 1.6e9 + np.arange(300) * DAY / 10
    assert today_of(np.append(times, [np.nan, times[-1] + 400 * DAY, 4e9])) == times[-1]
    assert today_of(np.append(times, times[-1] + DAY)) == times[-1] + DAY and today_of(np.full(3, np.nan)) is None


def test_reviews_of_one_day_share_an_age():
    times = np.array([2.9, 2.1, 1.5, np.nan]) * DAY
    assert Formula(1, 0).ages(times, np.ones(4, bool)).tolist() == [0, 0, 2, 3]


def scrambled(frame, cut):
    """Every later review gets other words, another rating and another item."""
    later = pd.to_datetime(frame["time"]) >= cut
    changed = frame.copy()
    changed.loc[later, "text"] = [f"battery charger comfort {number}" for number in range(later.sum())]
    changed.loc[later, "rating"] = 1 + frame["rating"][later] % 5 * 2
    return changed, later


def test_no_review_after_a_cut_changes_a_backtests_list():
    changed, later = scrambled(reviews(), CUT)
    changed.loc[later, "item"] = changed["item"][later].to_numpy()[::-1]
    found = []
    for frame in (reviews(), changed):
        replay = Replay(read_reviews(frame, repeats=True), Config.of(**SMALL), 1, CUT.timestamp())
        ranker = replay.ranker(CUT.timestamp())
        found.append((replay.settings, [ranker.scores(one).tolist() for one in ranker.histories(np.arange(30))]))
    assert found[0] == found[1] and later.sum() > 30


def test_no_review_after_the_reports_cut_changes_any_rankers_list():
    def trial(frame):
        corpus = assemble(read_reviews(frame))[0]
        return trial_at(corpus, Cutter(corpus, Config.of(**SMALL)), 0.8)

    frame = reviews()
    _, before, figures = trial(frame)
    _, after, _ = trial(scrambled(frame, pd.Timestamp(figures.start))[0])
    assert before.lists.keys() >= {"model", "ease_recent", "tfidf"}
    np.testing.assert_equal(before.lists, after.lists)


def test_a_backtest_ranks_as_training_and_updating_do(tmp_path):
    frame, later = reviews(), CUT + pd.Timedelta(days=60)
    dates = pd.to_datetime(frame["time"])
    mpcn.train(frame[dates < CUT], out=tmp_path / "model", final=True, progress=False, **SMALL | {"epochs": 1})
    mpcn.update(tmp_path / "model", frame[(dates >= CUT) & (dates < later)], progress=False)
    nightly = mpcn.load(tmp_path / "model")._bundle.ranker
    replayed = Replay(read_reviews(frame, repeats=True), Config.of(**SMALL), 1, CUT.timestamp()).ranker(
        later.timestamp()
    )
    for ours, theirs in zip(nightly.histories(np.arange(30)), replayed.histories(np.arange(30)), strict=True):
        np.testing.assert_allclose(nightly.scores(ours), replayed.scores(theirs), atol=1e-4)


def test_the_backtest_command_writes_its_periods_a_table_and_a_chart(tmp_path, capsys):
    reviews().to_csv(file := tmp_path / "reviews.csv", index=False)
    assert (
        main(["backtest", str(file), "--from", "2025-01-01", "--every", "quarter", "--out", str(tmp_path), "--json"])
        == 0
    )
    found = json.loads(capsys.readouterr().out)
    assert [(one["start"], one["end"][:7]) for one in found["periods"]] == [
        ("2025-01-01", "2025-03"),
        ("2025-04-01", "2025-06"),
    ]
    assert found["ndcg"].keys() >= {
        "model",
        "popularity",
        "recent_popularity",
        "ease",
        "ease_recent",
        "item_knn",
        "tfidf",
    }
    means, users = zip(*((one["ndcg"]["model"], one["users"]) for one in found["periods"]), strict=True)
    assert found["ndcg"]["model"] == pytest.approx(np.average(means, weights=users))
    assert pd.read_csv(tmp_path / "backtest.csv").query("ranker == 'model'")["ndcg"].tolist() == pytest.approx(means)
    assert "<svg" in (tmp_path / "backtest.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_col": "none"}, "needs dates"),
        ({"start": "soon"}, "must be a date"),
        ({"start": "2019-01-01"}, "well between"),
    ],
)
def test_a_backtest_that_cannot_run_says_why(options, message):
    with pytest.raises(MPCNError, match=message):
        mpcn.backtest(reviews(), progress=False, **options)


def test_a_low_rating_never_raises_an_item(demo, pair):
    def scores(user, *written):
        return {one.item: one.score for one in demo.shortlist(user, 1000, written, "interest")}

    text = "The battery lasts all week on one charge."
    for user in (None, pair["user"]):
        plain, low = scores(user), scores(user, NewReview(text, 1, other="P003"))
        assert low == pytest.approx({item: plain[item] for item in low}, abs=1e-5)
        assert max(score - plain[item] for item, score in scores(user, NewReview(text, 5)).items()) > 0.01
    pointed = demo.explain(**pair).interest.pointers[0].user_review
    lowered, gone = (
        demo.explain(**pair, edits=[Edit(pointed.user, pointed.item, **change)]).interest
        for change in ({"rating": 1}, {"remove": True})
    )
    assert lowered.score == pytest.approx(gone.score, abs=1e-5) and pointed.position not in lowered.picks


def test_a_user_who_liked_nothing_has_no_pointer_and_every_export_still_works(demo):
    found = demo.explain(None, "P003", edits=[NewReview("The battery dies before lunch.", 1)])
    assert found.interest.picks.tolist() == [[-1] * 3] and "liked nothing" in found.interest.notes[0]
    assert "No pick changes" in temperature_scene(found.interest, "")["sentence"]
    assert found.to_html() and found.to_json()


def test_min_rating_drops_exactly_the_items_predicted_below_it(demo, pair):
    everything = demo.recommend(pair["user"], 1000, by="interest", min_rating=1)
    assert (
        demo.recommend(pair["user"], 5, by="interest", min_rating=4.2)
        == [one for one in everything if one.rating >= 4.2][:5]
    )
    assert any(one.rating < 4.2 for one in everything[:5])


def test_without_dates_the_report_says_how_interest_was_fitted():
    model = mpcn.train(reviews().drop(columns="time"), progress=False, **SMALL | {"epochs": 1})
    assert model.evaluate()["forecast"] is model.today is None and "no dates" in model.notes[0]
    assert "no forecast" in model.headline("mixed")


def test_an_older_model_is_told_that_training_again_would_help():
    assert "Training afresh would help" in mpcn.load(ROOT / "tests" / "format_2" / "held-out").notes[0]


def by_recent_popularity(frame, half_life, start, end):
    """NDCG@10 as the manual defines it, of the lists made at `start`."""
    past, later = frame[frame.time < start], frame[(frame.time >= start) & (frame.time < end)]
    ages = (past.time.max() - past.time) / pd.Timedelta(days=half_life)
    order, found = (0.5**ages).groupby(past.item).sum().sort_values(ascending=False).index, []
    for user, targets in later[later.user.isin(past.user) & later.item.isin(past.item)].groupby("user").item:
        hits = order[~order.isin(past.item[past.user == user])][:10].isin(targets)
        gains = 1 / np.log2(np.arange(1, 11) + 1)
        found.append(gains[hits].sum() / gains[: len(targets)].sum())
    return np.mean(found)


def test_a_baseline_gets_its_best_setting_for_the_tenth_before_the_cut_and_the_usual_ndcg():
    frame, start = fashions().drop_duplicates(["user", "item"]), pd.Timestamp("2024-08-01")
    frame["time"] += pd.to_timedelta(np.arange(len(frame)), "s")  # so that no two items tie
    found = mpcn.backtest(frame, start="2024-08-01", every="month", progress=False).attrs
    tenth = frame.time[frame.time < start].quantile(0.9, "higher")
    tried = {days: by_recent_popularity(frame, days, tenth, start) for days in (3, 7, 14, 30, 90, 180, 365, 730)}
    best = max(tried, key=tried.get)
    assert found["baselines"]["recent_popularity"] == f"half-life {best} days" and tried[best] > 2 * tried[730]
    expected = by_recent_popularity(frame, best, start, pd.Timestamp("2024-09-01"))
    assert found["ndcg"]["recent_popularity"] == pytest.approx(expected)


AHEAD, LEVEL, BEHIND = Interval(0.02, 0.01, 0.03), Interval(0.02, -0.01, 0.05), Interval(-0.02, -0.03, -0.01)


@pytest.mark.parametrize(
    ("leads", "answers", "meaningful", "headline"),
    [
        ({}, "yes yes yes", True, "the list beats the best baseline"),
        ({"popularity": BEHIND, "ease": LEVEL}, "unclear yes yes", True, "does not clearly beat the best"),
        ({"ease": BEHIND}, "no yes yes", True, "loses to the best baseline"),
        ({"random_pointers": LEVEL}, "yes unclear yes", False, "pointers do not clearly beat"),
        ({"latest_reviews": BEHIND}, "yes no yes", False, "no better than simpler picks"),
        ({"text_off": BEHIND}, "yes yes no", True, "the list beats the best baseline"),
        ({"random": LEVEL}, "yes yes yes", False, "Do not rely on this list"),
    ],
)
def test_the_interest_verdict_says_yes_only_where_an_interval_lies_above_zero(
    demo, leads, answers, meaningful, headline
):
    stored = demo.list_report.forecast
    ndcg = dict.fromkeys(stored.ndcg, 0.1) | {"ease": 0.2}  # the best baseline
    forecast = replace(stored, users=100, ndcg=ndcg, lead=dict.fromkeys(stored.lead, AHEAD) | leads)
    found = interest_verdict(demo.list_report.ranking, forecast)
    assert [one.answer for one in (found.beats_baseline, found.depends_on_pick, found.text_matters)] == answers.split()
    assert found.meaningful == meaningful and headline in found.headline
