"""Fetch a public Amazon review category and its item titles, once, into a cache."""

import gzip
import logging
import os
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mpcn.errors import MPCNError
from mpcn.reading import limits

DEFAULT_URL = "https://mcauleylab.ucsd.edu/public_datasets/data/"
DEFAULT_EDITION = "2018"

CITATIONS = {
    "2014": "Ruining He and Julian McAuley. Ups and downs: modeling the visual evolution of fashion trends with "
    "one-class collaborative filtering. WWW 2016.",
    "2018": "Jianmo Ni, Jiacheng Li and Julian McAuley. Justifying recommendations using distantly-labeled reviews "
    "and fine-grained aspects. EMNLP 2019.",
    "2023": "Yupeng Hou, Jiacheng Li, Zhankui He, An Yan, Xiusi Chen and Julian McAuley. Bridging language and items "
    "for retrieval and recommendation. 2024.",
}

# Name to label, for a picker, small ones first. Any other category of these editions can be asked for by name.
# A size is given only where the file has been counted.
CATEGORIES = {
    "2018/Gift_Cards": "Gift Cards, 2018 (2,972 reviews)",
    "2018/All_Beauty": "All Beauty, 2018 (5,269 reviews, most of them repeats)",
    "2014/Musical_Instruments": "Musical Instruments, 2014 (10,261 reviews)",
    "2018/Magazine_Subscriptions": "Magazine Subscriptions, 2018",
    "2018/Software": "Software, 2018",
    "2014/Patio_Lawn_and_Garden": "Patio, Lawn and Garden, 2014",
    "2014/Automotive": "Automotive, 2014",
    "2018/Luxury_Beauty": "Luxury Beauty, 2018",
    "2014/Office_Products": "Office Products, 2014",
    "2014/Digital_Music": "Digital Music, 2014",
    "2018/Musical_Instruments": "Musical Instruments, 2018",
    "2023/All_Beauty": "All Beauty, 2023",
}

# Reviews, then titles.
_PATHS = {
    "2014": ("amazon/categoryFiles/reviews_{}_5.json.gz", "amazon/categoryFiles/meta_{}.json.gz"),
    "2018": ("amazon_v2/categoryFilesSmall/{}_5.json.gz", "amazon_v2/metaFiles2/meta_{}.json.gz"),
    "2023": ("amazon_2023/raw/review_categories/{}.jsonl.gz", "amazon_2023/raw/meta_categories/meta_{}.jsonl.gz"),
}
# Only letters and underscores, so that a name can choose neither a folder nor an address.
_NAME = re.compile(rf"(?:({'|'.join(_PATHS)})/)?([A-Za-z][A-Za-z_]{{0,59}})")
_TIMEOUT_SECONDS = 30
_USE_A_FILE = "Or fetch the file another way and pass it: `mpcn train FILE --titles TITLES_FILE --out MODEL`"


@dataclass(frozen=True)
class Download:
    reviews: Path
    titles: Path | None
    citation: str
    warnings: tuple[str, ...] = ()  # why there are no titles


Listener = Callable[[str, int, int], None]  # a file's name, its bytes so far, and its size or 0 if that is unknown


@dataclass
class _Relay:
    """What pooch asks of a progress bar, passed on to a listener."""

    filename: str
    listen: Listener
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        if self.total:
            # Pooch counts the last chunk as a whole one, and ends by sending the total again.
            self.done = min(self.done, self.total)
        self.listen(self.filename, self.done, self.total)

    def reset(self) -> None: ...

    def close(self) -> None: ...


def download(
    name: str, *, cache: Path | None = None, base_url: str = DEFAULT_URL, progress: bool | Listener = True
) -> Download:
    """Fetch `Category` or `edition/Category`. MPCN_DOWNLOAD_URL names a mirror, unless `base_url` does."""
    edition, category = _parse_name(name)
    if base_url == DEFAULT_URL:
        base_url = os.environ.get("MPCN_DOWNLOAD_URL") or base_url
    folder = Path(cache or default_cache()) / edition
    reviews_url, titles_url = (f"{base_url.rstrip('/')}/{path.format(category)}" for path in _PATHS[edition])
    reviews = _fetch(reviews_url, folder, progress)
    try:
        return Download(reviews, _fetch(titles_url, folder, progress), CITATIONS[edition])
    except MPCNError as error:
        # The reviews are enough to train on, and the next call tries the titles again.
        warning = f"The item titles could not be fetched, so items will be shown by id. {error}"
        return Download(reviews, None, CITATIONS[edition], (warning,))


