"""The one exception that callers need to catch."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# How torch (on Linux, Windows and CUDA), C++ and the system say it. None of them raises MemoryError.
_NO_MEMORY = re.compile(r"allocate memory|not enough memory|out of memory|bad_alloc|ALLOC_FAILED", re.IGNORECASE)


class MPCNError(Exception):
    """A fault that the person can mend. The message names the cause and the remedy."""


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn each library's way of running out of memory into one message."""
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        raise MPCNError(
            "Out of memory. Free some, or train with fewer reviews or a lower --batch-size, --dim, --max-reviews "
            "or --max-tokens."
        ) from error


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def asked_for(error: MPCNError, options: Iterable[str]) -> list[str]:
    """Messages name an option by its flag, so other interfaces must say where theirs is."""
    named = re.findall(r"--[a-z-]+", str(error))
    return [option for option in options if flag(option) in named]
