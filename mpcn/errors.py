"""The one exception that callers need to catch."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# How torch (on Linux, Windows and CUDA), C++ and the system say it. None of them raises MemoryError.
_NO_MEMORY = re.compile(r"allocate memory|not enough memory|out of memory|bad_alloc|ALLOC_FAILED", re.IGNORECASE)


# A flag with any plain value after it. What is in quotes or backticks is a user's text or a command, and stays.
_FLAG = re.compile(
    r"""(?<!\w)(['"`]).*?\1(?!\w)|(?<![^\s(])--([a-z][a-z\d-]*)(?:[ =](none|[dmy]{3}|-?\d+(?:\.\d+)?|[.,])(?!\w))?"""
)
_ARGUMENTS = {"remove-user": "remove_users", "restore-user": "restore_users", "from": "start"}


def _argument(found: re.Match) -> str:
    _, name, value = found.groups()
    if not name:
        return found[0]
    name = _ARGUMENTS.get(name, name.replace("-", "_"))
    return f"`{name}`" if not value else f"`{name}={value if value[-1].isdigit() else repr(value)}`"


def label(option: str) -> str:
    """What a page calls an option."""
    words = option.replace("-", " ").replace("_", " ").replace("time col", "date col")
    return re.sub(" col$", " column", words).capitalize()


def with_labels(text: str) -> str:
    def named(found: re.Match) -> str:
        return found[0] if not found[2] else f"“{label(found[2])}”" + (f" set to {found[3]}" if found[3] else "")

    return _FLAG.sub(named, text)


class _Worded(Exception):
    """Written once, with options as command-line flags. Python shows them as its own arguments."""

    @property
    def with_flags(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return _FLAG.sub(_argument, self.with_flags)


class MPCNError(_Worded):
    """A fault that the person can mend. The message names the cause and the remedy."""


class MPCNWarning(_Worded, UserWarning):
    """The work went on, but not quite as it was asked for."""


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn each library's way of running out of memory into one message."""
    try:
        yield
    except (MemoryError, RuntimeError, OSError) as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        raise MPCNError(
            "Out of memory. Free some, or train with fewer reviews. A lower --batch-size, --dim, --max-reviews "
            "or --max-tokens also helps."
        ) from error


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def asked_for(error: MPCNError, options: Iterable[str]) -> list[str]:
    """Messages name an option by its flag, so other interfaces must say where theirs is."""
    named = re.findall(r"--[a-z-]+", error.with_flags)
    return [option for option in options if flag(option) in named]
