import json
import re

import psutil
import pytest
from playwright.sync_api import expect

from mpcn.explain.scene import opening_pointer
from tests.browser.actions import (
    choose,
    completed,
    downloaded,
    go_to,
    open_menu,
    point_at_cell,
    score,
    settled,
    shows_rating,
    slider,
    view,
)
from tests.browser.server import STREAMLIT_RUN, serve
from tests.samples import AWKWARD, MARKUP


def test_a_deep_link_to_a_cold_server_restores_the_view(visit, paper, pair):
    with serve(STREAMLIT_RUN) as cold:
        page = settled(
            visit(cold.link("temperature", model="demo-paper", **pair, pointer=2, temperatures="1_20", draw=3))
        )
        runs = [paper.explain(**pair, temperature=temperature, draw=3) for temperature in (1, 20)]
        expect(page.locator(".marked.haloed")).to_have_text([f"{run.rating:.2f}" for run in runs])
        expect(page.locator(".beside .text").last).to_have_text(runs[0].pointers[1].item_review.text)
        expect(page.get_by_role("combobox", name="Model")).to_be_visible()
        listening = [one.laddr.ip for one in psutil.Process(cold.pid).net_connections() if one.status == "LISTEN"]
        assert listening == ["127.0.0.1"]


@pytest.mark.parametrize(
    "link",
    [{"model": "demo"}, {"model": "demo", "output": "interest"}, {"model": "awkward", "user": MARKUP, "item": "pair"}],
    ids=["full", "interest", "two a side"],
)
def test_the_whole_picture_fits_the_first_screen_without_a_term_of_the_trade(visit, server, link):
    page = settled(visit(server.link(**link), 1366, 768))
    for part in page.locator(".lead, h1, .sentence, .standing, .map, .card, .ledger li, .toolbar").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".card")).to_have_count(2)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollHeight <= main.clientHeight")
    shown = page.locator(".explorer").inner_text()
    assert "MPCN" in shown and not re.search("logit|affinity|likeness|offset|gumbel|baseline", shown, re.IGNORECASE)


def test_after_ten_quick_changes_everything_has_the_pair_on_screen(visit, server, demo, pair):
    page = settled(visit(server.link(model="demo", **pair)))
    for _ in range(10):
        page.get_by_role("button", name="Random pair").click()
    last = {name: view(settled(page))[name] for name in ("user", "item")}
    shows_rating(page, demo.predict(**last))
    saved = json.loads(downloaded(page, open_menu(page, "Save").get_by_role("button", name="JSON")))
    assert saved.items() >= last.items()
    page.keyboard.press("Escape")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.evaluate("location.href")

    choose(page, "Item", "P007")
    shows_rating(page, demo.predict(last["user"], "P007"))
    page.get_by_role("button", name="Pointer 3").click()  # no step of its own in the history
    settled(page).go_back()
    shows_rating(page, demo.predict(**last))
    go_to(page, "What if")
    shows_rating(page, demo.predict(**last))
    page.go_back()
    expect(page.locator(".score")).to_have_text(f"{demo.predict(**last):.2f}")
    page.reload()
    shows_rating(page, demo.predict(**last))


def test_a_new_pair_is_drawn_while_python_hears_nothing(visit, server, demo, pair):
    page, connected = visit("data:,"), [True]

    def relay(socket):
        behind = socket.connect_to_server()
        socket.on_message(lambda message: connected[0] and behind.send(message))

    page.route_web_socket(re.compile("stream"), relay)
    page.goto(server.link(model="demo", **pair))
    settled(page)
    connected[0] = False
    choose(page, "Item", "P007")
    expect(score(page)).to_have_text(f"{demo.predict(pair['user'], 'P007'):.2f}")


def test_a_failed_change_says_so_keeps_the_picture_and_can_be_tried_again(visit, server, demo, pair):
    page = completed(settled(visit(server.link(model="demo", **pair))))
    page.route(re.compile("/scene"), lambda route: route.abort())
    choose(page, "Item", "P007")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    shows_rating(page, demo.predict(**pair))
    assert view(page)["item"] == pair["item"]
    page.unroute_all()
    choose(page, "Item", "P007")
    shows_rating(page, demo.predict(pair["user"], "P007"))
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_third_example_opens_and_the_tour_walks_the_picture(visit, server, demo):
    page, (lesson, example) = settled(visit(server.link(model="demo", t=5))), demo.examples.chosen[2]
    open_menu(page, "Examples").get_by_role("button", name=lesson).click()
    shows_rating(page, demo.predict(*example))
    page.get_by_role("button", name="Show me how").click()
    for part in ("stage-1", "key", "stage-2", "stage-3", "heat"):
        expect(page.locator(".toured")).to_have_class(re.compile(part))
        expect(page.get_by_role("dialog", name="Tour")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Enter")
    expect(page.locator(".toured")).to_have_count(0)
    expect(page.get_by_role("button", name="Show me how")).to_be_focused()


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
    choose(page, "Item", "P007")
    expect(page).to_have_url(re.compile("P007"))
    choose(page, "User", demo.users[7])
    shows_rating(page, demo.predict(demo.users[7], "P007"))
    for title in ("Temperature", "What if", "Recommend", "Model report", "How it works", "Your data", "Explain"):
        go_to(page, title)
        expect(page).to_have_url(re.compile(f"model=demo&user={demo.users[7]}&item=P007"))
        expect(page.get_by_test_id("stException")).to_have_count(0)
    shows_rating(page, demo.predict(demo.users[7], "P007"))


def test_a_click_forces_the_pointer_and_there_is_a_way_back(visit, server, demo, pair):
    page = settled(visit(server.link(model="demo", **pair, pointer=1)))
    forced = demo.explain(**pair, force={0: (2, 5)})
    for _ in range(2):  # the same cell again, after going back
        point_at_cell(page, (2, 5), forced.affinity.shape, click=True)
        shows_rating(page, forced.rating)
        expect(page.locator(".standing").first).to_contain_text(f"own predicted rating is {demo.predict(**pair):.2f}")
        expect(page.locator(".reading .text").last).to_have_text(forced.at(0).evidence(1)[5].text)
        link = page.evaluate("location.href")
        page.get_by_role("button", name="Undo forcing").click()
        shows_rating(page, demo.predict(**pair))
        expect(page.locator(".frame")).to_be_focused()
    page = visit(link)
    shows_rating(page, forced.rating)
    page.get_by_role("button", name="Pointer 2").click()
    page.locator(".frame").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("force=1-3-6_2-"))
    expect(settled(page).locator(".frame")).to_be_focused()
    choose(page, "Item", "P007")
    shows_rating(page, demo.predict(pair["user"], "P007"))


