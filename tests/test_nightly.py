"""A shop's nightly updates, each on a copy of one small model."""

import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from streamlit.testing.v1 import AppTest

import mpcn
from mpcn import MPCNError
from mpcn.errors import MPCNWarning
from mpcn.reading.scales import off_scale
from mpcn.store import folder as store
from mpcn.ui import groups
from tests.reading.samples import LONG
from tests.samples import ROOT, SMALL
from tests.test_privacy import everything
from tests.updating.samples import frame, update

CASES = ROOT / "tests" / "reading" / "cases" / "nightly"
TINY = SMALL | {"epochs": 1, "progress": False}
ALICE = "Alice@Example.org"


def reviews():
    """With an address for an id, a guest who signs every review, and another shared id."""
    signed = [("guest", f"i{at % 3}", 4, f"Zzyzx zzyzx, visit {at}.", f"2024-08-{at + 1:02}") for at in range(20)]
    deleted = ("[deleted]", "i1", 3, "The handle is fine.", "2023-01-01")
    rows = pd.concat([pd.read_csv(CASES / "reviews.csv"), frame(*signed, deleted)])
    return rows.replace({"user": {"u0": ALICE}}).assign(summary="")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nightly") / "base"
    items = pd.read_csv(CASES / "catalogue.csv").assign(supplier="Acme", cost_of_goods_sold="7.1234")
    mpcn.train(reviews(), items=items, out=folder, **TINY)
    return folder


@pytest.fixture
def live(base, tmp_path):
    return shutil.copytree(base, tmp_path / "live")


def listed(folder, *where):
    return {one.item for one in mpcn.load(folder).recommend(None, 100, where=where, min_rating=0, strict=False)}


def stored(folder, item):
    """The text and the rating of each of its reviews."""
    corpus = mpcn.load(folder)._engine.corpus
    rows = np.flatnonzero(corpus.pairs[:, 1] == corpus.known(1, item))
    return sorted(zip(corpus.texts(rows), corpus.rating[rows], strict=True))


def test_a_user_who_was_removed_from_the_target_stays_out(base, live):
    earlier = mpcn.load(live)
    update(live, remove_users="u3")
    assert update(base, CASES / "today.csv", out=live).removed_users == 1
    assert "u3" not in mpcn.load(live).users
    with pytest.warns(MPCNWarning, match="Left out 1 user"):
        earlier.save(live)
    assert "u3" not in mpcn.load(live).users and not update(live, reviews()).added
    update(base, restore_users="u3", out=live)
    assert "u3" in mpcn.load(live).users


def test_an_unknown_id_is_blocked_and_cancels_no_removal(live):
    done = update(live, remove_users=["nobody", "u3"])
    assert done.removed_users == 1 and "no user with the id 'nobody'" in done.notes[0]
    update(live, remove_users="Late@Example.org")
    late = frame(*((user, "i1", 4, "Good.", "2024-09-01") for user in ("nobody", "late@example.ORG")))
    assert update(live, late).notes[0] == "Left out: 2 rows (user was removed from this model)."
    with pytest.raises(MPCNError, match="empty id"):
        update(live, remove_users=" ")


def test_an_address_is_one_user_in_any_letter_case(live):
    done = update(live, frame((ALICE.lower(), "new", 4, "Good.", "2024-09-01")))
    assert (done.added, done.new_users) == (1, 0) and "new" in mpcn.load(live).catalogue.reviewed(ALICE.upper())
    assert update(live, remove_users=ALICE.upper()).removed_users == 1
    assert ALICE.encode() not in everything(live) and not update(live, reviews()).added


def test_no_message_gives_an_address_as_an_example(base, live):
    model = mpcn.load(base)
    assert model.users[0] == ALICE
    for ask in (lambda: model.explain("nobody", "i1"), lambda: model.recommend_all(["nobody"], progress=False)):
        with pytest.raises(MPCNError, match="Its ids look like 'u1'") as refused:
            ask()
        assert "@" not in str(refused.value)
    update(live, remove_users=ALICE)
    (versus,) = model.comparisons(mpcn.load(live))
    assert versus.problems["missing"].count == 1 and "@" not in str(versus.problems)


