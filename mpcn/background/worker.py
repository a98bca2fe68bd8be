"""The process behind a training job: `python -m mpcn.background.worker FOLDER`."""

import sys
import time
from pathlib import Path

import torch

from mpcn.background.jobs import Job, Request, Status
from mpcn.config import Config
from mpcn.errors import MPCNError
from mpcn.reading import ReadOptions
from mpcn.store import library
from mpcn.training import pipeline
from mpcn.training.progress import Progress

SECONDS_BETWEEN_REPORTS = 0.3


class Reporter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.written = 0.0
        self.first: tuple[float, int] | None = None

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.steps and now - self.written < SECONDS_BETWEEN_REPORTS:
            return
        share = seconds_left = None
        if progress.steps:
            began, first_step = self.first = self.first or (now, progress.step)
            pace = (now - began) / max(progress.step - first_step, 1)
            share, seconds_left = progress.step / progress.steps, pace * (progress.steps - progress.step)
        self.job.write(Status("running", progress.stage, progress.history, share, seconds_left))
        self.written = now


def work(job: Job) -> None:
    request, reporter = job.read(Request), Reporter(job)
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # leave a core for the app
    try:
        settings = ReadOptions(**request.options), Config.of(**request.settings)
        made = job.folder / "model"
        resume = pipeline.checkpoint_for(made).exists()
        pipeline.train(job.folder / "reviews", *settings, made, resume, listen=reporter)
        (made / library.NAME_FILE).write_text(request.name, "utf-8")
        shelf = job.folder.parents[1] / "models"
        shelf.mkdir(exist_ok=True)
        made.rename(shelf / job.key)
        job.write(Status("done"))
    except (MPCNError, OSError, MemoryError) as error:
        job.write(Status("failed", error=str(error) or "Out of memory. Use fewer reviews."))


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
