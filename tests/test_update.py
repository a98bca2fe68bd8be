import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from mpcn.data import ITEM, USER
from mpcn.reading.options import ANONYMOUS, ReadOptions, UpdateTarget
from mpcn.reading.reviews import read_reviews
from mpcn.store import folder as store
from mpcn.store.files import sole_writer
from mpcn.training.updating import add
from tests.reading.samples import LONG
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
        (old.user, "Aardvark", 5, "The battery outlasts my week.", "2026-01-01"),
        ("Newcomer", "Aardvark", 5, "A battery that never ends.", "2026-01-02"),
        ("Newcomer", old.item, 1, "Broke within a day.", "2026-01-03"),
    )


def test_new_reviews_are_evidence_offsets_and_coreviews_at_once(folder, awkward, today):
    done = update(folder, today)
    model, old = mpcn.load(folder), awkward.catalogue.opening
    assert (done.added, done.new_users, done.new_items, done.replaced) == (3, 1, 1, 0)
    explanation = model.explain("Newcomer", "P002")
    assert {review.text for review in explanation.at(0).evidence(USER)} == set(today.text[1:])
    engine = model._engine
    liked = awkward.split().query(f"user == {old.user!r} and rating >= 4")["item"].iloc[0]
    new, known = engine.corpus.id_indexes[ITEM].rows(["Aardvark", liked])
    assert engine.bias.of_side(ITEM)[new] > 0
    assert model._bundle.ranker.coreviews.coreview(np.array([known]))[0, new] > 0
    assert "Aardvark" in [one.item for one in model.recommend("loner", len(model.items))]
    assert sum(part.stars for part in explanation.contributions) == pytest.approx(explanation.rating, abs=1e-4)
    assert np.array_equal(engine.network.calibration, awkward._engine.network.calibration)

    assert model.report == awkward.report
    assert "added 3 reviews (with 1 new user and 1 new item)" in model.changes.notes[-1]
    assert np.array_equal(model._bundle.truth, awkward._bundle.truth)
    assert model.comparisons(awkward)[0].mean_gap == 0


def test_the_corpus_is_the_one_that_reading_both_files_gives(folder, today):
    update(folder, today)
    ours = mpcn.load(folder)._engine
    whole = mpcn.api.runs.read_reviews(pd.concat([awkward_reviews(), today])).table.sort_values(["user", "item"])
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
    assert update(folder, today.drop(columns="time")).notes[0] == "Left out: 3 rows (already in the model)."
    assert contents(folder) == once


def test_a_later_review_replaces_and_an_earlier_one_or_a_twin_is_left_out(folder, awkward):
    old, theirs = awkward.catalogue.opening, awkward_reviews().query("user == 'loner'").iloc[0]
    changed = 1 + awkward.explain(*old).true_rating % 5
    rows = frame(
        (old.user, old.item, changed, "I changed my mind.", "2026-01-01"),
        ("loner", "P001", 1, "An older draft.", "2001-01-01"),
        ("loner", "P002", theirs.rating, "ONLY ever  wrote this.", theirs.time),
    )
    done = update(folder, rows)
    model = mpcn.load(folder)
    assert (done.added, done.replaced, len(done.notes)) == (0, 1, 2)
    assert model.explain(old.user, old.item).true_rating == changed
    assert np.array_equal(model._bundle.truth, awkward._bundle.truth)
    assert not {"P001", "P002"} & {one.item for one in model.recommend("loner", len(model.items))}
    assert not update(folder, rows).summary
    with pytest.warns(UserWarning) as caught:
        assert len(model.split()) == awkward.data.rows_kept - 1
    assert "fingerprint differs" in str(caught[-1].message)