def default_cache() -> Path:
    import platformdirs

    home = os.environ.get("MPCN_HOME")
    return (Path(home).expanduser() if home else platformdirs.user_cache_path("mpcn", appauthor=False)) / "downloads"


def _parse_name(name: str) -> tuple[str, str]:
    match = _NAME.fullmatch(name.strip().replace(" ", "_"))
    if not match:
        raise MPCNError(
            f"{name!r} is not a category name. Give one like Gift_Cards, with 2014/, 2018/ or 2023/ in front to "
            f"choose an edition: {', '.join(CATEGORIES)}."
        )
    # The server minds letter case, so mend it where the category is one that we know.
    known = {category.lower(): category for category in (listed.split("/")[1] for listed in CATEGORIES)}
    return match[1] or DEFAULT_EDITION, known.get(match[2].lower(), match[2])


def _fetch(url: str, folder: Path, progress: bool | Listener) -> Path:
    import pooch
    import requests
    from tqdm import tqdm

    filename = url.rpartition("/")[2]

    def fetch_and_check(url: str, target: str, owner: Any) -> None:
        # Pooch moves `target` into the cache only if this returns, so a bad download is never kept.
        with tqdm(desc=filename, total=1, unit="B", unit_scale=True, disable=progress is not True) as terminal:
            bar = _Relay(filename, progress) if callable(progress) else terminal
            hooks = {"response": _check_length}
            pooch.HTTPDownloader(bar, chunk_size=64 * 1024, timeout=_TIMEOUT_SECONDS, hooks=hooks)(url, target, owner)
        _check_content(Path(target), url)

    pooch.get_logger().setLevel(logging.WARNING)  # its advice on hashes is meant for programmers
    try:
        return Path(pooch.retrieve(url, known_hash=None, fname=filename, path=folder, downloader=fetch_and_check))
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else "an error"
        if status == 404:
            raise MPCNError(
                f"There is no file at {url} (404). Check the category's spelling and edition, as in "
                f"2018/Gift_Cards. {_USE_A_FILE}"
            ) from error
        raise MPCNError(f"The server answered {status} for {url}. Try again later. {_USE_A_FILE}") from error
    except (requests.exceptions.ChunkedEncodingError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise MPCNError(f"The download of {url} was cut short or damaged. Try again. {_USE_A_FILE}") from error
    except requests.RequestException as error:
        raise MPCNError(f"Could not reach {url}. Check your connection if you are offline. {_USE_A_FILE}") from error
    except OSError as error:
        raise MPCNError(
            f"Could not save the download in {folder}: {error.strerror or error}. "
            "Make room there, or set MPCN_HOME to another folder."
        ) from error


def _check_length(response: Any, **_: Any) -> None:
    """Do not spend an hour on a file that the reader would refuse."""
    length = response.headers.get("content-length", "")
    if length.isdigit() and int(length) > limits.MAX_UPLOAD_BYTES:
        response.close()
        raise MPCNError(
            f"{response.url} is {limits.size_in_words(int(length))}, over the limit of "
            f"{limits.size_in_words(limits.MAX_UPLOAD_BYTES)}. Choose a smaller category."
        )


def _check_content(path: Path, url: str) -> None:
    """No hashes are published, but gzip carries a checksum of its own, and a web page is no gzip of records."""
    with path.open("rb") as file:
        # A server that calls the gzip a transfer encoding has had it taken off on the way.
        is_gzip = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        content = gzip.GzipFile(fileobj=file) if is_gzip else file
        if not content.read(1024).lstrip().startswith(b"{"):
            raise MPCNError(
                f"{url} gave a web page or something else that is not data, as a sign-in or error page does. "
                f"Open it in a browser to see. {_USE_A_FILE}"
            )
        while is_gzip and content.read(1024**2):
            limits.check_unpacked(content.tell(), file.tell())
