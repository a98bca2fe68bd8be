"""The linked view, from an offline file: all that it shows is the model's own."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import softmax

from mpcn.cli import main
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import opening_pointer
from mpcn.explain.temperature import STOPS
from tests.browser.actions import cell, picks_of, point_at, slider
from tests.samples import MARKUP, explained, random_engine


@pytest.fixture
def offline(visit, tmp_path):
    def opened(explanation, output="rating", **size):
        (tmp_path / "page.html").write_text(explanation.to_html(), "utf-8")
        page = visit((tmp_path / "page.html").as_uri(), **size)
        page.evaluate("id => document.querySelectorAll(`article:not(#${id})`).forEach((one) => one.remove())", output)
        return page

    return opened


def words_of(page, side):
    return page.locator(".reading").first.locator(".card").nth(side).locator(".word")


@pytest.mark.parametrize("recipe", ["guided", "paper", "authors"])
def test_any_cell_shows_its_own_attention_matches_and_score(offline, recipe):
    engine = random_engine(recipe=recipe)
    scenario = Scenario(engine, *engine.corpus.ids(200))
    page, forced = offline(explained(scenario)), explained(scenario, {1: (3, 2)})
    page.get_by_role("button", name="Pointer 2").click()
    point_at(page, cell(page, 3, 2, forced))
    expect(page.locator(".cell-line")).to_contain_text(f"pointer 2 here, the predicted rating is {forced.rating:.2f}.")
    pointer = forced.pointers[1]
    for side, review in enumerate(pointer.reviews):
        expect(words_of(page, side)).to_have_text([word.text for word in review.words])
    found = page.evaluate("() => match(JSON.parse(views[0].content).scene, 1, [3, 2])")
    np.testing.assert_allclose(found["affinity"], pointer.word_affinity, atol=2e-3)
    for values, review in zip(found["values"], pointer.reviews, strict=True):
        np.testing.assert_allclose(values, [word.times_uniform for word in review.words], rtol=1e-3)


@pytest.mark.parametrize(("name", "output"), [("demo", "rating"), ("demo", "interest"), ("paper", "rating")])
def test_the_slider_moves_the_bands_the_reviews_and_the_score(offline, request, pair, name, output):
    model, scores = request.getfixturevalue(name), set()
    page = offline(model.explain(**pair), output)
    page.get_by_role("button", name="Pointer 1").click()
    for stop in range(0, len(STOPS), 4):
        slider(page).fill(str(stop))
        expected = model.explain(**pair, temperature=STOPS[stop], output=output).outputs[output]
        scores.add(score := expected.about.written(expected.score))
        expect(page.locator(".mpcn-answer dd").first).to_have_text(score)
        assert picks_of(page) == [[*place, pick] for place, pick in np.ndenumerate(expected.picks)]
        expect(page.locator(".text").first).to_have_text(expected.pointers[0].user_review.text)
        tips = page.locator(".bar.side-0 > :last-child").evaluate_all(
            "tips => tips.map((tip) => +tip.getAttribute('x'))"
        )
        assert np.corrcoef(tips, expected.logits(0) + STOPS[stop] * expected.noise[0, 0, : len(tips)])[0, 1] > 0.9999
    assert len(scores) > 1


def test_a_word_lights_its_partners_and_its_row_by_mouse_and_by_keyboard(offline, demo, pair):
    found = demo.explain(**pair)
    page, pointer = offline(found), found.pointers[opening_pointer(found.at(0))]
    beyond = pointer.word_affinity - np.maximum(pointer.word_affinity.mean(0), pointer.word_affinity.mean(1)[:, None])
    word = int(beyond.max(1).argmax())
    words_of(page, 0).nth(word).hover()
    partners = sorted(other for other in np.argsort(-beyond[word], kind="stable")[:4] if beyond[word, other] >= 1)
    expect(page.locator(".word.lit")).to_have_text([pointer.item_review.words[other].text for other in partners])
    expect(page.locator(".word-map .line")).to_have_count(1)
    words_of(page, 0).first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".word-line")).to_contain_text(f"attention {pointer.user_review.words[1].times_uniform:.1f}×")
    page.get_by_label("Shade words by").select_option("contribution")
    page.get_by_label("Beside it").select_option("occlusion")
    words_of(page, 0).first.focus()
    own = demo.attributions([tuple(pair.values())]).query("side == 'user' and review_item == @pointer.user_review.item")
    stars, occlusion = (f"{own[name].iloc[0]:+z.2f}".replace("-", "−") for name in ("contribution", "occlusion"))
    expect(page.locator(".word-line")).to_contain_text(f"stars {stars}, occlusion {occlusion}")


def test_arrow_keys_sorting_a_quote_and_the_waterfall_lead_to_reviews(offline, demo):
    tested = (demo.explain(*demo._engine.corpus.ids(review)) for review in demo._engine.corpus.judged)
    found = next(one for one in tested if one.at(0).reasoning.item_quote)
    page, texts = offline(found), [[review.text for review in found.at(0).evidence(side)] for side in (0, 1)]
    page.get_by_role("button", name="By logit").click()
    page.get_by_role("button", name="Pointer 1").click()
    page.locator(".frame").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".text").first).to_have_text(texts[0][np.argsort(-found.at(0).logits(0))[1]])
    page.get_by_role("button", name="Pointer 3").click()
    page.get_by_role("button", name="Source").hover()
    assert (
        "".join(page.locator(".card").nth(1).locator(".quoted").all_text_contents())
        == found.at(0).reasoning.item_quote.text
    )
    last = found.pointers[2].item_review
    page.locator("summary.step", has_text=last.heading(1)).hover()
    expect(page.locator(".aside .card.lit .text")).to_have_text(last.text)
    expect(page.locator(".label.side-1.lit")).to_have_count(1)


def test_a_first_tap_reads_a_cell_and_stays(browser, demo, pair, tmp_path):
    (tmp_path / "page.html").write_text((found := demo.explain(**pair)).to_html(), "utf-8")
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 800}) as phone:
        (page := phone.new_page()).goto((tmp_path / "page.html").as_uri())
        cell(page, 4, 3, found).tap(force=True)
        expect(page.locator(".text").nth(1)).to_have_text(found.at(0).evidence(1)[3].text)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    "pair", [(MARKUP, "markup-item"), ("loner", "P001"), ("emoji", "emoji-item"), (MARKUP, "rare")]
)
def test_a_lesson_draws_with_empty_sides_and_text_stays_text(visit, awkward, tmp_path, pair):
    (tmp_path / "page.html").write_text(awkward.explain(*pair).to_html(lesson=True), "utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    expect(page.locator(".lesson")).to_have_count(7 + 5)
    assert "NaN" not in page.locator("article").first.inner_html() + page.locator("article").last.inner_html()
    assert (MARKUP in page.locator("#rating .text").all_text_contents()) == (pair[1] == "markup-item")


def test_the_lessons_draws_converge_on_the_softmax_and_tau_keeps_the_pick(visit, demo, tmp_path):
    assert main(["lesson", "demo", "--out", str(tmp_path / "lesson.html")]) == 0
    page, example = visit((tmp_path / "lesson.html").as_uri()), demo.catalogue.opening
    assert "noise" not in demo.planted.aspects(example.user, example.item)[0]
    draws, tau = (page.locator("#rating .lesson").nth(step) for step in (3, 4))
    for _ in range(8):
        draws.get_by_role("button", name="Draw 500 times").click()
    shares = [int(text[:-1]) / 100 for text in draws.locator(".number").all_text_contents()]
    # By Hoeffding, a share of 4,000 draws is off by 0.045 with odds below 1 in a million.
    assert shares[:8] == pytest.approx(
        np.sort(softmax(demo.explain(example.user, example.item).at(0).logits(0)))[::-1][:8], abs=0.05
    )
    picked, peaks = tau.get_by_text("▶ ").first.text_content(), []
    for stop in "07":
        tau.get_by_role("slider").fill(stop)
        peaks.append(int(tau.locator("bdi:has-text('▶') + .track + .number").text_content()[:-1]))
        expect(tau.get_by_text("▶ ").first).to_have_text(picked)
    assert peaks[0] > 2 * peaks[1]
