"""Taking a user out of a model."""

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from mpcn.reading.options import ReadOptions, UpdateTarget
from mpcn.reading.reviews import read_reviews
from mpcn.store import folder as store
from mpcn.store import opening
from mpcn.training.updating import add
from tests.samples import SMALL, reviews
from tests.updating.samples import contents, frame, trained_on, update


def test_a_removed_user_is_in_no_file(tmp_path):
    base, folder = reviews(), tmp_path / "model"
    items = ["P001", "P002", "P003", "P004", "their-own-item"]
    theirs = frame(
        *(
            ("id-4711x", item, 3, f"Zzyzx {day}: a quokka chewed it.", f"2026-01-0{day}")
            for day, item in enumerate(items, 1)
        ),
        ("id-4711x", "P001", 2, "Zzyzx, an earlier draft.", "2020-01-01"),
        ("id-4711x", "P005", None, "Zzyzx, never rated.", "2020-01-01"),
        ("id-4711x", "P006", 3, "Zzyzx 1: a quokka chewed it.", "2026-01-01"),
        ("ID-4711X", "P007", 3, "Somebody else, whom a warning names beside them.", "2020-01-01"),
    )
    theirs["reviewerName"] = np.where(theirs.user == "id-4711x", "Wilhelmina Q", "")
    before = mpcn.train(pd.concat([base, theirs]), out=folder, progress=False, **SMALL | {"epochs": 1})
    secrets = [b"id-4711x", b"Wilhelmina", b"Zzyzx", b"quokka chewed", b"their-own-item"]

    def found():
        files = contents(folder).items()
        return {secret for secret in secrets for _, data in files if secret in data}

    assert found() == set(secrets)
    done = update(folder, remove_users=["id-4711x"])
    assert not found() and b"zzyzx" not in b"".join(contents(folder).values())
    assert not any(secret in data for secret in secrets[:2] for data in contents(folder).values())
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (done.removed_reviews, done.released) == (5, 0)
    assert "weights" in done.notes[0]
    model = mpcn.load(folder)
    assert model.recommend("loner")
    (versus,) = before.comparisons(model)
    assert versus.problems["missing"].examples == ["'id-4711x' and 'their-own-item'"]
    assert versus.mse == versus.model_mse
    assert main(["evaluate", str(folder)]) == 0


def test_the_scale_stays_when_its_only_lowest_rating_goes(tmp_path):
    data = reviews().assign(rating=lambda table: table.rating.mask(table.user == "loner", 0))
    mpcn.train(data, out=tmp_path, progress=False, unrated="none", **SMALL | {"epochs": 1, "interest": False})
    update(tmp_path, remove_users="loner")
    assert mpcn.load(tmp_path).scale == (0, 5)


def test_an_update_of_removed_users_only_changes_nothing(folder, today):
    trained = opening.load(folder)
    target = UpdateTarget(trained.data.columns, trained.data.reading, (1, 5), (), ())
    skipped = read_reviews(today, ReadOptions(), target, skip_users=lambda ids: np.ones(len(ids), bool))
    after, counts, notes = add(trained, skipped)
    assert after is trained and (counts, notes) == ({}, ["Left out: 3 rows (user was removed from this model)."])


def test_a_removal_that_could_not_delete_says_so_and_a_second_run_completes_it(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "_sweep", lambda folder: None)  # as when killed, or when Windows keeps a mapped file
        with pytest.raises(mpcn.MPCNError, match=r"not complete.*reviews-"):
            update(folder, remove_users="loner")
    assert "loner" not in mpcn.load(folder).users and b"Only ever wrote" in b"".join(contents(folder).values())
    assert "left behind" in update(folder, remove_users="loner").notes[-1]
    assert b"Only ever wrote" not in b"".join(contents(folder).values())


def test_a_removal_takes_words_that_an_earlier_update_had_edited_out(tmp_path):
    theirs = frame(*((user, "P001", 5, f"Zzyzx signs for {user}.", "2026-01-01") for user in ("gone", "too")))
    folder = trained_on(pd.concat([reviews(), theirs]), tmp_path / "model", interest=True)
    update(folder, theirs.assign(text=["Edited once.", "Edited twice."], time="2026-02-02"))
    assert "zzyzx" in mpcn.load(folder)._bundle.ranker.words.names
    update(folder, remove_users="gone")
    assert b"zzyzx" not in next(folder.glob("words-*")).read_bytes()


def test_training_afresh_over_a_folder_learns_nothing_from_those_removed_there(awkward_folder, folder):
    """The source still has them. Saving would drop their reviews in any case, but only after they were learned."""
    gone = mpcn.load(folder).users[:5]
    update(folder, remove_users=gone)
    left = len(mpcn.load(folder)._engine.corpus)
    trained = mpcn.train(awkward_folder, out=folder, progress=False, epochs=1, interest=False)
    assert not set(gone) & set(trained.users)
    assert sum(trained.data.split.sizes.values()) == left
