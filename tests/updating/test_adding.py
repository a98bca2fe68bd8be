"""New reviews in a trained model."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from mpcn.data import ITEM, USER
from mpcn.store import folder as store
from mpcn.store.files import sole_writer
from tests.reading.samples import LONG
from tests.samples import ROOT, awkward_reviews
from tests.updating.samples import contents, frame, update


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
    assert np.array_equal(engine.network.range_widths.calibration, awkward._engine.network.range_widths.calibration)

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


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_a_released_model_is_updated_into_a_copy_and_keeps_its_ranges(tmp_path, recipe):
    source = ROOT / "tests" / "format_1" / recipe
    before, old = contents(source), mpcn.load(source)
    update(source, frame(("new", old.items[0], 4, "Fine.", "2026-01-01")), out=tmp_path / "copy")
    model = mpcn.load(tmp_path / "copy")
    assert contents(source) == before
    assert np.allclose(model._engine.network.range_widths.calibration, old._engine.network.range_widths.calibration)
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
    assert np.array_equal(
        final._engine.network.range_widths.calibration, experiment._engine.network.range_widths.calibration
    )
    assert final.today > experiment.today
    pd.testing.assert_frame_equal(final.split(), experiment.split())
    main(["evaluate", str(awkward_folder)])
    assert "uses every review" in capsys.readouterr().out


def test_nightly_updates_keep_the_notes_and_drop_the_copies_that_one_update_does(folder, tmp_path):
    days = ["2026-01-01", "2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04"]
    texts = ["Good game"] * 3 + [LONG] * 2
    rows = frame(*(("new", f"P00{at + 1}", 4, texts[at], days[at]) for at in range(5)))
    update(folder, rows, out=tmp_path / "once")
    for at in range(5):
        update(folder, rows[at : at + 1])
    for model in (folder, tmp_path / "once"):
        assert set(mpcn.load(model).catalogue.reviewed("new")) == {"P001", "P003", "P004"}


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
