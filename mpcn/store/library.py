"""The models that the app may open. A visitor names one by its key, and a key never becomes a path."""

import json
import os
import secrets
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from mpcn.errors import MPCNError
from mpcn.store.files import MANIFEST, patiently, read_manifest

MODELS_VARIABLE = "MPCN_MODELS"
NETWORKS_VARIABLE = "MPCN_NETWORKS"
READ_ONLY_VARIABLE = "MPCN_READ_ONLY"
NAME_FILE = "name.txt"
_DELETED = "deleted.txt"
DEMOS = {"demo": "Demo: guided", "demo-paper": "Demo: paper", "demo-tau2": "Demo: guided, tau 2"}


@dataclass(frozen=True)
class Entry:
    label: str
    folder: Path
    own: bool = False  # trained in the app, so it may be deleted there

    @property
    def saved_at(self) -> int:
        manifest = self.folder / MANIFEST
        return manifest.stat().st_mtime_ns if manifest.exists() else 0

    @property
    def fingerprint(self) -> str:
        """Of its split, without opening it. Blank if it is broken; opening it says why."""
        with suppress(MPCNError, KeyError, TypeError):
            return read_manifest(self.folder)["data"]["split"]["fingerprint"]
        return ""


def app_folder() -> Path:
    """Where app.py, pages/ and assets/ are: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parents[1]
    return package / "_app" if (package / "_app").is_dir() else package.parent


def home() -> Path:
    return Path(os.environ.get("MPCN_HOME") or platformdirs.user_data_path("mpcn", appauthor=False)).expanduser()


def private(name: str) -> Path:
    """A folder in the app's data folder that only its owner can enter. It is made if need be."""
    home().mkdir(0o700, parents=True, exist_ok=True)
    folder = home().resolve() / name
    folder.mkdir(0o700, exist_ok=True)
    folder.chmod(0o700)
    return folder


def networks() -> list[str]:
    """The classes that whoever started the server has named."""
    return os.environ.get(NETWORKS_VARIABLE, "").split()


def read_only() -> bool:
    return os.environ.get(READ_ONLY_VARIABLE, "") not in ("", "0")


def demos() -> dict[str, Entry]:
    return {key: Entry(label, app_folder() / "assets" / key) for key, label in DEMOS.items()}


def name_of(folder: Path) -> str:
    """The name that it was given in the app, or else its folder's."""
    with suppress(OSError, UnicodeError):
        return (folder / NAME_FILE).read_text("utf-8")
    return folder.resolve().name


def folder_of(given: str | Path) -> Path:
    """A demo's name stands for its folder, unless a file of that name is here."""
    path = Path(given).expanduser()
    demo = demos().get(str(given))
    return demo.folder if demo and not path.exists() else path


def new_key() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def _own() -> dict[str, Entry]:
    found = []
    for path in home().glob(f"models/*/{NAME_FILE}"):
        with suppress(FileNotFoundError):  # another tab is deleting it
            found.append((path.stat().st_mtime, Entry(path.read_text("utf-8"), path.parent, own=True)))
    return {entry.folder.name: entry for _, entry in sorted(found, key=lambda one: -one[0])}


def models() -> dict[str, Entry]:
    """Those named on the command line first. A shared server does not show its owner's private models."""
    others = demos() | ({} if read_only() else _own())
    named: dict[str, Entry] = {}
    for folder in map(Path, json.loads(os.environ.get(MODELS_VARIABLE, "[]"))):
        key = folder.name
        number = 1
        if key in DEMOS and others[key].folder.resolve() == folder:
            named[key] = others[key]
            continue
        while key in named or key in others:
            number += 1
            key = f"{folder.name}-{number}"
        named[key] = Entry(key, folder)
    return named | others


def delete(key: str) -> None:
    entry = models().get(key)
    if entry and entry.own:
        with suppress(FileNotFoundError):  # first, so that a half-deleted model is never listed
            patiently(lambda: (entry.folder / NAME_FILE).replace(entry.folder / _DELETED))
        finish_deleting()


def finish_deleting() -> list[Path]:
    """Windows keeps the files of a model that is still open, so its mark goes last. Returns the folders that remain."""
    for mark in list(home().glob(f"models/*/{_DELETED}")):
        with suppress(OSError):
            for path in set(mark.parent.iterdir()) - {mark}:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            shutil.rmtree(mark.parent)
    return [mark.parent for mark in home().glob(f"models/*/{_DELETED}")]
