"""Ids that stand for many people, that pandas saved as decimals, or that were removed from a model."""

import numpy as np
import pandas as pd
import pytest

from mpcn.reading.cleaning import REMOVED_USER, REPEATED_PAIR, REPEATED_TEXT
from mpcn.reading.options import ANONYMOUS, ReadOptions
from mpcn.reading.reviews import read_reviews
from tests.reading.samples import LONG, case, frame, read

GUESTS = {"item_col": "comment_post_ID", "text_col": "comment_content"}


def anonymous(reviews):
    return reviews.table[reviews.table["user"].str.startswith(ANONYMOUS)]


def one_user_of(items, user):
    """That user's reviews of these items, beside 20 people who wrote one review each."""
    return frame(user=[user] * len(items) + list(map(str, range(1, 21))), item=[*items, *"xy" * 10])


@pytest.mark.parametrize("code", ["#N/A", "#DIV/0!", "n/a", "nan", "[deleted]", "Anonymous"])
def test_each_review_under_a_code_for_nobody_has_its_own_author(code):
    reviews = read_reviews(frame(user=[code, code, "ann"], item=list("xxy"), nickname=["Bo", "Cy", "Ann"]))
    one, other = anonymous(reviews)["user"]
    assert reviews.user_names == {one: "Anonymous", other: "Anonymous", "ann": "Ann"} and one != other
    assert reviews.report["reading"]["shared_ids"] == [code]


def test_guests_are_known_by_their_addresses():
    reviews = case("guests.csv", **GUESTS)
    assert (len(reviews.table), anonymous(reviews)["user"].nunique()) == (1100, 110)
    assert reviews.report["reading"]["shared_ids"] == ["0"] and "@" not in str(reviews.report)
    assert "'0' stands for many people: 110. The column 'comment_author_email'" in reviews.report["warnings"][0]
    assert anonymous(case("guests.csv", shared_ids="none", **GUESTS)).empty


@pytest.mark.parametrize(
    ("user", "items"), [("0", "abcde" * 2), ("A Google user", "abcde" * 2), ("shop", "abc" * 5), ("a@b.c", "abc" * 5)]
)
def test_a_crowd_is_known_by_its_repeats(user, items):
    reviews = read_reviews(one_user_of(items, user))
    assert (anonymous(reviews)["user"].nunique(), reviews.report["dropped"]) == (len(items), {})
    assert "@" not in str(reviews.report["warnings"])


@pytest.mark.parametrize(
    ("user", "items"), [("0", "abcdefghijklmnopqrstuvwa"), ("ann", "abcdefghijkl" * 3), ("ann", "a" * 30)]
)
def test_a_real_user_zero_and_a_keen_reviewer_stay_one_person(user, items):
    reviews = read_reviews(one_user_of(items, user))
    assert reviews.table["user"].eq(user).sum() == len(set(items)) and anonymous(reviews).empty
    assert reviews.report["dropped"] == {REPEATED_PAIR: len(items) - len(set(items))}
    assert len(anonymous(read_reviews(one_user_of(items, user), ReadOptions(shared_ids=user)))) == len(items)


def test_a_column_that_numbers_the_rows_splits_nobody():
    assert anonymous(read_reviews(frame(user=list("aaaaaabbcc"), uid=range(10)))).empty


def test_anonymous_ids_do_not_depend_on_the_order_of_the_rows():
    rows = frame(user=["[deleted]"] * 6, item=list("xxxyzw"), text=["Good"] * 4 + [LONG] * 2, rating=[5] * 4 + [1] * 2)
    one, other = (read_reviews(some.assign(time="2024-01-31")) for some in (rows, rows[::-1]))
    assert sorted(one.table["user"] + one.table["item"]) == sorted(other.table["user"] + other.table["item"])
    # Four people found it good that day, and the long review was copied to a variant.
    assert (one.table["user"].nunique(), one.report["dropped"]) == (5, {REPEATED_TEXT: 1})
    assert len(read_reviews(rows.assign(time="2024-01-31 10:15:02")).table) == 2


@pytest.mark.parametrize("users", [["NA", "Nan", "nonesuch"], ["1.0", "1.1", "1.2"], ["0", "007", "7"]])
def test_ordinary_ids_stay_as_they_are(users):
    reviews = read_reviews(frame(user=users))
    assert reviews.table["user"].tolist() == users and "user id" not in str(reviews.report["warnings"])


def test_whole_numbers_read_the_same_beside_a_blank_cell(tmp_path):
    content = frame(user=[100, 101, None], item=[7, 8, None]).to_csv(index=False)
    table = read(tmp_path, content).table
    assert "100.0" in content and table[["user", "item"]].to_numpy().tolist() == [["100", "7"], ["101", "8"]]


@pytest.mark.parametrize(("reviewed", "listed"), [(["7", "a"], ["7.0", "a"]), (["7.0", "7.5"], ["7", "8"])])
def test_a_catalogue_matches_either_spelling(reviewed, listed):
    items = pd.DataFrame({"item": listed, "title": ["Amp", "Cable"]})
    assert read_reviews(frame(item=reviewed), ReadOptions(items=items)).item_titles[reviewed[0]] == "Amp"


@pytest.mark.parametrize(("written", "removed"), [(" zed9 ", "zed9"), ("4711", "4711.0")])
def test_a_removed_user_is_counted_and_appears_nowhere(written, removed):
    rows = frame(user=["a", "b", written, written], nickname=["A", "B", "Zed", "Zed"], rating=[1, 2, 3, None])
    reviews = read_reviews(rows, skip_users=lambda ids: np.isin(ids, [removed]))
    assert (reviews.report["rows_read"], reviews.report["dropped"]) == (4, {REMOVED_USER: 2})
    assert not any(word in repr(reviews) for word in (written.strip(), "Zed", "i2", "i3"))
