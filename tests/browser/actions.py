"""What a visitor does and sees."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect


def settled(page):
    expect(page.locator(".mpcn-title, .mpcn-error").first).to_be_visible()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    return page


def shows_rating(page, rating):
    expect(page.locator(".mpcn-answer dd").first).to_have_text(f"{rating:.2f}")
    settled(page)


def choose(page, label, typed):
    box = page.get_by_role("combobox", name=label, exact=True)
    # Scrolling shuts an open list, so let the page come to rest first.
    box.wait_for()
    settled(page)
    box.scroll_into_view_if_needed()
    box.click()
    box.fill(typed)
    page.get_by_role("option").filter(has_text=typed).first.click()


def go_to(page, title):
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page).to_have_title(f"{title} · MPCN Explorer")
    settled(page)


def view(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def cell(page, chart, index):
    """A heatmap's cell, counted along the rows."""
    return page.locator(f".st-key-chart_{chart} g.mark-rect").nth(1).locator("path").nth(index)
