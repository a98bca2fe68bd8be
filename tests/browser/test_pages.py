import io
import re
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import mpcn
from mpcn import Edit, NewReview
from tests.browser.actions import choose, downloaded, go_to, open_menu, settled, shows_rating, view
from tests.browser.server import mpcn_app, serve


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(
        page.get_by_role("tabpanel", name=name).locator("[data-testid=stElementContainer]:visible").first
    ).to_be_visible()
    settled(page)


def test_an_edit_changes_only_that_visitors_rating(visit, server, demo, pair):
    page = settled(visit(server.link("what_if", model="demo", **pair)))
    found, text = demo.explain(**pair), "The parcel went to my neighbour first."
    largest = max((row for row in found.contributions if row.kind == "pointed_review"), key=lambda row: abs(row.value))
    review = found.at(0).evidence(1)[largest.column]
    expect(page.get_by_role("combobox", name="Review", exact=True)).to_have_value(
        f"Item's review “{review.short_name(1)}” by {review.user} (picked)"
    )
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("spinbutton", name="Stars").fill("3")
    page.get_by_role("button", name="Apply").click()
    edited = demo.explain(**pair, edits=[Edit(review.user, review.item, text, 3)]).rating
    assert abs(edited - demo.predict(**pair)) > 0.01
    shows_rating(page, edited)
    shows_rating(visit(page.evaluate("location.href")), demo.predict(**pair))
    page.get_by_role("button", name="Undo").click()
    shows_rating(page, demo.predict(**pair))


@pytest.mark.parametrize("window", [(1366, 768), (390, 844)])
def test_an_edit_and_both_sums_are_in_view_together(visit, server, demo, pair, window):
    page = settled(visit(server.link("what_if", model="demo", **pair), *window))
    before = demo.predict(**pair)
    expect(page.locator(".score")).to_have_text([f"{before:.2f}"])
    expect(page.locator(".changed .ledger")).to_be_in_viewport(ratio=1)
    if window[0] > 1000:
        expect(page.locator(".changed")).to_be_in_viewport(ratio=1)
    page.get_by_role("textbox", name="Text").fill("The parcel went to my neighbour first.")
    apply = page.get_by_role("button", name="Apply")
    apply.click()
    expect(page.locator(".earlier .score")).to_have_text(f"{before:.2f}")
    settled(page)
    after = float(page.locator(".stage-3 .score").inner_text())
    assert abs(after - before) > 0.01
    expect(page.locator(".mpcn-answer")).to_contain_text(f"from {before:.2f} to {after:.2f}")
    apply.evaluate("button => button.scrollIntoView({block: 'end'})")
    for part in (apply, *page.locator(".ledger .total").all()):
        expect(part).to_be_in_viewport()
    first, second = page.locator(".stage > .ends").all_inner_texts()
    assert first == second


def test_what_if_keeps_the_chosen_pointer_through_an_edit(visit, server, demo, pair):
    page = settled(visit(server.link("what_if", model="demo", **pair)))
    third = page.get_by_role("button", name="Pointer 3")
    third.click()
    expect(page.locator(".card.side-1")).to_contain_text(demo.explain(**pair).pointers[2].item_review.label)
    page.wait_for_function("new URL(location).searchParams.get('pointer') === '3'")
    settled(page).get_by_role("button", name="Leave it out").click()
    expect(page.locator(".lost")).to_contain_text(re.compile("pointer 3", re.IGNORECASE))
    expect(third).to_have_attribute("aria-pressed", "true")


