"""A second process, for work that needs no network while the network trains. This file must import quickly."""

import math
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, Generic, TypeVar

import psutil
from joblib.externals.loky import ProcessPoolExecutor, cpu_count, process_executor
from threadpoolctl import threadpool_limits

from mpcn.loading import loading_libraries

T = TypeVar("T")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_started_early: list[ProcessPoolExecutor] = []


def end_with(parent: int) -> None:
    """A worker does not outlive a parent that was killed."""

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and says so
    threading.Thread(target=watch, daemon=True).start()


def _start_worker(parent: int) -> None:
    end_with(parent)
    # The pool takes a worker that has grown for one that leaks. It would warn the user, and start another.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # noqa: SLF001


def _load_libraries() -> None:
    with loading_libraries():
        import sklearn.feature_extraction.text
        import sklearn.utils.extmath  # noqa: F401

        import mpcn.interest.forecast
        import mpcn.report.behaviour  # noqa: F401


def _run(pickled: bytes) -> Any:
    return pickle.loads(pickled)()


class Work(Generic[T]):
    """Under way in the second process, or else done here when its result is first asked for."""

    def __init__(self, work: Callable[[], T], pool: ProcessPoolExecutor | None = None) -> None:
        self._work = work
        self._started: Future[T] | None = None
        with suppress(BrokenExecutor):
            # The pool would pickle it later, in a thread, while the caller goes on filling the inputs' caches.
            self._started = pool and pool.submit(_run, pickle.dumps(work))

    @property
    def is_under_way(self) -> bool:
        return bool(self._started and not self._started.done())

    @cached_property
    def result(self) -> T:
        if self._started:
            with suppress(BrokenExecutor):  # killed, perhaps for want of memory
                return self._started.result()
        return self._work()


def _new_pool() -> ProcessPoolExecutor:
    pool = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD)
    pool.submit(_load_libraries)
    return pool


def start_early() -> None:
    """For a command that will train and has not loaded its libraries yet, so that both processes load them at once."""
    if cpu_count() > 1 and os.environ.get("OMP_NUM_THREADS") != "1":
        _started_early.append(_new_pool())


@contextmanager
def second_process(wanted: bool) -> Iterator[ProcessPoolExecutor | None]:
    """None with no thread to spare, or in a pool's worker, which may start no process."""
    import torch

    threads = torch.get_num_threads()
    pool = _started_early.pop() if _started_early else None
    if not wanted or threads < 2 or multiprocessing.current_process().daemon:
        if pool:
            pool.shutdown(kill_workers=True)
        yield None
        return
    pool = pool or _new_pool()
    try:
        torch.set_num_threads(threads - 1)  # a step gains little from its last thread
        with threadpool_limits(threads - 1):
            yield pool
    finally:
        torch.set_num_threads(threads)
        pool.shutdown(kill_workers=True)
