import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.actions import choose, downloaded, picks_of, settled, slider, view
from tests.browser.test_pages import open_tab
from tests.samples import MARKUP


def check_map(panel, model, pair, output, temperature, draw):
    expected = model.explain(**pair, temperature=temperature, draw=draw, output=output).outputs[output]
    about = expected.about
    expect(panel.locator("h3")).to_have_text(f"T = {temperature:g} · {about.title} {about.written(expected.score)}")
    assert picks_of(panel) == [[*place, pick] for place, pick in np.ndenumerate(expected.picks)]


@pytest.mark.parametrize(("name", "output"), [("demo", "interest"), ("demo-paper", "rating")])
def test_the_slider_and_the_small_maps_show_the_models_numbers(visit, server, demo, paper, pair, name, output):
    model = demo if name == "demo" else paper
    page = settled(visit(server.link("temperature", model=name, **pair, output=output, draw=2, temperatures="0_7.5")))
    check_map(page.locator(".live"), model, pair, output, model.config.temperature, 2)
    for place, temperature in enumerate((0, 7.5)):
        check_map(page.locator(".beside .panel").nth(place), model, pair, output, temperature, 2)
    slider(page).press("End")
    check_map(page.locator(".live"), model, pair, output, 100, 2)


def test_adding_and_removing_a_temperature_and_redrawing_the_noise(visit, server, demo, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair)))
    for pressed, count in (("2", 4), ("1", 3)):
        settled(page).get_by_label("Temperatures T to compare").get_by_text(pressed, exact=True).click()
        expect(page.locator(".beside svg")).to_have_count(count)
    page.get_by_role("button", name="Redraw the noise").click()
    for place, temperature in reversed(list(enumerate((0, 2, 5)))):
        check_map(page.locator(".beside .panel").nth(place), demo, pair, "rating", temperature, 1)
    assert view(page)["temperatures"] == "0_2_5"
    open_tab(page, "Relaxation tau")
    saved = downloaded(page, page.get_by_role("button", name="SVG").first).decode()
    assert "picked at every tau" in saved and f"{pair['user']} and" in saved and "model demo" in saved
    assert downloaded(page, page.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")


def test_a_seventh_temperature_is_refused(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair, temperatures="0_0.1_0.5_1_2_5")))
    page.get_by_label("Temperatures T to compare").get_by_text("100", exact=True).click()
    expect(page.get_by_text("Switch one off first")).to_be_visible()
    assert view(settled(page))["temperatures"] == "0_0.1_0.5_1_2_5"


def test_training_tau_opens_on_another_tau_and_all_pairs_takes_a_second_model(visit, server):
    page = settled(visit(server.link("temperature", model="demo-paper", tab="training")))
    expect(page.get_by_text("Trained at tau 2 (guided)")).to_be_visible()
    open_tab(page, "All pairs")
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    choose(page, "Compare with", "tau 2")
    expect(page.locator(".st-key-plot_entropy_over_pairs .legendtext")).to_have_text(
        ["Demo: paper", "Demo: guided, tau 2"]
    )


def test_each_tab_names_its_output_and_forcing_is_disowned(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair, output="interest", force="1-2-3")))
    expect(page.locator(".live h3")).to_contain_text("Interest")
    expect(page.get_by_role("note")).to_contain_text("forced")
    expect(page.locator(".pick", has_text="*")).to_have_count(0)
    open_tab(page, "Chances")
    expect(page.locator(".st-key-plot_spread")).to_contain_text("Interest score (points)")
    expect(page.locator(".st-key-plot_probability_item")).to_have_count(0)
    for name, value in (("Relaxation tau", "relaxation"), ("Training tau", "training")):
        open_tab(page, name)
        expect(page.get_by_role("tabpanel", name=name)).to_contain_text("about the rating, not interest")
        assert view(page)["tab"] == value


def test_the_maps_fit_the_first_screen_and_a_phone(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair), 1366, 768))
    expect(page.locator(".panel svg")).to_have_count(4)
    for shown in page.locator(".panel svg").all():
        expect(shown).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".panel svg")).to_have_count(4)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.locator(".panel svg text").evaluate_all(
        """texts => texts.map((text) => [text.getBoundingClientRect(), text.ownerSVGElement.getBoundingClientRect()])
        .every(([a, b]) => a.left > b.left - 1 && a.right < b.right + 1 && a.bottom < b.bottom + 1)"""
    )


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_empty_sides_and_single_reviews_draw_and_text_stays_text(visit, server, output):
    for user, item, rows in (("loner", "P001", 0), ("emoji", "emoji-item", 0), (MARKUP, "P001", 2)):
        page = settled(visit(server.link("temperature", model="awkward", user=user, item=item, output=output)))
        slider(page).press("End")
        expect(page.locator(".live .bar.side-0")).to_have_count(rows)
        if rows:
            expect(page.locator(".live .label.side-0", has_text="<script>")).to_have_count(1)
            saved = downloaded(page, page.get_by_role("button", name="SVG")).decode()
            assert "<script>" not in saved and len(re.findall("T = [0-9]+ · ", saved)) == 4
            assert downloaded(page, page.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
        open_tab(page, "Chances")
