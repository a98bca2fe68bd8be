"""Which rows are kept, and the account given of the others."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mpcn.errors import MPCNError
from mpcn.reading.cleaning import REPEATED_PAIR, REPEATED_TEXT
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import Reviews, read_pairs, read_reviews
from mpcn.reading.texts import clean_id_list
from tests.reading.samples import LONG, frame, read, save


def messy(seed, count=400):
    rng = np.random.default_rng(seed)
    return frame(
        user=rng.choice(["", *(f"u{at}" for at in range(40))], count),
        item=rng.choice([" ", *(f"i{at}" for at in range(40))], count),
        rating=rng.choice(["", "x", *"1234512345"], count),
        text=rng.choice(["", *[LONG, LONG.upper()] * 20, *(f"text {at}" for at in range(20))], count),
        time=rng.choice(["", "2020-01-01", "2021-01-01", "2022-01-01"], count),
    )


def test_a_repeated_pair_keeps_its_latest_row_and_the_last_on_a_tie():
    dates = ["2022-01-01", "2020-01-01", None, "2021-01-01", "2021-01-01"]
    reviews = read_reviews(frame(user=list("aaabb"), item=list("xxxyy"), time=dates))
    assert reviews.table["text"].tolist() == ["text 0", "text 4"]
    assert reviews.report["repeated_pairs"] == 3
    assert reviews.report["dropped_examples"][REPEATED_PAIR] == [2, 3, 4]


def test_one_authors_twin_texts_are_one_review():
    texts = [LONG + end for end in ("Große  Sache", "GROSSE\nsache", "große sache ", "Große Sache")] + ["", ""]
    dates = ["2021-01-01", "2020-01-01", "2020-01-01", *["2022-01-01"] * 3]
    reviews = read_reviews(
        frame(user=list("aaabbb"), item=list("xzyxyz"), text=texts, time=dates, rating=list("555222"))
    )
    assert (reviews.table["user"] + reviews.table["item"]).tolist() == ["ay", "bx", "by", "bz"]
    assert reviews.report["dropped"] == {REPEATED_TEXT: 2}
    assert (reviews.report["repeated_texts"], reviews.report["empty_texts"]) == (2, 2)


@pytest.mark.parametrize(
    ("text", "ratings", "dates", "kept"),
    [
        ("Good game", [5, 5], ["2024-01-01", "2024-01-02"], 2),
        ("Good game", [5, 5], ["2024-01-01 10:00", "2024-01-01 10:01"], 2),
        ("Good game", [5, 5], ["", ""], 2),
        ("Good game", [5, 4], ["2024-01-01"] * 2, 2),
        ("Good game", [5, 5], ["2024-01-01"] * 2, 1),
        (LONG, [5, 5], ["", ""], 1),
        (LONG, [-1, -2], ["2024-01-01"] * 2, 2),
    ],
)
def test_a_note_written_again_stays_and_a_shops_copy_goes(text, ratings, dates, kept):
    rows = frame(user=list("aab"), text=[text] * 3, rating=[*ratings, 1], time=[*dates, ""])
    assert read_reviews(rows).table["user"].eq("a").sum() == kept
    assert read_reviews(rows, repeats=True).before(2e9).table["user"].eq("a").sum() == kept


def test_an_undated_note_is_a_copy_only_between_known_variants():
    texts = [LONG, LONG, "Good", "Good", "Good", "Bad"]
    reviews = read_reviews(frame(user=list("aabbbc"), item=list("xyxyzz"), text=texts, rating=[5] * 5 + [1]))
    assert (reviews.table["user"] + reviews.table["item"]).tolist() == ["ax", "bx", "bz", "cz"]


def test_long_reviews_that_only_begin_alike_are_both_kept():
    texts = [LONG * 9 + "Loud.", LONG * 9 + "Quiet.", "Other"]
    assert read_reviews(frame(user=list("aab"), text=texts, rating=[5, 5, 1])).table["text"].tolist() == texts


def test_which_twin_stays_does_not_depend_on_row_order():
    rows = messy(0).drop_duplicates(["user", "item"])
    one, other = (read_reviews(rows.sample(frac=1, random_state=seed)) for seed in (1, 2))
    assert one.report["repeated_texts"] > 10
    assert set(one.table["user"] + one.table["item"]) == set(other.table["user"] + other.table["item"])


@pytest.mark.parametrize("least", [1, 4])
def test_every_row_is_accounted_for(least):
    reviews = read_reviews(messy(3), ReadOptions(min_reviews=least))
    table, report = reviews.table, json.loads(json.dumps(reviews.report, allow_nan=False))
    assert len(report["dropped"]) == len(report["dropped_examples"]) == 6 + (least > 1)
    assert report["rows_kept"] + sum(report["dropped"].values()) == report["rows_read"] == 400
    assert sum(bar["count"] for bar in report["rating_histogram"]) == report["rows_kept"] == len(table)
    assert not table.duplicated(["user", "item"]).any()
    assert report["reviews_per_user"]["min"] == table["user"].value_counts().min() >= least
    assert report["reviews_per_item"]["min"] == table["item"].value_counts().min() >= least
    assert isinstance(table.index, pd.RangeIndex)


def test_min_reviews_repeats_until_nothing_changes():
    # Losing item w leaves d short, which leaves z short, which leaves c short.
    rows = frame(user=list("aabbccdd"), item=list("xyxyyzzw"))
    assert read_reviews(rows, ReadOptions(min_reviews=2)).table["user"].tolist() == list("aabb")
    with pytest.raises(MPCNError, match="Lower `min_reviews`"):
        read_reviews(rows, ReadOptions(min_reviews=3))


def test_examples_give_the_row_that_a_spreadsheet_shows(tmp_path):
    content = 'Export\nuser,item,rating,text\na,x,1,"two\nlines"\n\nb,y,2,ok\n,y,3,who\nc,y,,none\n'
    assert read(tmp_path, content).report["dropped_examples"] == {"no user": [6], "no rating": [7]}


def test_a_report_holds_no_cell_of_a_dropped_row_and_no_address(tmp_path):
    rows = frame(user=["Secret@shop.example", "secret@shop.example", *range(200)], time=["2024-01-31"] * 202)
    odd = ["x,y,4,good, secret,2024-01-31,secret", ",secret,4,secret,2024-01-31,", "x,z,4,good,secret,"]
    odd += ["x,y,secret,secret,2024-01-31,"] * 20
    report = read(tmp_path, rows.assign(phone="secret").to_csv(index=False) + "\n".join(odd)).report
    assert sum(report["dropped"].values()) == 22 and "secret" not in json.dumps(report).lower()
    assert all(word in str(report["warnings"]) for word in ("malformed", "not numbers", "not be read", "letter case"))


def test_clean_reviews_get_a_new_report_and_are_not_cleaned_again():
    first = read_reviews(frame(user=list("aabb"), text=["&lt;b&gt;x", "y", "z", "w"]), ReadOptions(unrated=4))
    items = pd.DataFrame({"description": ["New"]}, ["i9"])
    again = Reviews.of(first.table, SimpleNamespace(**first.report), {"i0": "Amp"}, {}, first.dropped, items)
    assert again.table["text"].tolist() == ["<b>x", "y", "z"] and again.catalogue is items
    assert (again.report["rows_read"], again.report["dropped"], again.report["reading"]) == (3, {}, {"unrated": ["4"]})
    assert again.report.keys() == first.report.keys() and again.report["columns"] == first.report["columns"]


def test_a_headline_goes_in_front_of_its_text():
    rows = frame(summary=["Top ", None, "Only", ""], text=[" One\r\nTwo\rThree", "Body", None, " "])
    assert read_reviews(rows).table["text"].tolist() == ["Top\nOne\nTwo\nThree", "Body", "Only", ""]
    assert read_reviews(rows, ReadOptions(headline_col="none")).report["empty_texts"] == 2


def test_a_split_column_is_used_only_when_named():
    rows = frame(split=["Train", " validation", "TEST"])
    assert "split" not in read_reviews(rows).table
    assert read_reviews(rows, ReadOptions(split_col="split")).table["split"].tolist() == ["train", "valid", "test"]
    with pytest.raises(MPCNError, match="Row 2 has 'holdout'"):
        read_reviews(frame(split=["train", "holdout"]), ReadOptions(split_col="split"))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"user": ["a", "a"]}, "same user, 'a'"),
        ({"item": ["x", "x"]}, "same item, 'x'"),
        ({"rating": [5, 5]}, "same rating, '5'"),
        ({"text": [None, " "]}, "No review has any text"),
        ({"rating": ["good", "bad"]}, "row 1: 'good'.*`rating_map`.*`rating_col`"),
    ],
)
def test_data_that_cannot_teach_is_refused(columns, message):
    with pytest.raises(MPCNError, match=message):
        read_reviews(frame(**columns))


@pytest.mark.parametrize(
    ("columns", "warning"),
    [
        ({"user": ["a", "b"]}, "too sparse"),
        ({"user": ["Ann", "ann"]}, "differ only in letter case, such as 'Ann' and 'ann'"),
        ({"item": ["9.78032E+12", "x"]}, "rounded by a spreadsheet"),
        ({"rating": [1, 5] * 20 + [99]}, "row 41 has 99"),
    ],
)
def test_doubtful_data_gets_a_warning(columns, warning):
    assert warning in " ".join(read_reviews(frame(**columns)).report["warnings"])


def test_sound_data_gets_no_warning_and_many_ratings_are_binned():
    rows = np.arange(400)
    report = read_reviews(frame(user=rows // 20, item=rows % 20, rating=rows / 4, time=1.7e9 + rows)).report
    assert report["warnings"] == []
    assert [bar["count"] for bar in report["rating_histogram"]] == [20] * 20


def test_pairs_keep_their_order_and_their_repeats(tmp_path):
    pairs = read_pairs(save(tmp_path, "Item ID;User ID\nx;007\n\nx; 007\nNA;7\n"))
    assert pairs.to_dict("list") == {"user": ["007", "007", "7"], "item": ["x", "x", "NA"]}


@pytest.mark.parametrize(
    ("rows", "message"), [("a,x\nb,\n", "Row 3 has no item"), ("a,x\nb,y,z\n", "Row 3 cannot be read"), ("", "no rows")]
)
def test_a_bad_pair_names_its_row(tmp_path, rows, message):
    with pytest.raises(MPCNError, match=message):
        read_pairs(save(tmp_path, "user,item\n" + rows))


@pytest.mark.parametrize("form", ["csv", "json", "parquet", "frame"])
def test_pairs_can_keep_their_other_columns(tmp_path, form):
    others = {"note": [" a, <br /> &amp; ", "  NA"], "rating": ["4,50", ""], "zip": ["007", 'two\n"lines"']}
    rows = pd.DataFrame(others)
    rows.insert(1, "asin", ["x ", "y"])
    rows.insert(3, "user_id", [" a", "b"])
    writers = {"csv": lambda: rows.to_csv(index=False), "json": rows.to_json, "parquet": rows.to_parquet}
    source = rows if form == "frame" else save(tmp_path, writers[form]())
    kept = read_pairs(source, keep_columns=True).to_dict("list")
    assert list(kept.items()) == [("user", ["a", "b"]), ("item", ["x", "y"]), *others.items()]
    assert list(read_pairs(source)) == ["user", "item"]


def test_no_kept_column_is_lost_to_a_name_or_to_nesting(tmp_path):
    path = save(tmp_path, 'user,who,item\nAnn, "a, b",x\n')
    kept = read_pairs(path, ReadOptions(user_col="who"), keep_columns=True)
    assert kept.to_dict("records") == [{"user": "a, b", "item": "x", "user (3)": "Ann"}]
    kept = read_pairs(save(tmp_path, '[{"user": {"id": "a", "age": 30}, "item": "x"}]'), keep_columns=True)
    assert kept.to_dict("records") == [{"user": "a", "item": "x", "user.age": "30"}]


def test_a_callers_id_becomes_what_the_reader_makes_of_it():
    values = [" ann ", "\u200bZoe\u0308\u00a0", "007", "7.0", 7, 7.0, np.int64(7), np.float32(7), np.str_("a "), b"b"]
    values += [2**60 + 1, np.float32(4.1), True, "cut \ud83d"]
    ids = ["ann", "Zoë", "007", "7.0", "7", "7", "7", "7", "a", "b", str(2**60 + 1), "4.1", "True", "cut ?"]
    assert read_pairs(pd.DataFrame({"user": pd.Series(values, dtype=object), "item": "x"}))["user"].tolist() == ids
    assert clean_id_list(values) == [clean_id_list([value])[0] for value in values] == ids


@pytest.mark.parametrize(
    ("values", "ids"),
    [
        (np.array([7.0, np.nan]), ["7", ""]),
        (pd.Series([2**60 + 1, None], dtype="Int64"), [str(2**60 + 1), ""]),
        (iter([None, 1]), ["", "1"]),
        ([], []),
    ],
)
def test_ids_come_in_any_container(values, ids):
    assert clean_id_list(values) == ids
