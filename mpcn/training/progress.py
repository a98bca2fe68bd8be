"""How training tells a terminal or a page where it is."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from mpcn.report.records import Epoch, Frame
from mpcn.streams import Outlet, bar


@dataclass(frozen=True)
class Progress:
    stage: str
    step: int = 0
    steps: int = 0  # at most: early stopping may end sooner; 0 outside the training loop
    history: list[Epoch] = field(default_factory=list)
    learning: list[Frame] = field(default_factory=list)


Listener = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """Listen to nothing."""


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Listener]:
    """A bar on a terminal, and a line for each stage in a log. Training goes on if stderr is closed."""
    stream = Outlet(sys.stderr)
    stage = ""
    steps = bar("", 0, "step", wanted=False)

    def show(progress: Progress) -> None:
        nonlocal stage, steps
        last = f" (validation MSE {progress.history[-1].valid_mse:.4f})" if progress.steps and progress.history else ""
        if progress.steps and stream.isatty():
            if steps.disable:
                steps = bar(progress.stage, progress.steps, "step", initial=progress.step, mininterval=0.5)
            steps.set_description(progress.stage + last, refresh=False)
            steps.update(progress.step - steps.n)
        elif progress.stage != stage:
            steps.close()
            print(progress.stage + last, file=stream)
        stage = progress.stage

    try:
        yield show if wanted else silent
    finally:
        steps.close()
