"""Files in the layouts of real exports. Their text is generated."""

import json
from pathlib import Path

import pandas as pd
import pytest

from mpcn import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.reading.status import WITHDRAWN_REVIEW
from mpcn.reading.texts import plain_text

CASES = Path(__file__).with_name("cases")


def read(source, **options):
    found = read_reviews(CASES / source if isinstance(source, str) else source, ReadOptions(**options))
    return found.table, found.report, " ".join(found.report["warnings"])


def test_a_shared_name_is_pointed_out_with_the_column_that_tells_people_apart():
    named = {"item_col": "comment_post_ID", "text_col": "comment_content"}
    _, report, warnings = read("guests.csv", user_col="comment_author_email", **named)
    assert (report["users"], report["rows_kept"]) == (220, 1100) and "stands for" not in warnings
    _, report, warnings = read("judgeme.csv")
    assert "'reviewer_email'" in warnings and report["dropped"] == {WITHDRAWN_REVIEW: 5}  # curated as spam
    assert read("judgeme.csv", status_col="none")[1]["rows_kept"] == 60
    found = read_reviews(CASES / "judgeme.csv", ReadOptions(user_col="reviewer_email"))
    assert len(found.user_names) == 12 and not any("@" in name for name in found.user_names.values())


def test_yotpo_needs_no_option():
    _, report, _ = read("yotpo.csv")
    assert (report["rows_kept"], report["users"], report["columns"]["time"]) == (60, 12, "Review Creation Date")


def test_null_is_an_empty_cell():
    table, report, _ = read("sql_null.csv")
    assert (len(table), report["empty_texts"]) == (60, 20) and not table["text"].str.contains("NULL").any()


@pytest.mark.parametrize("form", ["json", "frame", "parquet"])
def test_nested_objects_become_dotted_columns(tmp_path, form):
    def saved(records):
        frame = pd.DataFrame(records)
        frame.to_parquet(tmp_path / "parquet")
        frame.to_json(tmp_path / "json", orient="records", lines=True)
        return frame if form == "frame" else tmp_path / form

    records = list(map(json.loads, (CASES / "mongoexport.jsonl").read_text().splitlines()))
    table, report, _ = read(saved(records))
    assert len(table) == 60 and table["user"].str.fullmatch("[0-9a-f]{24}").all() and report["has_dates"]
    nested = saved([one | {"user": {"who": one["user"], "age": 1}} for one in records])
    with pytest.raises(MPCNError, match=r"user\.who, user\.age"):
        read(nested)
    assert read(nested, user_col="user.who")[0].equals(table)


def test_bbcode_goes_and_other_brackets_stay():
    texts = read("bbcode.csv")[0]["text"]
    assert texts[0] == "Verdict\nThe finish is sturdy and the strap felt neat after 267 days.\nmore"
    assert plain_text("[b]Its[/b] [sic] end [spoiler] a[i]") == "Its [sic] end [spoiler] a[i]"


def test_a_review_in_two_columns():
    with pytest.raises(MPCNError, match="pros,cons"):
        read("two_texts.csv")
    texts = read("two_texts.csv", text_col="positive,negative")[0]["text"]
    both = pd.read_csv(CASES / "two_texts.csv").replace("No Negative", "").replace("No Positive", "")
    assert texts.tolist() == (both["positive"] + "\n" + both["negative"]).str.strip().tolist()


def test_a_date_in_the_future_is_no_date():
    table, _, warnings = read("future_date.csv")
    assert table["time"].isna().tolist() == [True] + [False] * (len(table) - 1) and "future: 1" in warnings


@pytest.mark.parametrize("dates", [["2024-03-01", "2024-04-01"], ["1/3/2024", "2/3/2024"], [1700000000, 1700000001]])
def test_a_column_of_dates_is_never_passed_over_in_silence(dates):
    rows = {"user": list("ab"), "item": list("xy"), "rating": [1, 2], "text": list("pq"), "price": [2020, 45000]}
    warnings = read(pd.DataFrame(rows | {"Eingang": dates}))[2]
    assert "though 'Eingang' holds dates" in warnings and "There are no dates" not in warnings
    assert "There are no dates" in read(pd.DataFrame(rows))[2]
