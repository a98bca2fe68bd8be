"""The manual's worked example, run as it is written, but with a small network."""

import re
import shlex
from functools import partial

import pandas as pd
import pytest

import mpcn
from mpcn.cli import main
from tests.samples import ROOT, SMALL, reviews


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / "real-use.md").read_text("utf-8"), re.S))


@pytest.mark.parametrize("language", ["sh", "python"])
def test_from_a_review_file_to_nightly_recommendations(language, tmp_path, monkeypatch):
    frame = reviews().replace({"user": {"loner": "alice"}})
    today = frame.sort_values("time").tail(25).assign(item=lambda rows: rows.item.replace(rows.item.iloc[0], "new"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(mpcn, "train", partial(mpcn.train, **SMALL | {"epochs": 1}))
    frame.drop(today.index).to_csv("reviews.csv", index=False)
    today.to_csv("today.csv", index=False)
    if language == "python":
        exec(blocks(language), {})
    else:
        for line in blocks(language).splitlines():
            assert main(shlex.split(line)[1:]) == 0, line
    lists, model = pd.read_csv("recommendations.csv"), mpcn.load("shop")
    assert set(lists.user) == set(frame.user) == {"alice", *model.users}
    assert lists.reason.notna().all()
    assert lists.merge(today, on=["user", "item"]).empty
    assert "new" in set(lists.item)
    assert [(one.added, one.removed_users) for one in model.changes.updates] == [(25, 0), (0, 1)]
    assert model.changes.final
