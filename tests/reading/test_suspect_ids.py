"""Ids that another program has damaged stay as they are, with a warning."""

import pandas as pd
import pytest

from mpcn.reading import read_reviews


def read(users):
    reviews = read_reviews(pd.DataFrame({"user": users, "item": list("abc"), "rating": [1, 2, 3], "text": list("xyz")}))
    assert reviews.table["user"].tolist() == users
    return [warning for warning in reviews.report["warnings"] if "user id" in warning]


@pytest.mark.parametrize("code", ["#N/A", "#DIV/0!", "n/a", "nan", "[deleted]"])
def test_a_code_for_a_missing_id_is_named_with_its_count(code):
    (warning,) = read([code, code, "ann"])
    assert f"{code!r}, on 2 reviews" in warning


def test_ids_saved_as_decimals_are_named():
    (warning,) = read(["7.0", "8.0", "9.0"])
    assert "'7.0'" in warning


@pytest.mark.parametrize("users", [["NA", "nancy", "nonesuch"], ["1.0", "1.1", "1.2"], ["7", "8", "9"]])
def test_ordinary_ids_get_no_warning(users):
    assert not read(users)
