"""Who can read a model, what it holds of people, and that a removed user stays removed."""

import json
import os
import shutil
import stat
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn import MPCNError
from mpcn.cli import main
from mpcn.data.tokenizer import Tokenizer
from mpcn.store import library
from mpcn.training import jobs, pipeline, worker
from tests.samples import ROOT, SMALL, reviews

TINY = SMALL | {"epochs": 1, "progress": False}
NEW = pd.DataFrame([("new", "P001", 5, "Good bass.", "2026-01-01")], columns=["user", "item", "rating", "text", "time"])
posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return Path(shutil.copytree(awkward_folder, tmp_path / "model"))


@posix
@pytest.mark.parametrize("chosen", [0o700, 0o2750])
def test_an_empty_folder_keeps_its_mode(awkward, tmp_path, chosen):
    (out := tmp_path / "model").mkdir()
    out.chmod(chosen)
    awkward.save(out)
    assert mode(out) == chosen


@posix
def test_each_file_keeps_its_mode_and_a_copy_is_as_private(folder, tmp_path):
    for path in folder.iterdir():
        path.chmod(0o640 if path.name.startswith("weights") else 0o600)
    mpcn.update(folder, NEW, progress=False)
    modes = {path.name.split("-")[0]: mode(path) for path in folder.iterdir()}
    assert modes.pop("weights") == 0o640 and set(modes.values()) == {0o600}
    mpcn.update(folder, remove_users="new", out=tmp_path / "copy", progress=False)
    assert mode(tmp_path / "copy") == 0o700


