"""Finding a user or an item by what is typed."""

import pandas as pd
import pytest

import mpcn
from mpcn.data import ITEM
from mpcn.data.corpus import IdIndex
from tests.samples import SMALL, reviews

TITLES = [
    "Superman (1978)",
    "Upgrade (2018)",
    "Knocked Up (2007)",
    "Up in the Air (2009)",
    "Up (2009)",
    "Amélie (2001)",
    "The Matrix (1999)",
    "The Matrix Reloaded (2003)",
    "Ocean's Eleven (2001)",
    "Spider-Man (2002)",
    "千と千尋の神隠し",
]


@pytest.fixture(scope="module")
def catalogue():
    items = pd.DataFrame({"item": [f"film{number}" for number in range(len(TITLES))], "title": TITLES})
    return mpcn.train(
        reviews(), items=items.assign(description="A film."), progress=False, **SMALL | {"epochs": 1}
    ).catalogue


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Up", [4, 3, 2, 1, 0]),
        ("amelie", [5]),
        ("AMÉLIE", [5]),
        ("matrix 2003", [7]),
        ("2003 matr", [7]),
        ("oceans", [8]),
        ("spider man", [9]),
        ("千尋", [10]),
        ("film1", [1, 10]),
        ("(", []),
        ("\ud83d", []),  # half an emoji
        ("matrix 2001", []),
    ],
)
def test_the_best_match_comes_first(catalogue, query, expected):
    assert [catalogue.name(ITEM, id_) for id_ in catalogue.search(ITEM, query, 8)] == [
        TITLES[place] for place in expected
    ]


def test_the_limit_keeps_the_best(catalogue):
    assert [catalogue.name(ITEM, id_) for id_ in catalogue.search(ITEM, "up", 1)] == ["Up (2009)"]


def test_words_may_be_typed_run_together_and_a_wrong_id_gets_the_same_answer():
    titles = ["10 Cloverfield Lane", "Skyfall (2012)", "Spider-Man", "X-Men", "WALL·E", "Iron Man", "Mad Max Meets"]
    index = IdIndex.of(titles, {})
    for typed, title in {"spiderman": "Spider-Man", "xmen": "X-Men", "walle": "WALL·E", "ironman": "Iron Man"}.items():
        assert [titles[row] for row in index.search(typed)] == [title]
    assert index.advice("Skyfall") == "Did you mean 'Skyfall (2012)'?"
    assert index.advice("Casablanca") == index.examples
    assert "@" not in IdIndex.of(["ann@example.org", "bob"], {}).advice("ann")
