import pytest
from hypothesis import settings
from playwright.sync_api import expect

import mpcn
from tests.browser.server import chromium, mpcn_app, serve
from tests.samples import ROOT, SMALL, awkward_reviews

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")
expect.set_options(timeout=40_000)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("MPCN_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def demo():
    return mpcn.load(ROOT / "assets" / "demo")


@pytest.fixture(scope="session")
def paper():
    return mpcn.load(ROOT / "assets" / "demo-paper")


@pytest.fixture(scope="session")
def awkward_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "awkward"
    mpcn.train(awkward_reviews(), out=folder, progress=False, **SMALL | {"max_tokens": 100})
    return folder


@pytest.fixture(scope="session")
def awkward(awkward_folder):
    return mpcn.load(awkward_folder)


@pytest.fixture(scope="session")
def experiment():
    """The same network as `awkward`, but its held-out reviews stay out."""
    return mpcn.train(awkward_reviews(), split="time", progress=False, **SMALL | {"max_tokens": 100})


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(awkward_folder):
    old = ROOT / "tests" / "format_1"
    with serve(
        mpcn_app(awkward_folder, old / "guided", old / "paper", ROOT / "tests" / "format_2" / "held-out")
    ) as started:
        yield started


@pytest.fixture(scope="session")
def profile(browser, server):
    """Each tab is a visitor of its own to the app. One stays open, so that the others find its scripts compiled."""
    context = browser.new_context(reduced_motion="reduce")
    context.new_page().goto(server.link("_stcore/health"))
    return context


@pytest.fixture
def visit(profile):
    """Open a link as a new visitor. Any script error, app error or request to another host fails the test."""
    pages, faults = [], []

    def open_link(link, width=1280, height=720):
        page = profile.new_page()
        page.set_viewport_size({"width": width, "height": height})
        page.on("pageerror", lambda error: faults.append(error))
        local = ("http://127.0.0.1:", "file:", "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        page.goto(link)
        pages.append(page)
        return page

    yield open_link
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        faults += ["a review ran as a script"] * bool(page.evaluate("window.broken"))
        page.evaluate("location.protocol == 'http:' && localStorage.clear()")
        page.close()
    assert not faults


@pytest.fixture(scope="session")
def pair(demo):
    corpus = demo._engine.corpus
    return dict(zip(("user", "item"), corpus.ids(corpus.judged[1]), strict=True))
