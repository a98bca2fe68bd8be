import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from mpcn.charts.prose import matches
from tests.browser.actions import cell, choose, downloaded, go_to, settled, shows_rating, view
from tests.browser.server import STREAMLIT_RUN, serve
from tests.samples import AWKWARD, MARKUP


def test_a_deep_link_to_a_cold_server_restores_the_view(visit, paper, pair):
    with serve(STREAMLIT_RUN) as cold:
        page = settled(
            visit(cold.link("temperature", model="demo-paper", **pair, pointer=2, temperatures="1_20", draw=3))
        )
        for row, temperature in zip(page.locator("tbody tr").all(), (1, 20), strict=True):
            expected = paper.explain(**pair, temperature=temperature, draw=3)
            expect(row.locator("td").nth(1)).to_have_text(f"{expected.rating:.2f}")
        expect(page.locator(".mpcn-card p").last).to_have_text(expected.pointers[1].item_review.text)
        expect(page.get_by_role("combobox", name="Model")).to_be_visible()
        listening = [one.laddr.ip for one in psutil.Process(cold.pid).net_connections() if one.status == "LISTEN"]
        assert listening == ["127.0.0.1"]


def test_the_first_screen_has_the_rating_the_sentence_and_the_heatmap(visit, server, demo):
    page = settled(visit(server.link(model="demo")))
    expected = demo.explain(view(page)["user"], view(page)["item"])
    shows_rating(page, expected.rating)
    for part in (
        page.get_by_text(expected.reason),
        page.locator(".st-key-chart_affinity svg.marks"),
        page.get_by_text("Demo: generated"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text(f"Item: {expected.shown(1)}")).to_be_visible()


def test_a_picker_that_loads_late_does_not_change_the_view(visit, server, demo, pair):
    page, held = visit("data:text/html,"), []
    page.route(re.compile(r"/Selectbox\.[^/]*\.js"), lambda route: held.append(route))
    page.goto(server.link("temperature", model="demo", **pair))
    for draw in (1, 2):
        settled(page).get_by_role("button", name="Redraw the noise").click()
        page.wait_for_function(f"location.href.includes('draw={draw}')")
        if draw == 1:
            settled(page)
            assert held
            for route in held:
                route.continue_()
            page.get_by_role("combobox", name="Model").wait_for()
    assert view(settled(page)) == {"model": "demo", **pair, "draw": "2"}


def test_the_selection_holds_on_every_page(visit, server, demo):
    page = settled(visit(server.link(model="demo")))
    choose(page, "User", demo.users[7])
    expect(page.locator("h1")).to_contain_text(demo.users[7])
    assert demo.explain(demo.users[7], view(settled(page))["item"]).part == "test"
    choose(page, "Item", "P042")
    shows_rating(page, demo.predict(demo.users[7], "P042"))
    for title in ("Temperature", "What if", "Recommend", "Model report", "How it works", "Your data", "Explain"):
        go_to(page, title)
        expect(page).to_have_url(re.compile(f"model=demo&user={demo.users[7]}&item=P042"))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    shows_rating(page, demo.predict(demo.users[7], "P042"))
    choose(page, "Jump to", "Largest error 1:")
    shows_rating(page, demo.catalogue.largest_errors(1)[0].prediction)


def test_a_click_forces_the_pointer_and_there_is_a_way_back(visit, server, demo, pair):
    page = settled(visit(server.link(model="demo", **pair, pointer=1)))
    forced = demo.explain(**pair, force={0: (2, 5)})
    for _ in range(2):  # the same cell again, after going back
        cell(page, "affinity", 2 * 20 + 5).click()
        shows_rating(page, forced.rating)
        expect(page.locator(".mpcn-answer dd").nth(1)).to_have_text(f"{demo.predict(**pair):.2f}")
        expect(page.locator(".prose .text").last).to_have_text(forced.evidence(1)[5].text)
        link = page.evaluate("location.href")
        page.get_by_role("button", name="Back to the model's own picks").click()
        shows_rating(page, demo.predict(**pair))
    page = visit(link)
    shows_rating(page, forced.rating)
    page.get_by_text("Effect map").click()
    cell(page, "effect", 3).hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(f"{demo.explain(**pair, force={0: (0, 3)}).rating:.3f}")
    choose(page, "Item", "P042")
    shows_rating(page, demo.predict(pair["user"], "P042"))


def test_a_word_lights_its_matches_by_mouse_and_by_keyboard(visit, server, demo, pair):
    page, pointer = settled(visit(server.link(model="demo", **pair))), demo.explain(**pair).pointers[0]
    words = page.locator(".prose .review").first.locator(".word")
    index, best = next((index, sorted(found)) for index, found in enumerate(matches(pointer.word_affinity)) if found)
    words.nth(index).hover()
    expect(page.locator(".prose .lit")).to_have_text([pointer.item_review.words[index].text for index in best])
    words.first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text(
        f"{100 * pointer.user_review.words[2].attention:.1f}% of attention"
    )
    page.get_by_role("button", name="Stars", exact=True).click()
    strongest = max(pointer.item_review.words, key=lambda word: abs(word.stars))
    expect(page.locator(".prose .foot").last).to_contain_text(f"Most stars: {strongest.text}")


def test_downloads_hold_the_numbers_and_the_page_opens_offline(visit, server, demo, pair, tmp_path):
    page, expected = settled(visit(server.link(model="demo", **pair))), demo.explain(**pair)
    assert json.loads(downloaded(page, page.get_by_role("button", name="JSON")))["rating"] == pytest.approx(
        expected.rating
    )
    assert downloaded(page, page.get_by_role("button", name="CSV")).startswith(b"table,row,column,value")
    assert f"{expected.rating:.2f}".encode() in downloaded(page, page.get_by_role("button", name="SVG").nth(1))
    assert downloaded(page, page.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")
    (tmp_path / "page.html").write_bytes(downloaded(page, page.get_by_role("button", name="HTML page")))
    saved = visit((tmp_path / "page.html").as_uri())
    expect(saved.locator("#rating")).to_have_text(f"{expected.rating:.2f}")
    expect(saved.locator(".prose .text").first).to_have_text(expected.pointers[0].user_review.text)


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"user": "**nobody**", "item": "P001"}, "no user with the id '**nobody**'"),
        ({"item": "P999"}, "no item with the id 'P999'"),
        ({"model": "../assets/demo"}, "no model called '../assets/demo'"),
        ({"pointer": "9"}, "from 1 to 3"),
        ({"force": "1-99-1"}, "Cannot force"),
    ],
)
def test_a_bad_link_gets_a_message_and_a_way_on(visit, server, view, message):
    page = visit(server.link(**{"model": "demo"} | view))
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.locator(".mpcn-answer")).to_have_count(0)
    page.get_by_role("button", name="Start from an example").click()
    expect(page.locator(".mpcn-answer")).to_be_visible()


