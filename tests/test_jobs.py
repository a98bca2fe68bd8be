"""Training in the background, and the list of models."""

import gc
import json
import os
import shutil
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from streamlit.testing.v1 import AppTest
from threadpoolctl import threadpool_info, threadpool_limits

import mpcn
from mpcn import MPCNError
from mpcn.cli import main
from mpcn.store import library
from mpcn.store.files import read_manifest
from mpcn.training import jobs, worker
from mpcn.ui import selection
from tests.processes import until
from tests.samples import SMALL, reviews


@pytest.fixture
def file(tmp_path):
    reviews().to_csv(tmp_path / "reviews.csv", index=False)
    yield tmp_path / "reviews.csv"
    for job in jobs.jobs():
        job.discard()


def ended(job):
    until(lambda: job.status().state != "running")
    return job.status()


def test_a_killed_job_is_found_again_and_resumes(file):
    job = jobs.start("Mine", file, {}, SMALL | {"epochs": 15, "patience": 15})
    until((job.folder / ".model.checkpoint").exists)
    job._process().kill()
    assert jobs.jobs() == [job] and ended(job).state == "interrupted"
    job.launch()
    assert ended(job).state == "done"
    entry = library.models()[job.key]
    assert entry.label == "Mine" and len(mpcn.load(entry.folder).evaluate()["history"]) == 15


def test_a_failed_job_keeps_its_message(file):
    assert "'words'" in ended(jobs.start("Mine", file, {"text_col": "words"}, {})).error


def test_a_stopped_job_keeps_its_file_and_many_clicks_start_one_worker(file):
    job = jobs.start("Mine", file, {}, SMALL)
    first = job._process()
    job.stop()
    assert not first.is_running() and job.status().state == "stopped" and (job.folder / "reviews").exists()
    with ThreadPoolExecutor() as pool:
        workers = set(pool.map(lambda _: job.launch() or job._process(), range(4)))
    assert len(workers) == 1 and job.status().state == "running"
    job.discard()
    job.launch()
    job.stop()
    assert not workers.pop().is_running() and not list(job.folder.parent.iterdir())


@pytest.fixture
def idle(file, monkeypatch):
    """A job whose worker the test runs itself."""
    monkeypatch.setattr(jobs.Job, "_spawn", lambda _: None)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    return jobs.start("Mine", file, {}, SMALL)


def followed():
    page = "from mpcn.training import jobs; from mpcn.ui import training; training.follow(jobs.jobs()[0])"
    return AppTest.from_string(page, default_timeout=120).run()


def buttons():
    return [button.label for button in followed().button]


@pytest.fixture
def cancelled(idle, awkward_folder, tmp_path, monkeypatch):
    """A run that trains a model afresh, stopped after an epoch."""
    idle.discard()
    job = jobs.start("Afresh", shutil.copytree(awkward_folder, tmp_path / "source"), {}, {"epochs": 1})
    with monkeypatch.context() as cancelling, pytest.raises(SystemExit):
        cancelling.setattr("mpcn.training.loop.finish", sys.exit)
        worker.work(job)
    job.write(jobs.Status("stopped"))
    assert (job.folder / ".model.checkpoint").exists() and buttons() == ["Resume", "Discard"]
    return job


def test_a_cancelled_run_resumes_after_its_model_was_updated(cancelled, tmp_path):
    mpcn.update(tmp_path / "source", remove_users="loner", progress=False)
    worker.work(cancelled)
    assert cancelled.status().state == "done" and "loner" not in mpcn.load(cancelled.shelved).users


def test_a_cancelled_run_whose_model_is_gone_offers_no_resume(cancelled, tmp_path):
    shutil.rmtree(tmp_path / "source")
    assert buttons() == ["Discard"]


