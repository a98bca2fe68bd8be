import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import softmax

from mpcn.explain.temperature import STOPS
from tests.browser.actions import choose, downloaded, settled, view
from tests.browser.test_pages import open_tab
from tests.samples import MARKUP

READ_MAP = """(map) => ({
  heading: map.querySelector(".heading").textContent,
  picks: [...map.querySelectorAll(".pick")].flatMap((mark) =>
    mark.textContent.split(",").map((pointer) => [+mark.dataset.side, pointer - 1, +mark.dataset.review])),
  bars: [...map.querySelectorAll(".user .bar")].map((bar) =>
    bar.getAttribute("width") / bar.previousSibling.getAttribute("width")),
})"""


def slider(page):
    return page.get_by_role("slider", name="Sampling temperature T")


def check_map(shown, model, pair, output, temperature, draw):
    """Against the public interface. Gives back the score as it is written."""
    expected = model.explain(**pair, temperature=temperature, draw=draw, output=output)
    if output == "rating":
        score, picks, logits = f"{expected.rating:.2f}", expected.picks, expected.logits(0)
    else:
        trace = expected.interest.trace
        score, picks, logits = f"{expected.interest.score:+.2f}".replace("-", "−"), trace.picks[None], trace.logits
    drawn = shown.evaluate(READ_MAP)
    assert drawn["heading"].endswith(f"T = {temperature:g} · {output.title()} {score}")
    assert sorted(drawn["picks"]) == [[*place, pick] for place, pick in np.ndenumerate(picks)]
    chances = softmax(logits / temperature) if temperature else np.arange(len(logits)) == picks[0, 0]
    assert drawn["bars"] == pytest.approx(chances.astype(float), abs=1e-3)
    return score


@pytest.mark.parametrize(("name", "output"), [("demo", "rating"), ("demo", "interest"), ("demo-paper", "rating")])
def test_the_slider_and_the_small_maps_show_the_models_numbers(visit, server, demo, paper, pair, name, output):
    model = demo if name == "demo" else paper
    page = settled(visit(server.link("temperature", model=name, **pair, output=output, draw=2, temperatures="0_7.5")))
    expect(page.locator(".live .heading")).to_contain_text(f"T = {model.config.temperature:g} ")
    for shown, temperature in zip(page.locator(".beside svg").all(), (0, 7.5), strict=True):
        check_map(shown, model, pair, output, temperature, 2)
    slider(page).press("Home")
    scores = set()
    for temperature in sorted({*STOPS, 7.5}):
        scores.add(score := check_map(page.locator(".live svg"), model, pair, output, temperature, 2))
        assert page.locator(".maps .score").text_content() == score
        page.keyboard.press("ArrowRight")
    assert len(scores) > 1 and f" {score}. Pointer 1 takes the user's" in slider(page).get_attribute("aria-valuetext")


def test_dragging_asks_the_server_nothing_and_the_slider_keeps_its_place(visit, server, demo, pair):
    page, sent = visit("data:,"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(server.link("temperature", model="demo", **pair))
    box = slider(settled(page)).bounding_box()
    assert (before := len(sent))
    page.mouse.move(box["x"] + 8, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=5)
    check_map(page.locator(".live svg"), demo, pair, "rating", 100, 0)  # with the button still held
    page.mouse.up()
    assert len(sent) == before
    open_tab(page, "Chances")
    open_tab(page, "Picks")
    page.get_by_text("Interest: is it next?").click()
    expect(page.locator(".live .heading")).to_contain_text("Interest")
    check_map(page.locator(".live svg"), demo, pair, "interest", 100, 0)


def test_adding_and_removing_a_temperature_keeps_the_maps_in_order(visit, server, demo, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair)))
    choose(page, "Sampling temperatures T", "0.5")
    page.keyboard.press("Escape")
    expect(page.locator(".beside svg")).to_have_count(4)
    settled(page).get_by_role("button", name="Remove 1", exact=True).click()
    expect(page.locator(".beside svg")).to_have_count(3)
    for shown, temperature in zip(page.locator(".beside svg").all(), (0, 0.5, 5), strict=True):
        check_map(shown, demo, pair, "rating", temperature, 0)
    assert view(page)["temperatures"] == "0_0.5_5"


def test_redrawing_changes_the_noise_and_explains_setting_is_marked(visit, server, demo, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair)))
    page.get_by_role("button", name="Redraw the noise").click()
    expect(page.locator("tbody tr").last).to_contain_text(f"{demo.explain(**pair, temperature=5, draw=1).rating:.2f}")
    expect(page.locator("tbody tr").filter(has_text="★")).to_contain_text(f"{demo.predict(**pair):.2f}")
    open_tab(page, "Training tau")
    expect(page.get_by_text("Trained at tau 2 (guided)")).to_be_visible()
    open_tab(page, "Relaxation tau")
    assert b"picked at every tau" in downloaded(page, page.get_by_role("button", name="SVG").first)
    assert downloaded(page, page.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")


def test_each_tab_names_its_output_and_forcing_is_disowned(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair, output="interest", force="1-2-3")))
    expect(page.get_by_role("columnheader", name="Interest score")).to_be_visible()
    expect(page.get_by_role("note")).to_contain_text("forced")
    expect(page.locator("tbody tr").filter(has_text="★")).to_have_count(0)
    open_tab(page, "Chances")
    expect(page.locator(".st-key-plot_spread")).to_contain_text("Interest (points)")
    expect(page.locator(".st-key-plot_probability_item")).to_have_count(0)
    for name, value in (("Relaxation tau", "relaxation"), ("Training tau", "training")):
        open_tab(page, name)
        expect(page.get_by_role("tabpanel", name=name)).to_contain_text("about the rating, not interest")
        assert view(page)["tab"] == value


def test_the_maps_fit_the_first_screen_and_a_phone(visit, server, pair):
    page = settled(visit(server.link("temperature", model="demo", **pair), 1366, 768))
    expect(page.locator(".maps svg")).to_have_count(4)
    for shown in page.locator(".maps svg").all():
        expect(shown).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    expect(page.locator(".maps svg")).to_have_count(4)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    assert page.locator(".maps svg text").evaluate_all(
        """texts => texts.map((text) => [text.getBoundingClientRect(), text.ownerSVGElement.getBoundingClientRect()])
        .every(([a, b]) => a.left > b.left - 1 && a.right < b.right + 1 && a.bottom < b.bottom + 1)"""
    )


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_empty_sides_and_single_reviews_draw_and_text_stays_text(visit, server, output):
    for user, item, rows in (("loner", "P001", 0), ("emoji", "emoji-item", 0), (MARKUP, "=1+1", 1)):
        page = settled(visit(server.link("temperature", model="awkward", user=user, item=item, output=output)))
        slider(page).press("End")
        expect(page.locator(".live .user .chance")).to_have_text(["100%"] * rows)
        if rows:
            expect(page.locator(".live .user title")).to_contain_text(f"Named {MARKUP}")
            saved = downloaded(page, page.get_by_role("button", name="SVG")).decode()
            assert "<script>" not in saved and len(re.findall(f"· {output.title()} ", saved)) == 4
            assert downloaded(page, page.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
        open_tab(page, "Chances")
