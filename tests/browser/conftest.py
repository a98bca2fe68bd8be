import pytest
from playwright.sync_api import expect

from tests.browser.server import chromium, mpcn_app, serve

expect.set_options(timeout=40_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(awkward_folder):
    with serve(mpcn_app(awkward_folder)) as started:
        yield started


@pytest.fixture
def visit(browser):
    """Open a link as a new visitor. Any script error, app error or request to another host fails the test."""
    pages, faults = [], []

    def open_link(link, width=1280, height=720):
        page = browser.new_page(viewport={"width": width, "height": height})
        page.on("pageerror", lambda error: faults.append(error))
        local = ("http://127.0.0.1:", "file:", "data:", "blob:")
        page.route(
            lambda url: not url.startswith(local), lambda route: (faults.append(route.request.url), route.abort())
        )
        page.goto(link)
        pages.append(page)
        return page

    yield open_link
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        faults += ["a review ran as a script"] * bool(page.evaluate("window.broken"))
        page.context.close()
    assert not faults


@pytest.fixture(scope="package")
def pair(demo):
    corpus = demo._engine.corpus
    return dict(zip(("user", "item"), corpus.ids(corpus.judged[1]), strict=True))
