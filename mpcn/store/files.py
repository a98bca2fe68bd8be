"""Writing files so that a kill, a full disk or a second writer never leaves half of one."""

import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from mpcn.errors import MPCNError

T = TypeVar("T")


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses to replace a file while it is being read, and the reverse. Either is over in a moment."""
    for _ in range(20):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write. It takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        patiently(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def output_file(path: Path) -> Iterator[Path]:
    """As `replacing`, for a path that a person gave."""
    if not path.parent.is_dir() or path.is_dir():
        raise MPCNError(f"Cannot write {path}. Give a file name in a folder that exists.")
    with replacing(path) as partial:
        yield partial


@contextmanager
def sole_writer(folder: Path, wait: float = 0) -> Iterator[None]:
    """Keep other processes and threads from writing this model. It nests, so it can span a load, a change and a save.

    The lock lies beside the folder, which may not exist yet. The system frees it when its holder dies.
    """
    folder = folder.resolve()
    path = folder.parent / f".{folder.name}.lock"
    lock = FileLock(path, is_singleton=True)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=wait)
    except Timeout:
        raise MPCNError(
            f"Another process is training or saving a model in {folder}. Wait for it to end, or choose another --out."
        ) from None
    except OSError as error:
        raise MPCNError(f"Cannot write in {folder.parent}: {error.strerror}. Choose another --out.") from error
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            # Only while it is held: filelock starts again if it finds that it has locked a removed file.
            with suppress(OSError):
                path.unlink()
        lock.release()
