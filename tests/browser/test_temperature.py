import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.actions import (
    choose,
    downloaded,
    go_to,
    open_menu,
    picks_of,
    score,
    settled,
    shows_rating,
    slider,
    view,
)
from tests.browser.test_pages import open_tab
from tests.samples import MARKUP


def shows_run(page, model, pair, output="rating", pointer=0, **run):
    expected = model.explain(**pair, output=output, **run).chosen
    expect(score(page)).to_have_text(expected.about.written(expected.score))
    expect(page.locator(".beside .result")).to_contain_text(f"T = {expected.temperature:g},")
    assert picks_of(page.locator(".chart")) == [[*place, pick] for place, pick in np.ndenumerate(expected.picks)]
    reviews = expected.pointers[pointer].reviews[: len(expected.picks)]
    expect(page.locator(".beside .text")).to_have_text([review.text for review in reviews])


def tick(page, label):
    box = page.locator(".chart").get_by_text(label, exact=True).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] - 60


@pytest.mark.parametrize(("name", "output"), [("demo", "interest"), ("demo-paper", "rating")])
def test_dragging_shows_the_models_own_runs_and_explain_agrees(visit, server, demo, paper, pair, name, output):
    model = demo if name == "demo" else paper
    page = settled(visit(server.link("temperature", model=name, **pair, output=output, draw=2)))
    shows_run(page, model, pair, output, draw=2)
    page.mouse.move(*tick(page, "0.1"))
    page.mouse.down()
    shows_run(page, model, pair, output, draw=2, temperature=0.1)
    page.mouse.move(*tick(page, "10"), steps=4)
    shows_run(page, model, pair, output, draw=2, temperature=10)
    page.mouse.up()
    slider(page).press("ArrowRight")
    page.get_by_role("button", name="Pointer 3").click()
    shows_run(page, model, pair, output, pointer=2, draw=2, temperature=12)
    assert view(page)["t"] == "12"
    shown = score(page).inner_text()
    go_to(settled(page), "Explain")
    expect(score(page)).to_have_text(shown)


def test_redrawing_moves_the_lines_while_the_shade_stays_and_the_figure_follows(visit, server, demo, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair, t=7.5, temperatures="0.25_33")))
    shade, lines = (page.locator(part).first.inner_html() for part in (".chances", ".pick-line"))
    for draw in (1, 2):
        page.get_by_role("button", name="Redraw the noise").click()
        expect(page.locator(".beside .result")).to_contain_text(f"in draw {draw}")
    shows_run(page, demo, pair, draw=2, temperature=7.5)
    assert page.locator(".chances").first.inner_html() == shade
    assert page.locator(".pick-line").first.inner_html() != lines
    saved = downloaded(page, open_menu(page, "Save").get_by_role("button", name="SVG")).decode()
    assert "draw 2 of the noise" in saved and ">0.25<" in saved and ">33<" in saved
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Back to draw 0").click()
    shows_run(page, demo, pair, temperature=7.5)


def test_a_forced_pointer_stays_forced_until_it_is_freed(visit, server, demo, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair, force="1-2-3")))
    slider(page).press("End")
    shows_run(page, demo, pair, force={0: (1, 2)}, temperature=100)
    page.get_by_role("button", name="Undo forcing").click()
    shows_run(page, demo, pair, temperature=100)


def test_all_pairs_takes_a_second_model_and_the_pair_is_there_on_return(visit, server, paper, pair):
    page = settled(visit(server.link("temperature", model="demo-paper", **pair, tab="training")))
    open_tab(page, "All pairs")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    choose(page, "Compare with", "tau 2")
    legend = page.locator(".st-key-plot_entropy_over_pairs .legendtext")
    expect(legend).to_have_text(["Demo: paper", "Demo: guided, tau 2"])
    saved = downloaded(page, page.get_by_role("button", name="SVG").first).decode()
    assert "Model Demo: paper" in saved
    assert downloaded(page, page.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")
    open_tab(page, "This pair")
    shows_rating(page, paper.predict(**pair))
    page.get_by_role("button", name="Random pair").click()
    expect(page.locator("h1")).not_to_contain_text(pair["user"])
    assert "tab" not in view(settled(page))


def test_the_picture_fits_the_first_screen_and_a_phone(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair), 1366, 768))
    for part in (".temperatures", ".beside"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".heated:not(.wide) .temperatures")).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_empty_sides_and_single_reviews_draw_and_text_stays_text(visit, server, output):
    for user, item, rows in (("loner", "P001", 0), ("emoji", "emoji-item", 0), (MARKUP, "P001", 2)):
        page = settled(visit(server.link("temperature", model="awkward", user=user, item=item, output=output)))
        slider(page).press("End")
        expect(page.locator(".beside .result")).to_contain_text("T = 100")
        expect(page.locator(".chart .label.side-0")).to_have_count(rows)
        saved = downloaded(page, open_menu(page, "Save").get_by_role("button", name="SVG")).decode()
        assert "<script>" not in saved
        if rows:
            expect(page.locator(".chart .label.side-0", has_text="<script>")).to_have_count(1)
