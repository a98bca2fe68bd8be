"""Finding each column's role, and the names of items and users."""

import pandas as pd
import pytest

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import preview, read_reviews
from tests.reading.samples import ROWS, as_csv, assert_is_the_sample, frame, read, save

POLISH = ["kto", "co", "ocena", "opinia", "kiedy"]
NAMED = {"user_col": "KTO", "item_col": "co", "rating_col": "ocena", "text_col": "opinia", "time_col": "kiedy"}


def test_unknown_columns_are_listed_previewed_and_can_be_named(tmp_path):
    path = save(tmp_path, "Eksport\n" + as_csv([POLISH, *ROWS], delimiter=";"))
    with pytest.raises(MPCNError, match=r"`user_col`.*`text_col`.*kto, co, ocena, opinia, kiedy"):
        read_reviews(path)
    shown = preview(path)
    assert shown.columns == list(shown.head.columns) == POLISH
    assert shown.guess == dict.fromkeys(["user", "item", "rating", "text", "time", "title"])
    assert_is_the_sample(read_reviews(path, ReadOptions(**NAMED)))


def test_a_file_with_no_header_does_not_lose_its_first_review(tmp_path):
    with pytest.raises(MPCNError, match="no header"):
        read(tmp_path, "a,x,5,one\nb,y,4,two\nc,z,3,six\n", user_col="a", item_col="x", rating_col="5", text_col="one")


def test_ambiguity_is_a_question():
    rows = frame(stars=[1, 2], score=[30, 40]).drop(columns="rating")
    with pytest.raises(MPCNError, match="'stars' or 'score': choose with `rating_col`"):
        read_reviews(rows)
    assert preview(rows).guess["rating"] is None
    assert read_reviews(rows, ReadOptions(rating_col="score")).table["rating"].tolist() == [30, 40]


def test_two_columns_of_one_name_are_a_question_unless_they_agree(tmp_path):
    with pytest.raises(MPCNError, match=r"'rating' or 'rating \(5\)'"):
        read(tmp_path, "user,item,rating,text,rating\na,x,1,t,3\nb,y,2,u,4")
    assert len(read(tmp_path, "user,item,rating,text,rating\na,x,1,t,1\nb,y,2,u,2").table) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"time_col": "when"}, "`time_col` 'when' is not one"), ({"user_col": "item", "item_col": "item"}, "both name")],
)
def test_a_wrongly_named_column(options, message):
    with pytest.raises(MPCNError, match=message):
        read_reviews(frame(rating=[1, 2]), ReadOptions(**options))


def test_a_time_of_day_column_joins_the_date():
    reviews = read_reviews(frame(Date=["1970-01-02", "Jan 3, 1970", ""], Time=["00:01", "", "10:30"]))
    assert reviews.table["time"].fillna(-1).tolist() == [86460, 172800, -1]
    assert reviews.report["columns"]["time"] == "Date"


def test_a_bare_title_is_the_items_if_its_reviews_agree():
    films = read_reviews(frame(item=list("xxy"), title=["Up", "Up", "Heat"]))
    assert (films.item_titles, films.table["text"][0]) == ({"x": "Up", "y": "Heat"}, "text 0")
    headlines = read_reviews(frame(item=list("xxy"), title=["Wow", "Meh", "Fine"]))
    assert (headlines.item_titles, headlines.table["text"][0]) == ({}, "Wow\ntext 0")


@pytest.mark.parametrize(("items", "rows"), [(3, 300), (40, 4000), (200, 210)])
def test_the_word_for_the_stars_is_no_title(items, rows):
    stars = [1 + row * 7 % 11 % 5 if rows > 210 else 1 + row % 5 for row in range(rows)]
    reviews = frame(item=[row % items for row in range(rows)], rating=stars, title=["差弱平好荐"[n - 1] for n in stars])
    assert read_reviews(reviews).item_titles == {}
    variants = reviews.assign(title=[f"Shirt {row % items // 2}" for row in range(rows)])
    assert len(read_reviews(variants).item_titles) == items


