"""The interest output on each page, and what must survive a rerun."""

import io

import pandas as pd
from playwright.sync_api import expect

from mpcn import Edit
from mpcn.wording import signed
from tests.browser.actions import choose, downloaded, go_to, point_at_cell, score, settled, shows_rating, view


def shows_interest(page, explanation):
    expect(score(page)).to_have_text(signed(explanation.interest.score))
    expect(page.locator(".sentence")).to_contain_text(explanation.interest.reason)
    settled(page)


def test_the_third_recommendation_opens_its_interest_and_can_be_forced(visit, server, demo, pair):
    page, found = settled(visit(server.link("recommend", model="demo", **pair))), demo.recommend(pair["user"])
    expect(page.locator(".mpcn-listed > div:first-child > div")).to_have_text([one.reason for one in found])
    saved = pd.read_csv(io.BytesIO(downloaded(page, page.get_by_role("button", name="CSV"))))
    assert list(zip(saved["item"], saved["summary"], strict=True)) == [(one.item, one.summary) for one in found]
    page.get_by_role("button", name="Explain").nth(2).click()
    ids = pair["user"], found[2].item
    shows_interest(page, demo.explain(*ids))
    assert view(page)["output"] == "interest"
    expect(page.locator(".asides")).to_contain_text("Place in the default list: 3")
    forced = demo.explain(*ids, force={0: (5, 2)}, output="interest")
    page.get_by_role("button", name="Pointer 1").click()
    point_at_cell(settled(page), (5, 2), forced.affinity.shape, click=True)
    shows_interest(page, forced)
    go_to(page, "How it works")
    expect(page.locator(".ledger .value").last).to_have_text(signed(forced.interest.score))
    go_to(page, "Explain")
    page.get_by_role("button", name="Back to the rating").click()
    shows_rating(page, found[2].rating)
    assert not {"force", "output"} & set(view(page))


def test_why_a_is_above_b_explains_the_order_that_is_shown(visit, server, demo, pair):
    page = settled(visit(server.link("recommend", model="demo", tab="why", by="interest", **pair)))
    for by in ("interest", "rating"):
        found = demo.recommend(pair["user"], by=by)
        value = found[0].score if by == "interest" else found[0].rating
        expect(page.get_by_text(f"A's lead by {by}")).to_contain_text(f": {value:.2f} against")
        page.get_by_role("radio", name="Rating", exact=True).click()


def test_a_second_edit_is_kept_and_so_is_unapplied_text(visit, server, demo, pair):
    page = settled(visit(server.link("what_if", model="demo", output="interest", **pair)))
    review = demo.explain(**pair).interest.pointers[1].user_review
    choose(page, "Review", review.label)
    box, edits = page.get_by_role("textbox", name="Text"), []
    for before, text in ((review.text, "zebra banana window"), ("zebra banana window", "The battery lasts all week")):
        expect(box).to_have_value(before)
        settled(page)
        box.fill(text)
        page.get_by_role("button", name="Apply").click()
        edits.append(Edit(review.user, review.item, text))
        expect(page.get_by_role("button", name="Undo")).to_have_count(len(edits))
        expect(page.locator(".mpcn-answer")).to_contain_text(demo.explain(**pair, edits=edits).interest.reason)
    settled(page)
    box.fill("not applied yet")
    page.get_by_role("tab", name="Which matter?").click()
    expect(page.get_by_text("The change in interest")).to_be_visible()
    page.get_by_role("tab", name="Edit a review").click()
    expect(box).to_have_value("not applied yet")
    for left in (1, 0):
        settled(page).get_by_role("button", name="Undo").last.click()
        expect(page.get_by_role("button", name="Undo")).to_have_count(left)
    expect(box).to_have_value(review.text)


def test_each_page_shows_the_forced_pass_or_says_that_it_does_not(visit, server, demo, pair):
    forced = demo.explain(**pair, force={0: (1, 2)}).rating
    page = visit(server.link(model="demo", force="1-2-3", **pair))
    shows_rating(page, forced)
    go_to(page, "How it works")
    expect(page.locator(".ledger .value").last).to_have_text(f"{forced:.2f}")
    go_to(page, "What if")
    expect(page.get_by_text("forced on Explain are free on this page")).to_be_visible()


def test_interest_draws_for_an_empty_side_and_gives_way_in_a_model_without_it(visit, server):
    page = settled(visit(server.link(model="awkward", user="loner", item="rare", output="interest")))
    for title in ("What if", "How it works", "Explain"):
        go_to(page, title)
        expect(page.locator("[data-testid=stException], .mpcn-error")).to_have_count(0)
    page = settled(visit(server.link(model="demo-paper", output="interest")))
    expect(page.locator("h1")).to_contain_text("How would")


def test_limits_on_a_list_stay_in_the_link(visit, server, demo, pair):
    page = settled(visit(server.link("recommend", model="demo", by="personal", **pair)))
    quoted = next(one for one in demo.recommend(pair["user"], by="personal") if one.item_quote)
    page.get_by_text("Quotes").first.click()
    expect(page.get_by_text(quoted.item_quote).first).to_be_visible()
    choose(page, "Predicted at least", "4")
    found = demo.recommend(pair["user"], by="personal", min_rating=4)
    expect(page.locator(".mpcn-listed bdi")).to_have_text([one.title for one in found])
    expect(page.locator(".mpcn-parts")).to_have_count(len(found))
    assert view(page).items() >= {"min_rating": "4", "by": "personal"}.items()