def test_markup_shows_as_typed_on_every_page(visit, server, awkward, tmp_path):
    page = settled(visit(server.link(model="awkward", user=MARKUP, item="markup-item")))
    expect(page.locator(".prose .text").last).to_have_text(MARKUP)
    expect(page.locator("h1")).to_contain_text(MARKUP[:45])
    cell(page, "affinity", 0).hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(MARKUP)
    page.get_by_text("All the evidence").click()
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    go_to(page, "Temperature")
    expect(page.locator(".mpcn-card p").last).to_have_text(MARKUP)
    go_to(page, "What if")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(MARKUP)
    for title in ("Recommend", "How it works"):
        go_to(page, title)
        expect(page.locator("h1")).to_contain_text(MARKUP[:45])
    (tmp_path / "page.html").write_text(awkward.explain(MARKUP, "markup-item").to_html(), "utf-8")
    expect(visit((tmp_path / "page.html").as_uri()).locator(".prose .text").nth(1)).to_have_text(MARKUP)


@pytest.mark.parametrize("name", ["emoji", "chinese", "arabic", "long"])
def test_awkward_text_fits_a_phone(visit, server, name):
    page = settled(
        visit(server.link(model="awkward", user=name, item="chinese-item" if name != "chinese" else "rare"), 390, 800)
    )
    text = page.locator(".prose .text").first
    expect(text).to_contain_text(AWKWARD[name][:40])
    expect(page.locator(".cut")).to_have_count(int(name == "long"))
    assert text.evaluate("text => getComputedStyle(text).direction") == ("rtl" if name == "arabic" else "ltr")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
