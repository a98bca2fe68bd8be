"""What the pages' scripts may ask of the server."""

import json
from threading import BoundedSemaphore

import pytest

import mpcn
from mpcn.store import library
from mpcn.ui import routes, selection
from tests.samples import SMALL, answered, asked, reviews


def test_a_scene_is_the_run_that_its_link_names(demo, pair):
    found = asked("scene", model="demo", **pair, t=3, draw=2, force="2-3-1")
    assert found["scene"]["score"] == demo.explain(**pair, temperature=3, draw=2, force={1: (2, 0)}).rating
    assert f"own predicted rating is {demo.predict(**pair):.2f}" in found["scene"]["context"]["standing"]


@pytest.mark.parametrize(
    "given",
    [
        {"pointer": "0", "force": "1-2", "t": "nan", "draw": "-1", "order": "size", "shade": "a-b", "output": "mixed"},
        {"pointer": "x", "force": "9-1-1", "t": "1e99", "draw": "9" * 30, "shade": "attention-" * 5, "unknown": "1"},
    ],
)
def test_keys_that_do_not_apply_are_left_out(demo, pair, given):
    found = asked("scene", model="demo", **pair, **given)
    assert found["link"] == {"model": "demo", **pair} and found["scene"]["score"] == demo.explain(**pair).rating


@pytest.mark.parametrize(
    ("question", "link", "status", "message"),
    [
        ("scene", {"model": "../assets/demo"}, 400, "no model called"),
        ("scene", {"user": "nobody"}, 400, "no user with the id"),
        ("scene", {"user": "x" * 9000}, 414, "too long"),
        ("file", {"name": "../manifest.json"}, 400, "no such file"),
    ],
)
def test_a_bad_question_gets_a_message(question, link, status, message):
    answer = answered(question, **link)
    assert answer.status_code == status and message in json.loads(answer.body)["fault"]


def test_files_cannot_crowd_out_scenes_and_a_failure_gives_its_turn_back(monkeypatch):
    monkeypatch.setattr(routes, "_FILE_TURNS", turns := BoundedSemaphore(1))
    assert [answered("file", name="none").status_code for _ in range(2)] == [400, 400]
    with turns:
        assert answered("file", name="explanation.json").status_code == 429
        assert answered("scene").status_code == 200


def test_a_read_only_server_gives_out_no_address(tmp_path, monkeypatch):
    frame = reviews().assign(user=lambda rows: rows["user"] + "@example.org")
    model = mpcn.train(frame, out=tmp_path / "shop", progress=False, interest=False, **SMALL | {"epochs": 1})
    monkeypatch.setenv(library.MODELS_VARIABLE, json.dumps([str(tmp_path / "shop")]))
    monkeypatch.setenv(library.READ_ONLY_VARIABLE, "1")
    monkeypatch.setattr(selection, "_open", {})
    questions = [("search", {}), ("examples", {}), ("scene", {"random": 1, "whole": ""})]
    questions += [("file", {"name": f"explanation.{suffix}"}) for suffix in ("json", "csv")]
    for question, link in questions:
        answer = answered(question, model="shop", **link)
        assert answer.status_code == 200 and b"example.org" not in answer.body, question
    assert not asked("search", model="shop", query="example")["found"]

    code = asked("search", model="shop")["found"][3][0]
    found = asked("scene", model="shop", user=code, item="P001")["scene"]
    assert found["score"] == model.explain(model.users[3], "P001").rating

    # A customer's address gets the same answers as a stranger's.
    for address in (model.users[3], model.users[3].upper(), "stranger@example.org"):
        assert not asked("search", model="shop", query=address)["found"]
        assert answered("scene", model="shop", user=address, item="P001").status_code == 400


def test_a_random_pair_is_never_the_one_on_screen(awkward):
    user = awkward.catalogue.opening.user
    assert user not in {awkward.catalogue.random_pair(user).user for _ in range(400)}
