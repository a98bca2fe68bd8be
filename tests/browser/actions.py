"""What a visitor does and sees."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

MENUS = {"Recommend": "Lists", "Item": "Lists", "Model report": "Model", "Your data": "Model"}


def settled(page):
    expect(page.locator("h1, .mpcn-error").first).to_be_visible()
    expect(page.locator(".explorer[aria-busy=true]")).to_have_count(0)
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_attached()
    return page


def score(page):
    return page.locator(".score").first


def shows_rating(page, rating):
    expect(score(page)).to_have_text(f"{rating:.2f}")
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
    if title in MENUS:
        page.get_by_test_id("stTopNavSection").filter(has_text=MENUS[title]).last.click()
    page.get_by_test_id(re.compile("stTopNav(Dropdown)?Link$")).filter(has_text=title).last.click()
    expect(page).to_have_title(f"{title} · MPCN Explorer")
    settled(page)


def view(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def cell_at(page, cell, shape):
    """Where on the screen a cell is, in a map of this many rows and columns."""
    grid = page.locator(".frame .grid")
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    down, across = ((place + 0.5) / count for place, count in zip(cell, shape, strict=True))
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def point_at_cell(page, cell, shape, click=False):
    (page.mouse.click if click else page.mouse.move)(*cell_at(page, cell, shape))


def completed(page):
    """A scene's other reviews and its effects come just after its first paint."""
    expect(page.locator(".explorer[data-whole=true]")).to_be_attached()
    return page


def open_menu(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    return page.locator(".menu:popover-open")


def slider(page):
    return page.get_by_role("slider", name="Temperature", exact=True)


def picks_of(drawn):
    """[side, pointer, review] of each mark on a map."""
    return sorted(
        drawn.locator(".pick").evaluate_all(
            """marks => marks.flatMap((mark) => mark.textContent.split(",").map(
            (pointer) => [+mark.dataset.side, parseInt(pointer) - 1, +mark.dataset.review]))"""
        )
    )