def test_a_new_user_gets_a_rating_and_recommendations(visit, server, demo, pair):
    page = settled(visit(server.link("what_if", model="demo", **pair)))
    page.get_by_text("Be a new user").click()
    written = [NewReview("The battery dies before lunch.", 1), NewReview("One charge lasts all week.", 5)]
    for count, review in enumerate(written, 1):
        page.get_by_role("textbox", name="New review").fill(review.text)
        page.get_by_role("spinbutton", name="Stars").fill(str(review.rating))
        page.get_by_role("button", name="Add review").click()
        expect(page.get_by_role("button", name="Undo")).to_have_count(count)
        shows_rating(page, demo.explain(None, pair["item"], edits=written[:count]).rating)
    go_to(page, "Recommend")
    best = demo.recommend(None, 1, reviews=written)[0]
    expect(page.get_by_text(f"1. {best.title} predicted {best.rating:.1f}★")).to_be_visible()
    go_to(page, "Item")
    go_to(page, "Recommend")
    expect(page.locator("h1")).to_contain_text("a new user")
    page.get_by_role("button", name="Explain").first.click()
    expect(page.locator(".mpcn-answer")).to_contain_text(best.reason)
    page.get_by_role("button", name="Back to the rating").click()
    shows_rating(page, best.rating)

    go_to(page, "Recommend")
    expect(page.locator("h1")).to_contain_text("a new user")
    for_the_new_user = page.url
    go_to(page, "Explain")
    page.get_by_role("button", name="Random pair").click()
    page.wait_for_function("user => new URL(location).searchParams.get('user') !== user", arg=pair["user"])
    go_to(settled(page), "Recommend")
    expect(page.locator("h1")).to_contain_text(demo.catalogue.name(0, view(page)["user"]))
    page.goto(for_the_new_user)
    expect(page.get_by_text("This is not the new user's list")).to_be_visible()


def test_a_recommendation_links_to_its_explanation(visit, server, paper, pair):
    page, found = settled(visit(server.link("recommend", model="demo-paper", **pair))), paper.recommend(pair["user"])
    open_tab(page, "Why A above B?")
    lead = round(found[0].rating, 2) - round(found[-1].rating, 2)
    expect(page.get_by_text(f"A's lead by rating is {lead:+.2f}:".replace("-", "−"))).to_be_visible()
    open_tab(page, "Top items")
    page.get_by_role("button", name="Explain").nth(2).click()
    shows_rating(page, found[2].rating)
    assert view(page)["item"] == found[2].item


