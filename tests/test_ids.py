"""An id means the same however it arrives."""

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn import Edit, NewReview
from mpcn.cli import main
from tests.samples import SMALL, reviews


@pytest.fixture(scope="module")
def numbered():
    frame = reviews()
    frame = frame.assign(user=pd.factorize(frame.user)[0], item=pd.factorize(frame.item)[0])
    return mpcn.train(frame, progress=False, **SMALL | {"epochs": 1})


@pytest.mark.filterwarnings("error:.*not in this model")
@pytest.mark.parametrize("spell", [float, np.float32, np.int64, " {} ".format, "{}\u200b".format])
def test_every_call_finds_an_id_that_a_file_would(numbered, spell):
    user, item, plain = spell(7), spell(3), numbered.explain("7", "3")
    assert numbered.predict(user, item) == numbered.predict([user], [item])[0] == pytest.approx(plain.rating)
    assert numbered.predict(pd.DataFrame({"user": [user], "item": [item]}))[0] == pytest.approx(plain.rating)
    assert numbered.explain(user, item).to_json() == plain.to_json()
    assert numbered.recommend(user, 2) == numbered.recommend("7", 2)
    other = int(plain.at(0).evidence(0)[0].item)
    assert len(numbered.explain(user, item, edits=[Edit(user, spell(other), remove=True)]).at(0).evidence(1)) > 0
    found = numbered.recommend(None, 99, reviews=[NewReview("Fine.", 3, other=spell(0))])
    assert set(numbered.items) - {one.item for one in found} == {"0"}
    with pytest.raises(mpcn.MPCNError, match="own review"):
        numbered.explain(user, "3", edits=[NewReview("Mine.", 3, other=item)])


def test_the_terminal_prints_the_caveats_that_the_json_holds(demo, capsys):
    assert main(["explain", "demo", "--user", " young_lynx", "--item", "P049"]) == 0
    printed, caveats = capsys.readouterr().out, demo.explain("young_lynx", "P049").caveats
    assert len(caveats) > 1 and all(caveat in printed for caveat in caveats)


@pytest.mark.parametrize("strict", [True, False])
def test_a_table_of_ids_is_read_by_its_id_column(numbered, strict):
    def listed(among):
        return {one.item for one in numbered.recommend(None, among=among, by="rating", strict=strict)}

    stock = pd.DataFrame({"price": [4, 5], "product_id": [1, 2]})
    for among in (stock, stock.set_index("product_id"), pd.DataFrame([1, 2]), stock["product_id"]):
        assert listed(among) == {"1", "2"}
    assert listed(1) == {"1"}
    users = pd.DataFrame({"user": [7], "age": [3]})
    assert set(numbered.recommend_all(users, strict=strict, progress=False)["user"]) == {"7"}
    for among in (pd.DataFrame({"a": [1], "b": [2]}), stock.to_numpy()):
        with pytest.raises(mpcn.MPCNError, match=r"`among`.*item ids"):
            listed(among)


def test_an_id_that_can_run_nothing_goes_out_exactly_and_any_other_is_guarded(tmp_path, capsys):
    frame = reviews()
    harmless = ["-abcDEF12_x", "+4915112345", "@bob", "-Zoë.1"]
    users = dict(zip(frame.user.unique(), [*harmless, "=1+1"], strict=False))
    frame = frame.assign(user=frame.user.replace(users), item="-" + frame.item)
    model = mpcn.train(frame, out=tmp_path / "model", progress=False, **SMALL | {"epochs": 1})
    pairs, out = str(tmp_path / "pairs.csv"), str(tmp_path / "out.csv")
    pd.DataFrame({"user": list(users.values()), "item": "-P001"}).to_csv(pairs, index=False)
    for command, *more in (["recommend", "--all", "--details"], ["predict", pairs], ["probe"]):
        assert main([command, str(tmp_path / "model"), *more, "--out", out]) == 0
        written = pd.read_csv(out, dtype=str)
        assert {*harmless, "'=1+1"} <= set(written["user"])
        for column in {"item", "because_item", "user_pick_1"} & set(written):
            assert set(written[column].dropna()) <= set(model.items)
        assert capsys.readouterr().err.count("such as '=1+1', could run as a formula") == 1
    assert "about,user,@bob," in model.explain("@bob", "-P001").to_csv()
