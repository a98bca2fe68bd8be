"""The exports of well-known sites and tools read with no option."""

import pytest

from tests.reading.samples import as_json_lines, case, read

MAY_28 = 1590682507
# The columns of user, item, rating, text and time, and the first review's time.
LAYOUTS = {
    "thumbs.csv": ("steamid app_id voted_up review timestamp_created", MAY_28),
    "play_store.csv": ("userName appId score content at", MAY_28),
    "recbole.inter": ("user_id:token item_id:token rating:float review:token_seq timestamp:float", MAY_28),
    "goodreads.json": ("user_id book_id rating review_text date_added", 1557592579 + 7 * 3600),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_known_layout_keeps_its_rows_and_dates(name):
    reviews = case(name)
    chosen = " ".join(reviews.report["columns"][role] for role in ("user", "item", "rating", "text", "time"))
    assert (chosen, reviews.table["time"][0]) == LAYOUTS[name]
    assert reviews.table["time"].notna().sum() == (114 if name == "goodreads.json" else 120)


def test_steams_ids_stay_whole_and_its_thumbs_are_ratings(tmp_path):
    table = case("thumbs.csv").table
    assert (table["user"][0], table["user"].nunique(), table["rating"].tolist()[:2]) == (
        "76500000000000000",
        20,
        [1, 0],
    )
    records = [{"author": {"steamid": at}, "appid": at, "review": "ok", "voted_up": at == 1} for at in (1, 2)]
    assert read(tmp_path, as_json_lines(records)).table[["user", "rating"]].to_numpy().tolist() == [["1", 1], ["2", 0]]


@pytest.mark.parametrize("user", ["kto", "kto:token"])
def test_a_typed_column_is_named_with_or_without_its_type(tmp_path, user):
    content = "kto:token\tco:token\tocena:float\topinia:token_seq\na\tx\t1\tone: two\nb\ty\t2\tthree\n"
    reviews = read(tmp_path, content, user_col=user, item_col="co", rating_col="ocena", text_col="opinia")
    assert reviews.table["text"].tolist() == ["one: two", "three"]