def test_the_model_stays_whole_through_any_failure(folder, today, monkeypatch):
    before = contents(folder)
    with pytest.raises(mpcn.MPCNError, match=r"scale is 1 to 5.* 9 by 'Newcomer'"):
        update(folder, today.assign(rating=[5, 9, 1]))
    with pytest.raises(mpcn.MPCNError, match="No user with the id 'nobody'"):
        update(folder, today, restore_users="nobody")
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


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_a_released_model_is_updated_into_a_copy_and_keeps_its_ranges(tmp_path, recipe):
    source = ROOT / "tests" / "format_1" / recipe
    before, old = contents(source), mpcn.load(source)
    update(source, frame(("new", old.items[0], 4, "Fine.", "2026-01-01")), out=tmp_path / "copy")
    model = mpcn.load(tmp_path / "copy")
    assert contents(source) == before
    assert np.allclose(model._engine.network.calibration, old._engine.network.calibration)
    low, high = model.explain("new", old.items[1]).range
    assert low < high


def test_a_default_model_uses_every_review_and_keeps_the_held_out_report(awkward, awkward_folder, experiment, capsys):
    final = awkward
    assert (final.report, final.history, final.data) == (experiment.report, experiment.history, experiment.data)
    old = experiment.split().query("split == 'test' and text != ''").iloc[0]
    latest = experiment.explain(old.user, old["item"]).at(0).own_text
    for model, expected in ((experiment, False), (final, True)):
        assert (latest in [review.text for review in model.explain(old.user, "rare").at(0).evidence(USER)]) == expected
    assert np.array_equal(final._engine.network.embeddings.detach(), experiment._engine.network.embeddings.detach())
    assert np.array_equal(final._engine.network.calibration, experiment._engine.network.calibration)
    assert final.today > experiment.today
    pd.testing.assert_frame_equal(final.split(), experiment.split())
    main(["evaluate", str(awkward_folder)])
    assert "uses every review" in capsys.readouterr().out


def trained_on(data, folder, **options):
    mpcn.train(data, out=folder, progress=False, **SMALL | {"epochs": 1, "interest": False} | options)
    return folder


@pytest.mark.parametrize("older", [False, True])
def test_a_title_column_keeps_the_role_that_it_had_in_training(tmp_path, older):
    base = reviews()
    headlines = trained_on(base.assign(title=[f"Note {row}" for row in range(len(base))]), tmp_path / "headlines")
    names = trained_on(named := base.assign(title="The " + base["item"]), tmp_path / "names")
    for folder in (headlines, names) * older:  # as a release before this one saved them
        manifest = json.loads((folder / "manifest.json").read_bytes())
        del manifest["data"]["reading"]
        (folder / "manifest.json").write_text(json.dumps(manifest))
    new = frame(*((user, "P001", 5, f"Liked by {user}.", "2026-01-01") for user in "ab")).assign(title="Five Stars")
    update(headlines, new)
    model = mpcn.load(headlines)
    assert (model.catalogue.name(ITEM, "P001"), model.explain("a", "P001").at(0).own_text) == (
        "P001",
        "Five Stars\nLiked by a.",
    )
    assert not update(names, named.drop_duplicates("item")).summary


def test_an_update_reads_its_file_as_training_did(tmp_path):
    base = reviews().assign(time=lambda table: pd.to_datetime(table["time"]).dt.strftime("%d/%m/%Y"))
    base = base.astype({"rating": str}).replace({"rating": {"5": "très bien", "3": "3,5"}})
    base.to_csv(tmp_path / "all.csv", index=False, encoding="cp1252")
    folder = trained_on(
        tmp_path / "all.csv", tmp_path / "model", encoding="cp1252", rating_map="très bien=5", unrated=0
    )
    rows = [("a", "P001", "très bien", "Café.", "02/03/2026"), ("b", "P001", "1,125", "Poor.", "02/03/2026")]
    frame(*rows, ("c", "P001", "0", "Unrated.", "02/03/2026")).to_csv(tmp_path / "new.csv", index=False)  # in UTF-8
    assert update(folder, tmp_path / "new.csv").added == 2
    read = [
        (one.text, one.rating, one.date) for one in mpcn.load(folder).explain("loner", "P001").at(0).evidence(ITEM)[:2]
    ]
    assert sorted(read) == [("Café.", 5, "2026-03-02"), ("Poor.", 1.125, "2026-03-02")]
    other = frame(("d", "P001", 4, "Good.", "02/03/2026")).rename(columns={"text": "comment"}).assign(summary="Nice")
    notes = " ".join(update(folder, other, date_order="mdy").notes)
    assert (
        "the column 'text', which this file lacks, so 'comment' was used" in notes and "'summary' was left out" in notes
    )
    assert mpcn.load(folder).explain("d", "P002").at(0).evidence(USER)[0].date == "2026-02-03"


