"""The model folder."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mpcn
from mpcn import MPCNError
from tests.samples import ROOT


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return Path(shutil.copytree(awkward_folder, tmp_path / "model"))


def test_a_saved_model_opens_the_same(demo, tmp_path):
    demo.save(folder := tmp_path / "deep" / "demo")
    again = mpcn.load(folder)
    pair = demo.users[3], demo.items[3]
    assert again.explain(*pair).to_json() == demo.explain(*pair).to_json()
    assert again.evaluate() == demo.evaluate()
    assert {path.suffix for path in folder.iterdir()} == {".json", ".arrow", ".model", ".safetensors"}


@pytest.mark.parametrize("role", ["weights", "tokenizer", "reviews", "users", "items", "results", "manifest"])
@pytest.mark.parametrize("fault", ["missing", "cut short", "damaged"])
def test_a_broken_folder_names_the_file_and_the_fault(folder, role, fault):
    (path,) = folder.glob(f"{role}*")
    content = path.read_bytes()
    path.unlink()
    if fault != "missing":
        path.write_bytes(content[: len(content) // 2] if fault == "cut short" else content[::-1])
    with pytest.raises(MPCNError, match=f"{path.name}.*{fault}|has no {path.name}"):
        mpcn.load(folder)


def test_a_missing_or_newer_model_says_so(folder):
    with pytest.raises(MPCNError, match="no model folder"):
        mpcn.load(folder / "nothing")
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    with pytest.raises(MPCNError, match=r"format 99.*Upgrade"):
        mpcn.load(folder)


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_a_folder_that_is_not_a_model_is_left_alone(demo, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(MPCNError, match="not a model"):
            demo.save(target)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_saving_over_a_model_replaces_it_and_keeps_other_files(demo, folder):
    (folder / "notes.txt").write_text("mine")
    demo.save(folder)
    assert mpcn.load(folder).users == demo.users
    assert len(list(folder.glob("weights*"))) == 1 and (folder / "notes.txt").exists()


@pytest.mark.parametrize("files_written", range(9))
def test_a_full_disk_leaves_the_previous_model_whole(demo, awkward, folder, tmp_path, monkeypatch, files_written):
    before = set(folder.iterdir())
    for target in (folder, tmp_path / "new"):
        room = iter(range(files_written))

        def sync(_, room=room):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", sync)
        with pytest.raises(MPCNError, match="No space left"):
            demo.save(target)
    assert mpcn.load(folder).users == awkward.users
    assert set(folder.iterdir()) == before and list(tmp_path.iterdir()) == [folder]


def test_a_kill_just_before_the_manifest_leaves_the_previous_model_whole(awkward, folder):
    script = (
        "import json, os, sys, mpcn; model = mpcn.load('assets/demo');"
        "json.dumps = lambda x, _dumps=json.dumps, **k: os._exit(9) if 'format' in x else _dumps(x, **k);"
        "model.save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, folder], cwd=ROOT).returncode == 9
    assert len(list(folder.glob("weights*"))) == 2
    assert mpcn.load(folder).users == awkward.users
