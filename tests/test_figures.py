"""Each figure of an explanation as a file."""

import pytest

from mpcn import MPCNError
from mpcn.cli import main
from mpcn.export.figures import FIGURES


def test_every_figure_saves_and_shows_its_own_numbers(demo, pair, tmp_path):
    explanation = demo.explain(**pair)
    for name in (*FIGURES, *(f"interest-{name}" for name in FIGURES)):
        explanation.save_figure(name, tmp_path / f"{name}.svg", pointer=1)
        assert (tmp_path / f"{name}.svg").read_text().startswith("<svg")
    assert f">{explanation.rating:.2f}<" in (tmp_path / "waterfall.svg").read_text()
    assert (
        f">{explanation.interest.about.written(explanation.interest.score)}<"
        in (tmp_path / "interest-waterfall.svg").read_text()
    )


@pytest.mark.parametrize(("name", "start"), [("a.PDF", b"%PDF"), ("a.png", b"\x89PNG")])
def test_the_suffix_chooses_the_format(pair, tmp_path, name, start):
    ids = ["--user", pair["user"], "--item", pair["item"]]
    assert main(["explain", "demo", *ids, "--figure", "affinity", "--out", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("name", "file", "pointer", "message"),
    [
        ("waterfall", "a.jpg", 0, ".svg, .png or .pdf"),
        ("pie", "a.svg", 0, "The figures are"),
        ("words", "a.svg", 9, "no such pointer"),
        ("interest-affinity", "a.svg", 0, "Save the waterfall instead"),
    ],
)
def test_a_figure_that_cannot_be_drawn_leaves_the_old_file(awkward, tmp_path, name, file, pointer, message):
    (tmp_path / file).write_text("kept")
    with pytest.raises(MPCNError, match=message):
        awkward.explain("loner", "P001").save_figure(name, tmp_path / file, pointer)
    assert (tmp_path / file).read_text() == "kept"
