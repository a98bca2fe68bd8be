"""A folder of format 3, with a catalogue and an update. Never regenerate it."""

import json

import mpcn
from tests.samples import ROOT
from tests.test_release_2 import check_figures

SAVED = ROOT / "tests" / "format_3"


def test_a_format_3_folder_opens_whole_and_survives_a_save(tmp_path):
    expected = json.loads((SAVED / "catalogue.json").read_bytes())
    mpcn.load(SAVED / "catalogue").save(tmp_path / "again")
    for model in map(mpcn.load, (SAVED / "catalogue", tmp_path / "again")):
        check_figures(model, expected)
        assert model.today == expected["today"]
