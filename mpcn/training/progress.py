"""How training tells a terminal or a page where it is."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tqdm import tqdm

from mpcn.report.records import Epoch
from mpcn.streams import Outlet


@dataclass(frozen=True)
class Progress:
    stage: str
    step: int = 0
    steps: int = 0  # at most: early stopping may end sooner; 0 outside the training loop
    history: list[Epoch] = field(default_factory=list)


Listener = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """Listen to nothing."""


@contextmanager
def progress_bar() -> Iterator[Listener]:
    """A bar on stderr. Training goes on if that is closed."""
    stream = Outlet(sys.stderr)
    bars: list[tqdm] = []

    def show(progress: Progress) -> None:
        if not progress.steps:
            while bars:
                bars.pop().close()
            print(progress.stage, file=stream)
            return
        if not bars:
            bars.append(
                tqdm(
                    total=progress.steps,
                    initial=progress.step,
                    unit="step",
                    mininterval=0.5,
                    file=stream,
                    dynamic_ncols=True,
                )
            )
        bars[0].set_description(progress.stage, refresh=False)
        if progress.history:
            bars[0].set_postfix_str(f"validation MSE {progress.history[-1].valid_mse:.4f}", refresh=False)
        bars[0].update(progress.step - bars[0].n)

    try:
        yield show
    finally:
        for bar in bars:
            bar.close()
