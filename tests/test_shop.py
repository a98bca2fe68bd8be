"""Catalogues as shops export them: what is read, what a filter finds, and what an update withdraws."""

import json
import shutil
import unicodedata

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import mpcn
from mpcn import MPCNError
from mpcn.cli import main
from mpcn.data.corpus import IdIndex
from mpcn.data.filters import matching, values
from mpcn.data.prepare import assemble
from mpcn.data.summary import facts, notes
from mpcn.errors import MPCNWarning
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.ui.upload import worded
from tests.reading.samples import frame, read, save
from tests.samples import ROOT, SMALL

CASES = ROOT / "tests" / "reading" / "cases" / "shop"
REVIEWS, FEED, NEXT_FEED = (CASES / name for name in ("shop_reviews.csv", "merchant.tsv", "merchant_without_canoe.tsv"))


def items_of(catalogue, **options):
    return assemble(read_reviews(REVIEWS, ReadOptions(items=catalogue, **options)))[0].id_indexes[1]


def column(*cells):
    ids = list(map(str, range(len(cells))))
    return IdIndex.of(ids, {}, pd.DataFrame({"column:x": cells, "listing": "listed"}, ids))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop") / "model"
    mpcn.train(REVIEWS, items=FEED, out=folder, progress=False, **SMALL | {"epochs": 1})
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "model")


def listed(folder, where=None, **limits):
    return {one.item for one in mpcn.load(folder).recommend(None, 50, where=where, **limits)}


def update(folder, items, **options):
    return mpcn.update(folder, items=items, progress=False, **options)


@pytest.mark.parametrize(
    ("name", "where", "count"),
    [
        ("merchant.tsv", "availability!=out_of_stock", 7),
        ("merchant.tsv", "price<=25", 6),
        ("merchant.tsv", "price > 25", 7),
        ("merchant.tsv", "price=25", 1),
        ("merchant.tsv", {"Price": 25.0}, 1),
        ("merchant.tsv", {"price<": 25, "availability": ["IN_STOCK"]}, 3),
        ("merchant.tsv", ["price>=22", "price<24,5"], 3),
        ("merchant.tsv", ["price=20", "price=21", "price!=21"], 1),
        ("merchant.tsv", "google_product_category=Sporting Goods > Camping", 9),
        ("genres_pipe.csv", "genres=Comedy", 9),
        ("genres_pipe.csv", "genres=drama", 6),
        ("genres_pipe.csv", "genres!=Comedy", 3),
        ("keyed_by_id.json", "genres=Comedy", 9),
        ("shopify_products.csv", "Option1 Value=Large", 13),
        ("shopify_products.csv", "Tags=Camping", 9),
        ("shopify_products.csv", "variant price>42", 1),
    ],
)
def test_a_filter_on_a_shops_file(name, where, count):
    assert matching(items_of(CASES / name), where).sum() == count


@pytest.mark.parametrize(
    ("cells", "where", "rows"),
    [
        (("Portland, Oregon", "Portland, Maine", "Salem, Oregon|Portland"), "x=portland, oregon", [0]),
        (("Gold", "Rose Gold", "Silver; gold", "['Gold', 'Tin']"), "x=Gold", [0, 2, 3]),
        ((unicodedata.normalize("NFD", "SÃO PAULO"), "Sao Paulo"), "x=são paulo", [0]),
        (("12,5", "5", "12.50 EUR"), "x=12.5", [0, 2]),
        (("12,5", "5"), "x=5", [1]),
        (("38,39,40", "39", "41"), "x=39", [0, 1]),
        (("1.299,00 €", "999,00 €", "1.050 €", "1\u00a0100,5"), "x>1000", [0, 2, 3]),
        (("$1,299", "$999", "USD 1,001", "", "ask"), "x>1000", [0, 2]),
        (("1,250", "0,5", "2"), {"x<=": 1.25}, [0, 1]),
        (("1.250", "2", "-3", ".5"), "x<1.5", [0, 2, 3]),
        (("2.05E+01", "3.0e1"), "x<25", [0]),
        (("10 kg", "10 g", "10kg"), "x=10 kg", [0, 2]),
        (("2XL", "2", "A2"), "x=2", [1]),
        (("9007199254740993", "9007199254740992"), "x=9007199254740993", [0]),
        (("<18", "18"), "x= <18", [0]),
        (("Sale", ""), "x!=sale", [1]),
        (("Sale", ""), "x=", [1]),
    ],
)
def test_what_a_cell_matches(cells, where, rows):
    assert matching(column(*cells), where).nonzero()[0].tolist() == rows