def test_an_encoding_without_a_file_of_reviews_is_refused(folder):
    with pytest.raises(mpcn.MPCNError, match=r"`encoding` is for a file of reviews.*`items_encoding`"):
        update(folder, items=pd.DataFrame({"item": ["P001"], "title": ["Amp"]}), encoding="cp1252")


def test_guests_stay_anonymous_in_an_update_and_are_added_once(tmp_path):
    guests = frame(*(("0", f"P00{at % 3 + 1}", 1 + at % 5, f"Guest {at}.", "2024-01-01") for at in range(12)))
    folder = trained_on(export := pd.concat([reviews(), guests]), tmp_path / "model")
    assert not update(folder, export[::-1]).summary
    copied = frame(*(("0", item, 4, LONG, "2026-01-01") for item in ("P001", "P002")))
    assert [update(folder, rows).added for rows in (copied[:1], copied[1:], copied)] == [1, 0, 0]
    users = store.load(folder).engine.corpus.id_indexes[USER].ids
    assert "0" not in users and sum(user.startswith(ANONYMOUS) for user in users) == 13


def test_an_id_that_proves_to_be_shared_is_remembered_and_doubles_no_review(folder):
    guests = frame(*(("0", f"P00{at % 3 + 1}", 4, f"Guest {at}.", "2026-01-01") for at in range(13)))
    assert [update(folder, rows).added for rows in (guests[:2], guests[:12], guests[12:])] == [2, 10, 1]


def test_nightly_updates_keep_the_notes_and_drop_the_copies_that_one_update_does(folder, tmp_path):
    days = ["2026-01-01", "2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04"]
    texts = ["Good game"] * 3 + [LONG] * 2
    rows = frame(*(("new", f"P00{at + 1}", 4, texts[at], days[at]) for at in range(5)))
    update(folder, rows, out=tmp_path / "once")
    for at in range(5):
        update(folder, rows[at : at + 1])
    for model in (folder, tmp_path / "once"):
        assert set(mpcn.load(model).catalogue.reviewed("new")) == {"P001", "P003", "P004"}


@pytest.mark.parametrize(("known", "given"), [("100", "100.0"), ("100.0", "100")])
def test_an_update_matches_a_whole_number_in_either_spelling(folder, known, given):
    def rows(id_, item):
        return frame((id_, item, 4, f"On {item}.", "2026-01-01"), ("other", id_, 4, "Fine.", "2026-01-01"))

    update(folder, rows(known, "P001"))
    done = update(folder, rows(given, "P002"), titles=pd.DataFrame({"item": [given], "title": ["Amp"]}))
    assert (done.added, done.new_users, done.new_items) == (1, 0, 0)
    assert mpcn.load(folder).catalogue.name(ITEM, known) == "Amp"
    assert update(folder, remove_users=given).removed_reviews == 2


def test_an_update_warns_of_its_ids_but_not_of_its_size(folder):
    (note,) = update(folder, frame(("7.65E+16", "P001", 4, "Good.", "2026-01-01"))).notes
    assert "rounded by a spreadsheet" in note


