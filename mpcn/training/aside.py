"""Work that does not need the network, done in a second process while the network trains."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil
import torch
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

T = TypeVar("T")
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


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


def _run(pickled: bytes) -> Any:
    return pickle.loads(pickled)()


@contextmanager
def aside(wanted: bool) -> Iterator[Callable[[Callable[[], T]], Callable[[], T]]]:
    """Yield a way to start some work, which gives a way to wait for its result.

    With no thread to spare, or in a pool's worker, which may start no process, the work is done here, when its result
    is asked for.
    """
    if not wanted or multiprocessing.current_process().daemon or (threads := torch.get_num_threads()) < 2:
        yield lambda work: work
        return
    pool = ProcessPoolExecutor(1, initializer=end_with, initargs=(os.getpid(),), env=_ONE_THREAD)

    def start(work: Callable[[], T]) -> Callable[[], T]:
        def result() -> T:
            try:
                return started.result()
            except BrokenExecutor:  # killed, perhaps for want of memory
                return work()

        try:
            # The pool would pickle it later, in a thread, while the caller goes on filling the inputs' caches.
            started = pool.submit(_run, pickle.dumps(work))
        except BrokenExecutor:
            return work
        return result

    try:
        pool.submit(int)  # so that it loads its libraries meanwhile
        torch.set_num_threads(threads - 1)  # a step gains little from its last thread
        with threadpool_limits(threads - 1):
            yield start
    finally:
        torch.set_num_threads(threads)
        pool.shutdown(kill_workers=True)