@pytest.mark.parametrize("sign", ["==", "=>", "=<", "<>", "~", "~=", "^=", "*=", "≤", "! ="])
def test_any_other_sign_is_refused_by_name(sign):
    with pytest.raises(MPCNError) as refused:
        matching(column("1", "2"), f"x{sign}2", strict=False)
    assert f"cannot use {sign!r}" in str(refused.value)


def test_a_slip_is_named_but_a_back_end_gets_an_empty_list(trained):
    for where, message in (("price<cheap", "'cheap' is not one"), ("price", "a sign"), ("availability>1", "a number")):
        with pytest.raises(MPCNError, match=message):
            listed(trained, where)
    with pytest.warns(MPCNWarning, match="No item has 'sold'"):
        assert len(listed(trained, "availability!=sold")) == 13
    assert listed(trained, {"availability": "preorder"}, strict=False) == listed(trained, "price>99") == set()


def test_the_values_on_offer_are_those_that_match():
    assert values(column("A|B", "a", "A", "C, D"), "x") == ["A", "B", "C", "D", "C, D"]


def test_the_command_line_takes_the_signs(trained, capsys):
    asked = ["--where", "price<=25", "--where", "availability!=out_of_stock", "--json"]
    assert main(["recommend", str(trained), "--user", "nobody", "--no-strict", *asked]) == 0
    found = {one["item"] for one in json.loads(capsys.readouterr().out)}
    assert found == {"pine-lantern", "pine-blanket", "pine-hammock"}


def test_a_file_that_lacks_items_must_be_called_whole_or_partial(folder):
    with pytest.raises(MPCNError, match=r"lacks 1 item .*'pine-canoe'.*`catalogue_is`"):
        update(folder, NEXT_FEED)
    assert not update(folder, NEXT_FEED, catalogue_is="partial").summary and "pine-canoe" in listed(folder)
    assert update(folder, NEXT_FEED, catalogue_is="whole").summary == "withdrew 1 item"
    assert len(listed(folder)) == 12 and not update(folder, NEXT_FEED).summary
    assert update(folder, FEED).summary == "brought back 1 withdrawn item" and "pine-canoe" in listed(folder)


def test_a_withdrawn_item_keeps_its_reviews_and_is_in_no_list(folder):
    before, feed = mpcn.load(folder), pd.read_csv(FEED, sep="\t").query("id != 'pine-tent'")
    assert "pine-tent" in {one.item for one in before.similar("pine-boots", 20)}
    update(folder, feed, catalogue_is="whole")
    mpcn.update(folder, frame(item=["pine-tent"], user=["late"]), progress=False)
    for model in (mpcn.load(folder), mpcn.train(folder, progress=False)):
        found = [*model.similar("pine-boots", 20), *model.rivals("pine-boots")]
        found += [one for by in model.explainers for one in model.recommend(None, 20, by=by)]
        assert "pine-tent" not in {*(one.item for one in found), *model.recommend_all(progress=False)["item"]}
        assert "pine-tent" in model.catalogue.reviewed("u9")


def test_a_whole_feed_that_is_misread_withdraws_nothing(folder, tmp_path):
    with pytest.raises(MPCNError, match="none of the known items"):
        update(folder, save(tmp_path, FEED.read_text().replace("pine-", "PINE-")), catalogue_is="whole")
    with pytest.raises(MPCNError, match="Row 2 of the catalogue"):
        update(folder, save(tmp_path, FEED.read_text().replace("A lantern", "A\tlantern")), catalogue_is="whole")


def test_training_on_a_whole_feed_withdraws_what_it_lacks():
    feed = pd.read_csv(FEED, sep="\t")[1:]
    assert matching(items_of(feed), {}).all() and matching(items_of(feed, catalogue_is="whole"), {}).sum() == 12
    assert matching(items_of(feed), "availability!=out_of_stock").sum() == 6


def test_a_header_in_another_case_corrects_the_same_column(folder):
    update(folder, pd.DataFrame({"ID": ["pine-tent"], "PRICE ": ["1,50"]}), catalogue_is="partial")
    assert mpcn.load(folder).catalogue.columns == ["price", "availability", "google_product_category"]
    assert listed(folder, "price<2") == {"pine-tent"}


def test_a_file_of_only_new_items_says_what_it_added(folder):
    new = pd.DataFrame({"id": ["oar", "peg"], "description": ["An oar.", ""], "replaces": ["pine-paddle", "pine-tent"]})
    (note,) = update(folder, new, catalogue_is="partial").notes
    assert "id = id, title = none, description = description; 0 items matched, 1 added" in note and "1 left out" in note