def test_a_worker_that_runs_out_of_memory_says_so(idle, monkeypatch):
    monkeypatch.setattr("mpcn.training.pipeline.fit", lambda *_, **__: torch.empty(2**60, dtype=torch.uint8))
    worker.work(idle)
    assert idle.status().error.startswith("Out of memory") and buttons() == ["Resume", "Discard"]


def test_the_page_gives_a_remedy_when_training_diverges(idle, monkeypatch):
    monkeypatch.setattr("mpcn.training.loop.DIVERGED", 0)
    worker.work(idle)
    assert buttons() == ["Discard"]
    shown = " ".join(one.proto.body for one in followed().get("html"))
    assert "diverged in epoch 1. Discard this run and try another recipe" in shown and "--learning-rate" in shown


def test_a_worker_killed_after_saving_does_not_train_again(idle, awkward_folder, awkward):
    shutil.copytree(awkward_folder, idle.folder / "model")
    (idle.folder / "reviews").unlink()
    worker.work(idle)
    idle.write(jobs.Status("running"))  # killed again, before its last word
    assert idle.status().state == "done" and mpcn.load(idle.shelved).users == awkward.users


def test_a_deleted_model_whose_files_are_held_is_unlisted_and_removed_later(awkward_folder, monkeypatch):
    folder = shutil.copytree(awkward_folder, library.home() / "models" / "mine")
    (folder / library.NAME_FILE).write_text("Mine")

    def unlink(path, unlink=os.unlink, **options):
        if str(path).endswith(".arrow"):  # as Windows does while they are mapped
            raise PermissionError(13, "Access is denied")
        unlink(path, **options)

    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", unlink)
        library.delete("mine")
        assert "mine" not in library.models() and library.finish_deleting() == [folder]
    assert not library.finish_deleting() and not folder.exists()


def test_a_read_only_server_starts_no_job(file, monkeypatch):
    monkeypatch.setenv(library.READ_ONLY_VARIABLE, "1")
    with pytest.raises(MPCNError, match="read-only"):
        jobs.start("Mine", file, {}, {})


def test_named_models_get_distinct_keys_and_are_never_deleted(tmp_path, monkeypatch):
    folders = [tmp_path / "a" / "demo", tmp_path / "b" / "demo"]
    folders[0].mkdir(parents=True)
    monkeypatch.setenv(library.MODELS_VARIABLE, json.dumps(list(map(str, folders))))
    assert list(library.models())[:3] == ["demo-2", "demo-3", "demo"]
    library.delete("demo-2")
    assert folders[0].exists()


def test_the_app_opens_on_the_first_model_named_even_if_it_is_a_demo(awkward_folder, monkeypatch):
    monkeypatch.setenv(library.MODELS_VARIABLE, "[]")
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    assert main(["app", "demo-paper", str(awkward_folder)]) == 0
    assert list(library.models()) == ["demo-paper", awkward_folder.name, "demo", "demo-tau2"]


def test_a_job_can_end_with_a_final_fit(file):
    job = jobs.start("Mine", file, {}, SMALL | {"epochs": 1}, final=True)
    assert ended(job).state == "done"
    assert read_manifest(job.shelved)["changes"]["final"]


def test_the_app_keeps_no_earlier_edition_of_a_model(awkward, tmp_path):
    awkward.save(folder := tmp_path / "home" / "models" / "own")
    (folder / "name.txt").write_text("Own")
    earlier = weakref.ref(selection.open_model("own"))
    mpcn.update(folder, remove_users="loner", progress=False)
    selection.open_model("demo")
    gc.collect()
    assert earlier() is None and "loner" not in selection.open_model("own").users


def test_a_job_trains_on_one_number_of_threads_in_every_library(idle, monkeypatch):
    """Another number of threads rounds otherwise, and the app's model would differ from the command's."""
    seen = []
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(worker, "_train", lambda _: seen.extend(pool["num_threads"] for pool in threadpool_info()))
    with threadpool_limits(2):
        worker.work(idle)
    assert set(seen) == {1}