@posix
def test_the_data_folder_uploads_and_checkpoints_are_private_and_an_upload_goes_with_its_training(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(jobs.Job, "_spawn", lambda _: None)
    monkeypatch.setattr("torch.set_num_threads", lambda _: None)
    reviews().assign(phone="555 0100").to_csv(file := tmp_path / "reviews.csv", index=False)
    job, seen, save = jobs.start("Mine", file, {}, SMALL | {"epochs": 1}), [], pipeline.folder.save
    assert [mode(path) for path in (library.home(), job.folder, job.folder / "reviews")] == [0o700, 0o700, 0o600]
    monkeypatch.setattr(
        pipeline.folder, "save", lambda *given: seen.append(mode(job.folder / ".model.checkpoint")) or save(*given)
    )
    worker.work(job)
    assert job.status().state == "done" and seen == [0o600] and mode(job.shelved.parent) == 0o700
    assert not any(b"555 0100" in path.read_bytes() for path in library.home().rglob("*") if path.is_file())


def test_an_older_model_shows_no_cell_of_a_malformed_row_and_no_address(tmp_path):
    old = ROOT / "tests" / "format_3" / "updated"
    assert b"555 0100" in (old / "manifest.json").read_bytes()
    model = mpcn.load(old)
    model.save(tmp_path / "again")
    assert b"555 0100" not in everything(tmp_path / "again") and b"spy@" not in everything(tmp_path / "again")
    user = "vivid.finch@example.org"
    item = next(iter(model.catalogue.reviewed(user)))
    for explanation in (model.explain(user, "P001"), model.explain("loner", item)):
        assert "example.org" not in explanation.to_html(lesson=True)
    assert model.catalogue.label(0, user).startswith("Reviewer ")


def test_an_address_is_no_name_in_training_or_in_an_update(tmp_path):
    frame = reviews().assign(username=lambda rows: rows.user.where(rows.user != "loner", "Lone <lone@example.org>"))
    mpcn.train(frame, out=tmp_path / "model", **TINY)
    mpcn.update(tmp_path / "model", NEW.assign(user="new@example.org"), progress=False)
    names = mpcn.load(tmp_path / "model")._engine.corpus.id_indexes[0].table["name"].to_pylist()
    assert sum(name.startswith("Reviewer ") for name in names) == 2 and b"lone@" not in everything(tmp_path / "model")


@pytest.mark.parametrize("word", ["zzyzx", "邬澜笙"])
def test_no_piece_is_learned_from_one_author(word):
    texts = [f"good sound {word}"] * 30 + ["good sound 很好"] * 30
    alone, shared = (Tokenizer.train(texts, authors, 400) for authors in (np.arange(60) // 30, np.arange(60)))
    assert word.encode() in shared.proto and word[-2:].encode() not in alone.proto
    assert alone.encode(["sound"], 30)[1] == 1 and alone.encode([word], 30)[1] > len(word)


def test_a_removed_user_stays_out_of_updates_and_training_until_restored(tmp_path, capsys):
    theirs = pd.DataFrame({"item": ["P001", "P002", "P003", "P004", "P005"], "rating": [1, 2, 3, 4, 5]})
    theirs = theirs.assign(user="4711", text="Zzyzx zzyzx, on " + theirs.item, time="2024-01-01")
    whole, folder = pd.concat([reviews(), theirs]), tmp_path / "model"
    mpcn.train(whole, out=folder, **TINY)
    mpcn.update(folder, remove_users=4711, progress=False)
    assert b"zyz" not in everything(folder) and b'"4711"' not in everything(folder)

    again = mpcn.update(folder, pd.concat([whole.replace({"user": {"4711": "4711.0"}}), NEW]), progress=False)
    assert (again.added, again.new_users) == (1, 1) and "5 rows (user was removed" in " ".join(again.notes)
    assert "Already removed" in mpcn.update(folder, remove_users="4711", progress=False).notes[0]
    assert mpcn.train(whole, out=folder, **TINY).data.dropped["user was removed from this model"] == 5
    assert main(["train", str(folder), "--out", str(copy := tmp_path / "afresh")]) == 0
    assert not mpcn.update(copy, whole, progress=False).added

    assert main(["update", str(copy), "--restore-user", "loner"]) == 1 and "was removed" in capsys.readouterr().err
    assert mpcn.update(copy, whole, restore_users="4711", progress=False).added == 5
    assert "4711" in mpcn.load(copy).users and "4711" not in mpcn.load(folder).users


def test_two_models_hash_one_removed_user_differently(folder, tmp_path):
    for name in "ab":
        mpcn.update(folder, remove_users="loner", out=tmp_path / name, progress=False)
    first, second = (json.loads((tmp_path / name / "manifest.json").read_bytes())["removed"] for name in "ab")
    assert [*first.values()] != [*second.values()]


def test_training_afresh_equals_training_on_a_file_without_the_removed_user(tmp_path):
    frame = reviews().replace({"text": {"One of two.": "It says &amp;lt;b&amp;gt; on the box."}})
    items = pd.DataFrame({"item": ["P001", "soon"], "title": ["One", "Soon"], "description": "Bass.", "city": "Oslo"})
    gone, settings = frame.user.iloc[10], TINY | {"pointers": 2, "seed": 3}
    mpcn.train(frame, items=items, out=tmp_path / "model", **settings)
    mpcn.update(tmp_path / "model", remove_users=gone, progress=False)
    afresh = mpcn.train(mpcn.load(tmp_path / "model"), progress=False)
    clean = mpcn.train(frame[frame.user != gone], items=items, **settings)
    assert afresh.config == clean.config and afresh.split().equals(clean.split())
    assert afresh.recommend("loner", where={"city": "Oslo"}) == clean.recommend("loner", where={"city": "Oslo"}) != []
    with pytest.raises(MPCNError, match=r"min_reviews.*update"):
        mpcn.train(afresh, min_reviews=3)


def test_an_old_model_trained_afresh_gains_what_did_not_exist_then(tmp_path):
    (old := mpcn.load(ROOT / "tests" / "format_1" / "guided")).save(tmp_path / "saved")
    afresh = mpcn.train(tmp_path / "saved", epochs=1, progress=False)
    assert not old.config.interest and afresh.config.interest and afresh.config.dim == old.config.dim


def test_an_anonymous_review_is_evidence_and_its_author_gets_no_list():
    guests = pd.DataFrame({"user": "[deleted]", "item": "rare", "rating": 4, "text": [f"Take {n}." for n in range(4)]})
    model = mpcn.train(pd.concat([reviews(), guests.assign(time="2024-01-01")]), **TINY)
    read = [one for one in model.explain("loner", "rare").at(0).evidence(1) if one.label == "Anonymous"]
    assert len(read) == 4 and set(model.users) == set(reviews().user)
    assert set(model.recommend_all(top=1, progress=False).user) == set(model.users)
    assert not model.catalogue.search(0, "anonymous", 8)
    with pytest.raises(MPCNError, match="anonymous"):
        model.recommend(read[0].user)
