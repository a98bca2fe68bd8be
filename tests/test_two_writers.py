"""One folder, several processes; and the rules that Windows has for open files."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mpcn
from mpcn import MPCNError
from mpcn.store import folder as store
from mpcn.store import opening
from mpcn.store.files import replacing, sole_writer
from tests.samples import ROOT, reviews


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return Path(shutil.copytree(awkward_folder, tmp_path / "model"))


@pytest.mark.parametrize("exists", [True, False])
def test_savers_take_turns_and_a_reader_always_gets_a_whole_model(demo, awkward, folder, exists):
    """Threads lock as processes do, each through a descriptor of its own."""
    if not exists:
        shutil.rmtree(folder)
    with ThreadPoolExecutor(3) as pool:
        saves = [pool.submit(model.save, folder) for model in [demo, awkward] * 6]
        saves[0].result()
        while not all(save.done() for save in saves):
            assert mpcn.load(folder).users in (demo.users, awkward.users)
        for save in saves:
            save.result()
    assert mpcn.load(folder).users in (demo.users, awkward.users)
    assert list(folder.parent.iterdir()) == [folder] and len(list(folder.glob("*weights*"))) == 1


@pytest.mark.parametrize("step", ["_checked_paths", "_assemble"])
def test_a_reader_that_a_save_overtakes_gets_the_new_model(demo, folder, monkeypatch, step):
    def overtaken(*arguments):
        monkeypatch.undo()
        demo.save(folder)
        return getattr(opening, step)(*arguments)

    monkeypatch.setattr(opening, step, overtaken)
    assert mpcn.load(folder).users == demo.users


def test_a_second_training_is_refused_at_its_start_until_the_first_has_died(demo, folder):
    script = (
        "import pathlib, sys; from mpcn.store.files import sole_writer\n"
        "with sole_writer(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, folder], cwd=ROOT, **pipes) as first:
        first.stdout.readline()
        with pytest.raises(MPCNError, match="Another process is training"):
            mpcn.train("a file that is never read.csv", out=folder)
        assert mpcn.load(folder).users
        first.kill()
    demo.save(folder)
    assert list(folder.parent.iterdir()) == [folder]


def test_training_holds_the_lock(folder, monkeypatch):
    def meanwhile(*_, **__):
        with ThreadPoolExecutor() as pool:
            pool.submit(mpcn.train, "other.csv", out=folder).result()

    monkeypatch.setattr("mpcn.training.pipeline.fit", meanwhile)
    with pytest.raises(MPCNError, match="Another process"):
        mpcn.train(reviews(), out=folder, progress=False)


def test_the_lock_spans_a_load_and_a_save(demo, folder, monkeypatch):
    monkeypatch.setattr(store, "SECONDS_TO_WAIT", 0)
    with sole_writer(folder), ThreadPoolExecutor() as pool:
        mpcn.load(folder).save(folder)
        assert "Another process" in str(pool.submit(demo.save, folder).exception())


def test_opening_writes_nothing(folder):
    before = [path.stat().st_mtime_ns for path in (folder, folder.parent)]
    mpcn.load(folder)
    assert [path.stat().st_mtime_ns for path in (folder, folder.parent)] == before


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    with replacing(tmp_path / "out.csv") as one, replacing(tmp_path / "out.csv") as other:
        one.write_text("one")
        other.write_text("other")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["one"]


def test_saving_again_mends_a_damaged_file(awkward, folder):
    awkward.save(folder)
    next(folder.glob("reviews*")).write_text("damaged")
    awkward.save(folder)
    assert mpcn.load(folder).users == awkward.users


@pytest.fixture
def mapped(monkeypatch):
    """As on Windows, the files in this set can be neither replaced nor removed."""
    held = set()

    def refusing(call):
        def refuse(*paths, **options):
            if Path(paths[-1]).name in held:
                raise PermissionError(13, "Access is denied")
            return call(*paths, **options)

        return refuse

    monkeypatch.setattr("os.replace", refusing(shutil.os.replace))
    monkeypatch.setattr("os.unlink", refusing(shutil.os.unlink))
    return held


def test_an_open_model_can_be_saved_over_where_mapped_files_are_held(demo, awkward, folder, mapped):
    awkward.save(folder)
    mapped.update(path.name for path in folder.glob("*.arrow"))
    for model in (awkward, demo):
        model.save(folder)
        assert mpcn.load(folder).users == model.users
    assert len(list(folder.glob("weights*"))) == 1 and len(list(folder.glob("reviews*"))) == 2
    mapped.clear()
    demo.save(folder)
    assert len(list(folder.glob("reviews*"))) == 1


def test_replacing_waits_for_a_reader_that_holds_the_file(tmp_path, mapped, monkeypatch):
    mapped.add("status.json")
    monkeypatch.setattr("time.sleep", lambda _: mapped.clear())
    with replacing(tmp_path / "status.json") as partial:
        partial.write_text("new")
    assert (tmp_path / "status.json").read_text() == "new"


def test_a_writer_that_leaves_does_not_take_the_next_one_s_lock(tmp_path, monkeypatch):
    lock, unlink = tmp_path / ".model.lock", Path.unlink

    def overtaken(path, *arguments, **options):
        unlink(path, *arguments, **options)
        monkeypatch.undo()
        lock.write_text("the next holder's")

    with sole_writer(tmp_path / "model"):
        monkeypatch.setattr(Path, "unlink", overtaken)
    assert lock.read_text() == "the next holder's"
