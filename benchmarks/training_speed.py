"""Training examples a second, packed against dense, and where the packed step's time goes."""

import argparse
import statistics
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from torch.utils._python_dispatch import TorchDispatchMode

from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.reading.reviews import read_reviews
from mpcn.training.processes import ProcessGroup, choose_device
from mpcn.training.trainer import Trainer
from tests.dense import dense_forward

ROUNDS = 5
KINDS = {
    "dense matrix products": ("aten::mm", "aten::addmm", "aten::bmm", "aten::mv", "aten::addmv_"),
    "sparse products over tokens": ("aten::_embedding_bag_forward_only", "aten::sparse_sampled_addmm"),
    "Adam": ("aten::_fused_adam_",),
}


def speed(trainer: Trainer, batches: list[np.ndarray]) -> float:
    start = time.perf_counter()
    for reviews in batches:
        trainer.step(trainer.share_of(reviews, 1))
    return sum(map(len, batches)) / (time.perf_counter() - start)


class Stopwatch(TorchDispatchMode):
    """Seconds inside each operator. Torch's profiler fragments the heap, and the page faults double the times."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: dict[str, float] = defaultdict(float)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        start = time.perf_counter()
        result = func(*args, **kwargs or {})
        self.seconds[func._schema.name] += time.perf_counter() - start
        return result


def breakdown(trainer: Trainer, batches: list[np.ndarray]) -> dict[str, float]:
    """Milliseconds a step, by kind. The hundreds of small operators are left out: timing one costs as much as it."""
    with Stopwatch() as watch:
        speed(trainer, batches)
    return {kind: 1000 * sum(watch.seconds[name] for name in names) / len(batches) for kind, names in KINDS.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    prepared = prepare(read_reviews(parser.parse_args().file), Config())
    group = ProcessGroup(choose_device("cpu"))
    for recipe in ("guided", "paper"):
        packed, dense = (Trainer(prepared, Config.of(recipe=recipe), group) for _ in range(2))
        dense.forward = partial(dense_forward, dense.engine.network)
        batches = packed.batches(1)
        speed(packed, batches[:5])  # to warm up
        speed(dense, batches[:2])
        rounds = [
            (speed(packed, batches), speed(dense, batches[:6]), *breakdown(packed, batches).values())
            for _ in range(ROUNDS)
        ]
        fast, slow, *parts = (statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"{recipe}: packed {fast:,.0f}/s, dense {slow:,.0f}/s, {fast / slow:.1f} times")
        step = 1000 * len(batches[0]) / fast
        spent = dict(zip(KINDS, parts, strict=True)) | {"elementwise work, indexing and Python": step - sum(parts)}
        print(f"  {step:.1f} ms a step: " + ", ".join(f"{kind} {ms:.1f}" for kind, ms in spent.items()))


if __name__ == "__main__":
    main()
