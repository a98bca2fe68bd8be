"""Files that are too large, or that grow without end, are refused before they take the memory."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.reading.limits import MAX_REVIEW_CHARS, MAX_UPLOAD_BYTES
from mpcn.reading.reviews import read_reviews
from mpcn.reading.tables import TextTable
from tests.reading.samples import HEADER, RECORDS, ROWS, as_csv, as_json_lines, as_xlsx, frame, read, save

MEGABYTE = 1024**2
# The child reports how far its peak memory rose over what the imports took.
CHILD = """
import json, sys, python_calamine, pyarrow.parquet
from mpcn.errors import MPCNError
from mpcn.reading.reviews import preview
from mpcn.reading.reviews import read_reviews

def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024

before, messages = peak(), []
for path in sys.argv[1:]:
    for action in (read_reviews, preview):
        try:
            action(path)
        except MPCNError as error:
            messages.append(str(error))
print(json.dumps([messages, peak() - before]))
"""


def edited_workbook(edits):
    """A small real workbook with some of its parts rewritten or added."""
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(as_xlsx(Data=[HEADER, *ROWS]))) as old,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, data in ({name: old.read(name) for name in old.namelist()} | edits).items():
            new.writestr(name, data)
    return content.getvalue()


def sheet_of(rows):
    return {"xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"}


def bombs():
    rows = b"user,item,rating,text\n" + b"a,b,1,c\n" * (MEGABYTE // 8)
    yield gzip.compress(rows) * 10_000
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        writer.writestr("reviews.csv", rows * 70)
    yield archive.getvalue()
    yield edited_workbook(sheet_of('<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'))
    cell = "<c><v>1</v></c>"
    yield edited_workbook(sheet_of(f'<row>{cell * 16_000}</row><row r="1000000">{cell}</row>'))
    shared = {"xl/sharedStrings.xml": f"<sst><si><t>{'a' * MEGABYTE}</t></si></sst>"}
    yield edited_workbook(sheet_of('<row><c t="s"><v>0</v></c></row>' * 5000) | shared)
    parquet = io.BytesIO()
    pq.write_table(pa.table({"text": pa.DictionaryArray.from_arrays([0] * 5000, ["a" * (MEGABYTE // 2)])}), parquet)
    yield parquet.getvalue()
    yield b"user,item,rating,text\na,b,1," + b"c" * (limits.MAX_LINE_CHARS + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_bombs_are_refused_within_a_memory_cap(tmp_path):
    paths = [save(tmp_path, bomb, f"bomb{at}") for at, bomb in enumerate(bombs())]
    command = [sys.executable, "-c", CHILD, *paths]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=True)
    messages, megabytes = json.loads(done.stdout)
    assert ["the limit of" in message for message in messages] == [True] * 2 * len(paths), messages
    assert megabytes < 200


def test_a_file_over_the_size_limit(tmp_path):
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(MAX_UPLOAD_BYTES + 1)
    with pytest.raises(MPCNError, match="limit of 2 GB"):
        read_reviews(tmp_path / "sparse")


def test_the_unpacked_size_is_limited_whatever_the_ratio(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(MPCNError, match="unpacks to more than the limit"):
        read(tmp_path, gzip.compress(as_csv().encode()))


def test_a_review_may_reach_the_limit_but_not_pass_it(tmp_path):
    longest = "a" * MAX_REVIEW_CHARS
    assert read(tmp_path, frame(text=["b", longest]).to_csv()).table["text"][1] == longest
    with pytest.raises(MPCNError, match="row 3 has 200,001 characters"):
        read(tmp_path, frame(text=["b", longest + "a"]).to_csv())


def test_a_description_has_the_same_limit(tmp_path):
    items = save(tmp_path, "item,description\ni0,Short\ni1," + "a" * (MAX_REVIEW_CHARS + 1), "items")
    with pytest.raises(MPCNError, match="description in row 3 has 200,001 characters"):
        read(tmp_path, frame(rating=[1, 2]).to_csv(), items=items)


@pytest.mark.parametrize("write", [as_csv, as_json_lines, lambda: pd.DataFrame(RECORDS).to_parquet()])
def test_too_many_rows_are_refused_before_any_is_held(tmp_path, monkeypatch, write):
    monkeypatch.setattr(limits, "MAX_ROWS", len(ROWS))
    assert len(read(tmp_path, write()).table) == len(ROWS)  # The header and a text's second line are no rows.
    monkeypatch.setattr(limits, "MAX_ROWS", len(ROWS) - 1)
    monkeypatch.delattr(TextTable, "fill")
    with pytest.raises(MPCNError, match="limit of 4 rows"):
        read(tmp_path, write())


def test_one_json_value_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_VALUE_CHARS", 1000)
    rows = frame(rating=list(range(100))).to_json(orient="records")
    assert len(read(tmp_path, rows).table) == 100
    long_record = frame(text=["a" * 1000, "b"]).to_json(orient="records")
    for content in (long_record, f'{{"reviews": {long_record}}}'):
        with pytest.raises(MPCNError, match=r"longer than the limit.*JSON Lines"):
            read(tmp_path, content)


@pytest.mark.parametrize("layout", ["envelope", "columns", "index", "split", "table", "lists"])
def test_a_json_object_of_any_layout_may_be_longer_than_one_value(tmp_path, monkeypatch, layout):
    table = frame(rating=[1 + row / 64 for row in range(100)])
    records = table.to_dict("records")
    by_hand = {
        "envelope": {"count": 100, "shops": [{"name": "a shop"}] * 100, "reviews": records, "next": None},
        "lists": table.to_dict("list") | {"user": [{"id": user} for user in table["user"]]},
    }
    content = json.dumps(by_hand[layout]) if layout in by_hand else table.to_json(orient=layout)
    whole = read(tmp_path, content).table
    monkeypatch.setattr(limits, "MAX_JSON_VALUE_CHARS", 300)
    pd.testing.assert_frame_equal(read(tmp_path, content).table, whole)
    assert whole["rating"].tolist() == table["rating"].tolist() and whole["user"].tolist() == table["user"].tolist()
    with pytest.raises(MPCNError, match="cut short at line 1"):
        read(tmp_path, content[:-1])


def test_rows_and_columns_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 4)
    with pytest.raises(MPCNError, match="limit of 4 rows"):
        read(tmp_path, as_csv())
    with pytest.raises(MPCNError, match="2,000 columns"):
        read(tmp_path, ",".join(map(str, range(3000))))


def test_archives_do_not_nest_without_end(tmp_path):
    content = as_csv().encode()
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(MPCNError, match="inside other archives"):
        read(tmp_path, content)
