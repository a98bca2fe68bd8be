"""Products with variants, drafts and costs: what is read of them, what a filter finds, and what a later feed does."""

import pandas as pd
import pytest

import mpcn
from mpcn.data.corpus import IdIndex
from mpcn.data.filters import matching, values
from mpcn.data.prepare import assemble
from mpcn.data.window import shown_columns
from mpcn.reading.costs import holds_costs
from mpcn.reading.markup import without_html
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.reading.texts import plain_text
from mpcn.reading.variants import merged
from tests.reading.samples import frame
from tests.test_shop import CASES, REVIEWS, items_of

SHOPIFY = CASES / "shopify_status.csv"


def catalogue(*rows, columns):
    feed = pd.DataFrame(rows, columns=columns.split())
    return read_reviews(frame(item=["a", "b"]), ReadOptions(items=feed, items_id_col=feed.columns[0])).catalogue


def found(rows, *where):
    items = IdIndex.of(sorted(rows.index), {}, rows)
    return "".join(id_ for id_, fits in zip(items.ids, matching(items, where, strict=False), strict=True) if fits)


@pytest.fixture(scope="module")
def sizes():
    rows = ("a", "a-s", "S", "out", 10), ("a", "a-l", "L", "in", 90), ("b", "b-s", "S", "in", 20)
    return catalogue(*rows, columns="id sku size stock price")


@pytest.mark.parametrize(
    ("where", "items"),
    [
        (["stock!=out"], "ab"),
        (["size=S", "stock=in"], "b"),
        (["stock=in", "price<=25"], "b"),
        (["price>=40", "price<=60"], ""),
        (["size=S", "size=L", "price>50"], "a"),
    ],
)
def test_one_variant_must_meet_every_condition(sizes, where, items):
    assert found(sizes, *where) == items


def test_a_shopify_variant_has_its_products_columns_and_an_image_is_no_variant():
    items = items_of(SHOPIFY)
    assert matching(items, ["Option1 value=L", "Tags=Camping", "Inventory quantity>0"]).sum() == 12
    assert not matching(items, ["Option1 value=S", "Inventory quantity>0"]).any()
    assert not matching(items, ["Option1 value!=S", "Option1 value!=L"]).any()


def test_a_blank_sale_price_is_not_taken_from_another_variant():
    rows = catalogue(("a", "Amp", "S", "5"), ("a", "Amp", "L", ""), columns="id title size sale")
    assert (found(rows, "size=S", "sale=5"), found(rows, "size=L", "sale=5")) == ("a", "")


def test_a_partial_feed_corrects_the_variant_that_it_names(sizes):
    one = catalogue(("a", "a-s", "in"), columns="id sku stock")
    assert found(merged(sizes, one, "partial"), "stock=in", "price<15") == "a"
    assert found(merged(sizes, one, "partial"), "size=L", "price=90") == "a"
    assert found(merged(sizes, one, None), "size=L") == ""
    swapped = catalogue(("a", "L", "out"), ("a", "S", "in"), columns="id size stock")
    assert found(merged(sizes, swapped, None), "stock=out", "price=90") == "a"
    assert found(merged(sizes, catalogue(("a", "out"), columns="id stock"), "partial"), "stock=in") == "b"


def test_a_partial_feed_corrects_the_colour_of_an_item_without_variants():
    red, blue = (catalogue(("a", colour), columns="id color") for colour in ("red", "blue"))
    assert found(merged(red, blue, "partial"), "color=red") == ""


def test_drafts_and_archived_products_are_no_items_and_costs_are_not_read():
    items = items_of(SHOPIFY)
    assert len(items) == 12 and items.spare["id"].to_pylist() == ["old-archived", "secret-draft"]
    assert "Cost per item" not in items.attributes and values(items, "Status") == ["active"]
    summary = mpcn.inspect(REVIEWS, items=SHOPIFY).catalogue.summary
    assert "2 items withdrawn as a draft" in summary and "left out as costs: 'Cost per item'" in summary


def test_a_draft_stays_withdrawn_until_its_status_changes():
    draft = catalogue(("a", "draft", 5), ("b", "active", 5), columns="id status price")
    assert found(merged(draft, catalogue(("a", 6), columns="id price"), "partial")) == "b"
    assert found(merged(draft, catalogue(("a", "active"), columns="id status"), "partial")) == "ab"


