import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from mpcn.explain.scene import opening_pointer, shown
from tests.browser.actions import cell, choose, downloaded, go_to, point_at, settled, shows_rating, slider, view
from tests.browser.server import STREAMLIT_RUN, serve
from tests.samples import AWKWARD, MARKUP


def test_a_deep_link_to_a_cold_server_restores_the_view(visit, paper, pair):
    with serve(STREAMLIT_RUN) as cold:
        page = settled(
            visit(cold.link("temperature", model="demo-paper", **pair, pointer=2, temperatures="1_20", draw=3))
        )
        for place, temperature in enumerate((1, 20)):
            expected = paper.explain(**pair, temperature=temperature, draw=3)
            expect(page.locator(".beside h3").nth(place)).to_contain_text(f"{expected.rating:.2f}")
        expect(page.locator(".picked .text").last).to_have_text(expected.pointers[1].item_review.text)
        expect(page.get_by_role("combobox", name="Model")).to_be_visible()
        listening = [one.laddr.ip for one in psutil.Process(cold.pid).net_connections() if one.status == "LISTEN"]
        assert listening == ["127.0.0.1"]


@pytest.mark.parametrize("output", ["rating", "interest"])
def test_the_first_screen_has_the_answer_the_map_both_reviews_and_their_words(visit, server, demo, output):
    page = settled(visit(server.link(model="demo", output=output), 1366, 768))
    expect(page).to_have_url(re.compile("item="))
    expected = demo.explain(view(page)["user"], view(page)["item"]).outputs[output]
    expect(page.get_by_text(expected.reason)).to_be_in_viewport(ratio=1)
    for part in (".frame svg", ".reading .card >> nth=0", ".reading .card >> nth=1", ".outline", ".mpcn-tag"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    expect(page.locator(".word-map").first).to_be_in_viewport()
    expect(page.get_by_text(f"Item: {shown(expected, 1)}")).to_be_visible()


def test_back_leaves_the_app_at_once(visit, server):
    page = visit("data:text/html,before")
    page.goto(server.link())
    expect(settled(page)).to_have_url(re.compile("item="))
    go_to(page, "Item")
    expect(page).to_have_url(re.compile("item="))
    page.go_back()
    expect(page.locator("h1")).to_contain_text("How would")
    settled(page).go_back()
    expect(page).to_have_url("data:text/html,before")


def test_nothing_typed_into_a_picker_is_lost(visit, server, demo):
    page = settled(visit(server.link(model="awkward", user="emoji", item="emoji-item")))
    box = page.get_by_role("combobox", name="Item", exact=True)
    for item in ("P001", "pair"):
        box.click()
        box.press_sequentially(item, delay=20)
        box.press("Enter")  # before the server has answered
        expect(page).to_have_url(re.compile(f"user=emoji&item={item}"))
        settled(page)
    box.fill("pairs")
    expect(page.get_by_role("listbox")).to_have_text("Nothing matches.")
    expect(box).to_have_value("pairs")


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
    choose(page, "Item", "P042")
    expect(page).to_have_url(re.compile("P042"))
    choose(page, "User", demo.users[7])
    shows_rating(page, demo.predict(demo.users[7], "P042"))
    for title in ("Temperature", "What if", "Recommend", "Model report", "How it works", "Your data", "Explain"):
        go_to(page, title)
        expect(page).to_have_url(re.compile(f"model=demo&user={demo.users[7]}&item=P042"))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    shows_rating(page, demo.predict(demo.users[7], "P042"))


def test_a_click_forces_the_pointer_and_there_is_a_way_back(visit, server, demo, pair):
    page = settled(visit(server.link(model="demo", **pair, pointer=1)))
    forced = demo.explain(**pair, force={0: (2, 5)})
    for _ in range(2):  # the same cell again, after going back
        point_at(page, cell(page, 2, 5, forced), click=True)
        shows_rating(page, forced.rating)
        expect(page.locator(".mpcn-answer dd").nth(1)).to_have_text(f"{demo.predict(**pair):.2f}")
        expect(page.locator(".reading .text").last).to_have_text(forced.at(0).evidence(1)[5].text)
        link = page.evaluate("location.href")
        page.get_by_role("button", name="Undo forcing").click()
        shows_rating(page, demo.predict(**pair))
    page = visit(link)
    shows_rating(page, forced.rating)
    page.get_by_role("button", name="Pointer 2").click()
    page.locator(".frame").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("force=1-3-6_2-"))
    expect(settled(page).locator(".frame")).to_be_focused()
    choose(page, "Item", "P042")
    shows_rating(page, demo.predict(pair["user"], "P042"))


