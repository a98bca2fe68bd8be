"""The process behind a training job: `python -m mpcn.worker FOLDER`."""

import sys
import time
from pathlib import Path
from typing import Any

import torch

from mpcn import library, pipeline
from mpcn.config import Config
from mpcn.errors import MPCNError
from mpcn.jobs import Job, write_json
from mpcn.reading import ReadOptions
from mpcn.training.progress import Progress

SECONDS_BETWEEN_REPORTS = 0.3


class Reporter:
    def __init__(self, job: Job) -> None:
        self.path = job.folder / "status.json"
        self.written = 0.0
        self.first: tuple[float, int] | None = None

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.steps and now - self.written < SECONDS_BETWEEN_REPORTS:
            return
        status: dict[str, Any] = {"stage": progress.stage, "history": progress.history}
        if progress.steps:
            began, first_step = self.first = self.first or (now, progress.step)
            pace = (now - began) / max(progress.step - first_step, 1)
            status |= {"share": progress.step / progress.steps, "seconds_left": pace * (progress.steps - progress.step)}
        write_json(self.path, status)
        self.written = now


def work(job: Job) -> None:
    request, reporter = job.read("request"), Reporter(job)
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # leave a core for the app
    try:
        settings = ReadOptions(**request["options"]), Config.of(**request["settings"])
        made = job.folder / "model"
        resume = pipeline.checkpoint_for(made).exists()
        pipeline.train(job.folder / "reviews", *settings, made, resume, listen=reporter)
        (made / library.NAME_FILE).write_text(request["name"], "utf-8")
        shelf = job.folder.parents[1] / "models"
        shelf.mkdir(exist_ok=True)
        made.rename(shelf / job.key)
        write_json(reporter.path, {"state": "done"})
    except (MPCNError, OSError, MemoryError) as error:
        write_json(reporter.path, {"state": "failed", "error": str(error) or "Out of memory. Use fewer reviews."})


if __name__ == "__main__":
    work(Job(Path(sys.argv[1])))
