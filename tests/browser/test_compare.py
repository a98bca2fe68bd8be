import numpy as np
from playwright.sync_api import expect

import mpcn
from tests.browser.actions import choose, downloaded, open_menu, picks_of, settled, view
from tests.browser.server import mpcn_app, serve
from tests.browser.test_pages import open_tab


def shows_both(page, models, pair):
    expect(page.locator(".score")).to_have_text([f"{model.predict(**pair):.2f}" for model in models])
    for rival, model in zip(page.locator(".rival").all(), models, strict=True):
        picks = model.explain(**pair).chosen.picks
        assert picks_of(rival) == [[*place, pick] for place, pick in np.ndenumerate(picks)]


def pair_of(page):
    return {side: view(settled(page))[side] for side in ("user", "item")}


def test_it_opens_on_guided_against_paper_and_offers_their_disagreements(visit, server, demo, paper):
    page = settled(visit(server.link("compare", model="demo"), 1366, 768))
    shows_both(page, (demo, paper), pair_of(page))
    for part in page.locator(".rival .map, .ledger").all():
        expect(part).to_be_in_viewport(ratio=1)
    entry = open_menu(page, "Where they disagree most").get_by_role("button").nth(2)
    offered = entry.locator("b").inner_text().split(" against ")
    entry.click()
    expect(page.locator(".score")).to_have_text(offered)
    pair = pair_of(page)
    choose(page, "Compare with", "tau 2")
    expect(page.locator(".rival > header").last).to_contain_text("training tau 2")
    shows_both(page, (demo, mpcn.load("demo-tau2")), pair)

    page.locator(".rival").last.get_by_role("button", name="Pointer 3").click()
    third = mpcn.load("demo-tau2").explain(**pair).pointers[2]
    expect(page.locator(".rival").last.locator(".text")).to_have_text([review.text for review in third.reviews])
    saved = downloaded(page, open_menu(page, "Save").get_by_role("button", name="SVG")).decode()
    assert "Demo: guided, tau 2 predicts" in saved and "Pointer 3: " in saved


def test_a_review_lies_at_the_same_height_in_both_maps_and_is_marked_in_both(visit, server, demo, pair):
    page = settled(visit(server.link("compare", model="demo", **pair), 1366, 768))
    for review in demo.explain(**pair).chosen.evidence(0)[:3]:  # the paper's model does not read the latest of them
        labels = page.locator(".rival .map").get_by_text(review.label)
        ours, theirs = (label.bounding_box() for label in labels.all())
        assert abs(ours["y"] - theirs["y"]) < 3
        labels.first.hover()
        expect(page.locator(".tip")).to_contain_text(review.label)
        for cursor in page.locator(".rival .cursor").all():
            box = cursor.bounding_box()
            assert box["y"] < theirs["y"] + theirs["height"] / 2 < box["y"] + box["height"] < theirs["y"] + 40
    expect(page.locator(".rival").last.locator(".unread")).not_to_have_count(0)


def test_the_slider_plays_both_models_frames(visit, server, demo, paper):
    page = settled(visit(server.link("compare", model="demo"), 390, 800))
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    open_tab(page, "Learning")
    expect(page.locator(".still .line")).to_contain_text(["The kept model"] * 2)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.get_by_label("Pair", exact=True).select_option(index=2)
    slider = page.get_by_role("slider", name="Step of training")
    slider.press("Home")
    for _ in range(5):
        slider.press("ArrowRight")
    expect(page.locator(".still .line")).to_have_text(["Step 16."] * 2)
    entropies = [f"{model.learning[5].entropy:.0%}".replace("100%", ">99%") for model in (demo, paper)]
    expect(page.locator(".curve").first.locator(".value").first).to_have_text(entropies[0])
    for still, model in zip(page.locator(".still").all(), (demo, paper), strict=True):
        picks = model.film["clips"][2]["stills"][5]["picks"]
        assert picks_of(still) == [[*place, pick] for place, pick in np.ndenumerate(picks)]
    slider.press("End")
    slider.press("ArrowLeft")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".still .line")).to_contain_text(["The kept model"] * 2)
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_an_older_model_says_that_it_has_no_frames(visit, server):
    page = settled(visit(server.link("compare", model="guided", tab="learning")))
    expect(page.locator(".told").first).to_contain_text("has no frames")


def test_one_model_alone_plays_its_frames_and_trains_a_second(visit, awkward_folder):
    with serve(mpcn_app(awkward_folder)) as server:
        page = settled(visit(server.link("compare")))
        page.get_by_text("To train another on the command line").click()
        expect(page.get_by_text("mpcn train MODEL --recipe paper")).to_be_visible()
        expect(page.locator(".still")).to_have_count(1)
        page.get_by_role("button", name="Train the paper recipe").click()
        expect(page.locator("h1")).to_have_text("Training awkward, paper")
        expect(page.locator(".picture")).to_be_visible()
        page.goto(server.link("compare", model="awkward"))
        expect(page.locator(".rival h2")).to_have_text(["awkward", "awkward, paper"])
        page.goto("data:text/html,")
