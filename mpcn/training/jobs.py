"""Training in a process of its own. All its state is on disk, so a refreshed page, or a new server, finds it again."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import psutil
from msgspec.structs import replace

from mpcn.errors import MPCNError
from mpcn.records import Record
from mpcn.report.records import Epoch, Frame
from mpcn.store import library
from mpcn.store.files import MANIFEST, patiently, replacing, sole_writer

UPLOADS = ("reviews", "titles", "items")
R = TypeVar("R", bound=Record)
# So that neither Ctrl-C nor closing the server's terminal reaches the worker.
if sys.platform == "win32":
    _DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
else:
    _DETACHED: dict[str, Any] = {"start_new_session": True}


class Request(Record):
    name: str = ""
    options: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    settings: dict[str, Any] = {}  # noqa: RUF012
    final: bool = False
    model: str | None = None  # the folder whose stored reviews are trained on, where there is no upload


class Status(Record):
    state: Literal["running", "done", "failed", "interrupted", "stopped"] = "running"
    stage: str = "Starting"
    history: list[Epoch] = []  # noqa: RUF012
    learning: list[Frame] = []  # noqa: RUF012
    share: float | None = None  # of the most steps that training may take
    seconds_left: float | None = None
    error: str | None = None
    may_pass: bool = True  # whether the error could be gone on another try, as a lack of memory or space can


class Process(Record):
    pid: int | None = None


@dataclass(frozen=True)
class Job:
    folder: Path

    @property
    def key(self) -> str:
        """Also the key of the model that it makes."""
        return self.folder.name

    @property
    def shelved(self) -> Path:
        """Where its model goes, whole and in one step."""
        return self.folder.parents[1] / "models" / self.key

    def _path(self, kind: type) -> Path:
        return self.folder / f"{kind.__name__.lower()}.json"

    def read(self, kind: type[R]) -> R:
        try:
            return msgspec.json.decode(patiently(self._path(kind).read_bytes), type=kind)
        except FileNotFoundError:
            return kind()

    def write(self, record: Record) -> None:
        with replacing(self._path(type(record))) as partial:
            partial.write_bytes(msgspec.json.encode(record))

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            # The command line tells our worker from a stranger that was given its old id.
            pid = self.read(Process).pid
            if pid and str(self.folder) in (process := psutil.Process(pid)).cmdline():
                return process
        return None

    def _turn(self) -> AbstractContextManager[None]:
        """Two tabs may press buttons at once."""
        return sole_writer(self.folder, wait=30)

    def status(self) -> Status:
        with self._turn():
            alive = self._process() is not None  # asked first: a worker writes its final status before it exits
            status = self.read(Status)
        if self.shelved.exists():
            return replace(status, state="done")
        return replace(status, state="interrupted") if status.state == "running" and not alive else status

    def lacks_its_model(self) -> bool:
        """Training afresh keeps no copy of the reviews, which a removal could not reach. It reads its model's."""
        source = self.read(Request).model
        return source is not None and not (Path(source) / MANIFEST).exists() and not (self.folder / "model").exists()

    def can_resume(self) -> bool:
        return self.read(Status).may_pass and not self.lacks_its_model()

    def launch(self) -> None:
        """Start the worker, unless there is one or nothing is left to do. It goes on from the last finished epoch."""
        with self._turn(), _starting():
            if not self._process() and not self.shelved.exists() and self._path(Request).exists():
                self._spawn()

    def _spawn(self) -> None:
        before = self.read(Status)
        self.write(Status(history=before.history, learning=before.learning))
        path = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # so that it finds a user's own network too
        # The worker runs beside the package, so that it finds it in a clone that was never installed.
        command = [sys.executable, "-m", "mpcn.training.worker", str(self.folder)]
        with (self.folder / "log.txt").open("ab") as log:
            streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            worker = subprocess.Popen(command, cwd=Path(__file__).parents[2], env=path, **streams, **_DETACHED)
        self.write(Process(worker.pid))
        while worker.poll() is None and not self._process():  # its command line shows a moment after its id
            time.sleep(0.01)

    def _kill(self) -> None:
        if worker := self._process():
            with suppress(psutil.Error):
                # In a Windows virtual environment, python.exe is a launcher and the worker is its child.
                family = [*worker.children(recursive=True), worker]
                for process in family:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                psutil.wait_procs(family, 10)

    def stop(self) -> None:
        """The upload and the checkpoint stay, so that it can be resumed."""
        with self._turn():
            if self.status().state == "running":
                self._kill()
                self.write(replace(self.read(Status), state="stopped"))

    def discard(self) -> None:
        """Stop the worker if it still runs, and remove the upload and the checkpoint."""
        with self._turn():
            self._kill()
            self._path(Request).unlink(missing_ok=True)  # first, so that a half-removed job is never listed
            shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Could not start training in {library.home()}: {error.strerror}"
        raise MPCNError(f"{cause}. Free some space or memory.") from error


def jobs() -> list[Job]:
    return [Job(path.parent) for path in sorted(library.home().resolve().glob("jobs/*/request.json"))]


def start(name: str, reviews: Path, options: dict[str, Any], settings: dict[str, Any], final: bool = False) -> Job:
    """`reviews` is a file or a model's folder. The name that a person gives is only ever a label, never a path."""
    if library.read_only():
        raise MPCNError("This server is read-only, so it does not train. Run `mpcn app` on your own machine.")
    files = options | ({} if reviews.is_dir() else {"reviews": reviews})
    job = Job(library.private("jobs") / library.new_key())
    with _starting(), sole_writer(job.folder, wait=30):
        try:
            job.folder.mkdir(0o700)
            for file in filter(files.get, UPLOADS):
                (job.folder / file).touch(0o600)
                files[file] = str(shutil.copyfile(files[file], job.folder / file))
            model = None if files.pop("reviews", None) else str(reviews.resolve())
            job.write(Request(name, files, settings, final, model))
        except OSError:
            job.discard()
            raise
        job.launch()
    return job
