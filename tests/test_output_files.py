"""What `--out` may write over, how it writes, and that we can read back whatever we write."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpcn
from mpcn.cli import main
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_ids, read_pairs
from mpcn.store.table import to_csv

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and modes")


def recommend(out, *more):
    return main(["recommend", "demo", "--user", "young_lynx", "--top", "1", "--out", str(out), *map(str, more)])


@pytest.mark.parametrize("pattern", ["manifest.json", "reviews-*", "weights-*"])
def test_no_output_replaces_a_file_of_a_model(awkward_folder, tmp_path, capsys, pattern):
    target = next(shutil.copytree(awkward_folder, tmp_path / "model").glob(pattern))
    assert recommend(target) == 1 and "part of a model" in capsys.readouterr().err
    with pytest.raises(mpcn.MPCNError, match="part of a model"):
        mpcn.load("demo").split(target)
    assert mpcn.load(tmp_path / "model").users


def test_no_output_replaces_an_input(tmp_path, capsys):
    (among := tmp_path / "study.csv").write_text("P001")
    os.link(among, tmp_path / "other name")
    assert (
        recommend(tmp_path / "other name", "--among", among) == main(["study", str(among), "--out", str(tmp_path)]) == 1
    )
    assert capsys.readouterr().err.count("one of the input files") == 2 and among.read_text() == "P001"


@posix
def test_a_link_and_a_pipe_are_written_through_and_a_mode_stays(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    assert recommend(link) == 0 and link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool:
        heard = pool.submit(pipe.read_bytes)
        assert recommend(pipe) == 0 and heard.result() == real.read_bytes() != b"" and pipe.is_fifo()


def test_the_next_run_removes_what_a_killed_one_left(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as dead:
        pass
    (tmp_path / f".out.csv.{dead.pid}.0123abcd.partial").touch()
    assert recommend(tmp_path / "out.csv") == 0 and list(tmp_path.iterdir()) == [tmp_path / "out.csv"]


@given(st.lists(st.text("-+@='a7", min_size=1, max_size=4), min_size=1, max_size=4))
@pytest.mark.filterwarnings("ignore:Some ids")
def test_every_id_that_we_write_is_read_back(tmp_path_factory, ids):
    (file := tmp_path_factory.getbasetemp() / "ids.csv").write_text(to_csv(pd.DataFrame({"user": ids, "item": ids})))
    assert read_pairs(file)["item"].tolist() == read_ids(file, "user", ReadOptions()) == ids


@pytest.mark.parametrize(
    ("content", "ids"),
    [('a\n"b\nc\nd"\ne\n', ["a", '"b', "c", 'd"', "e"]), ('"a,b"\r\n"c\r\nd,e', ["a,b", '"c', "d,e"])],
)
def test_a_stray_quote_joins_no_ids(tmp_path, content, ids):
    (file := tmp_path / "ids.txt").write_text(content, newline="")
    assert read_ids(file, "user", ReadOptions()) == ids
