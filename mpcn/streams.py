"""Terminal output that cannot end a job: its reader may leave, and its encoding may lack a character."""

import codecs
import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from tqdm import tqdm

# An escape before a number would read as part of it, so our own signs get look-alikes.
_LOOK_ALIKES = {"−": "-", "–": "-", "—": "-", "★": "*", "…": "...", "×": "x", "±": "+/-", "→": "->", "·": "-"}
_LOOK_ALIKES |= {"‘": "'", "’": "'", "“": '"', "”": '"'}
_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # the second is how Windows says it


def _spell(error: Any) -> tuple[str, int]:
    lacking = error.object[error.start : error.end]
    return "".join(_LOOK_ALIKES.get(char, ascii(char)[1:-1]) for char in lacking), error.end


codecs.register_error("mpcn", _spell)


class Outlet:
    """A stream that drops what nobody reads. Other faults are raised only if it carries a `result`."""

    def __init__(self, stream: Any, result: bool = False) -> None:
        self.stream, self.result = stream or io.StringIO(), result  # None if it was closed from the start

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Python flushes what is left as it exits, and would fail again there.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.stream.fileno())
            if self.result and error.errno not in _READER_LEFT:
                raise

    def write(self, text: str) -> int:
        with self._guard():
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self.stream.flush()


def bar(name: str, total: int, unit: str, wanted: bool = True, **more: Any) -> tqdm:
    """A progress bar on stderr. Where that is a log and not a terminal, it is drawn again only once a minute."""
    stream = Outlet(sys.stderr)
    seldom = {} if stream.isatty() else {"mininterval": 60, "maxinterval": 60}
    return tqdm(desc=name, total=total, unit=unit, disable=not wanted, file=stream, dynamic_ncols=True, **seldom | more)


@contextmanager
def guarded() -> Iterator[None]:
    """Send all of a command's output through outlets."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="mpcn")
    output: Any = Outlet(sys.stdout, result=True)
    errors: Any = Outlet(sys.stderr)
    with redirect_stdout(output), redirect_stderr(errors):
        yield
