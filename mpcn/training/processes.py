"""Where training runs: the device, torchrun's processes, and a second process for work beside the network."""

import gc
import math
import multiprocessing
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import psutil
import torch
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from threadpoolctl import threadpool_limits
from torch import distributed

from mpcn.errors import MPCNError, MPCNWarning, memory_guard
from mpcn.wording import counted


def is_leader() -> bool:
    """Only one process reports and writes."""
    return int(os.environ.get("RANK", 0)) == 0


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    processes = int(os.environ.get("LOCAL_WORLD_SIZE", 1))  # on this machine; no two of them can share a GPU
    gpus = torch.cuda.device_count()
    too_few = f"This machine has {counted(gpus, 'GPU')} for {processes} processes"
    if name == "auto":
        name = "cuda" if present["cuda"] else "cpu"  # MPS has no float64 and lacks some sparse operations
        if name == "cuda" and gpus < processes:
            name = "cpu"
            if is_leader():
                warnings.warn(f"{too_few}, so they train on the CPU. Start one for each GPU.", MPCNWarning, 2)
    kind, colon, number = name.partition(":")
    if not present.get(kind) or (colon and number not in map(str, range(gpus))):
        usable = ", ".join(kind for kind, there in present.items() if there)
        raise MPCNError(f"This machine has no device {name!r}. Use --device with one of: auto, {usable}.")
    if kind == "cuda" and gpus < processes:
        raise MPCNError(f"{too_few}. Start one for each GPU, or use --device cpu.")
    if kind == "cuda" and colon and processes > 1:
        raise MPCNError(f"{processes} processes cannot share {name}. Use --device cuda, which gives each its own GPU.")
    return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if name == "cuda" else name)


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    def seed(self, seed: int) -> None:
        """Only the generators in use. `torch.manual_seed` would also reseed the caller's other GPUs."""
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            with torch.cuda.device(self.device):
                torch.cuda.manual_seed(seed)
        elif self.device.type == "mps":
            torch.mps.manual_seed(seed)

    def own_random_numbers(self) -> AbstractContextManager[None]:
        """The caller's are put back afterwards."""
        if self.device.type == "cpu":
            return torch.random.fork_rng(devices=[])
        return torch.random.fork_rng(devices=[self.device], device_type=self.device.type)

    def agree(self, value: float) -> float:
        """The leader's value, so that rounding cannot make the processes stop at different epochs."""
        if self.size == 1:
            return value
        shared = torch.tensor([value], dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return shared.item()


@contextmanager
def join_group(device: torch.device) -> Iterator[ProcessGroup]:
    size = int(os.environ.get("WORLD_SIZE", 1))
    if size == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        with memory_guard():
            yield ProcessGroup(device, distributed.get_rank(), size)
    except RuntimeError as error:
        raise MPCNError(
            f"A training process failed or was stopped ({str(error).splitlines()[0]}). "
            "Run the same command with --resume to go on from the last finished epoch."
        ) from error
    finally:
        distributed.destroy_process_group()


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


def _start_worker(parent: int) -> None:
    end_with(parent)
    # The pool takes a worker that has grown for one that leaks. It would warn the user, and start another.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf  # noqa: SLF001


def _run(pickled: bytes) -> Any:
    work = pickle.loads(pickled)
    gc.freeze()  # the libraries that it has loaded are never garbage
    return work()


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


@contextmanager
def second_process(wanted: bool) -> Iterator[ProcessPoolExecutor | None]:
    """None with no thread to spare, or in a pool's worker, which may start no process."""
    threads = torch.get_num_threads()
    if not wanted or threads < 2 or multiprocessing.current_process().daemon:
        yield None
        return
    pool = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        pool.submit(int)  # so that it loads its libraries meanwhile
        torch.set_num_threads(threads - 1)  # a step gains little from its last thread
        with threadpool_limits(threads - 1):
            yield pool
    finally:
        torch.set_num_threads(threads)
        pool.shutdown(kill_workers=True)
