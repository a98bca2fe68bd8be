import gzip
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import mpcn
from mpcn.training import jobs
from tests.browser.actions import choose, go_to, settled, shows_rating, view
from tests.browser.server import mpcn_app, serve
from tests.processes import until
from tests.samples import ROOT, reviews, shared_file

TRAIN = re.compile(r"\bTrain$")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("your_data")


@pytest.fixture(scope="module")
def started(folder):
    """With its own data folder, and a mirror of ours in place of the real download address."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "mirror")
    ) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{mirror.server_port}"
        with serve(mpcn_app(), MPCN_HOME=str(folder / "home"), MPCN_DOWNLOAD_URL=address) as server:
            yield server
        mirror.shutdown()


@pytest.fixture
def own_server(started, folder, private_home, monkeypatch):
    """Each test finds the data folder empty and the mirror whole."""
    monkeypatch.setenv("MPCN_HOME", str(folder / "home"))
    category = folder / "mirror" / "amazon_v2" / "categoryFilesSmall" / "Gift_Cards_5.json.gz"
    category.parent.mkdir(parents=True, exist_ok=True)
    category.write_bytes(gzip.compress(reviews().to_json(orient="records", lines=True).encode()))
    yield started
    for job in jobs.jobs():
        job.discard()
    shutil.rmtree(folder / "home", ignore_errors=True)


def upload(page, label, file):
    # By label: the two uploaders load in either order.
    with page.expect_response(lambda response: "upload_file" in response.url):
        page.get_by_role("region", name=label).locator("input[type=file]").set_input_files(file)


def landed(page, folder):
    expect(page.locator("h1")).to_contain_text("How would", timeout=180_000)
    return mpcn.load(folder / "home" / "models" / view(settled(page))["model"])


def test_gift_cards_from_upload_to_a_pair_found_by_name(visit, own_server, folder):
    files = shared_file("Gift_Cards_5.json.gz"), shared_file("meta_Gift_Cards.json.gz")
    page = settled(visit(own_server.link("your_data")))
    upload(page, "Catalogue", files[1])
    upload(page, "Reviews:", files[0])
    expect(page.get_by_text("2,972 read")).to_be_visible()
    settled(page).get_by_role("button", name=TRAIN).click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(page.locator("h1")).to_have_text("Training Gift_Cards_5")
    expect(page.locator(".curve polyline").first).to_be_visible()
    model = landed(page, folder)
    choose(page, "Item", "Starbucks")
    expect(page.locator("h1")).to_contain_text("Starbucks")
    shows_rating(page, model.predict(view(settled(page))["user"], view(page)["item"]))


def test_an_odd_file_is_confirmed_trained_and_deleted(visit, own_server, folder):
    frame = reviews().drop(columns="time").set_axis(["Qui", "Quoi", "Étoiles données", "Ce qu'il dit"], axis=1)
    page = settled(visit(own_server.link("your_data", output="interest")))
    upload(
        page,
        "Reviews:",
        {"name": "avis.csv", "mimeType": "text/csv", "buffer": frame.to_csv(sep=";", index=False).encode("cp1252")},
    )
    expect(page.get_by_role("alert")).to_contain_text("“Encoding”")
    page.get_by_role("textbox", name="Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    for label, column in zip(
        ("User column", "Item column", "Rating column", "Text column"), frame.columns, strict=True
    ):
        choose(page, label, column)
    expect(page.get_by_text("random split")).to_be_visible()
    page.get_by_role("textbox", name="Model name").fill("../../<b>mine</b>")
    page.get_by_role("spinbutton", name="Most epochs").fill("1")
    page.keyboard.press("Enter")
    settled(page).get_by_text("paper", exact=True).click()
    settled(page).get_by_role("button", name=TRAIN).click()
    model = landed(page, folder)
    assert "loner" in model.users and len(model.history) == 1
    assert "output" not in view(page)
    (saved,) = (folder / "home" / "models").iterdir()
    assert re.fullmatch(r"[0-9a-f-]+", saved.name) and not list((folder / "home" / "jobs").iterdir())
    go_to(page, "Your data")
    expect(page.get_by_test_id("stMain").get_by_text("../../<b>mine</b>").first).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete it for good").click()
    until(lambda: not saved.exists())
    expect(page).to_have_url(re.compile("model=demo"))


def test_a_public_category_is_fetched_and_its_training_cancelled(visit, own_server, folder):
    page = settled(visit(own_server.link("your_data")))
    page.get_by_role("radio", name="Public Amazon reviews").click()
    page.get_by_role("button", name="Fetch").click()
    expect(page.get_by_text("Please cite")).to_be_visible()
    page.get_by_role("button", name=TRAIN).click()
    (job,) = until(jobs.jobs)
    worker = until(job._process)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Training was stopped")).to_be_visible()
    assert not worker.is_running() and (job.folder / "reviews").exists()
    for shown in ("They will be added", "Training was stopped"):
        settled(page).get_by_text("Add reviews to a model").click()
        expect(page.get_by_text(shown)).to_be_visible()
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("h1")).to_have_text("Train on your own reviews")
    assert not job.folder.exists() and not (folder / "home" / "models").exists()


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_two_tabs_through_train_cancel_resume_and_discard(visit, own_server):
    cases = ROOT / "tests" / "reading" / "cases"
    first, second = (settled(visit(own_server.link("your_data"))) for _ in range(2))
    upload(first, "Reviews:", cases / "markup.jsonl")
    upload(second, "Reviews:", cases / "stray_codes.jsonl")
    expect(second.get_by_role("button", name=TRAIN)).to_be_visible()
    press(first, TRAIN)
    press(first, "Cancel")
    expect(first.get_by_text("Training was stopped")).to_be_visible()
    (job,) = jobs.jobs()

    press(second, TRAIN)
    expect(second.get_by_text("Another tab started training markup")).to_be_visible()
    expect(second.get_by_text("120 read")).to_be_visible()
    press(second, "show that run")
    press(second, "Resume")
    worker = until(job._process)
    worker.suspend()  # or it might finish first
    press(first, "Discard")  # stale: the run is going again
    expect(first.get_by_role("button", name="Cancel")).to_be_visible()
    assert jobs.jobs() == [job] and worker.is_running()

    press(first, "Cancel")
    expect(second.get_by_text("Training was stopped")).to_be_visible()
    press(first, "Discard")
    until(lambda: not job.folder.exists())
    press(second, "Resume")  # stale: the run is gone
    for page in (first, second):
        expect(page.locator("h1")).to_have_text("Train on your own reviews")
        upload(settled(page), "Reviews:", cases / "stray_codes.jsonl")
        expect(page.get_by_role("note").filter(has_text="“Unrated” set to 0")).to_be_visible()
    assert not jobs.jobs()

    settled(first).get_by_text("Reading options", exact=True).click()
    first.get_by_role("textbox", name="Unrated").fill("0")
    first.keyboard.press("Enter")
    expect(first.get_by_text("119 kept")).to_be_visible()
    expect(first.get_by_role("textbox", name="Rating map")).to_be_visible()
    again = {"name": "again.jsonl", "mimeType": "text/plain", "buffer": (cases / "stray_codes.jsonl").read_bytes()}
    upload(settled(first), "Reviews:", again)  # a new upload starts with no options
    expect(first.get_by_text("120 kept")).to_be_visible()


def test_a_failed_fetch_gives_its_remedy_and_no_other(visit, own_server, folder):
    next((folder / "mirror").rglob("*.gz")).unlink()
    page = settled(visit(own_server.link("your_data")))
    page.get_by_role("radio", name="Public Amazon reviews").click()
    page.get_by_role("button", name="Fetch").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"another way and use that\.$"))
    expect(page.get_by_text("Reading options")).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_a_read_only_server_offers_no_way_to_change_it(visit, awkward, tmp_path):
    awkward.save(tmp_path / "home" / "models" / "private")
    (tmp_path / "home" / "models" / "private" / "name.txt").write_text("Private")
    with serve(mpcn_app("--read-only"), MPCN_HOME=str(tmp_path / "home")) as server:
        page = settled(visit(server.link("your_data")))
        expect(page.locator("h1")).to_contain_text("How would")
        expect(page.locator("input[type=file], a:has-text('Your data')")).to_have_count(0)
        expect(visit(server.link(model="private")).get_by_role("alert")).to_contain_text("no model called")


def test_a_guessed_date_column_is_cleared_and_the_model_is_then_trained_afresh(visit, own_server, folder):
    frame = reviews().assign(time="22 février 2023")
    page = settled(visit(own_server.link("your_data")))
    upload(page, "Reviews:", {"name": "a.csv", "mimeType": "text/csv", "buffer": frame.to_csv(index=False).encode()})
    expect(page.get_by_role("alert")).to_contain_text("“Date column” set to none")
    choose(page, "Date column", "(none)")
    page.get_by_role("spinbutton", name="Most epochs").fill("1")
    page.keyboard.press("Enter")
    settled(page).get_by_role("button", name=TRAIN).click()
    first = landed(page, folder)
    go_to(page, "Your data")
    press(page, "Train afresh")
    expect(page.locator("h1")).to_have_text("Training a, afresh")
    second = landed(page, folder)
    assert second.name == "a, afresh" and second.config == first.config and second.users == first.users
