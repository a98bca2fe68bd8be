"""Numbers and dates as people write them."""

import numpy as np
import pytest

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from tests.reading.samples import frame

MIDNIGHT = 1706659200.0  # 31 January 2024
AFTERNOON = MIDNIGHT + 15 * 3600 + 30 * 60


def ratings(values, **options):
    return read_reviews(frame(rating=values), ReadOptions(**options)).table["rating"].tolist()


def times(values, **options):
    return read_reviews(frame(date=values), ReadOptions(**options)).table["time"].tolist()


def test_spellings_of_a_rating():
    spellings = {
        **dict.fromkeys(["4.5", "4,5", " +4.50 ", "4.5/5", "4.5 out of 5 stars", "4½", "４.５", "45e-1", "'4.5"], 4.5),
        **dict.fromkeys(["4 Stars", "★★★★☆", "4.", "04"], 4),
        **{"−2": -2, ",5": 0.5, "0.125": 0.125},
    }
    assert ratings(list(spellings)) == list(spellings.values())
    assert ratings(["80%", "20 %"]) == [80, 20]


@pytest.mark.parametrize("value", ["n/a", "NaN", "inf", "1e999", "#DIV/0!", "good", "4-5", "4 5", "4, 5", "2024-04-05"])
def test_what_is_no_number_is_dropped_with_its_row(value):
    report = read_reviews(frame(rating=["1", value, "2"])).report
    assert report["dropped_examples"] == {"rating is not a number": [2]}


def test_three_decimals_need_evidence_or_an_option():
    with pytest.raises(MPCNError, match=r"'1\.234' in row 2.*`decimal="):
        ratings(["3", "1.234"])
    assert ratings(["3", "1.234"], decimal=".") == [3, 1.234]
    assert ratings(["3", "1.234"], decimal=",") == [3, 1234]
    assert ratings(["3.5", "1.234"]) == [3.5, 1.234]
    assert ratings(["3,5", "1,234"]) == [3.5, 1.234]
    assert ratings([3, 1.234]) == [3, 1.234]


@pytest.mark.parametrize("values", [["4/5", "8/10"], ["0.8", "80%"]])
def test_mixed_scales_are_refused(values):
    with pytest.raises(MPCNError, match=r"mix scales.*row 1.*row 2"):
        ratings(values)


def test_spellings_of_a_day_in_one_column():
    days = ["2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "31.1.24", "31-01-2024", "01 31, 2024"]
    days += ["Jan 31, 2024", "31st January 2024", "31-JAN-24", "Wednesday, January 31, 2024", "2024年1月31日"]
    days += ["Reviewed in Canada on January 31, 2024", "1706659200", "1706659200000", "1706659200000000000"]
    assert times(days) == [MIDNIGHT] * len(days)


def test_spellings_of_a_moment_in_one_column():
    moments = ["2024-01-31T15:30:00Z", "2024-01-31 15:30", "2024-01-31T16:30:00.000+01:00", "20240131T153000Z"]
    moments += ["1/31/2024 3:30 PM", "Jan 31, 2024 at 3:30 p.m.", "Wed, 31 Jan 2024 10:30:00 -0500"]
    moments += ["Wed Jan 31 2024 17:30:00 GMT+0200 (Eastern European Standard Time)", "2024-01-31 15:30:00 UTC"]
    moments += ["Wed Jan 31 15:30:00 +0000 2024", "2024-01-31 10:30 AM EST", "2024-01-31 3:30 pm"]
    assert times(moments) == [AFTERNOON] * len(moments)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("20240131", MIDNIGHT), ("45322", MIDNIGHT), ("45322,5", MIDNIGHT + 43200), ("20240131153000", AFTERNOON)],
)
def test_numbers_that_are_not_unix_time(value, seconds):
    assert times([value] * 2) == [seconds] * 2


def test_one_clear_date_settles_the_order_of_the_column():
    assert times(["01/02/2024", "31/01/2024"]) == [MIDNIGHT + 86400, MIDNIGHT]
    assert times(["02/01/2024", "01/31/2024"]) == [MIDNIGHT + 86400, MIDNIGHT]


def test_an_ambiguous_order_is_asked_for():
    days = ["01/01/2024", "01/02/2024"]
    with pytest.raises(MPCNError, match=r"'01/02/2024' in row 2 could be 1 February 2024 or 2 January.*`date_order="):
        times(days)
    assert np.diff(times(days, date_order="dmy")) == 31 * 86400
    assert np.diff(times(days, date_order="mdy")) == 86400
    with pytest.raises(MPCNError, match="`date_order='ymd'`"):
        times(["24-01-15", "24-01-16"])
    assert times(["24-01-31"] * 2, date_order="ymd") == [MIDNIGHT] * 2


def test_mixed_orders_are_refused():
    with pytest.raises(MPCNError, match=r"mix day-first and month-first.*row 1.*row 2"):
        times(["31/01/2024", "01/31/2024"])


@pytest.mark.parametrize(
    "value", ["yesterday", "March 5", "2024-02-30", "31/31/2024", "5 mars 2024", "10:30", "Jan 31, 2024 10:30 XYZ"]
)
def test_an_unreadable_date_names_its_row_and_the_way_out(value):
    with pytest.raises(MPCNError, match=r"row 2 is not a date.*`time_col='none'`"):
        times(["2024-01-31", value])


def test_dates_can_be_ignored():
    reviews = read_reviews(frame(date=["22 février 2023", "3 août 2023"]), ReadOptions(time_col="none"))
    assert reviews.table["time"].isna().all()
    assert not reviews.report["has_dates"]
    assert "There are no dates, so a random split will be used." in reviews.report["warnings"]


def test_a_rare_slip_leaves_its_review_undated_and_is_reported():
    reviews = read_reviews(frame(date=["2024-01-31"] * 200 + ["soon", "N/A", None]))
    assert reviews.table["time"].isna().tolist() == [False] * 200 + [True] * 3
    assert "could not be read: 1, first in row 201" in reviews.report["warnings"][0]
    assert "no date: 3 of 203" in reviews.report["warnings"][-1]


def test_a_slip_does_not_settle_the_order():
    with pytest.raises(MPCNError, match="`date_order='ymd'`"):
        times(["24-01-15", "24-01-16"] * 100 + ["99-99-99"])
    days = [f"20-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 21)]
    with pytest.raises(MPCNError, match="`date_order='ymd'`"):
        times([*days, "31/01/2024"])
