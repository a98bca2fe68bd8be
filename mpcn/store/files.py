"""Writing files so that a kill, a full disk or a second writer never leaves half of one; a folder's manifest."""

import glob
import hashlib
import json
import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import psutil
from filelock import FileLock, Timeout

from mpcn.errors import MPCNError

T = TypeVar("T")
FORMAT = "mpcn-model"
MANIFEST = "manifest.json"
_ROLES = "weights|tokenizer|reviews|users|items|spare|results|dropped|planted|words|clips"
MODEL_FILE = re.compile(rf"({_ROLES})-[0-9a-f]{{12}}\.\w+")
_OPEN_FILES = (("/", "dev", "stdout"), ("/", "dev", "stderr"), ("/", "dev", "fd"))


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while it is being read, and the reverse. Either is over in a moment."""
    for _ in range(20):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def _remove_orphans(path: Path) -> None:
    """What a killed writer of this file left. Each partial file has its writer's process id in its name."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
        owner = partial.name.split(".")[-3]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            with suppress(OSError, OverflowError):
                partial.unlink()


def take_permissions(path: Path, like: os.stat_result) -> None:
    """Give a path the mode, owner and group of another, as far as this process may."""
    mode = stat.S_IMODE(like.st_mode)
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, like.st_gid)
            os.chown(path, like.st_uid, -1)
    # What one group was allowed must not pass to another.
    path.chmod(mode if path.stat().st_gid == like.st_gid else mode & ~stat.S_IRWXG)


@contextmanager
def replacing(path: Path, like: Path | None = None, new_mode: int = 0o666) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only once it is whole and on disk.

    It gets the permissions of `like`, or else of the file that it replaces.
    """
    _remove_orphans(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.{secrets.token_hex(4)}.partial")
    try:
        before = (like or path).stat() if (like or path).exists() else None
        partial.touch(0o600 if before else new_mode)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if before:
            take_permissions(partial, before)
        patiently(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def spare(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Refuse to write over what is being read."""
    for out, given in product(outputs, inputs):
        path = Path(given).expanduser() if isinstance(given, str | Path) else None
        if path and path.is_file() and out.is_file() and out.samefile(path):
            raise MPCNError(f"{out} is one of the input files, which would be lost. Choose another name.")


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """As `replacing`, for a path that a person gave. A link, a pipe or a device is written through."""
    real = path.resolve()
    if path.is_dir() or not (path.exists() or real.parent.is_dir()):
        raise MPCNError(f"Cannot write {path}. Give a file name in a folder that exists.")
    is_named_like_ours = real.name.lower() == MANIFEST or MODEL_FILE.fullmatch(real.name.lower())
    if is_named_like_ours and (real.parent / MANIFEST).exists():
        raise MPCNError(f"{path} is a part of a model, which would be damaged. Choose another name.")
    if path.exists() and (not path.is_file() or path.absolute().parts[:3] in _OPEN_FILES):
        yield path
        return
    with replacing(real) as partial:
        yield partial


def write_file(path: Path, content: str | bytes) -> None:
    with output_file(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def check_results_folder(folder: Path, of: str) -> None:
    if folder.is_file() or (folder / MANIFEST).exists():
        raise MPCNError(f"{folder} is a file or a model, so it is left alone. Give --out a folder for the {of}.")


@contextmanager
def _locked(path: Path, folder: Path, wait: float) -> Iterator[None]:
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise MPCNError(
            f"Another process is training or saving a model in {folder}. Wait for it to end, or choose another --out."
        ) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # Only while it is held. From version 4 on, filelock starts again if it finds that it has locked a removed
            # file, and never removes one itself, which could be the next holder's.
            with suppress(OSError):
                path.unlink()
        lock.release()


@contextmanager
def sole_writer(folder: Path, wait: float = 0) -> Iterator[None]:
    """Keep other processes and threads from writing this model. It nests, so it can span a load, a change and a save.

    One lock lies beside the folder, which may not exist yet. Another lies in it, since on a mounted volume nothing
    can be written beside it. The system frees both when their holder dies.
    """
    folder = folder.resolve()
    with ExitStack() as locks:
        try:
            try:
                folder.parent.mkdir(parents=True, exist_ok=True)
                locks.enter_context(_locked(folder.parent / f".{folder.name}.lock", folder, wait))
            except OSError:
                if not (folder / MANIFEST).exists():
                    raise
            if (folder / MANIFEST).exists():
                locks.enter_context(_locked(folder / ".lock", folder, wait))
        except OSError as error:
            place = folder if (folder / MANIFEST).exists() else folder.parent
            raise MPCNError(f"Cannot write in {place}: {error.strerror}. Choose another --out.") from error
        yield


def read_manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise MPCNError(f"There is no model folder at {folder}. Check the path, or make one with `mpcn train`.")
    try:
        manifest = json.loads(patiently((folder / MANIFEST).read_bytes))
    except FileNotFoundError:
        raise MPCNError(f"{folder} is not a model: it has no {MANIFEST}. Give a folder made by `mpcn train`.") from None
    except ValueError:
        raise damaged(folder, f"{MANIFEST} is cut short or damaged") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise MPCNError(f"{folder} is not a model: its {MANIFEST} belongs to something else.")
    return manifest


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def damaged(folder: Path, cause: str) -> MPCNError:
    return MPCNError(f"The model in {folder} cannot be opened: {cause}. Copy the whole folder again, or train again.")