def test_each_choice_is_a_real_run_and_reaches_the_link(visit, server, demo, paper, pair):
    page = settled(visit(server.link(model="demo", effect=0, **pair)))
    slider(page).press("End")
    shows_rating(page, demo.explain(**pair, temperature=100).rating)
    menu = open_menu(page, "View")
    expect(menu.get_by_role("button", name="Match")).to_have_attribute("aria-pressed", "true")
    menu.get_by_role("button", name="Effect").click()
    expect(page.locator(".stage-1 .line")).to_contain_text("would change")
    menu.get_by_label("Shade words by").select_option("integrated_gradients")
    expect(page.locator(".card footer").first).to_contain_text("Integrated gradients:")
    shows_rating(page, demo.explain(**pair, temperature=100).rating)  # the slider has stayed
    assert view(page).items() >= {"t": "100", "effect": "1", "shade": "integrated_gradients"}.items()
    page.keyboard.press("Escape")
    choose(page, "Model", "Demo: paper")
    shows_rating(page, paper.predict(**pair))
    expect(page.locator(".heat b")).to_have_text("Temperature 1")


def test_downloads_hold_the_numbers_and_the_page_opens_offline_on_what_was_shown(visit, server, demo, pair, tmp_path):
    page = settled(visit(server.link(model="demo", **pair, t=5, pointer=3, effect=1, shade="occlusion")))
    expected, menu = demo.explain(**pair, temperature=5), open_menu(page, "Save")

    def saved(label):
        return downloaded(page, menu.get_by_role("button", name=label))

    assert json.loads(saved("JSON"))["rating"] == pytest.approx(expected.rating)
    assert saved("CSV").startswith(b"table,row,column,value")
    (tmp_path / "page.html").write_bytes(saved("HTML page"))
    menu.get_by_label("Figure").select_option("waterfall")
    assert f"{expected.rating:.2f}".encode() in saved("SVG")
    assert saved("PNG").startswith(b"\x89PNG")
    offline = visit((tmp_path / "page.html").as_uri())
    expect(score(offline)).to_have_text(f"{expected.rating:.2f}")
    expect(offline.locator(".text").first).to_have_text(expected.pointers[2].user_review.text)
    for part in (".stage-1 .line", ".card footer >> nth=0", ".ledger"):
        expect(offline.locator(part)).to_have_text(page.locator(part).text_content())


@pytest.mark.parametrize(
    ("view", "message"),
    [
        ({"user": "**nobody**", "item": "P001"}, "no user with the id '**nobody**'"),
        ({"item": "P999"}, "no item with the id 'P999'"),
        ({"model": "../assets/demo"}, "no model called '../assets/demo'"),
    ],
)
def test_a_bad_link_gets_a_message_and_a_way_on(visit, server, view, message):
    page = visit(server.link(**{"model": "demo"} | view))
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(score(page)).to_have_count(0)
    page.get_by_role("button", name="Start from an example").click()
    expect(score(page)).to_be_visible()


def test_a_link_with_keys_that_do_not_apply_opens_without_them(visit, server, demo, pair):
    link = {"output": "interest", "shade": "occlusion", "pointer": 9, "force": "1-99-1", "y": "gap", "against": "gone"}
    page, expected = settled(visit(server.link(model="demo", **pair, **link))), demo.explain(**pair).interest
    expect(page.get_by_text("does not apply here").first).to_be_visible()
    expect(page.get_by_role("button", name=f"Pointer {opening_pointer(expected) + 1}", pressed=True)).to_be_visible()
    expect(page.locator(".sentence")).to_contain_text(expected.reason)
    assert not view(page).keys() & {"shade", "pointer", "force"}


def test_markup_shows_as_typed_on_every_page(visit, server):
    page = settled(visit(server.link(model="awkward", user=MARKUP, item="markup-item")))
    expect(page.locator(".reading .text").last).to_have_text(MARKUP)
    expect(page.locator("h1")).to_contain_text(MARKUP[:45])
    expect(page.get_by_role("combobox", name="User")).to_have_value(MARKUP)
    open_menu(page, "View").get_by_role("button", name="All the evidence").click()
    expect(page.get_by_role("cell", name=MARKUP, exact=True).last).to_be_visible()
    page.get_by_role("button", name="Close", exact=True).click()
    go_to(page, "Temperature")
    expect(page.locator(".beside .text").last).to_have_text(MARKUP)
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