@pytest.mark.parametrize("option", ["items", "titles"])
def test_each_file_has_its_own_encoding(tmp_path, option):
    def read_both(reviews, listed, **options):
        items = save(tmp_path, "item,title\ni0,Besançon\n".encode(listed), "items")
        both = read(tmp_path, frame(user=["Zoé", "b"]).to_csv().encode(reviews), **{option: items}, **options)
        return both.table["user"][0], both.item_titles["i0"]

    assert read_both("cp1252", "utf-8", encoding="cp1252") == ("Zoé", "Besançon")
    assert read_both("utf-8", "cp1252", **{f"{option}_encoding": "cp1252"}) == ("Zoé", "Besançon")
    with pytest.raises(MPCNError, match=f"not UTF-8.*`{option}_encoding`"):
        read_both("cp1252", "cp1252", encoding="cp1252")
    with pytest.raises(MPCNError, match=f"`{option}_encoding` is for"):
        read_reviews(frame(rating=[1, 2]), ReadOptions(**{f"{option}_encoding": "cp1252"}))


def test_a_name_is_the_id_only_when_there_is_no_other():
    rows = frame(reviewerName=["Ann", None], product_name=["Amp", "Cable"])
    reviews = read_reviews(rows)
    assert (reviews.user_names, reviews.item_titles) == ({"u0": "Ann"}, {"i0": "Amp", "i1": "Cable"})
    assert read_reviews(rows.drop(columns="item")).table["item"].tolist() == ["Amp", "Cable"]


def test_titles_from_a_second_file_are_cleaned_and_limited_to_the_items(tmp_path):
    titles = [" Mum&#39;s <b>card</b>", "var aPageStart = (new Date()).getTime();", "Cut&copy <3", "Unreviewed"]
    content = pd.DataFrame({"asin": ["i0", "i1", "i2 ", "i9"], "title": titles}).to_csv(sep=";")
    reviews = read_reviews(frame(rating=[1, 2, 3]), ReadOptions(titles=save(tmp_path, content)))
    assert reviews.item_titles == {"i0": "Mum's card", "i2": "Cut&copy <3"}
    assert "no title in the titles file: 1 of 3" in reviews.report["warnings"][0]


def test_title_col_may_name_a_column_of_the_titles_file():
    rows, titles = frame(title=["Wow", "Meh"]), pd.DataFrame({"id": ["i0"], "label": ["Amp"]})
    with pytest.raises(MPCNError, match=r"titles file.*`title_col`.*id, label"):
        read_reviews(rows, ReadOptions(titles=titles))
    assert read_reviews(rows, ReadOptions(titles=titles, title_col="label")).item_titles == {"i0": "Amp"}


def test_naming_the_title_of_a_titles_file_leaves_the_headlines_alone():
    rows, titles = frame(item=list("xxy"), title=["Wow", "Meh", "Ok"]), pd.DataFrame({"id": ["x"], "title": ["Amp"]})
    reviews = read_reviews(rows, ReadOptions(titles=titles, title_col="title"))
    assert (reviews.item_titles, reviews.table["text"][0]) == ({"x": "Amp"}, "Wow\ntext 0")


def test_titles_for_other_items_get_a_warning():
    titles = pd.DataFrame({"business_id": [7], "name": ["Diner"]})
    report = read_reviews(frame(item=["007", "008"]), ReadOptions(titles=titles)).report
    assert "2 of 2, such as '007'. Its ids look like '7'" in report["warnings"][0]


def test_a_preview_reads_only_the_top(tmp_path):
    content = frame(text=[f"{at} " + "long " * 20 for at in range(6000)]).to_csv(index=False).encode()
    shown = preview(save(tmp_path, content + b"\xff"))
    assert shown.head.shape == (8, 4)
    assert shown.head["rating"].tolist()[:2] == ["1", "2"]
