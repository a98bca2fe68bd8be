"""Downloads, against a server that these tests start on loopback."""

import gzip
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from mpcn.errors import MPCNError
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.store.download import CATEGORIES, CITATIONS, download
from tests.reading.samples import as_json_lines, assert_is_the_sample

REVIEWS = gzip.compress(as_json_lines().encode())
TITLES = gzip.compress(b"{'asin': 'A1', 'title': 'Ukulele'}\n")
REVIEWS_PATH = "/amazon_v2/categoryFilesSmall/Gift_Cards_5.json.gz"
TITLES_PATH = "/amazon_v2/metaFiles2/meta_Gift_Cards.json.gz"


def whole(body, status=200, **headers):
    return status, {"Content-Length": len(body), **headers}, body


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        status, headers, body = self.server.answers.get(self.path, whole(b"<html>Not found</html>", 404))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every test has the mirror set, so that none can reach the real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.answers = [], {REVIEWS_PATH: whole(REVIEWS), TITLES_PATH: whole(TITLES)}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("MPCN_DOWNLOAD_URL", server.url)
        monkeypatch.setenv("MPCN_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def files_in(folder):
    return sorted(name for _, _, names in os.walk(folder) for name in names)


def test_a_download_reads_with_its_titles_and_is_fetched_once(server, tmp_path):
    fetched = download("Gift_Cards", progress=False)
    reviews = read_reviews(fetched.reviews, ReadOptions(titles=fetched.titles))
    assert_is_the_sample(reviews)
    assert reviews.item_titles == {"A1": "Ukulele"}
    assert fetched.citation == CITATIONS["2018"]
    assert fetched.reviews.is_relative_to(tmp_path.resolve() / "downloads")
    assert download("2018/gift cards") == fetched
    assert server.asked == [REVIEWS_PATH, TITLES_PATH]


@pytest.mark.parametrize(
    ("name", "reviews", "titles"),
    [
        ("2014/Baby", "amazon/categoryFiles/reviews_Baby_5.json.gz", "amazon/categoryFiles/meta_Baby.json.gz"),
        (
            "2023/Baby",
            "amazon_2023/raw/review_categories/Baby.jsonl.gz",
            "amazon_2023/raw/meta_categories/meta_Baby.jsonl.gz",
        ),
    ],
)
def test_each_edition_has_its_own_addresses(server, monkeypatch, tmp_path, name, reviews, titles):
    server.answers = {f"/mirror/{reviews}": whole(REVIEWS), f"/mirror/{titles}": whole(TITLES)}
    monkeypatch.setenv("MPCN_DOWNLOAD_URL", f"{server.url}/mirror/")
    fetched = download(name, progress=False)
    assert (fetched.reviews.read_bytes(), fetched.titles.read_bytes()) == (REVIEWS, TITLES)
    assert fetched.reviews.parent == tmp_path.resolve() / "downloads" / name[:4]
    assert fetched.citation == CITATIONS[name[:4]]


@pytest.mark.parametrize("progress", [True, False])
def test_progress_goes_to_stderr_only_when_wanted(capsys, progress):
    download("Gift_Cards", progress=progress)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "Gift_Cards_5.json.gz: 100%" in printed.err if progress else printed.err == ""


@pytest.mark.parametrize("sized", [True, False])
def test_a_listener_hears_the_bytes_rise_to_the_size(server, capsys, sized):
    body, heard = gzip.compress(b'{"asin": "A1"}\n' * 20_000, compresslevel=0), []
    server.answers[TITLES_PATH] = whole(body) if sized else (200, {}, body)
    download("Gift_Cards", progress=lambda *told: heard.append(told))
    done, totals = zip(*(told[1:] for told in heard if told[0] == "meta_Gift_Cards.json.gz"), strict=True)
    assert list(done) == sorted(done) and done[0] < len(body) <= done[-1]
    assert set(totals) == {done[-1] if sized else 0}
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, {"Content-Length": len(REVIEWS)}, REVIEWS[:40]), "cut short"),
        ((200, {}, REVIEWS[:-20]), "cut short"),
        (whole(b"<html>Gone</html>", 404), "404.*spelling"),
        (whole(b"<html>Busy</html>", 503), "503"),
        (whole(b"<!DOCTYPE html><p>Please sign in"), "web page"),
        (whole(b""), "not data"),
        ((200, {"Content-Length": 3 * 1024**3}, b""), "over the limit of 2 GB"),
    ],
    ids=["cut", "cut with no length", "404", "503", "web page", "empty", "too large"],
)
def test_a_failed_download_is_explained_and_not_cached(server, tmp_path, answer, message):
    server.answers[REVIEWS_PATH] = answer
    with pytest.raises(MPCNError, match=message):
        download("Gift_Cards", progress=False)
    assert files_in(tmp_path) == []
    server.answers[REVIEWS_PATH] = whole(REVIEWS)
    assert download("Gift_Cards", progress=False).reviews.read_bytes() == REVIEWS


def test_a_server_may_send_the_gzip_as_a_transfer_encoding(server):
    server.answers[REVIEWS_PATH] = whole(REVIEWS, **{"Content-Encoding": "gzip"})
    assert_is_the_sample(read_reviews(download("Gift_Cards", progress=False).reviews))


def test_missing_titles_leave_the_reviews_usable(server):
    del server.answers[TITLES_PATH]
    fetched = download("Gift_Cards", progress=False)
    assert (fetched.reviews.read_bytes(), fetched.titles) == (REVIEWS, None)
    assert "titles could not be fetched" in fetched.warnings[0]


def test_offline_it_says_how_to_pass_a_file_and_the_cache_still_works(monkeypatch):
    fetched = download("Gift_Cards", progress=False)
    with socket.create_server(("127.0.0.1", 0)) as closed:
        monkeypatch.setenv("MPCN_DOWNLOAD_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(MPCNError, match=r"offline.*mpcn train FILE"):
        download("Software", progress=False)
    assert download("Gift_Cards") == fetched


def test_a_cache_that_cannot_be_written_is_explained(tmp_path):
    (tmp_path / "downloads").write_text("a file")
    with pytest.raises(MPCNError, match=r"Could not save.*MPCN_HOME"):
        download("Gift_Cards", progress=False)


@pytest.mark.parametrize("name", ["", "../Gift_Cards", "2018/../x", "/Books", "2019/Books", "a?b", "a%2Fb", "a\nb"])
def test_a_name_chooses_no_path_or_address(server, tmp_path, name):
    with pytest.raises(MPCNError, match="not a category name"):
        download(name)
    assert (server.asked, files_in(tmp_path)) == ([], [])


def test_every_listed_category_is_a_name_that_is_accepted(server):
    server.answers = {}
    for name in CATEGORIES:
        with pytest.raises(MPCNError, match="404"):
            download(name, progress=False)
    assert len(set(server.asked)) == len(CATEGORIES)
