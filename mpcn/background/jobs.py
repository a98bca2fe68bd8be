"""Training in a process of its own. All its state is on disk, so a refreshed page, or a new server, finds it again."""

import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import psutil
from msgspec.structs import replace

from mpcn.errors import MPCNError
from mpcn.records import Record
from mpcn.report.records import Epoch
from mpcn.store import library
from mpcn.store.files import replacing

R = TypeVar("R", bound=Record)


class Request(Record):
    name: str = ""
    options: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    settings: dict[str, Any] = {}  # noqa: RUF012


class Status(Record):
    state: Literal["running", "done", "failed", "interrupted"] = "running"
    stage: str = "Starting"
    history: list[Epoch] = []  # noqa: RUF012
    share: float | None = None  # of the most steps that training may take
    seconds_left: float | None = None
    error: str | None = None


class Process(Record):
    pid: int | None = None


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def key(self) -> str:
        """Also the key of the model that it makes."""
        return self.folder.name

    def _path(self, kind: type) -> Path:
        return self.folder / f"{kind.__name__.lower()}.json"

    def read(self, kind: type[R]) -> R:
        try:
            return msgspec.json.decode(self._path(kind).read_bytes(), type=kind)
        except FileNotFoundError:
            return kind()

    def write(self, record: Record) -> None:
        with replacing(self._path(type(record))) as partial:
            partial.write_bytes(msgspec.json.encode(record))

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            # The command line tells our worker from a stranger that was given its old id.
            if (pid := self.read(Process).pid) and str(self.folder) in (process := psutil.Process(pid)).cmdline():
                return process
        return None

    def status(self) -> Status:
        alive = self._process() is not None  # asked first: a worker writes its last word before it exits
        status = self.read(Status)
        return replace(status, state="interrupted") if status.state == "running" and not alive else status

    def launch(self) -> None:
        """Start the worker. It goes on from the last finished epoch, if there is one."""
        self.write(Status())
        # The worker runs beside the package, so that it finds it in a clone that was never installed.
        command = [sys.executable, "-m", "mpcn.background.worker", str(self.folder)]
        with (self.folder / "log.txt").open("ab") as log:
            worker = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[2],
                start_new_session=True,
            )
        self.write(Process(worker.pid))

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
        job.write(Request(name, options, settings))
        job.launch()
    except OSError as error:
        job.discard()
        raise MPCNError(
            f"Could not start training in {job.folder.parent}: {error.strerror}. Free some space."
        ) from error
    return job