def test_a_guests_signature_is_in_no_vocabulary_and_goes_with_the_guest(live):
    assert [path.name.split("-")[0] for path in live.iterdir() if b"zyz" in path.read_bytes()] == ["reviews"]
    done = update(live, remove_users="Guest")
    assert done.removed_reviews == 20 and "no user" not in " ".join(done.notes) and b"zyz" not in everything(live)
    assert ("The handle is fine.", 3) in stored(live, "i1") and not update(live, reviews()).added


def test_guests_can_be_removed_from_a_model_that_was_trained_afresh_or_saved_in_format_4(live, tmp_path):
    mpcn.train(live, out=tmp_path / "afresh", interest=False, progress=False)
    assert update(tmp_path / "afresh", remove_users="guest").removed_reviews == 20
    as_format_4(live, "users", lambda table: table.drop_columns("shared_id"))
    assert update(live, remove_users="guest").removed_reviews == 21  # It cannot tell one shared id from another.


def test_a_guests_corrected_review_replaces_the_old_one(live):
    assert update(live, CASES / "guest-1.csv").added == 2
    done = update(live, CASES / "guest-2.csv")
    assert (done.added, done.replaced, done.new_users) == (0, 2, 0)
    assert [rating for text, rating in stored(live, "i1") if "long guest" in text] == [1]
    assert not update(live, CASES / "guest-2.csv").summary
    assert update(live, remove_users="guest").removed_reviews == 21


def test_a_guests_review_is_known_again_by_its_text_or_its_moment(live):
    def guest(item, rating, text, time="2024-09-01"):
        return "guest", item, rating, text, time

    first = [guest("resent", 4, LONG), guest("edited", 4, "Good", "2024-09-01 10:17:23"), guest("note", 4, "Good")]
    first += [guest("typo", 4, f"Top. {LONG} Realy."), guest("other", 4, "Good"), guest("blank", 4, "")]
    update(live, frame(*first))
    again = [guest("resent", 4, LONG, "2024-09-02"), guest("edited", 2, "Broke", "2024-09-01 10:17:23")]
    again += [guest("note", 2, "Good"), guest("typo", 4, f"Top. {LONG} Really.")]
    strangers = [guest("other", 4, "Good", "2024-09-02"), guest("other", 2, "Poor"), guest("blank", 2, "")]
    done = update(live, frame(*again, *strangers))
    assert (done.added, done.replaced) == (3, 3)
    assert [len(stored(live, item)) for item in ("resent", "edited", "note", "typo", "other")] == [1, 1, 1, 1, 3]


def test_an_update_that_marks_a_review_takes_it_out(live):
    rows = [("spammer", "junk", 5, "Buy zorks!", "2024-09-01"), ("guest", "i1", 5, "Buy zorks!", "2024-09-01")]
    spam = frame(*rows, ("u5", "other", 5, "Buy zorks now!", "2024-09-01"))
    update(live, spam)
    assert update(live, spam[:2].assign(status="spam")).summary == "took out 2 withdrawn reviews"
    bare = spam[2:].assign(rating=None, text="", time=None, deleted=True)
    assert update(live, bare).withdrawn_reviews == 1
    assert b"zork" not in everything(live) and not {"junk", "other"} & set(mpcn.load(live).items)
    assert not update(live, spam.assign(status="spam")).summary
    assert update(live, spam.assign(status="approved")).added == 3


def test_a_rejected_second_review_or_duplicate_leaves_the_first(live):
    first = reviews()[:1]
    assert not update(live, first.assign(text="Another.", time="2024-09-01", status="rejected")).summary
    duplicate = first.assign(time="2024-09-01", status="deleted")
    assert not update(live, pd.concat([first.assign(status="approved"), duplicate])).summary


