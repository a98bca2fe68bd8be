import json

from playwright.sync_api import expect

from tests.browser.actions import downloaded, settled
from tests.samples import MARKUP


def test_a_quote_opens_its_review(visit, server, demo, pair):
    page, found = settled(visit(server.link("item", model="demo", **pair))), demo.themes(item=pair["item"])
    expect(page.locator(".mpcn-theme h3")).to_have_text([one.name for one in found.praised + found.criticised])
    quote, theme = page.locator(".mpcn-theme details").first, found.praised[0]
    expect(quote.locator("p")).to_be_hidden()
    quote.locator("summary").click()
    expect(quote.locator("p")).to_be_visible()
    expect(quote.locator("p")).to_have_text(theme.sources[0].text)
    expect(quote.locator("mark")).to_have_text(theme.quotes[0])
    assert json.loads(downloaded(page, page.get_by_role("button", name="JSON")))["praised"][0]["name"] == theme.name


def test_too_few_reviews_are_shown_as_text_on_a_phone(visit, server, awkward_folder):
    page = settled(visit(server.link("item", model=awkward_folder.name, user="markup", item="markup-item"), 390, 800))
    expect(page.get_by_text("Too few reviews for themes")).to_be_visible()
    expect(page.locator(".mpcn-card p")).to_have_text(MARKUP)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
