"""Where training runs: the device, and torchrun's processes."""

import os
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import torch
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
