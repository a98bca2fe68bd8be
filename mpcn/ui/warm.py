"""Load the heavy libraries while the browser is still fetching the page's own scripts."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from threadpoolctl import threadpool_limits

_loading = threading.Lock()


def wait() -> None:
    """Two threads that import the same packages at once can see them half made, so they take turns."""
    with _loading:
        pass


def _prepare() -> None:
    # Libraries are never garbage, and each collection that walks them costs a quarter of a second.
    gc.disable()
    try:
        wait()
    finally:
        gc.freeze()
        gc.enable()
    # One pair is too little work to share out, and idle helper threads would spin on the browser's core.
    import torch

    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    threading.Thread(target=_prepare, daemon=True).start()
    yield
