"""Training in a process of its own. All its state is on disk, so a refreshed page, or a new server, finds it again."""

import json
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from mpcn import library
from mpcn.errors import MPCNError
from mpcn.files import replacing


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content), "utf-8")


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def key(self) -> str:
        """Also the key of the model that it makes."""
        return self.folder.name

    def read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError:
            return {}

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(self.read("process")["pid"])
            # The command line tells our worker from a stranger that was given its old id.
            if str(self.folder) in process.cmdline():
                return process
        return None

    def status(self) -> dict[str, Any]:
        """`state` is running, done, failed or interrupted."""
        alive = self._process() is not None  # asked first: a worker writes its last word before it exits
        status = {"state": "running", "stage": "Starting", "history": []} | self.read("status")
        return status | {"state": "interrupted"} if status["state"] == "running" and not alive else status

    def launch(self) -> None:
        """Start the worker. It goes on from the last finished epoch, if there is one."""
        write_json(self.folder / "status.json", {})
        # The worker runs beside the package, so that it finds it in a clone that was never installed.
        command = [sys.executable, "-m", "mpcn.worker", str(self.folder)]
        with (self.folder / "log.txt").open("ab") as log:
            worker = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[1],
                start_new_session=True,
            )
        write_json(self.folder / "process.json", {"pid": worker.pid})

    def discard(self) -> None:
        """Stop the worker if it still runs, and remove the upload and the checkpoint."""
        if process := self._process():
            with suppress(psutil.Error):
                process.kill()
                process.wait(10)
        shutil.rmtree(self.folder, ignore_errors=True)


def jobs() -> list[Job]:
    return [Job(path.parent) for path in sorted(library.home().resolve().glob("jobs/*/request.json"))]


def start(name: str, reviews: Path, titles: Path | None, options: dict[str, Any], settings: dict[str, Any]) -> Job:
    """Every path is ours: the name that a person gives is only ever a label."""
    if library.read_only():
        raise MPCNError("This server is read-only, so it does not train. Run `mpcn app` on your own machine.")
    job = Job(library.home().resolve() / "jobs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}")
    try:
        job.folder.mkdir(parents=True)
        shutil.copyfile(reviews, job.folder / "reviews")
        if titles:
            options = options | {"titles": str(shutil.copyfile(titles, job.folder / "titles"))}
        write_json(job.folder / "request.json", {"name": name, "options": options, "settings": settings})
        job.launch()
    except OSError as error:
        job.discard()
        raise MPCNError(
            f"Could not start training in {job.folder.parent}: {error.strerror}. Free some space."
        ) from error
    return job