def test_browse_selects_sorts_previews_and_steps_through_explain(visit, server, demo):
    page, pairs = settled(visit(server.link("browse", model="demo"), 1366, 1200)), demo.overview.pairs
    page.get_by_text("Most wrong").click()
    rows = page.locator(".mpcn-pairs tbody tr")
    expect(rows.first).to_contain_text(pairs.loc[pairs["miss"].idxmax(), "user"])
    expect(rows.first).to_have_attribute("aria-current", "true")
    box = settled(page).locator(".nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.7, steps=4)
    page.mouse.up()
    expect(page).to_have_url(re.compile("box="))
    settled(page).get_by_role("button", name="Predicted in the test ↕").click()
    expect(page).to_have_url(re.compile("sort=-prediction"))
    left, right, *heights = map(float, view(page)["box"].split("_"))
    inside = pairs[pairs["prediction"].between(left, right) & pairs["miss"].between(*sorted(heights))]
    inside = inside.sort_values("prediction", ascending=False, kind="stable")
    saved = pd.read_csv(io.BytesIO(downloaded(settled(page), page.get_by_role("button", name="CSV"))))
    assert 4 < len(inside) < len(pairs) / 2 and saved["user"].tolist() == inside["user"].tolist()
    assert [f"{name} ↕" for name in saved.columns[4:7]] == page.locator(".mpcn-pairs th button").all_text_contents()
    rows.nth(2).get_by_role("button").click()
    expect(page.locator("tr[aria-current]")).to_contain_text([inside["user"].iloc[2]])
    assert view(page)["user"] == inside["user"].iloc[2]
    settled(page).get_by_role("button", name="Open in Explain").click()
    shows_rating(page, inside["prediction_now"].iloc[2])
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text(f"Pair 4 of the {len(inside)}")).to_be_visible()
    assert view(page)["user"] == inside["user"].iloc[3]
    go_to(page, "Browse")
    page.get_by_text("Models disagree").click()
    expect(page.get_by_role("button", name="Gap to the other model ↕")).to_be_visible()
    expect(page.locator(".js-plotly-plot .ytitle")).to_have_text("Gap to the other model")
    page.wait_for_function("document.querySelector('.js-plotly-plot').listening")
    dot = settled(page).locator(".scatterlayer .point").nth(7).bounding_box()
    page.mouse.move(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    hovered = page.locator(".hovertext tspan").first.text_content()
    page.mouse.down()
    page.mouse.up()
    expect(page).to_have_url(re.compile(f"user={hovered}"))


def test_browse_previews_a_pair_outside_the_box_and_drops_a_box_with_its_axis(visit, server, demo):
    pair = demo.overview.pairs.query("prediction < 3").iloc[0]
    link = {"user": pair.user, "item": pair["item"], "against": "demo-paper", "x": "prediction", "y": "gap"}
    page = settled(visit(server.link("browse", model="demo", box="4_5_0_9", **link), 1366, 1200))
    expect(page.get_by_text(f"{pair.user} and {pair.title}")).to_be_visible()
    page.get_by_role("button", name="Clear value").click()
    expect(page.get_by_text(f"{len(demo.overview.pairs):,} selected")).to_be_visible()
    assert not view(page).keys() & {"box", "against"}


def test_on_a_phone_a_swipe_on_the_dots_scrolls_and_a_tap_chooses(visit, server, demo):
    page, pairs = visit("about:blank", 390, 800), demo.overview.pairs
    (touch := page.context.new_cdp_session(page)).send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    page.goto(server.link("browse", model="demo", x="prediction", y="miss"))
    (chart := settled(page).locator(".nsewdrag")).scroll_into_view_if_needed()
    expect(page).to_have_url(re.compile(f"user={pairs['user'][pairs['miss'].idxmax()]}"))
    page.wait_for_function("document.querySelector('.js-plotly-plot').listening")
    main, box = page.get_by_test_id("stMain"), chart.bounding_box()
    before = main.evaluate("main => main.scrollTop")

    def drag(x, *heights):
        for step, y in enumerate(heights):
            points = [{"x": x, "y": y}]
            touch.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    second = pairs["miss"].nlargest(3).index[2]  # the first two lie on each other
    dot = page.locator(".scatterlayer .point").nth(second).bounding_box()
    drag(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    expect(page).to_have_url(re.compile(f"user={pairs['user'][second]}"))
    drag(box["x"] + 99, *(box["y"] + 150 - 20 * step for step in range(6)))
    page.wait_for_function("([main, top]) => main.scrollTop > top", arg=[main.element_handle(), before])
    assert "box" not in view(page)


def test_the_report_leads_with_intervals_and_forgets_a_removed_file(visit, server, demo):
    page = settled(visit(server.link("report", model="demo", tab="compare"), 1366, 768))
    answer, sentence = page.locator(".mpcn-terms details").first, demo.report.verdict.beats_baseline.text
    expect(answer.locator("summary")).to_contain_text(f"+{-demo.report.mse_difference['bias'].mean:.3f}")
    track, bar = (answer.locator(part).bounding_box() for part in (".mpcn-interval", ".mpcn-interval i"))
    assert track["x"] + track["width"] / 4 < bar["x"] < bar["x"] + bar["width"] < track["x"] + track["width"]
    expect(page.get_by_text(sentence).first).to_be_hidden()
    answer.locator("summary").click()
    expect(page.get_by_text(sentence).first).to_be_visible()
    moved = page.locator(".mpcn-measure", has_text="Stars moved by random picks")
    expect(moved).to_contain_text(f"{demo.report.faithfulness.pointers['random'].shift:.2f}; the line is at 0.05")
    page.get_by_text("Compare with another tool").click()
    theirs = demo.split().query("split == 'test'")[["user", "item"]].assign(prediction=3).to_csv(index=False)
    file = {"name": "theirs.csv", "mimeType": "text/csv", "buffer": theirs.encode()}
    settled(page).locator("input[type=file]").set_input_files(file)
    expect(row := page.get_by_role("row").filter(has_text="theirs.csv")).to_be_visible()
    settled(page).get_by_role("button", name="Remove theirs.csv").click()
    expect(row).to_have_count(0)


def test_a_picker_keeps_a_choice_made_just_before_tab_and_ignores_an_input_methods_enter(visit, server, demo, pair):
    page = settled(visit(server.link(model="demo", **pair)))
    (box := page.get_by_role("combobox", name="User")).fill("lynx")
    expect(page.get_by_text("There are more")).to_be_visible()
    box.evaluate("box => box.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', keyCode: 229}))")
    expect(box).to_have_value("lynx")
    box.evaluate(
        """(box) => {
            box.value = "lynx young";
            box.dispatchEvent(new Event("input"));
            box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
            box.blur();
        }"""
    )
    shows_rating(page, demo.predict("young_lynx", pair["item"]))
    expect(box).to_have_value("young_lynx")


def test_what_if_does_what_was_typed_and_undoes_one_change_at_a_time(visit, server, demo, pair):
    page = settled(visit(server.link("what_if", model="demo", **pair)))
    review, stars = demo.explain(**pair).pointers[0].item_review, page.get_by_role("spinbutton", name="Stars")
    stars.fill("0")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("alert")).to_contain_text("off this model's scale")
    other = 1 + review.rating % 5
    stars.fill(f"{other:g}")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text(f"stars to {other:g}★")).to_be_visible()
    settled(page).get_by_role("textbox", name="Text").fill("Changed words.")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("text to “Changed words.”")).to_be_visible()
    settled(page).get_by_role("button", name="Undo").first.dblclick(delay=250)
    expect(stars).to_have_value(f"{review.rating:g}")
    shows_rating(page, demo.explain(**pair, edits=[Edit(review.user, review.item, "Changed words.")]).rating)
    expect(page.get_by_role("button", name="Undo")).to_have_count(1)


