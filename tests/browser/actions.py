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


def cell(page, row, column, output):
    return page.locator(".frame .cell").nth(row * output.affinity.shape[1] + column)


def point_at(page, target, click=False):
    """A band may lie over a cell, so the mouse goes to its place."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    (page.mouse.click if click else page.mouse.move)(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def slider(page):
    return page.get_by_role("slider", name="Sampling temperature T")


def picks_of(drawn):
    """[side, pointer, review] of each mark on a map."""
    return sorted(
        drawn.locator(".pick").evaluate_all(
            """marks => marks.flatMap((mark) => mark.textContent.split(",").map(
            (pointer) => [+mark.dataset.side, parseInt(pointer) - 1, +mark.dataset.review]))"""
        )
    )
