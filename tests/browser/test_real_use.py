from playwright.sync_api import expect

import mpcn
from tests.browser.actions import choose, go_to, settled, view
from tests.browser.server import mpcn_app, serve
from tests.browser.test_pages import open_tab
from tests.browser.test_your_data import upload
from tests.samples import MARKUP, SMALL
from tests.test_shop import CASES, FEED, NEXT_FEED, REVIEWS


def file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_a_model_is_updated_twice_and_then_compared_with_a_file(visit, awkward, awkward_folder, tmp_path):
    with serve(mpcn_app(awkward_folder), MPCN_HOME=str(tmp_path / "home")) as server:
        page = settled(visit(server.link("your_data")))
        page.get_by_text("Add reviews to a model").click()
        expect(page.get_by_text("They will be added to “awkward”")).to_be_visible()
        upload(settled(page), "Reviews:", file("bad.csv", "user,item,rating,text\nnew,P001,9,Off the scale.\n"))
        page.get_by_role("button", name="Update a copy").click()
        expect(page.get_by_role("alert")).to_contain_text("scale is 1 to 5")
        upload(
            settled(page), "Catalogue", file("items.csv", "item,title,city\nP001,First,Oslo\nemoji-item,Second,Rome\n")
        )
        upload(settled(page), "Reviews:", file("today.csv", "user,item,rating,text\nnew,P001,4,Still works.\n"))
        expect(page.get_by_text("Still works.")).to_be_visible()
        settled(page).get_by_role("button", name="Update a copy").click()
        expect(page.get_by_role("note")).to_contain_text("added 1 review (with 1 new user)")
        expect(page.get_by_text("changed in place")).to_be_visible()
        settled(page).get_by_role("button", name="Update").click()
        expect(page.get_by_role("note")).to_contain_text("No review was new or changed")
        assert "new" in mpcn.load(tmp_path / "home" / "models" / view(settled(page))["model"]).users
        assert "new" not in mpcn.load(awkward_folder).users

        go_to(page, "Recommend")
        choose(page, "Only items with", "city")
        choose(page, "Equal to", "Rome")
        expect(page.locator(".mpcn-listed bdi")).to_have_text(["Second"])
        go_to(page, "Model report")
        expect(page.get_by_text("Since its report was made, 1 update")).to_be_visible()
        page.get_by_role("tab", name="Compare").click()
        page.get_by_text("Compare with another tool").click()
        theirs = awkward.split().query("split == 'test'")[["user", "item"]].assign(prediction=3)
        theirs.loc[-1] = MARKUP, "P001", 3
        upload(settled(page), "Predictions or ranked lists", file("theirs.csv", theirs.to_csv(index=False)))
        expect(page.get_by_role("row").filter(has_text="theirs.csv")).to_contain_text(
            f"{awkward.report.mse['model']:.4f}"
        )
        for tab in ("Data", "Compare"):
            open_tab(page, tab)
        expect(page.get_by_text("Count: 1, such as '<script>")).to_be_visible()


def test_a_feed_alone_updates_a_catalogue_and_a_double_click_makes_one_copy(visit, tmp_path):
    mpcn.train(REVIEWS, items=FEED, out=tmp_path / "shop", progress=False, **SMALL | {"epochs": 1})
    with serve(mpcn_app(tmp_path / "shop"), MPCN_HOME=str(tmp_path / "home")) as server:
        page = settled(visit(server.link("your_data")))
        upload(page, "Catalogue", CASES / "shopify_products.csv")
        upload(settled(page), "Reviews:", REVIEWS)
        expect(page.get_by_text("description = Body (HTML); 12 items matched, 1 added")).to_be_visible()
        expect(page.get_by_label("The first items of the catalogue")).to_contain_text("Small | Large")

        page = settled(visit(server.link("your_data")))
        page.get_by_text("Add reviews to a model").click()
        expect(page.get_by_text("They will be added to")).to_be_visible()
        upload(settled(page), "Catalogue", NEXT_FEED)
        expect(page.get_by_text("12 items matched, 0 added")).to_contain_text("it lacks 1 item of the model")
        settled(page).get_by_role("button", name="Update a copy").click()
        expect(page.get_by_role("alert")).to_contain_text("Set “Catalogue is” to 'whole'")
        page.get_by_text("whole", exact=True).click()
        expect(page.get_by_role("alert")).to_have_count(0)
        settled(page).get_by_role("button", name="Update a copy").dblclick(delay=40)
        expect(page.get_by_role("note")).to_contain_text("withdrew 1 item")
        key = view(settled(page))["model"]
        assert [path.name for path in (tmp_path / "home" / "models").glob("[!.]*")] == [key]

        page = settled(visit(server.link("recommend", model=key, user="u0", where="Price>=26")))
        model = mpcn.load(tmp_path / "home" / "models" / key)
        titles = [one.title for one in model.recommend("u0", where="price>=26")]
        expect(page.locator(".mpcn-listed bdi")).to_have_text(titles)
        choose(page, "Only items with", "price")
        choose(page, "Sign", "<")
        settled(page).get_by_role("combobox", name="Below").fill("29,5")
        page.keyboard.press("Enter")
        both = model.recommend("u0", where=["price>=26", "price<29,5"])
        assert len(both) > 0 and [one.title for one in both] != titles
        expect(page.locator(".mpcn-listed bdi")).to_have_text([one.title for one in both])
        expect(page.locator(".mpcn-listed").first).to_contain_text(
            f"price: {model.catalogue.cell(both[0].item, 'price')[0]}"
        )
        settled(page).get_by_role("button", name="Remove Price>=26").click()
        expect(page.locator(".mpcn-listed bdi")).to_have_text(
            [one.title for one in model.recommend("u0", where="price<29,5")]
        )
        assert view(settled(page))["where"] == "price<29,5"
