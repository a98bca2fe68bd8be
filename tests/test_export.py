"""In every export, users' text stays text."""

import csv
import io
import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from markupsafe import Markup

from mpcn.explain import scene, waterfall
from mpcn.store.table import to_csv
from mpcn.view import maps
from mpcn.view.waterfall import waterfall as waterfall_figure
from tests.samples import AWKWARD, MARKUP


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.parametrize("name", AWKWARD)
def test_every_figure_is_sound_svg_and_the_prose_is_the_typed_text(awkward, name):
    explanation = awkward.explain(MARKUP, f"{name}-item")
    figures = [
        maps.affinity_map(scene.scene(explanation.at(0), ""), 0),
        maps.effect_map(scene.scene(explanation.at(0), "", scene.Detail(effects=True)), 0),
        waterfall_figure(waterfall.steps_of(explanation.at(0))),
        waterfall_figure(waterfall.opened(explanation.contributions[-3].parts, (1, 5), "Stars")),
        maps.word_map(explanation.pointers[0]),
    ]
    for figure in figures:
        drawn = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(figure.file(".svg")).iter()}
        assert "text" in drawn and not drawn & {"script", "img", "image"}
    review = explanation.pointers[0].item_review
    assert "".join(word.space + word.text for word in review.words) + review.unread == review.text
    assert bool(review.unread) == (name == "long")


def test_a_figure_is_a_png_too(demo):
    explanation = demo.explain(demo.users[0], demo.items[0])
    assert maps.affinity_map(scene.scene(explanation.at(0), ""), 0).file(".png").startswith(b"\x89PNG")


def test_the_page_has_only_its_own_script_and_fetches_nothing(awkward):
    explanation = awkward.explain(MARKUP, "markup-item")
    page = explanation.to_html()
    found = tags(page)
    assert [tag for tag, _ in found].count("script") == 1
    assert not [attributes for _, attributes in found if "onerror" in attributes or "href" in attributes]
    assert all(attributes["src"].startswith("data:") for _, attributes in found if "src" in attributes)
    assert "&lt;script&gt;" in page
    assert dict(tags(explanation._repr_html_()))["iframe"]["srcdoc"][:2000] == page[:2000]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@sum", "\t=1", " =1", "\r=1"])
def test_a_formula_is_defused(text):
    assert list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"id": [text], "n": [-1.5]})))))[1] == ["'" + text, "-1.5"]


@pytest.mark.parametrize("text", ["007", "-7", "NA", 'a,"b"\nc', "x\r=1", "é"])
def test_other_text_comes_back_unchanged(text):
    assert list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"id": [text], "n": [1]})))))[1] == [text, "1"]


def test_csv_and_json_hold_the_explanations_numbers(awkward):
    explanation = awkward.explain(MARKUP, "formula-item")
    rows = list(csv.DictReader(io.StringIO(explanation.to_csv())))
    assert sum(float(row["value"]) for row in rows if row["table"] == "contribution") == pytest.approx(
        explanation.rating, abs=1e-4
    )
    assert not [row for row in rows if row["row"].startswith(tuple("=+@")) or row["column"].startswith(tuple("=+@"))]
    assert (
        json.loads(explanation.to_json())["pointers"][0]["item_review"]["text"]
        == explanation.pointers[0].item_review.text
    )


def test_an_export_carries_the_models_caveats(paper):
    caveats = paper.explain(paper.users[0], paper.items[0], force={0: (0, 0)}).to_dict()["caveats"]
    assert caveats[0] == paper.evaluate()["verdict"]["headline"]
    assert "generated" in caveats[1] and "what-if" in caveats[2]


def test_small_effects_are_drawn_small(awkward):
    explanation = awkward.explain(MARKUP, "P001")
    explanation.at(0).effect_map = lambda _: explanation.affinity * 0 + explanation.rating + 0.001
    figure = maps.effect_map(scene.scene(explanation.at(0), "", scene.Detail(effects=True)), 0)
    assert figure.chart.to_dict()["layer"][0]["encoding"]["fill"]["scale"]["domain"] == [-0.25, 0, 0.25]


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_a_forced_export_says_what_it_is(demo, pair, output, tmp_path):
    plain, forced = demo.explain(**pair), demo.explain(**pair, force={1: (4, 2)}, output=output)
    rows = {tuple(row[:3]): row[3] for row in csv.reader(io.StringIO(forced.to_csv()))}
    assert rows.keys() >= {
        ("about", "user", pair["user"]),
        ("about", "model", "demo"),
        ("forced", f"{output}, pointer 2", "row 5, column 3"),
    }
    assert (
        float(rows[output, "original", ""])
        == forced.to_dict()["original"][output]
        == pytest.approx(plain.outputs[output].score)
    )
    assert all(one.score == plain.outputs[name].score for name, one in forced.outputs.items() if name != output)
    forced.save_figure("waterfall", tmp_path / "figure.svg")
    assert f"{pair['user']} and {plain.scenario.name(1)}, model demo (what-if)" in (tmp_path / "figure.svg").read_text()


@pytest.mark.parametrize(("name", "prefix"), [("rating", ""), ("interest", "interest_")])
def test_the_csv_holds_every_part_and_every_cell(demo, pair, name, prefix):
    explanation = demo.explain(**pair)
    tables, output = pd.read_csv(io.StringIO(explanation.to_csv())).groupby("table"), explanation.outputs[name]
    expected = {
        "contribution": [row.value for row in output.contributions],
        "contribution_part": [part.value for row in output.contributions for part in row.parts],
        "affinity": output.affinity.ravel().tolist(),
    }
    for table, values in expected.items():
        assert tables.get_group(prefix + table)["value"].tolist() == pytest.approx(values)


def test_a_notebook_shows_the_answer_even_without_its_frame(awkward):
    explanation = awkward.explain(MARKUP, "markup-item")
    outside = explanation._repr_html_().partition("<iframe")[0]
    shown = Markup(outside).striptags()
    assert "<script" not in outside and "<img" not in outside
    assert all(text in shown for text in (f"{explanation.rating:.2f}", explanation.reason, MARKUP))