def test_one_variant_of_a_stored_catalogue_must_meet_every_condition(live):
    update(live, items=CASES / "catalogue-variants.csv")
    assert listed(live, "size=S", "stock=in") == listed(live, "price>=40", "price<=60") == set()
    assert len(listed(live, "stock!=out")) == 60


def test_a_whole_feed_replaces_a_row_whole(live):
    update(live, items=CASES / "feed-day1.jsonl", catalogue_is="whole")
    assert "i3" in listed(live, "sale=yes")
    update(live, items=CASES / "feed-day2.jsonl", catalogue_is="whole")
    assert not listed(live, "sale=yes") and not listed(live, "supplier=Acme") and len(listed(live)) == 60
    assert not update(live, items=CASES / "feed-day2.jsonl", catalogue_is="whole").summary


def test_a_row_without_a_description_waits_for_its_first_review(live):
    row = pd.DataFrame({"id": ["peg"], "title": ["A peg"], "price": [1]})
    update(live, items=row, catalogue_is="partial")
    assert "peg" not in mpcn.load(live).items
    mpcn.train(live, out=live, progress=False)
    update(live, frame(("u1", "peg", 5, "Holds.", "2024-09-01")))
    assert listed(live, "price=1") == {"peg"} and mpcn.load(live).catalogue.name(1, "peg") == "A peg"


def test_the_count_that_a_feed_lacks_is_withdrawn_and_a_withdrawal_outlives_the_reviewer(live):
    update(live, frame(*(("last", item, 5, f"On {item}.", "2024-09-01") for item in ("x", "y"))))
    feed = pd.read_csv(CASES / "catalogue.csv")[2:]
    with pytest.raises(MPCNError, match="lacks 4 items"):
        update(live, items=feed)
    done = update(live, items=feed, catalogue_is="whole")
    assert done.withdrawn_items == 4 and "it lacks 4 items" in done.notes[0]
    update(live, remove_users="last")
    assert "x" not in mpcn.load(live).items
    update(live, frame(("u1", "x", 5, "Late.", "2024-09-02")))
    assert "x" in mpcn.load(live).items and len(listed(live)) == 58


def test_a_title_column_of_item_names_is_not_joined_to_the_review(live):
    for item, title in (("i59", "Thing 59"), ("new", "A new thing"), ("i58", "Five stars")):
        update(live, frame(("late", item, 5, f"On {item}.", "2024-09-01")).assign(title=title))
    texts = [text for item in ("i59", "new", "i58") for text, _ in stored(live, item) if "On " in text]
    assert texts == ["On i59.", "On new.", "Five stars\nOn i58."]


def test_a_held_out_or_later_rating_widens_the_scale(tmp_path):
    options = TINY | {"interest": False, "split": "time"}
    experiment = mpcn.train(CASES / "one-star-held-out.csv", out=tmp_path / "model", **options)
    assert experiment.scale == (2, 5)
    done = update(tmp_path / "model", CASES / "one-star-today.csv")
    model = mpcn.load(tmp_path / "model")
    assert done.added == 2 and done.notes == ("The model's scale is now 1 to 5.",)
    assert model.scale == (1, 5) == tuple(model.network.scale.tolist())
    assert mpcn.train(experiment, final=True, progress=False).scale == (1, 5)


@pytest.mark.parametrize(
    ("earlier", "ratings", "is_refused"),
    [
        ([2, 4], [1, 5], False),
        ([1, 4.5], [0.5], False),
        ([3, 9], [1, 10], False),
        ([40, 95], [5, 100], False),
        ([-1, 2], [-2], False),
        ([1, 5], [0], True),
        ([1, 5], [0.5], True),
        ([2, 5], [6], True),
        ([0, 1], [4], True),
        ([1, 3], [5], True),
        ([40, 95], [3, 4, 5], True),
    ],
)
def test_only_a_change_of_scale_is_refused(earlier, ratings, is_refused):
    assert off_scale(np.array(ratings), tuple(earlier), np.array(earlier)).any() == is_refused


