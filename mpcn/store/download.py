"""Fetch a public Amazon review category and its item titles, once, into a cache."""

import gzip
import os
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import requests

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.store.files import replacing
from mpcn.streams import bar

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
_USE_A_FILE = "Or fetch the file another way and use that. Run `mpcn train FILE --titles TITLES_FILE --out MODEL`"


@dataclass(frozen=True)
class Download:
    reviews: Path
    titles: Path | None
    citation: str
    warnings: tuple[str, ...] = ()  # why there are no titles


Listener = Callable[[str, int, int], None]  # a file's name, its bytes so far, and its size or 0 if that is unknown


def download(name: str, progress: bool | Listener = True) -> Download:
    """Fetch `Category` or `edition/Category`. MPCN_DOWNLOAD_URL names a mirror."""
    match = _NAME.fullmatch(name.strip().replace(" ", "_"))
    if not match:
        raise MPCNError(
            f"{name!r} is not a category name. Give one like Gift_Cards, with 2014/, 2018/ or 2023/ in front to "
            f"choose an edition: {', '.join(CATEGORIES)}."
        )
    # The server minds letter case, so mend it where the category is one that we know.
    known = {category.lower(): category for category in (listed.split("/")[1] for listed in CATEGORIES)}
    edition = match[1] or DEFAULT_EDITION
    category = known.get(match[2].lower(), match[2])
    home = os.environ.get("MPCN_HOME") or platformdirs.user_cache_path("mpcn", appauthor=False)
    folder = Path(home).expanduser().resolve() / "downloads" / edition
    base_url = (os.environ.get("MPCN_DOWNLOAD_URL") or DEFAULT_URL).rstrip("/")
    reviews_url, titles_url = (f"{base_url}/{path.format(category)}" for path in _PATHS[edition])
    reviews = _fetch(reviews_url, folder, progress)
    try:
        return Download(reviews, _fetch(titles_url, folder, progress), CITATIONS[edition])
    except MPCNError as error:
        # The reviews are enough to train on, and the next call tries the titles again.
        warning = f"The item titles could not be fetched, so items will be shown by id. {error}"
        return Download(reviews, None, CITATIONS[edition], (warning,))


def _fetch(url: str, folder: Path, progress: bool | Listener) -> Path:
    path = folder / url.rpartition("/")[2]
    if path.exists():
        return path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, replacing(path) as partial:
            size = _checked_size(response)
            shown = bar(path.name, size, "B", progress is True, unit_scale=True)
            with shown, partial.open("wb") as file:
                for chunk in response.iter_content(64 * 1024):
                    shown.update(file.write(chunk))
                    if callable(progress):
                        progress(path.name, min(file.tell(), size or file.tell()), size)
            _check_content(partial, url)
        return path
    except (requests.exceptions.ChunkedEncodingError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise MPCNError(f"The download of {url} was cut short or damaged. Try again. {_USE_A_FILE}") from error
    except requests.RequestException as error:
        raise MPCNError(f"Could not reach {url}. Check your connection if you are offline. {_USE_A_FILE}") from error
    except OSError as error:
        raise MPCNError(
            f"Could not save the download in {folder}: {error.strerror or error}. "
            "Make room there, or set MPCN_HOME to another folder."
        ) from error


def _checked_size(response: requests.Response) -> int:
    """The file's size, or 0 if the server does not say. A file that the reader would refuse is not fetched."""
    if not response.ok:
        missing = response.status_code == 404
        remedy = "Check the category's spelling and edition, as in 2018/Gift_Cards" if missing else "Try again later"
        raise MPCNError(f"The server answered {response.status_code} for {response.url}. {remedy}. {_USE_A_FILE}")
    length = response.headers.get("content-length", "")
    size = int(length) if length.isdigit() else 0
    if size > limits.MAX_UPLOAD_BYTES:
        raise MPCNError(
            f"{response.url} is {limits.size_in_words(size)}, over the limit of "
            f"{limits.size_in_words(limits.MAX_UPLOAD_BYTES)}. Choose a smaller category."
        )
    return size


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
