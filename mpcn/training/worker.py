"""The process behind a training job: `python -m mpcn.training.worker FOLDER`."""

import sys
import time
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from mpcn.errors import MPCNError, memory_guard
from mpcn.store import library, opening
from mpcn.store.bundle import Bundle
from mpcn.store.files import patiently
from mpcn.training import pipeline
from mpcn.training.checkpoint import UnusableCheckpoint, checkpoint_for
from mpcn.training.jobs import UPLOADS, Job, Request, Status
from mpcn.training.progress import Progress

SECONDS_BETWEEN_REPORTS = 0.3


class Reporter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.written = 0.0
        self.first: tuple[float, int] | None = None
        self.learning = job.read(Status).learning

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        self.learning = progress.learning or self.learning  # the curves stay while the later stages run
        if progress.steps and now - self.written < SECONDS_BETWEEN_REPORTS:
            return
        share = seconds_left = None
        if progress.steps:
            began, first_step = self.first = self.first or (now, progress.step)
            pace = (now - began) / max(progress.step - first_step, 1)
            share = progress.step / progress.steps
            seconds_left = pace * (progress.steps - progress.step)
        self.job.write(Status("running", progress.stage, progress.history, self.learning, share, seconds_left))
        self.written = now


class _Refused(MPCNError):
    """Training would end in the same way on every try."""


def _fit(job: Job, request: Request, source: Bundle | Path, made: Path) -> None:
    checkpoint = checkpoint_for(made)
    options = request.options | request.settings
    try:
        pipeline.train(source, options, made, checkpoint.exists(), "auto", Reporter(job), request.final)
    except UnusableCheckpoint:  # as when the model that is trained afresh has been updated since the run stopped
        checkpoint.unlink()
        _fit(job, request, source, made)
    except MPCNError as error:
        if isinstance(error.__cause__, MemoryError | OSError | RuntimeError):
            raise
        raise _Refused(error.with_flags) from error


def _train(job: Job) -> None:
    request = job.read(Request)
    made = job.folder / "model"
    if not made.exists():  # or only the last step is left
        stored = request.model and opening.load(Path(request.model), library.networks(), afresh=True)
        _fit(job, request, stored or job.folder / "reviews", made)
    for upload in UPLOADS:  # they hold columns that the model never reads, and no removal would reach them
        (job.folder / upload).unlink(missing_ok=True)
    (made / library.NAME_FILE).write_text(request.name, "utf-8")
    library.private("models")
    patiently(lambda: made.rename(job.shelved))


def work(job: Job) -> None:
    # A core is left for the app. The command trains on as many threads, so both give the same model.
    threads = max(1, torch.get_num_threads() - 1)
    torch.set_num_threads(threads)
    try:
        with memory_guard(), threadpool_limits(threads):
            _train(job)
        job.write(Status("done"))
    except _Refused as error:
        job.write(Status("failed", error=error.with_flags, may_pass=False))
    except (MPCNError, OSError) as error:
        job.write(Status("failed", error=getattr(error, "with_flags", str(error))))
    except Exception as error:
        job.write(Status("failed", error=f"Training failed with {error!r}. {job.folder / 'log.txt'} has the details."))
        raise


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