def test_training_afresh_keeps_final_unless_an_experiment_is_asked_for():
    rows = pd.read_csv(CASES / "reviews.csv")[:200]
    final = mpcn.train(rows, recipe="paper", final=True, **TINY)
    assert mpcn.train(final, progress=False).changes.final
    experiment = mpcn.train(final, split="random", progress=False)
    assert not experiment.changes.final and not mpcn.train(experiment, progress=False).changes.final


def as_format_4(folder, role, change):
    """Rewrite one table of a folder as that format had it."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    path = folder / manifest["files"][role]["name"]
    table = change(pa.ipc.open_file(pa.py_buffer(path.read_bytes())).read_all())
    path.unlink()
    store._arrow(table)(path)
    manifest["files"][role] |= {"bytes": path.stat().st_size, "sha256": store.digest_of(path)}
    (folder / "manifest.json").write_text(json.dumps(manifest | {"format_version": 4}))


def test_costs_are_not_stored_and_those_of_an_older_model_go_with_its_drafts(base, tmp_path):
    def with_costs_and_a_draft(table):
        status = ["draft" if id_ == "i7" else "active" for id_ in table["id"].to_pylist()]
        table = table.append_column("column:Status", pa.array(status))
        return table.append_column("column:Cost per item", pa.array(["7.1234\n8.2"] * len(table)))

    assert b"7.1234" not in everything(base)
    old = shutil.copytree(ROOT / "tests" / "format_4" / "catalogue", tmp_path / "old")
    as_format_4(old, "items", with_costs_and_a_draft)
    model = mpcn.load(old)
    assert "Cost per item" not in model.catalogue.columns and listed(old) == set(model.items) - {"i5", "i7"}
    assert b"7.1234" in everything(old)
    assert not update(old, remove_users="u3").summary  # Even an update that changes nothing saves it anew.
    assert b"7.1234" not in everything(old)


def test_a_feed_gives_a_pooled_catalogue_its_variants(tmp_path):
    old = shutil.copytree(ROOT / "tests" / "format_4" / "catalogue", tmp_path / "old")
    assert listed(old, "size=S", "stock=in")
    update(old, items=CASES / "catalogue-variants.csv", catalogue_is="partial")
    assert not listed(old, "size=S", "stock=in") and len(listed(old, "size=L", "stock=in")) == 60


def test_a_read_only_server_offers_only_a_shop_windows_filters(base, monkeypatch):
    def page():
        import streamlit as st

        from mpcn.errors import MPCNError
        from mpcn.ui import address, filters, selection

        address.arrive()
        filters.pickers(selection.current().model)
        try:
            st.session_state.asked = filters.where(selection.current().model)
        except MPCNError as error:
            st.session_state.asked = str(error)

    def visit(*where):
        app = AppTest.from_function(page, default_timeout=120)
        app.query_params["where"] = list(where)
        return app.run().selectbox("where_column").options, app.session_state.asked

    monkeypatch.setenv("MPCN_MODELS", json.dumps([str(base)]))
    assert visit("supplier=Acme") == (["price", "tags", "supplier"], ["supplier=Acme"])
    monkeypatch.setenv("MPCN_READ_ONLY", "1")
    assert visit("price<9") == (["price", "tags"], ["price<9"])
    for where in (["SUPPLIER=Acme"], ["supplier!=x", "price<9"], ["typo=x"]):
        assert visit(*where)[1] == f"This server offers no filter such as {where[0]!r}. Choose by 'price' or 'tags'."
    monkeypatch.setenv("MPCN_FILTERS", "Supplier")
    assert visit("supplier=Acme")[1] == ["supplier=Acme"]


def test_a_read_only_server_groups_by_no_hidden_column(base, monkeypatch):
    model, link = mpcn.load(base), {"group_by": "supplier", "group": "Acme"}
    assert len(groups.members(model, link))
    monkeypatch.setenv("MPCN_READ_ONLY", "1")
    assert groups.members(model, link) is None
