"""Reviews that a shop has taken down, and user columns that do not hold people."""

import pandas as pd
import pytest

from mpcn import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.reading.status import WITHDRAWN_REVIEW
from tests.reading.samples import LONG, case, frame, read


def kept(rows, **options):
    return read_reviews(rows, ReadOptions(**options)).table["user"].tolist()


def warnings_of(found):
    return " ".join(found.report["warnings"])


def test_deleted_reviews_are_dropped_with_a_count():
    found = case("yotpo_deleted.jsonl")
    assert (found.report["rows_kept"], found.report["dropped"]) == (360, {WITHDRAWN_REVIEW: 20})
    assert "p99" not in set(found.table["item"])


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("deleted", [False, None, True, True]),
        ("is_spam", ["0", "no", "1", "YES"]),
        ("Review Status", ["Published", "", "Rejected", "Pending"]),
        ("status", ["approved", "active", "Not Approved", "trash"]),
        ("moderation_status", ["APPROVED", "ok", "unapproved", "deleted"]),
        ("comment_approved", ["1", "1", "0", "post-trashed"]),
        ("state", ["published", "published", "spam", "unpublished"]),
        ("is_published", [1.0, None, 0.0, 0.0]),
        ("deleted_at", ["NULL", "0000-00-00 00:00:00", "2024-01-31", "1706659200"]),
    ],
)
def test_each_way_to_mark_a_review(tmp_path, column, cells):
    found = read(tmp_path, frame(**{column: cells}).to_csv(index=False))
    assert found.table["user"].tolist() == ["u0", "u1"] and "status" not in warnings_of(found)


def test_an_unknown_status_is_kept_and_named_unless_it_is_an_address():
    found = read_reviews(frame(status=["approved", "escalated", "spam", "ann@example.org"]))
    assert found.table["user"].tolist() == ["u0", "u1", "u3"]
    assert "'status' holds 'escalated'" in warnings_of(found) and "ann@" not in warnings_of(found)


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("state", ["OK", "TX", "Hold", "NY", "WA"]),
        ("order_status", ["pending"] * 5),
        ("user_deleted", [True] * 5),
        ("published", ["2024-01-31", "1999", "2001", "2003", "0"]),
    ],
)
def test_a_column_about_something_else_drops_nothing(column, cells):
    found = read_reviews(frame(**{column: cells}, time=["2024-01-31"] * 5))
    assert len(found.table) == 5 and "status" not in warnings_of(found)


def test_the_column_can_be_named_or_ignored():
    rows = frame(verdict=["spam", "ok", "ok"], spam=[False, False, True])
    assert kept(rows, status_col="verdict") == ["u1", "u2"] and len(kept(rows, status_col="none")) == 3
    with pytest.raises(MPCNError, match="`status_col` 'verdikt' is not one"):
        kept(rows, status_col="verdikt")
    with pytest.raises(MPCNError, match=r"No review is left.*`status_col='none'`"):
        kept(rows.assign(spam=True))


def test_the_last_row_of_a_review_decides_and_a_rejected_one_replaces_no_other():
    rows = frame(user=list("aabbcc"), item=list("xxyyzz"), rating=[1, 1, 2, 2, 3, 4], text=[*"ppqq", "Mine", "Spam"])
    table = read_reviews(rows.assign(status=["ok", "spam", "pending", "ok", "ok", "spam"])).table
    assert table["text"].tolist() == ["q", "Mine"]


def test_first_names_are_pointed_out():
    assert "'author' seems to hold first names" in warnings_of(case("first_names.csv", item_col="listing_id"))
    assert "first names" not in warnings_of(case("first_names.csv", item_col="listing_id", shared_ids="none"))
    polish = frame(user=["Łucja", "Zofia", "Kacper", "Wojtek", "Bożena"] * 2, item=list("abcde") * 2)
    assert "namesake reviewed the same item: 5" in warnings_of(read_reviews(polish))
    assert "first names" not in warnings_of(read_reviews(frame(user=["Guitarman", "Anna", "Bassface", "x1", "Mellow"])))


def test_an_address_is_one_user_in_any_letter_case_and_keeps_a_spelling_of_the_file():
    rows = frame(user=["Alice@Example.org", "alice@example.org", "Bob@Example.org", "Ann", "ann"])
    expected = ["alice@example.org", "alice@example.org", "Bob@Example.org", "Ann", "ann"]
    assert kept(rows) == expected == kept(rows[::-1])[::-1]


def test_one_file_with_two_versions_of_a_guests_review_keeps_the_later():
    rows = frame(user=["guest", "guest", "ann"], item=list("xxy"), rating=[5, 1, 3], text=[LONG, LONG, "Fine"])
    assert read_reviews(rows).table["rating"].tolist() == [1, 3]


def test_a_shops_filler_text_is_not_one_guests_review():
    days = pd.date_range("2024-01-01", periods=6).astype(str)
    rows = frame(user=["guest"] * 6, item=list("xxxxxy"), time=days)
    assert len(kept(rows.assign(text="This customer gave stars, but did not write a review."))) == 6


@pytest.mark.parametrize("role", ["text", "rating"])
def test_a_file_without_a_needed_column_is_told_what_it_lacks(role):
    rows = frame(time=["2024-01-31"] * 3).drop(columns=role)
    with pytest.raises(MPCNError, match=rf"has no column for the [a-z ]*{role}\..*export the file again") as refused:
        read_reviews(rows)
    assert "_col" not in str(refused.value)
    with pytest.raises(MPCNError, match=rf"if one holds it, name it with `{role}_col`.*If there is no such column"):
        read_reviews(rows.assign(opinia="1"))