def test_looking_asks_the_server_nothing_and_choices_reach_the_link(visit, server, demo, pair):
    page, sent, expected = visit("data:,"), [], demo.explain(**pair)
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(server.link(model="demo", effect=0, **pair))
    expect(settled(page).get_by_role("button", name="Match")).to_have_attribute("aria-pressed", "true")
    assert (before := len(sent))
    point_at(page, cell(page, 1, 1, expected))
    slider(page).press("End")
    shows_rating(page, demo.explain(**pair, temperature=100).rating)
    assert len(sent) == before
    page.get_by_role("button", name="Effect").click()
    expect(page).to_have_url(re.compile("effect=1"))
    shows_rating(page, demo.explain(**pair, temperature=100).rating)  # the slider has stayed
    slider(page).press("Home")
    page.get_by_label("Shade words by").select_option("integrated_gradients")
    expect(page).to_have_url(re.compile("shade=integrated_gradients"))
    settled(page)
    expect(page.locator(".card footer").first).to_contain_text("Integrated gradients:")
    slider(page).press("End")
    choose(page, "Model", "paper")
    expect(page.locator(".heat b")).to_have_text("T = 1")


def test_downloads_hold_the_numbers_and_the_page_opens_offline(visit, server, demo, pair, tmp_path):
    page, expected = settled(visit(server.link(model="demo", **pair))), demo.explain(**pair)
    page.get_by_text("Download", exact=True).click()
    assert json.loads(downloaded(page, page.get_by_role("button", name="JSON")))["rating"] == pytest.approx(
        expected.rating
    )
    assert downloaded(page, page.get_by_role("button", name="CSV")).startswith(b"table,row,column,value")
    (tmp_path / "page.html").write_bytes(downloaded(page, page.get_by_role("button", name="HTML page")))
    choose(page, "Figure", "waterfall")
    assert f"{expected.rating:.2f}".encode() in downloaded(page, page.get_by_role("button", name="SVG"))
    assert downloaded(page, page.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
    saved = visit((tmp_path / "page.html").as_uri())
    expect(saved.locator("#rating dd").first).to_have_text(f"{expected.rating:.2f}")
    expect(saved.locator(".text").first).to_have_text(
        expected.pointers[opening_pointer(expected.at(0))].user_review.text
    )


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"user": "**nobody**", "item": "P001"}, "no user with the id '**nobody**'"),
        ({"item": "P999"}, "no item with the id 'P999'"),
        ({"model": "../assets/demo"}, "no model called '../assets/demo'"),
        ({"pointer": "9"}, "from 1 to 3"),
        ({"force": "1-99-1"}, "Cannot force pointer 1 to row 99, column 1"),
    ],
)
def test_a_bad_link_gets_a_message_and_a_way_on(visit, server, view, message):
    page = visit(server.link(**{"model": "demo"} | view))
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(page.locator(".mpcn-answer")).to_have_count(0)
    page.get_by_role("button", name="Start from an example").click()
    expect(page.locator(".mpcn-answer")).to_be_visible()


def test_markup_shows_as_typed_on_every_page(visit, server):
    page = settled(visit(server.link(model="awkward", user=MARKUP, item="markup-item")))
    expect(page.locator(".reading .text").last).to_have_text(MARKUP)
    expect(page.locator("h1")).to_contain_text(MARKUP[:45])
    expect(page.get_by_role("combobox", name="User")).to_have_value(MARKUP)
    page.get_by_text("All the evidence").click()
    expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()
    go_to(page, "Temperature")
    expect(page.locator(".picked .text").last).to_have_text(MARKUP)
    go_to(page, "What if")
    expect(page.get_by_role("textbox", name="Text")).to_have_value(re.compile(f"{re.escape(MARKUP)}$"))
    for title in ("Recommend", "How it works"):
        go_to(page, title)
        expect(page.locator("h1")).to_contain_text(MARKUP[:45])


@pytest.mark.parametrize("name", ["emoji", "chinese", "arabic", "long"])
def test_awkward_text_fits_a_phone(visit, server, name):
    page = settled(
        visit(server.link(model="awkward", user=name, item="chinese-item" if name != "chinese" else "rare"), 390, 800)
    )
    text = page.locator(".reading .text").first
    expect(text).to_contain_text(AWKWARD[name][:40])
    expect(page.locator(".cut")).to_have_count(int(name == "long"))
    assert text.evaluate("text => getComputedStyle(text).direction") == ("rtl" if name == "arabic" else "ltr")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
