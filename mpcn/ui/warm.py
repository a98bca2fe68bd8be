"""Load the heavy libraries while the browser is still fetching the page's own scripts."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

_loading = threading.Lock()


def wait() -> None:
    """Two threads that import the same packages at once can see them half made, so they take turns."""
    with _loading:
        for module in ("mpcn.ui.shell", "mpcn.ui.explanation"):
            import_module(module)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threading.Thread(target=wait, daemon=True).start()
    yield
