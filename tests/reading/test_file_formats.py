"""However a file was saved, it reads as the clean one does, or the message says where and why not."""

import csv
import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import preview, read_reviews
from tests.reading.samples import (
    HEADER,
    RECORDS,
    ROWS,
    as_csv,
    as_json_lines,
    as_xlsx,
    assert_is_the_sample,
    frame,
    read,
    save,
)

FRAME = pd.DataFrame(RECORDS)
DATED_ROWS = [[*row[:4], datetime.date.fromisoformat(row[4])] for row in ROWS]
TOP = "user,item,rating,text\na,x,1,one\nb,x,2,two\nc,x,3,three\n"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


SAME = {
    "csv": as_csv,
    "tsv": lambda: as_csv(delimiter="\t"),
    "pipes": lambda: as_csv(delimiter="|"),
    "all quoted": lambda: as_csv(quoting=csv.QUOTE_ALL),
    "backslash escapes": lambda: as_csv(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "european excel": lambda: "\ufeffsep=;\n" + as_csv(delimiter=";").replace("4.5", "4,5").replace("\n", "\r\n"),
    "old mac line ends": lambda: as_csv().replace("\n", "\r"),
    "title and empty rows": lambda: "Reviews, 2024\n\n" + as_csv([HEADER, [""] * 5, *ROWS, [], [" "]]),
    "stray spaces": lambda: as_csv([[f" {cell}\u00a0" for cell in row] for row in (HEADER, *ROWS)]),
    "other names": lambda: as_csv([["Customer ID", "PRODUCT-ID", "Rating (1-5)", "Review Text", "createdAt"], *ROWS]),
    "index and last comma": lambda: as_csv([["", *HEADER, ""], *([at, *row, ""] for at, row in enumerate(ROWS))]),
    "split accents": lambda: as_csv().replace("ë", "e\u0308").replace("è", "e\u0300"),
    "json lines": as_json_lines,
    "json lines, untidy": lambda: "\ufeff\n" + as_json_lines().replace("}\n", "},\r\n\r\n"),
    "python literals": lambda: "\n".join(map(repr, RECORDS)),
    "json array": lambda: json.dumps(RECORDS, indent=2),
    "json objects in a row": lambda: "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "json envelope": lambda: json.dumps({"count": 5, "data": RECORDS}),
    "json nested": lambda: as_json_lines([record | {"user": {"id": record["user"]}} for record in RECORDS]),
    "json by column": FRAME.to_json,
    "json by index": lambda: FRAME.to_json(orient="index"),
    "json split": lambda: FRAME.to_json(orient="split"),
    "json of lists": lambda: json.dumps(FRAME.to_dict("list")),
    "parquet": lambda: FRAME.assign(date=pd.to_datetime(FRAME["date"]), extra=[["a"]] * 5).to_parquet(),
    "xlsx": lambda: as_xlsx(Notes=[["Read me"]], Empty=[], Data=[["Export"], [], HEADER, [], *DATED_ROWS]),
    "gzip": lambda: gzip.compress(as_csv().encode()),
    "gzip of parquet": lambda: gzip.compress(FRAME.to_parquet()),
    "zip from a mac": lambda: zipped({"a/r.csv": as_csv(), "__MACOSX/a/._r.csv": "x", "README.txt": "Hello"}),
    "zip of xlsx": lambda: zipped({"r.xlsx": as_xlsx(Data=[HEADER, *ROWS])}),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_table_and_preview(tmp_path, form):
    path = save(tmp_path, SAME[form]())
    assert_is_the_sample(read_reviews(path))
    shown = preview(path)
    assert shown.head[shown.guess["item"]].str.strip().tolist() == [row[1] for row in ROWS]


def test_a_dataframe_is_read_and_left_as_it_was():
    given_frame = FRAME.assign(date=pd.to_datetime(FRAME["date"], utc=True)).set_index(["user", "item"])
    before = given_frame.copy()
    assert_is_the_sample(read_reviews(given_frame))
    assert given_frame.equals(before)


@pytest.mark.parametrize("stored", [False, True], ids=["DataFrame", "Parquet"])
def test_typed_columns_keep_their_meaning(tmp_path, stored):
    typed = frame(user=[7.0, 8.0, None], item=[2**60 + 1, 2, 3], rating=pd.array([4.1, 1.234, 2], dtype="float32"))
    reviews = read(tmp_path, typed.to_parquet()) if stored else read_reviews(typed)
    assert reviews.table[["user", "item", "rating"]].to_numpy().tolist() == [
        ["7", str(2**60 + 1), 4.1],
        ["8", "2", 1.234],
    ]
    assert reviews.report["dropped"] == {"no user": 1}


@pytest.mark.parametrize("name", ["re*view[s]?.csv", "http:/reviews.csv", "named.xlsx"])
def test_a_name_is_only_a_local_path(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path(name).parent.mkdir(exist_ok=True)
    save(tmp_path, as_csv(), name)
    save(tmp_path, TOP, "reviews1.csv")
    assert_is_the_sample(read_reviews(name))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "shown"), [("cp1252", "caf” cannot be read"), ("utf-16", "some characters cannot be read")]
)
def test_other_encodings_are_asked_for_not_guessed(tmp_path, encoding, shown, end):
    content = frame(text=["plain"] * 3000 + ["café"]).to_csv(index=False, lineterminator=end).encode(encoding)
    with pytest.raises(MPCNError, match=f"{shown}.*`encoding`"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding=encoding).table["text"].iloc[-1] == "café"


def test_an_unusual_delimiter_is_asked_for(tmp_path):
    with pytest.raises(MPCNError, match="`delimiter`"):
        read(tmp_path, as_csv(delimiter="§"))
    assert_is_the_sample(read(tmp_path, as_csv(delimiter="§"), delimiter="§"))
    assert_is_the_sample(read(tmp_path, as_csv(delimiter="\t"), delimiter="tab"))


@pytest.mark.parametrize(
    "texts", [['"Best" it is not', "b", "c"], ['"Never closed', "b", "c"], ['"Opens', "between", 'a 12"']]
)
def test_a_stray_quote_eats_no_rows(tmp_path, texts):
    lines = [f"u{at}\ti{at}\t{at}\t{text}" for at, text in enumerate(texts)]
    assert read(tmp_path, "\n".join(["user\titem\trating\ttext", *lines])).table["text"].tolist() == texts


def test_valid_quoting_that_may_have_eaten_a_row_is_reported(tmp_path):
    reviews = read(tmp_path, TOP + 'd,y,4,"Sizes\nS,M,10,12"\n')
    assert reviews.table["text"].iloc[-1] == "Sizes\nS,M,10,12"
    assert "first at line 5" in reviews.report["warnings"][0]


def test_a_sheet_keeps_its_own_row_numbers(tmp_path):
    rows = [[], [], *([None, *row] for row in (HEADER, *ROWS, ["d", "y", "good"]))]
    assert read(tmp_path, as_xlsx(Data=rows)).report["dropped_examples"]["rating is not a number"][0] == 9


def test_spaces_around_quotes_are_not_data(tmp_path):
    assert read(tmp_path, TOP + '"d" , "y" , 4 , "a, b" \n').table.iloc[-1].tolist()[:4] == ["d", "y", 4, "a, b"]


@pytest.mark.parametrize(
    ("content", "reason", "row"),
    [
        (as_csv() + "d,y,4,good, and cheap,2024-01-01\n", "more cells than the header", 7),
        (as_json_lines() + '{"user": "d", "it', "not a valid JSON object", 6),
        (as_json_lines() + "{'user': print('run')}", "not a valid JSON object", 6),
    ],
)
def test_a_broken_row_is_counted_and_named(tmp_path, content, reason, row):
    report = read(tmp_path, content).report
    assert (report["rows_read"], report["rows_kept"], report["dropped"]) == (6, 5, {reason: 1})
    assert report["dropped_examples"][reason][0] == row
    assert f"row {row}" in report["warnings"][0]


def test_a_key_that_first_appears_late_and_half_an_emoji(tmp_path):
    records = frame(user=[f"u{at}" for at in range(2500)]).drop(columns="text").to_dict("records")
    records[-1]["text"] = "cut \ud83d"
    assert read(tmp_path, as_json_lines(records)).table["text"].tolist() == [""] * 2499 + ["cut ?"]


def test_a_json_array_longer_than_the_buffer(tmp_path):
    texts = [f"{at} " + "é], {" * 150 + "." for at in range(2000)]
    assert read(tmp_path, frame(text=texts).to_json(orient="records")).table["text"].tolist() == texts


@pytest.mark.parametrize("pack", [lambda rows: as_xlsx(old=rows[:3], new=rows), None], ids=["sheets", "zip"])
def test_several_tables_need_a_choice(tmp_path, pack):
    content = pack([HEADER, *ROWS]) if pack else zipped({"old": TOP, "new": as_csv()})
    with pytest.raises(MPCNError, match=r"old, new.*`sheet`"):
        read(tmp_path, content)
    assert_is_the_sample(read(tmp_path, content, sheet="new"))


REFUSED = {
    "nothing": (b"", "empty"),
    "blank lines": ("\ufeff\n \n,,\n", "empty"),
    "header only": ("user,item,rating,text\n", "no rows"),
    "empty array": ("[]", "empty"),
    "empty workbook": (as_xlsx(Sheet=[]), "empty"),
    "empty zip": (zipped({}), "empty"),
    "fenced json": (f"```json\n{as_json_lines()}```", "code fence"),
    "web page": ("<!DOCTYPE html><html>", "web page"),
    "old excel": (b"\xd0\xcf\x11\xe0" + bytes(600), "old or password-protected"),
    "cut gzip": (gzip.compress(as_csv().encode())[:-12], "cut short"),
    "cut zip": (zipped({"a.csv": as_csv()})[:-30], "cut short"),
    "cut parquet": (FRAME.to_parquet()[:-30], "cut short"),
    "cut array": (json.dumps(RECORDS, indent=1)[:-2], "cut short at line 36"),
    "cut in a quote": (TOP + 'd,y,4,"good, and', "Line 5 .*quotation mark"),
    "cut in a long text": (TOP + 'd,y,4,"good\nand', "Line 5 .*quotation mark"),
    "nothing quoted": ("user,item,rating,text\na,x,1,b,c\nb,y,2,d,e\n", "Most rows.*row 2"),
    "endless nesting": ("[" * 5000, "nested too deeply"),
}


@pytest.mark.parametrize("fault", REFUSED)
@pytest.mark.parametrize("action", [read_reviews, preview])
def test_an_unreadable_file_gets_its_cause(tmp_path, action, fault):
    content, message = REFUSED[fault]
    with pytest.raises(MPCNError, match=message):
        action(save(tmp_path, content))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(MPCNError, match="There is no file"):
        read_reviews(tmp_path / "absent.csv")
    with pytest.raises(MPCNError, match="folder"):
        read_reviews(tmp_path)


@pytest.mark.parametrize(
    "option", [{"min_reviews": 0}, {"delimiter": ";;"}, {"encoding": "zlib"}, {"date_order": "x"}, {"decimal": ";"}]
)
def test_a_bad_option_names_its_flag(option):
    with pytest.raises(MPCNError, match=f"`{next(iter(option))}`"):
        ReadOptions(**option)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("ab1 ,;\t\"'\\\n|{é", max_size=25), min_size=2, max_size=6), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_file(tmp_path_factory, texts, delimiter):
    texts = [*texts, "last"]
    reviews = read(tmp_path_factory.getbasetemp(), frame(text=texts).to_csv(index=False, sep=delimiter))
    assert reviews.table["text"].tolist() == [text.strip() for text in texts]


def test_the_options_import_without_pandas():
    code = (
        "import sys, mpcn.store.download; from mpcn.reading.options import ReadOptions; print('pandas' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.stdout.strip() == "False"