@pytest.mark.parametrize("listed", [{"city": ["Oslo"]}, {"title": ["Cable"]}])
@pytest.mark.parametrize("column", ["title", "label"])
def test_a_chosen_title_column_is_read_beside_a_catalogue(folder, column, listed):
    rows = frame(("new", "N1", 4, "Good.", "2026-01-01")).assign(**{column: "Amp"})
    update(folder, rows, title_col=column, items=pd.DataFrame({"item": ["P001"]} | listed))
    assert mpcn.load(folder).catalogue.name(ITEM, "N1") == "Amp"


def test_an_update_of_removed_users_only_changes_nothing(folder, today):
    trained = store.load(folder)
    target = UpdateTarget(trained.data.columns, trained.data.reading, (1, 5), (), ())
    skipped = read_reviews(today, ReadOptions(), target, skip_users=lambda ids: np.ones(len(ids), bool))
    after, counts, notes = add(trained, skipped)
    assert after is trained and (counts, notes) == ({}, ["Left out: 3 rows (user was removed from this model)."])


def test_an_older_report_loses_its_quoted_cells(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    del manifest["removed"]
    manifest["data"]["dropped_examples"] = {"no user": [{"row": 7, "value": "ann@shop.example"}]}
    manifest["data"]["warnings"] = ["Some rows could not be read (no user: 1 (row 7: 'ann@shop.example')).", "Kept."]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    data = mpcn.load(folder).data
    assert (data.dropped_examples, data.warnings) == ({"no user": [7]}, ["Kept."])


def test_a_date_in_the_future_is_not_believed_and_can_be_corrected(folder):
    def stored():
        (review,) = mpcn.load(folder).explain("new", "P002").at(0).evidence(USER)
        return review.text, review.date

    assert "future" in update(folder, frame(("new", "P001", 4, "Good.", "2962-01-01"))).notes[0]
    assert stored() == ("Good.", None) and mpcn.load(folder).today < "2026"
    assert update(folder, frame(("new", "P001", 4, "Good.", "2026-01-01"))).replaced == 1
    assert stored() == ("Good.", "2026-01-01")


@pytest.mark.parametrize(("rating", "message"), [("yes", "not numbers"), ("4/10", "out of 10"), ("5%", "out of 100")])
def test_a_rating_on_another_scale_is_refused(folder, rating, message):
    with pytest.raises(mpcn.MPCNError, match=message):
        update(folder, frame(("new", "P001", rating, "Good.", "2026-01-01")))


def test_a_file_with_only_a_header_is_no_news(folder, tmp_path):
    before = contents(folder)
    (tmp_path / "night.csv").write_text("user,item,rating,text,time\n")
    assert (
        update(folder, tmp_path / "night.csv").lines == ["No review was new or changed."] and contents(folder) == before
    )
    (tmp_path / "night.csv").write_text("ann,P001,5,A review without a header\n")
    with pytest.raises(mpcn.MPCNError, match="no header"):
        update(folder, tmp_path / "night.csv")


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


def test_an_update_in_place_writes_nothing_beside_its_folder(folder, today, monkeypatch):
    def mounted(path, *more, **options):
        if Path(path).parent == folder.parent and Path(path) != folder:
            raise PermissionError(13, "Permission denied")
        return opening(path, *more, **options)

    opening = os.open
    monkeypatch.setattr(os, "open", mounted)
    assert update(folder, today).added == 3
    with sole_writer(folder), ThreadPoolExecutor() as pool:
        monkeypatch.setattr(store, "SECONDS_TO_WAIT", 0)
        assert "Another process" in str(pool.submit(update, folder, today).exception())


def test_the_first_new_review_makes_an_experiments_held_out_reviews_evidence(experiment, today, tmp_path):
    experiment.save(tmp_path)
    assert update(tmp_path, today).released == experiment.data.rows_kept - experiment.data.split.sizes["train"]
    assert "uses every review" in mpcn.load(tmp_path).kind
