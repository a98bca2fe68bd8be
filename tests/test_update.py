import shutil

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from mpcn.data.sides import ITEM, USER
from mpcn.store import folder as store
from tests.samples import ROOT, SMALL, awkward_reviews, reviews

COLUMNS = ["user", "item", "rating", "text", "time"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def frame(*rows):
    return pd.DataFrame(rows, columns=COLUMNS)


def update(*arguments, **more):
    return mpcn.update(*arguments, progress=False, **more)


@pytest.fixture
def folder(awkward_folder, tmp_path):
    return shutil.copytree(awkward_folder, tmp_path / "model")


@pytest.fixture
def today(awkward):
    old = awkward.catalogue.opening
    return frame(
        (old.user, "Aardvark", 5, "The battery outlasts my week.", "2030-01-01"),
        ("Newcomer", "Aardvark", 5, "A battery that never ends.", "2030-01-02"),
        ("Newcomer", old.item, 1, "Broke within a day.", "2030-01-03"),
    )


def test_new_reviews_are_evidence_offsets_and_coreviews_at_once(folder, awkward, today):
    done = update(folder, today)
    model, old = mpcn.load(folder), awkward.catalogue.opening
    assert (done.added, done.new_users, done.new_items, done.replaced) == (3, 1, 1, 0)
    assert done.released == awkward.data.rows_kept - awkward.data.split.sizes["train"]
    explanation = model.explain("Newcomer", "P002")
    assert {review.text for review in explanation.evidence(USER)} == set(today.text[1:])
    engine = model._engine
    new, known = engine.corpus.id_indexes[ITEM].rows(["Aardvark", old.item])
    assert engine.bias.offset(ITEM, new) > 0
    assert model._bundle.ranker.habits.coreview(np.array([known]))[0, new] > 0
    assert "Aardvark" in [one.item for one in model.recommend("loner", len(model.items))]
    assert sum(part.stars for part in explanation.contributions) == pytest.approx(explanation.rating, abs=1e-4)
    assert np.array_equal(engine.calibration, awkward._engine.calibration)

    assert model.report == awkward.report
    assert "added 3 reviews (with 1 new user and 1 new item)" in model.changes.notes[1]
    assert model.catalogue.largest_errors(5) == awkward.catalogue.largest_errors(5)
    assert model.explain(old.user, old.item).part == "train"
    assert model.compare(awkward).mean_gap == 0


def test_the_corpus_is_the_one_that_reading_both_files_gives(folder, today):
    update(folder, today)
    ours = mpcn.load(folder)._engine
    whole = mpcn.api.training.read_reviews(pd.concat([awkward_reviews(), today])).table.sort_values(["user", "item"])
    corpus, rows = ours.corpus, np.arange(len(ours.corpus))
    assert list(map(corpus.ids, rows)) == list(zip(whole.user, whole.item, strict=True))
    assert corpus.texts(rows) == whole.text.tolist()
    assert np.array_equal([corpus.rating, corpus.time], [whole.rating, whole.time])
    assert np.array_equal(corpus.tokens.values, ours.tokenizer.encode(whole.text.tolist(), 100)[0].values)


def test_a_file_that_was_seen_before_changes_nothing(folder, today):
    before = contents(folder)
    assert not update(folder, awkward_reviews()).summary
    assert contents(folder) == before
    assert "Today's date" in update(folder, today.drop(columns="time")).notes[-1]
    once = contents(folder)
    assert update(folder, today.drop(columns="time")).notes == ("Left out: 3 rows (already in the model).",)
    assert contents(folder) == once


def test_a_later_review_replaces_and_an_earlier_one_or_a_twin_is_left_out(folder, awkward):
    old = awkward.catalogue.largest_errors(1)[0]
    rows = frame(
        (old.user, old.item, 1 + old.rating % 5, "I changed my mind.", "2030-01-01"),
        ("loner", "P001", 1, "An older draft.", "2001-01-01"),
        ("loner", "P002", 1, "ONLY ever  wrote this.", "2030-01-01"),
    )
    done = update(folder, rows)
    model = mpcn.load(folder)
    assert (done.added, done.replaced, len(done.notes)) == (0, 1, 2)
    assert model.explain(old.user, old.item).true_rating == 1 + old.rating % 5
    assert model.catalogue.largest_errors(1) == [old]
    assert not {"P001", "P002"} & {one.item for one in model.recommend("loner", len(model.items))}
    assert not update(folder, rows).summary
    with pytest.warns(UserWarning) as caught:
        assert len(model.split()) == awkward.data.rows_kept - 1
    assert "fingerprint differs" in str(caught[-1].message)


def test_the_model_stays_whole_through_any_failure(folder, today, monkeypatch):
    before = contents(folder)
    with pytest.raises(mpcn.MPCNError, match=r"scale is 1 to 5.* 9 by 'Newcomer'"):
        update(folder, today.assign(rating=[5, 9, 1]))
    with pytest.raises(mpcn.MPCNError, match="no user with the id 'nobody'"):
        update(folder, today, remove_users="nobody")
    with pytest.raises(mpcn.MPCNError, match="Too little"):
        update(folder, remove_users=mpcn.load(folder).users)

    def full(path):
        raise OSError(28, "No space left on device")

    writers = store._writers
    monkeypatch.setattr(store, "_writers", lambda bundle: writers(bundle) | {"words.arrow": full})
    with pytest.raises(mpcn.MPCNError, match="No space"):
        update(folder, today)
    assert contents(folder) == before


def test_a_removed_user_is_in_no_file(tmp_path):
    base, folder = reviews(), tmp_path / "model"
    items = ["P001", "P002", "P003", "P004", "their-own-item"]
    theirs = frame(
        *(
            ("id-4711x", item, 3, f"Zzyzx {day}: a quokka chewed it.", f"2030-01-0{day}")
            for day, item in enumerate(items, 1)
        ),
        ("id-4711x", "P001", 2, "Zzyzx, an earlier draft.", "2020-01-01"),
        ("id-4711x", "P005", None, "Zzyzx, never rated.", "2020-01-01"),
        ("id-4711x", "P006", 3, "Zzyzx 1: a quokka chewed it.", "2031-01-01"),
        ("ID-4711X", "P007", 3, "Somebody else, whom a warning names beside them.", "2020-01-01"),
    )
    theirs["reviewerName"] = np.where(theirs.user == "id-4711x", "Wilhelmina Q", "")
    before = mpcn.train(pd.concat([base, theirs]), out=folder, progress=False, **SMALL | {"epochs": 1})
    secrets = [b"id-4711x", b"Wilhelmina", b"Zzyzx", b"zzyzx", b"quokka chewed", b"their-own-item"]

    def found():
        # The tokenizer's vocabulary is learned, and stays, as the message says.
        files = contents(folder).items()
        return {secret for secret in secrets for name, data in files if secret in data and "tokenizer" not in name}

    assert found() == set(secrets)
    done = update(folder, remove_users=["id-4711x"])
    assert not found()
    assert not any(secret in data for secret in secrets[:2] for data in contents(folder).values())
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert (done.removed_reviews, done.released) == (5, 0)
    assert "vocabulary" in done.notes[0]
    model = mpcn.load(folder)
    assert model.catalogue.holds_out and model.recommend("loner")
    (versus,) = before.comparisons(model)
    assert versus.problems["missing"].examples == ["'id-4711x' and 'their-own-item'"]
    assert versus.mse == versus.model_mse
    assert main(["evaluate", str(folder)]) == 0


def test_the_scale_stays_when_its_only_lowest_rating_goes(tmp_path):
    data = reviews().assign(rating=lambda table: table.rating.mask(table.user == "loner", 0))
    mpcn.train(data, out=tmp_path, progress=False, unrated="none", **SMALL | {"epochs": 1, "interest": False})
    update(tmp_path, remove_users="loner")
    assert mpcn.load(tmp_path).scale == (0, 5)


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_a_released_model_is_updated_into_a_copy_and_keeps_its_ranges(tmp_path, recipe):
    source = ROOT / "tests" / "format_1" / recipe
    before, old = contents(source), mpcn.load(source)
    update(source, frame(("new", old.items[0], 4, "Fine.", "2030-01-01")), out=tmp_path / "copy")
    model = mpcn.load(tmp_path / "copy")
    assert contents(source) == before
    assert np.allclose(model._engine.calibration, old._engine.calibration)
    low, high = model.explain("new", old.items[1]).range
    assert low < high


def test_a_final_model_uses_every_review_and_keeps_the_held_out_report(awkward, tmp_path, capsys):
    mpcn.train(awkward_reviews(), out=tmp_path, final=True, progress=False, **SMALL | {"max_tokens": 100})
    final, old = mpcn.load(tmp_path), awkward.catalogue.opening
    assert (final.report, final.history, final.data) == (awkward.report, awkward.history, awkward.data)
    assert set(final.catalogue.reviewed(old.user).values()) == {"train"}
    assert not final.catalogue.holds_out
    latest = awkward.explain(old.user, old.item).written
    for model, expected in ((awkward, False), (final, True)):
        assert (latest in [review.text for review in model.explain(old.user, "rare").evidence(USER)]) == expected
    assert not np.array_equal(final._engine.network.embeddings.detach(), awkward._engine.network.embeddings.detach())
    assert np.array_equal(final._engine.calibration, awkward._engine.calibration)
    assert final._bundle.ranker.scorer == awkward._bundle.ranker.scorer
    pd.testing.assert_frame_equal(final.split(), awkward.split())
    main(["evaluate", str(tmp_path)])
    assert capsys.readouterr().out.startswith("The report's figures belong to the held-out run")
