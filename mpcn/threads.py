"""Work that mostly runs in NumPy and torch, shared between two threads. The results do not depend on the timing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_two_threads(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """As `map`. One pass of the network gains little from torch's own threads, but two passes can run side by side."""
    items = list(items)
    if len(items) < 2:
        return list(map(work, items))
    pool = ThreadPoolExecutor(2)
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for the rest


def one_ahead(work: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """As `map`, but each result is worked out while the caller uses the one before."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(work, items[0])
        for item in items[1:]:
            ready = coming
            coming = pool.submit(work, item)
            yield ready.result()
        yield coming.result()
