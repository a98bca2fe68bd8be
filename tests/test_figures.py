"""Each figure of an explanation as a file."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from mpcn import MPCNError
from mpcn.cli import main
from mpcn.view.figure_names import FIGURES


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


def rectangles(explanation, name, folder, pointer):
    """Every rectangle in the figure's file, but those that only stretch its axes."""
    explanation.save_figure(name, folder / "figure.svg", pointer)
    groups = ElementTree.parse(folder / "figure.svg").iterfind(".//{*}g")
    paths = [path for group in groups if "mark-rect role-mark" in group.get("class", "") for path in group]
    found = pd.DataFrame([path.attrib for path in paths if path.get("opacity") != "0"])
    corners = found.d.str.extract("M(?P<x>[^,]+),(?P<y>[^h]+)h(?P<width>[^v]+)v(?P<height>[^h]+)h").astype(float)
    return found.join(corners)


def cells(drawn):
    """A map's cells, which alone are coloured by a scale, with their row, column and colour."""
    found = drawn[drawn.fill.str.startswith("rgb", na=False)]
    colours = [[*map(float, re.findall(r"[\d.]+", fill)), 1][:4] for fill in found.fill]
    found = found.join(pd.DataFrame(colours, found.index, ["red", "green", "blue", "alpha"]))
    places = (found[axis].rank(method="dense").astype(int) - 1 for axis in "yx")
    return found.set_index(list(places)).sort_index()


def assert_darker_means_higher(found, values):
    assert found.alpha.unstack().shape == values.shape
    shades = found.alpha.to_numpy()[np.argsort(values, None)]
    assert (np.diff(shades) > -1e-3).all() and shades[-1] - shades[0] > 0.5


def test_the_word_map_shades_each_two_words_by_their_affinity(demo, pair, tmp_path):
    explanation = demo.explain(**pair)
    found = cells(rectangles(explanation, "words", tmp_path, 1))
    assert_darker_means_higher(found, explanation.pointers[1].word_affinity)


def test_the_affinity_map_is_shaded_by_affinity_and_the_bold_bands_cross_at_the_pointer(demo, pair, tmp_path):
    explanation = demo.explain(**pair, force={1: (4, 2)})
    drawn = rectangles(explanation, "affinity", tmp_path, 1)
    found, widths = cells(drawn), drawn["stroke-width"].astype(float)
    assert_darker_means_higher(found, explanation.affinity)
    row, column = (
        found.index[found.x.between(band.x, band.x + band.width) & found.y.between(band.y, band.y + band.height)]
        for band in drawn[widths == widths.max()].itertuples()
    )
    assert row.intersection(column).tolist() == [(4, 2)]


def test_the_effect_map_is_blue_where_forcing_raises_the_rating_and_red_where_it_lowers_it(demo, pair, tmp_path):
    explanation = demo.explain(**pair)
    found = cells(rectangles(explanation, "effect", tmp_path, 1))
    changes = explanation.at(0).effect_map(1).ravel() - explanation.rating
    clear, blueness = np.abs(changes) > 0.05, found.blue - found.red
    blueness -= blueness.iloc[np.abs(changes).argmin()]  # the grey of no change is slightly blue
    assert clear.any() and np.array_equal(blueness[clear] > 0, changes[clear] > 0)
    bluest, reddest = (demo.explain(**pair, force={1: cell}).rating for cell in (blueness.idxmax(), blueness.idxmin()))
    assert bluest > reddest + 0.05


def test_the_waterfall_writes_each_contribution_beside_its_label(demo, pair, tmp_path):
    explanation = demo.explain(**pair)
    explanation.save_figure("waterfall", tmp_path / "figure.svg")
    groups = ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}g")
    values, labels = ([one.text for one in group] for group in groups if "text role-mark" in group.get("class", ""))
    expected = [*(row.value for row in explanation.contributions), explanation.rating]
    assert [float(value.replace("−", "-")) for value in values] == pytest.approx(expected, abs=0.0051)
    assert [label[:15] for label in labels[:-1]] == [row.label[:15] for row in explanation.contributions]
