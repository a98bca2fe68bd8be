"""Dates that a file can hold and Python cannot."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from mpcn import MPCNError
from mpcn.reading.reviews import read_reviews
from tests.reading.samples import frame, read

DAY = 19_000
SECONDS = DAY * 86_400
FAR = [
    pa.array([2**63 - 1, SECONDS * 10**3, SECONDS * 10**3], pa.timestamp("ms")),
    pa.array([-(2**62), SECONDS * 10**6, SECONDS * 10**6], pa.timestamp("us", "UTC")),
    pa.array([253402300799999999, SECONDS * 10**6, SECONDS * 10**6], pa.timestamp("us", "Asia/Tokyo")),
    pa.array([2**31 - 1, DAY, DAY], pa.date32()),
    pa.array(["+292278994-08-17 07:12:55", "2022-01-08", "2022-01-08"]),
]


def assert_only_the_first_is_undated(reviews):
    np.testing.assert_array_equal(reviews.table["time"], [np.nan, SECONDS, SECONDS])
    assert any("kept undated" in warning for warning in reviews.report["warnings"])


@pytest.mark.parametrize("dates", FAR, ids=lambda dates: str(dates.type))
def test_a_review_with_a_far_date_is_kept_undated(tmp_path, dates):
    rows = frame(rating=[1, 2, 3])
    for name, column in {"date": dates, "review": pa.StructArray.from_arrays([dates], ["date"])}.items():
        parquet.write_table(pa.table(rows).append_column(name, column), tmp_path / "reviews")
        assert_only_the_first_is_undated(read_reviews(tmp_path / "reviews"))
    assert_only_the_first_is_undated(read_reviews(rows.assign(date=pd.arrays.ArrowExtensionArray(dates))))
    if not pa.types.is_date(dates.type):  # pandas itself cannot convert that one
        assert_only_the_first_is_undated(read_reviews(rows.assign(date=dates.to_pandas())))


def workbook(first, number_format):
    book = openpyxl.Workbook()
    book.active.append(["user", "item", "rating", "text", "date"])
    for row in frame(date=[first, DAY + 25_569, DAY + 25_569]).itertuples(index=False):
        book.active.append(row)
        book.active.cell(book.active.max_row, 5).number_format = "yyyy-mm-dd"
    book.active["E2"].number_format = number_format
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("days", [0, -800_000, -1e9])
def test_a_workbooks_date_before_its_calendar_is_no_date(tmp_path, days):
    assert_only_the_first_is_undated(read(tmp_path, workbook(days, "yyyy-mm-dd")))


@pytest.mark.parametrize(
    ("days", "number_format", "message"),
    [
        (3e6, "yyyy-mm-dd", "in row 2 is not a date"),
        (-1e300, "yyyy-mm-dd", "Row 2 of the sheet 'Sheet'.*out of range"),
        (1.6e9, "[h]:mm:ss", "Row 2 of the sheet 'Sheet'.*out of range"),
    ],
)
def test_a_cell_that_cannot_be_read_is_named(tmp_path, days, number_format, message):
    with pytest.raises(MPCNError, match=message):
        read(tmp_path, workbook(days, number_format))
