"""How an update reads its file."""

import json

import pandas as pd
import pytest

import mpcn
from mpcn.data import ITEM, USER
from mpcn.reading.options import ANONYMOUS
from mpcn.store import opening
from tests.reading.samples import LONG
from tests.samples import reviews
from tests.updating.samples import contents, frame, trained_on, update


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
    users = opening.load(folder).engine.corpus.id_indexes[USER].ids
    assert "0" not in users and sum(user.startswith(ANONYMOUS) for user in users) == 13


def test_an_id_that_proves_to_be_shared_is_remembered_and_doubles_no_review(folder):
    guests = frame(*(("0", f"P00{at % 3 + 1}", 4, f"Guest {at}.", "2026-01-01") for at in range(13)))
    assert [update(folder, rows).added for rows in (guests[:2], guests[:12], guests[12:])] == [2, 10, 1]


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


def test_a_file_with_only_a_header_is_no_news(folder, tmp_path):
    before = contents(folder)
    (tmp_path / "night.csv").write_text("user,item,rating,text,time\n")
    assert (
        update(folder, tmp_path / "night.csv").lines == ["No review was new or changed."] and contents(folder) == before
    )
    (tmp_path / "night.csv").write_text("ann,P001,5,A review without a header\n")
    with pytest.raises(mpcn.MPCNError, match="no header"):
        update(folder, tmp_path / "night.csv")
