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
