"""One small set of reviews, and ways to write it down."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
from pandas.testing import assert_frame_equal

from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews

HEADER = ["user", "item", "rating", "text", "date"]
ROWS = [
    ["007", "A1", 4.5, "Warm tone, stays in tune", "2024-01-31"],
    ["7", "A1", 2, 'He said "never again"; I agree', "2024-02-01"],
    ["NA", "B2", 5, "Très bon\nSecond line", "2024-02-13"],
    ["Zoë", "B2", 1, "Broke in a week 😞", "2024-03-02"],
    ["007", "C3", 3, "", "2024-12-25"],
]
LONG = "The strap is sturdy, and it stays in tune for weeks."
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
EXPECTED = pd.DataFrame(
    {
        "user": [row[0] for row in ROWS],
        "item": [row[1] for row in ROWS],
        "rating": [4.5, 2.0, 5.0, 1.0, 3.0],
        "text": [row[3] for row in ROWS],
        "time": [1706659200.0, 1706745600.0, 1707782400.0, 1709337600.0, 1735084800.0],
    }
)


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_json_lines(records=RECORDS):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_xlsx(**sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def save(folder, content, name="upload"):
    """The name has no extension, as an upload's has none."""
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, **options):
    return read_reviews(save(folder, content), ReadOptions(**options))


def frame(**columns):
    """Distinct reviews, with the columns given in place of the usual ones."""
    count = len(next(iter(columns.values())))
    usual = {
        "user": [f"u{row}" for row in range(count)],
        "item": [f"i{row}" for row in range(count)],
        "rating": [1 + row % 5 for row in range(count)],
        "text": [f"text {row}" for row in range(count)],
    }
    return pd.DataFrame(usual | columns)


def assert_is_the_sample(reviews):
    assert_frame_equal(reviews.table, EXPECTED, check_exact=True)
    assert (reviews.report["rows_read"], reviews.report["dropped"]) == (len(ROWS), {})


def case(name, **options):
    """Generated text in the layout of a real export."""
    return read_reviews(Path(__file__).parent / "cases" / name, ReadOptions(**options))
