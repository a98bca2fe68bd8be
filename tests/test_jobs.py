"""Training in the background, and the list of models."""

import json

import pytest

import mpcn
from mpcn import MPCNError
from mpcn.background import jobs
from mpcn.store import library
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
    job = jobs.start("Mine", file, None, {}, SMALL | {"epochs": 30, "patience": 30})
    until((job.folder / ".model.checkpoint").exists)
    job._process().kill()
    assert jobs.jobs() == [job] and ended(job).state == "interrupted"
    job.launch()
    assert ended(job).state == "done"
    entry = library.models()[job.key]
    assert entry.label == "Mine" and len(mpcn.load(entry.folder).evaluate()["history"]) == 30


def test_a_failed_job_keeps_its_message(file):
    assert "'words'" in ended(jobs.start("Mine", file, None, {"text_col": "words"}, {})).error


def test_a_read_only_server_starts_no_job(file, monkeypatch):
    monkeypatch.setenv(library.READ_ONLY_VARIABLE, "1")
    with pytest.raises(MPCNError, match="read-only"):
        jobs.start("Mine", file, None, {}, {})


def test_named_models_get_distinct_keys_and_are_never_deleted(tmp_path, monkeypatch):
    folders = [tmp_path / "a" / "demo", tmp_path / "b" / "demo"]
    folders[0].mkdir(parents=True)
    monkeypatch.setenv(library.MODELS_VARIABLE, json.dumps(list(map(str, folders))))
    assert list(library.models())[:3] == ["demo-2", "demo-3", "demo"]
    library.delete("demo-2")
    assert folders[0].exists()
