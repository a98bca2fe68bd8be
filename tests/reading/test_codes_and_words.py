"""Codes for "not rated" and "no date", and ratings in words."""

import numpy as np
import pytest

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from tests.reading.samples import case, frame

STARS = [1, 2, 3, 4, 5] * 30
TEN = list(range(1, 11)) * 30


def rated(values, **options):
    return read_reviews(frame(rating=values), ReadOptions(**options))


def warnings_with(word, reviews):
    return [warning for warning in reviews.report["warnings"] if word in warning]


def test_stray_codes_are_named_and_can_be_left_out():
    reviews = case("stray_codes.jsonl")
    (warning,) = warnings_with("--unrated 0", reviews)
    assert "range of 1 to 5: 1, and row" in warning
    assert (len(reviews.table), reviews.table["time"].isna().sum()) == (120, 1)
    assert f"1, first in row {reviews.table['time'].isna().idxmax() + 1}." in warnings_with("'no date'", reviews)[0]
    mended = case("stray_codes.jsonl", unrated="0")
    assert (len(mended.table), mended.report["dropped"]) == (119, {"no rating": 1})
    assert not warnings_with("--unrated", mended)


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        ([*STARS, -1], "--unrated=-1."),
        ([*STARS, -1, 0], "--unrated=-1,0."),
        ([*STARS, 0, 99], "--unrated 0,99."),
        (STARS + [0] * 40, "--unrated 0."),
        ([*TEN, 0], "--unrated 0."),
        (TEN + [0] * 500, "--unrated 0."),
        (TEN + [0] * 30 + [-1] * 30, "--unrated=-1."),
    ],
)
def test_a_likely_code_gets_a_warning_until_it_is_answered(values, remedy):
    assert warnings_with(remedy, rated(values))
    assert not warnings_with("--unrated", rated(values, unrated=remedy[10:-1]))
    as_it_is = rated(values, unrated="None")
    assert (as_it_is.table["rating"].tolist(), warnings_with("--unrated", as_it_is)) == (values, [])


@pytest.mark.parametrize("scale", [range(11), range(5), range(101), (0, 1), (-1, 1), (-1, 0, 1), range(-2, 3)])
def test_a_true_scale_gets_no_warning(scale):
    assert not warnings_with("--unrated", rated(list(scale) * 30))


@pytest.mark.parametrize(
    "codes", ["0,-1,skipped", " -1.0, 0 ,SKIPPED", [0, -1.0, "Skipped"], (np.int8(0), -1, "skipped")]
)
def test_codes_match_by_value_or_by_word(codes):
    reviews = rated(["1", "0.0", "0/5", "−1", "Skipped ", "5"], unrated=codes)
    assert (reviews.table["rating"].tolist(), reviews.report["dropped"]) == ([1, 5], {"no rating": 4})


def test_the_number_zero_is_a_code_and_not_an_absent_option():
    assert rated([0, 1, 2], unrated=0).table["rating"].tolist() == [1, 2]
    with pytest.raises(MPCNError, match=r"no rating: 2.*`unrated`"):
        rated([0, 0], unrated=0)


def test_an_unrated_row_does_not_replace_an_earlier_rating():
    rows = frame(user=list("aab"), item=list("xxy"), rating=[4, 0, 2])
    assert read_reviews(rows, ReadOptions(unrated=0)).table["rating"].tolist() == [4, 2]


def test_zero_is_not_rated_in_goodreads_unless_the_person_says_so():
    reviews = case("goodreads.json")
    assert (len(reviews.table), reviews.report["dropped"]) == (114, {"no rating": 6})
    assert len(case("goodreads.json", unrated="none").table) == 120
    out_of_ten = frame(rating=[0, 7, 10], date_added=["2024-01-31"] * 3).rename(columns={"item": "book_id"})
    assert read_reviews(out_of_ten).table["rating"].tolist() == [0, 7, 10]


@pytest.mark.parametrize(
    "values", [[True, False], ["TRUE", "false"], ["Yes ", "NO"], ["y", "N"], ["t", "f"], ["👍", "👎"], ["1", "no"]]
)
def test_yes_and_no_are_one_and_zero(values):
    assert rated(values).table["rating"].tolist() == [1, 0]


def test_a_no_among_stars_or_an_f_among_grades_is_not_zero():
    assert rated(["5", "no", "1"]).table["rating"].tolist() == [5, 1]
    with pytest.raises(MPCNError, match=r"3 of 3.*'A', 'B', 'F'.*`rating_map`"):
        rated(["A", "B", "F"])


@pytest.mark.parametrize("words", ["good=1, So so = 0.5,BAD=-1,", {"Good": 1, "so so": "0.5", "bad": -1}])
def test_words_get_their_numbers_from_the_map(words):
    assert rated(["GOOD", " so so", "Bad"], rating_map=words).table["rating"].tolist() == [1, 0.5, -1]


def test_a_word_that_the_map_lacks_is_pointed_at():
    reviews = rated(["good", "bad"] * 50 + ["fair"], rating_map="good=1,bad=0")
    assert "1 of 101, first in row 101." in warnings_with("--rating-map", reviews)[0]
    with pytest.raises(MPCNError, match=r"'bad'.*`rating_map`"):
        rated(["good", "bad"], rating_map="good=1")


@pytest.mark.parametrize("words", ["good", "good=x", "good=1,5,bad=0", "=1", "a=nan", "a=1,A=2", {"a": None}, ["a"], 1])
def test_a_bad_map_shows_a_good_one(words):
    with pytest.raises(MPCNError, match=r"`rating_map` .*good=1"):
        ReadOptions(rating_map=words)


@pytest.mark.parametrize("day", ["1706659200", "1706659200000", "20240131", "45322", "2024-01-31", "31/01/2024"])
@pytest.mark.parametrize(
    "code",
    [
        "0",
        "-1",
        "-1.0",
        "1970-01-01",
        "1969-12-31 19:00",
        "0000-00-00 00:00:00",
        "01/01/0001",
        "1900-01-01",
        "9999-12-31",
    ],
)
def test_a_code_among_modern_dates_is_no_date(day, code):
    reviews = read_reviews(frame(date=[day, code, day]))
    assert reviews.table["time"].fillna(7).tolist() == [1706659200, 7, 1706659200]
    assert "1, first in row 2." in warnings_with("'no date'", reviews)[0]


def test_a_count_from_zero_and_old_dates_stay_and_a_column_of_zeros_does_not():
    assert read_reviews(frame(time=[0, 1, 2])).table["time"].tolist() == [0, 1, 2]
    assert read_reviews(frame(date=["1968-05-01", "1970-01-01", "1990-05-01"])).table["time"].notna().all()
    assert not read_reviews(frame(time=[0, 0])).report["has_dates"]