def test_a_status_on_the_first_row_is_that_of_every_variant():
    rows = ("a", "Amp", "S", "draft"), ("a", "Amp", "L", ""), ("b", "Bow", "S", "active")
    assert found(catalogue(*rows, columns="id title size status")) == "b"


def test_an_archived_variant_meets_no_condition():
    rows = catalogue(("a", "S", "active"), ("a", "L", "archived"), columns="id size status")
    assert (found(rows, "size=S"), found(rows, "size=L")) == ("a", "")


def test_an_unknown_product_status_is_named_and_withdraws_nothing():
    feed = pd.DataFrame({"id": ["a", "b"], "status": ["active", "seasonal"]})
    read = read_reviews(frame(item=["a", "b"]), ReadOptions(items=feed))
    assert found(read.catalogue) == "ab" and "not known: 'seasonal'" in read.report["warnings"][0]


def test_reviews_by_sku_get_their_products_title_and_status():
    corpus = assemble(read_reviews(frame(item=["SKU00", "SKU11", "SKU121"]), ReadOptions(items=SHOPIFY)))[0]
    items = corpus.id_indexes[1]
    rows = items.rows(["SKU00", "SKU11", "SKU121"])
    assert list(map(items.name, rows)) == ["Pine-Backpack", "Pine-Blanket", "Secret-Draft"]
    assert matching(items, "Tags=Camping")[rows].tolist() == [True, True, False]
    assert all(items.descriptions(rows))
    assert "SKU01" not in items.ids  # Its product would be listed twice.


@pytest.mark.parametrize("ungrouped", [5, 9])
def test_a_merchant_product_without_variants_keeps_its_row(ungrouped):
    feed = pd.read_csv(CASES / "merchant_mixed.tsv", sep="\t")
    alone = feed["item_group_id"].isin(feed["item_group_id"].dropna().unique()[: ungrouped - 5])
    feed.loc[alone, "id"] = feed["item_group_id"]
    feed.loc[alone, "item_group_id"] = None
    items = items_of(feed)
    assert len(items) == matching(items, "availability=in_stock").sum() == 12


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h2>Warm</h2><p>Wool &amp; <b>si</b>lk</p>", "Warm\nWool & silk"),
        (
            "<table><tr><th>Size</th><td>M</td></tr><tr><td>Mass</td><td>2&nbsp;kg</td></tr></table>",
            "Size M\nMass 2 kg",
        ),
        ('<img src="a.jpg" alt="A red tent"><img alt="IMG_7.jpg" src=b.jpg>Dry', "A red tent Dry"),
        ("<style>p {color: red}</style><script>if (a<b) go()</script><!-- note -->Dry", "Dry"),
        ('<meta charset="utf-8"><p data-x hidden class="a>b">Dry<o:p></o:p><![if x]></p>', "Dry"),
        ("<p>Cut&copy, &lt;b&gt; and <sigh></p>", "Cut&copy, <b> and <sigh>"),
        ("Fits <S and >XL, <3", "Fits <S and >XL, <3"),
    ],
)
def test_a_description_is_the_text_that_a_browser_shows(html, text):
    assert plain_text(html, without_html) == text
    assert catalogue(("a", html), columns="id description")["description"]["a"] == text


def test_costs_are_known_by_their_name_or_by_a_key_in_their_cells():
    costs = ["Cost per item", "cost_of_goods_sold", "unitCost", "COGS", "Wholesale price", "Margin %", "purchase_price"]
    others = ["price", "costume", "shipping_cost", "approx_cost(for two people)", "Compare-at price", "Costa"]
    cells = pd.Series(["7"])
    assert [name for name in costs + others if holds_costs(name, cells)] == costs
    assert holds_costs("variants", pd.Series(["[{'sku': 'a', 'cost': 7}]"]))


def test_a_shop_window_shows_no_stock_count_code_or_note():
    shown = ["Vendor", "Product category", "Type", "Tags", "Option1 name", "Option1 value", "Price", "Compare-at price"]
    assert shown_columns(items_of(SHOPIFY)) == shown
    rows = catalogue(("a", "in", 12, "Acme"), columns="id availability stock supplier")
    assert shown_columns(IdIndex.of(["a"], {}, rows)) == ["availability"]