def test_a_shopify_export_needs_no_option():
    report = mpcn.inspect(REVIEWS, items=CASES / "shopify_products.csv")
    taken = report.catalogue
    assert taken.columns == {"id": "Handle", "title": "Title", "description": "Body (HTML)"}
    assert (taken.matched, taken.added, taken.left_out, taken.joined, report.warnings) == (12, 1, 0, 13, [])
    assert {"Data": "Catalogue", "Found": taken.summary} in facts(report) and taken.summary in notes(report)[0]


def test_the_id_column_is_the_one_that_holds_the_ids():
    feed = pd.read_csv(FEED, sep="\t").rename(columns={"id": "slug"}).assign(product_id=range(13))
    assert mpcn.inspect(REVIEWS, items=feed).catalogue.columns["id"] == "slug"
    with pytest.raises(MPCNError, match=r"No one column holds .*`items_id_col`"):
        items_of(feed.drop(columns=["slug", "product_id"]))


def test_named_columns_are_used_and_remembered(folder):
    feed = pd.read_csv(FEED, sep="\t").assign(label="Label")
    feed.loc[13] = feed.loc[12].replace("pine-canoe", "oar")
    assert not update(folder, feed, items_title_col="LABEL", items_description_col="none").new_items
    assert not update(folder, feed).summary and mpcn.load(folder).catalogue.name(1, "pine-tent") == "Label"
    with pytest.raises(MPCNError, match="`items_id_col` 'ean' is not one"):
        update(folder, feed, items_id_col="ean")


@pytest.mark.parametrize("first", ["pine-lantern", "unreviewed"])
def test_a_catalogue_with_no_header_is_told_so(tmp_path, first):
    text = (CASES / "genres.dat").read_text().replace("pine-lantern", first)
    with pytest.raises(MPCNError, match="no header"):
        items_of(save(tmp_path, text))
    assert matching(items_of(save(tmp_path, "id::title::genres\n" + text)), "genres=drama").sum() == 6


def test_two_colons_separate_and_one_does_not(tmp_path):
    table = read_reviews(CASES / "reviews_colons.dat").table
    assert len(table) == 240 and table["text"][0].startswith("Verdict: The boots")
    text = 'user::item::text::rating\na::x::Pros:::1\nb::y::::2\nc::y::"std::map"::3\n'
    for options in ({}, {"delimiter": "::"}):
        assert read(tmp_path, text, **options).table["text"].tolist() == ["Pros:", "", "std::map"]


@pytest.mark.parametrize("prefix", ["reviews.", "rv_", "data.review."])
def test_headers_may_share_a_prefix(tmp_path, prefix):
    rows = frame(date=["2024-01-01", "2024-01-02"]).rename(columns={"user": "username"})
    assert read(tmp_path, rows.add_prefix(prefix).to_csv(index=False)).table.equals(read_reviews(rows).table)


def test_a_bare_id_beside_prefixed_reviews_is_the_items(tmp_path):
    rows = frame(id=["r1", "r2"]).drop(columns="item").add_prefix("reviews.").assign(id=["a", "b"], name=["Amp", "Bow"])
    assert read(tmp_path, rows.to_csv(index=False)).item_titles == {"a": "Amp", "b": "Bow"}


def test_a_page_names_only_its_own_controls():
    message = "It failed on '--x'. Lower --learning-rate. Or give --date-order. Run `mpcn train F --out M`"
    assert worded(message, ["date_order"]) == "It failed on '--x'. Or give “Date order”."


def test_every_condition_of_a_link_applies_and_another_adds_to_them(trained, monkeypatch):
    def page():
        import streamlit as st

        from mpcn.ui import address, filters, selection

        address.arrive()
        filters.pickers(selection.current().model)
        st.session_state.asked = filters.where(selection.current().model)

    monkeypatch.setenv("MPCN_MODELS", json.dumps([str(trained)]))
    app = AppTest.from_function(page, default_timeout=120)
    app.query_params["where"] = ["price>=21", "price<=26"]
    assert app.run().session_state.asked == ["price>=21", "price<=26"]
    app.selectbox("where_column").select("price").run().selectbox("where_sign").select("!=").run()
    box = app.selectbox("pick_where_value")
    assert box.select_index(0).run().session_state.asked == ["price>=21", "price<=26", f"price!={box.options[0]}"]
    assert app.selectbox("pick_where_value").value is None