def test_models_of_different_splits_are_not_compared(visit, server, demo):
    page = settled(visit(server.link("report", model="demo", against="awkward")))
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_role("alert")).to_contain_text("different data or splits")
    page = settled(visit(server.link("report", model="demo")))
    open_tab(page, "Compare")
    choose(page, "Compare with", "paper")
    expect(page.get_by_text(f"Its MSE is {demo.evaluate()['mse']['model']:.3f}").last).to_be_visible()


@pytest.mark.parametrize(("user", "item"), [("loner", "P001"), ("emoji", "emoji-item"), ("emoji", "long-item")])
def test_every_tab_draws_for_an_empty_side_and_a_single_review(visit, server, user, item):
    page = settled(visit(server.link(model="awkward", user=user, item=item)))
    for title in ("All the words", "Every part", "All the evidence", "How to read this, and"):
        open_menu(page, "View").get_by_role("button", name=title).click()
        expect(page.get_by_role("dialog").locator(".body > *").first).to_be_visible()
        page.keyboard.press("Escape")
    expect(page.get_by_test_id("stException")).to_have_count(0)
    for title in (
        "Temperature",
        "What if",
        "How it works",
        *(("Model report", "Recommend", "Browse") if user == "loner" else ()),
    ):
        go_to(page, title)
        for name in page.get_by_role("tab").all_inner_texts():
            open_tab(page, name)
            expect(page.locator("[data-testid=stException], .mpcn-error")).to_have_count(0)


def test_no_choice_of_a_list_is_cut_off_on_a_phone(visit, server):
    page = settled(visit(server.link("recommend", model="demo"), 390, 800))
    rows = page.get_by_test_id("stMain").locator("[role=radiogroup], [role=toolbar], [role=tablist]")
    assert rows.count() and rows.evaluate_all("rows => rows.every((row) => row.scrollWidth <= row.clientWidth + 1)")


def test_every_tab_of_a_format_1_report_draws_and_fits_a_phone(visit, server):
    page = settled(visit(server.link("report", model="guided"), 390, 800))
    for name in ("Errors", "Ranking", "Faithfulness", "Pointers", "Learning", "Compare", "Data"):
        open_tab(page, name)
        expect(page.get_by_test_id("stException")).to_have_count(0)
        boxes = page.locator("[data-testid=stMain], [role=tablist], .mpcn-table")
        assert boxes.evaluate_all("boxes => boxes.every((box) => box.scrollWidth <= box.clientWidth + 1)")


def test_under_a_base_path_search_works_and_browse_notices_an_update(visit, awkward_folder, tmp_path):
    folder = shutil.copytree(awkward_folder, tmp_path / "shop")
    with serve(mpcn_app(folder), base="shop/", STREAMLIT_SERVER_BASE_URL_PATH="shop") as server:
        page = settled(visit(server.link("browse")))
        rows = page.locator(".mpcn-pairs td button")
        pairs = mpcn.load(folder).overview.pairs
        gone = pairs.loc[int(rows.nth(1).get_attribute("value"))]
        mpcn.update(folder, remove_users=[gone.user], progress=False)
        settled(page)
        rows.nth(2).click()
        expect(page.get_by_text(f"{len(pairs) - 1} selected")).to_be_visible()
        go_to(page, "Explain")
        choose(page, "User", "emoji")
        expect(page).to_have_url(re.compile("user=emoji"))
        page.goto("data:text/html,")
