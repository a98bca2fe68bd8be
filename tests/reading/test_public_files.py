"""Public review files, where they lie beside the repository. Each must read with no option."""

from pathlib import Path

import pytest

from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public review files are not in ../shared/data")

AMAZON = "reviewerID asin overall reviewText unixReviewTime - summary"
# Rows, users, and the columns of user, item, rating, text, time, title and headline.
FILES = {
    "Musical_instruments_reviews.csv.zip": (10_261, 1_429, AMAZON),
    "All_Beauty_5.json.gz": (5_269, 991, AMAZON),
    "Gift_Cards_5.json.gz": (2_972, 458, AMAZON),
    "tripadvisor_hotels.csv.gz": (19_848, 5_342, "author hotel_id rating content date - -"),
    "filmweb_pl.csv": (4_281, 60, "username show_id user_rate user_comment - title -"),
    "samples/amazon_2023.jsonl": (300, 77, "user_id parent_asin rating text timestamp - title"),
    "samples/yelp_review.json": (300, 300, "user_id business_id stars text date - -"),
    "samples/fine_food.csv": (300, 237, "UserId ProductId Score Text Time - Summary"),
    "samples/beeradvocate.json": (
        300,
        247,
        "user/profileName beer/beerId review/overall review/text review/timeUnix beer/name -",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_a_public_file_needs_no_option(name):
    reviews = read_reviews(DATA / name)
    report = reviews.report
    roles = ("user", "item", "rating", "text", "time", "title", "headline")
    assert (report["rows_read"], report["users"], " ".join(report["columns"][r] or "-" for r in roles)) == FILES[name]
    assert report["rows_kept"] + report["repeated_pairs"] + report["repeated_texts"] == report["rows_read"]
    written = reviews.table.query("text != ''")
    assert not written.dropna().duplicated(["user", "text", "rating", "time"]).any()
    assert not written[written["text"].str.len() > 45].duplicated(["user", "text", "rating"]).any()
    assert reviews.table["time"].between(8e8, 1.71e9).all() == report["has_dates"]


def test_gift_cards_get_their_titles():
    reviews = read_reviews(DATA / "Gift_Cards_5.json.gz", ReadOptions(titles=DATA / "meta_Gift_Cards.json.gz"))
    assert set(reviews.item_titles) == set(reviews.table["item"])
    assert not any("&#" in title for title in reviews.item_titles.values())
