"""The picture, from an offline file: all that it shows is the model's own."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.special import softmax

from mpcn.cli import main
from mpcn.explain.ledger import ledger
from mpcn.explain.scenario import Scenario
from mpcn.explain.scene import opening_pointer
from mpcn.explain.temperature import SLIDER
from mpcn.view import encoded
from tests.browser.actions import cell_at, open_menu, picks_of, point_at_cell, score, slider
from tests.samples import MARKUP, explained, random_engine


@pytest.fixture
def offline(visit, tmp_path):
    def opened(explanation):
        (tmp_path / "page.html").write_text(explanation.to_html(), "utf-8")
        page = visit((tmp_path / "page.html").as_uri(), 1366, 768)
        expect(score(page)).to_be_visible()
        return page

    return opened


@pytest.fixture(scope="module")
def saved(demo, pair, tmp_path_factory):
    path = tmp_path_factory.mktemp("offline") / "page.html"
    path.write_text(demo.explain(**pair).to_html(), "utf-8")
    return path.as_uri()


def words_of(page, side):
    return page.locator(".reading").first.locator(".card").nth(side).locator(".word")


@pytest.mark.parametrize("recipe", ["guided", "paper", "authors"])
def test_any_cell_shows_its_own_attention_matches_and_score(offline, recipe):
    engine = random_engine(recipe=recipe)
    scenario = Scenario(engine, *engine.corpus.ids(200))
    page, forced = offline(explained(scenario)), explained(scenario, {1: (3, 2)})
    page.get_by_role("button", name="Pointer 2").click()
    point_at_cell(page, (3, 2), forced.affinity.shape)
    expect(page.locator(".tip")).to_contain_text(f"pointer 2 here, the predicted rating is {forced.rating:.2f}.")
    pointer = forced.pointers[1]
    for side, review in enumerate(pointer.reviews):
        expect(words_of(page, side)).to_have_text([word.text for word in review.words])
    found = page.evaluate("() => match(page.held[0].scene, 1, [3, 2])")
    np.testing.assert_allclose(found["affinity"], pointer.word_affinity, atol=2e-3)
    for values, review in zip(found["values"], pointer.reviews, strict=True):
        np.testing.assert_allclose(values, [word.times_uniform for word in review.words], rtol=1e-3)


@pytest.mark.parametrize(("name", "output"), [("demo", "rating"), ("demo", "interest"), ("paper", "rating")])
def test_the_slider_moves_the_picks_the_reviews_and_the_sum(offline, request, pair, name, output):
    model, scores = request.getfixturevalue(name), set()
    page = offline(model.explain(**pair, output=output))
    page.get_by_role("button", name="Pointer 1").click()
    for stop in range(0, len(SLIDER), 2):
        slider(page).fill(str(stop))
        expected = model.explain(**pair, temperature=SLIDER[stop], output=output).outputs[output]
        scores.add(written := expected.about.written(expected.score))
        expect(page.locator(".heat b")).to_have_text(f"Temperature {SLIDER[stop]:g}")
        expect(score(page)).to_have_text(written)
        assert picks_of(page) == [[*place, pick] for place, pick in np.ndenumerate(expected.picks)]
        expect(page.locator(".text").first).to_have_text(expected.pointers[0].user_review.text)
        *rows, total = (float(text.replace("−", "-")) for text in page.locator(".ledger .value").all_text_contents())
        assert sum(rows) == pytest.approx(total)
        if stop:
            ticks = page.locator(".bar.side-0 > :last-child").evaluate_all(
                "all => all.map((one) => one.x.baseVal.value)"
            )
            scored = expected.logits(0) + SLIDER[stop] * expected.noise[0, 0, : len(ticks)]
            assert np.corrcoef(ticks, scored)[0, 1] > 0.9999
    assert len(scores) > 1


def test_a_line_starts_at_its_cause_ends_at_its_row_and_is_as_thick_as_its_effect(visit, saved, demo, pair):
    page, found = visit(saved, 1366, 768), demo.explain(**pair).at(0)
    expect(score(page)).to_be_visible()
    effects = {f"{one.side}-{one.place}-{one.via}": one.value for one in found.addends}
    wires = page.locator(".wires .effect").evaluate_all(
        """wires => wires.map((wire) => ({
            path: wire.dataset.path,
            width: +wire.getAttribute("stroke-width"),
            ends: [0, wire.getTotalLength()].map(
                (at) => wire.getPointAtLength(at).matrixTransform(wire.getScreenCTM()).y
            ),
        }))"""
    )
    assert max(wire["width"] for wire in wires) > 3
    for wire in wires:
        path = wire["path"]
        assert wire["width"] == pytest.approx(max(0.7, 70 * abs(effects[path]) / 4))
        parts = f":is(.badge, span.effect)[data-path='{path}']", f".ledger [data-path~='{path}']"
        boxes = [page.locator(part).bounding_box() for part in parts]
        assert wire["ends"] == pytest.approx([box["y"] + box["height"] / 2 for box in boxes], abs=1)


@pytest.mark.parametrize(
    ("weight", "temperature", "decider"), [(0, 0, "Reviews' match"), (500, 0, "Likeness"), (500, 1e9, "luck")]
)
def test_the_margin_names_what_decided_the_pick(visit, saved, weight, temperature, decider):
    engine = random_engine()
    engine.network.likeness_term.weight.fill_(weight + 1e-6)
    drawn = explained(Scenario(engine, *engine.corpus.ids(200)), temperature=temperature).scene()
    script = "text => deciderOf(JSON.parse(text), {pointer: 0, stop: 0}, 0)"
    assert visit(saved).evaluate(script, encoded(drawn)) == decider


def test_a_long_name_loses_whole_words_and_keeps_its_end(visit, saved):
    script = "([name, lines]) => fitted(name, lines, (line) => line.length <= 26).map((line) => line.slice(1, -1))"
    page, name = visit(saved), "Harry Potter and the Order of the Phoenix"
    assert page.evaluate(script, [name, 1]) == ["Harry Potter and … Phoenix"]
    assert page.evaluate(script, [name, 2]) == ["Harry Potter and the Order", "of the Phoenix"]


@pytest.mark.parametrize("media", [{"forced_colors": "active"}, {"media": "print"}], ids=["contrast", "print"])
def test_high_contrast_and_printing_keep_the_shading(visit, saved, media):
    page = visit(saved, 1366, 768)
    expect(score(page)).to_be_visible()
    script = (
        "all => all.map((one) => getComputedStyle(one)).map((style) => [style.backgroundColor, style.printColorAdjust])"
    )
    shaded = page.locator(".word[style], .ledger :is(.up, .down) i")
    on_screen = shaded.evaluate_all(script)
    page.emulate_media(**media)
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")
    assert shaded.evaluate_all(script) == on_screen
    assert len({colour for colour, _ in on_screen}) > 4 and {printed for _, printed in on_screen} == {"exact"}


@pytest.mark.parametrize("motion", ["reduce", "no-preference"])
def test_a_change_moves_unless_the_reader_prefers_less_motion(visit, saved, motion):
    page = visit(saved, 1366, 768)
    page.emulate_media(reduced_motion=motion)
    moving = page.get_by_role("button", name="Pointer 3").evaluate(
        "async (tab) => { tab.click(); await null; return document.getAnimations().length; }"
    )
    assert bool(moving) == (motion != "reduce")


def test_a_word_lights_its_partners_and_its_row_by_mouse_and_by_keyboard(offline, demo, pair):
    found = demo.explain(**pair)
    page, pointer = offline(found), found.pointers[opening_pointer(found.at(0))]
    beyond = pointer.word_affinity - np.maximum(pointer.word_affinity.mean(0), pointer.word_affinity.mean(1)[:, None])
    word = int(beyond.max(1).argmax())
    words_of(page, 0).nth(word).hover()
    partners = sorted(other for other in np.argsort(-beyond[word], kind="stable")[:4] if beyond[word, other] >= 1)
    expect(page.locator(".word.matched")).to_have_text([pointer.item_review.words[other].text for other in partners])
    words_of(page, 0).first.focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator(".tip")).to_contain_text(f"attention {pointer.user_review.words[1].times_uniform:.1f}×")
    best = np.unravel_index(beyond.argmax(), beyond.shape)
    for side, review in enumerate(pointer.reviews):
        expect(page.locator(f".links .ink-{side}").first).to_contain_text(review.words[best[side]].text)
    open_menu(page, "View").get_by_label("Shade words by").select_option("contribution")
    page.get_by_label("Beside it").select_option("occlusion")
    page.keyboard.press("Escape")
    words_of(page, 0).first.focus()
    own = demo.attributions([tuple(pair.values())]).query("side == 'user' and review_item == @pointer.user_review.item")
    stars, occlusion = (f"{own[name].iloc[0]:+z.2f}".replace("-", "−") for name in ("contribution", "occlusion"))
    expect(page.locator(".tip")).to_contain_text(f"stars {stars}, occlusion {occlusion}")


def names_a_later_pick(output):
    alone = [row["sources"][0] for row in ledger(output)["rows"] if len(row["sources"]) == 1]
    return any(one["place"] not in (-1, output.picks[one["side"], 0]) for one in alone)


def test_arrow_keys_sorting_a_quote_and_the_sum_lead_to_reviews(offline, demo):
    tested = (demo.explain(*demo._engine.corpus.ids(review)) for review in demo._engine.corpus.judged)
    found = next(one for one in tested if one.at(0).reasoning.item_quote and names_a_later_pick(one.at(0)))
    page, texts = offline(found), [[review.text for review in found.at(0).evidence(side)] for side in (0, 1)]
    quoted = page.locator(".card").nth(1).locator(".quoted").all_text_contents()
    assert "".join(quoted) == found.at(0).reasoning.item_quote.text
    open_menu(page, "View").get_by_role("button", name="By logit").click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Pointer 1").click()
    page.locator(".frame").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".text").first).to_have_text(texts[0][np.argsort(-found.at(0).logits(0))[1]])

    row = page.locator(".ledger li:has(.whose)").first
    row.hover()
    side, place, _ = (path := row.get_attribute("data-path")).split("-")
    expect(page.locator(".card.lit .text")).to_have_text(texts[int(side)][int(place)])
    for part in (f".label[data-path='{side}-{place}']", f".wires [data-path='{path}']"):
        expect(page.locator(part)).to_have_class(re.compile("lit"))
    expect(page.locator(".label.lit")).to_have_count(1)


def test_on_a_phone_a_tap_shows_its_reviews_where_they_can_be_seen(browser, saved, demo, pair):
    found = demo.explain(**pair)
    with browser.new_context(has_touch=True, viewport={"width": 390, "height": 800}) as phone:
        (page := phone.new_page()).goto(saved)
        page.touchscreen.tap(*cell_at(page, (1, 3), found.affinity.shape))
        for side, place in enumerate((1, 3)):
            expect(page.locator(".text").nth(side)).to_have_text(found.at(0).evidence(side)[place].text)
            expect(page.locator(".text").nth(side)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    "pair", [(MARKUP, "markup-item"), ("loner", "P001"), ("emoji", "emoji-item"), (MARKUP, "rare")]
)
def test_a_lesson_draws_with_empty_sides_and_text_stays_text(visit, awkward, tmp_path, pair):
    (tmp_path / "page.html").write_text(awkward.explain(*pair).to_html(lesson=True), "utf-8")
    page = visit((tmp_path / "page.html").as_uri())
    expect(page.locator(".lesson")).to_have_count(7)
    assert "NaN" not in page.locator("main").inner_html()
    assert (MARKUP in page.locator(".text").all_text_contents()) == (pair[1] == "markup-item")
    open_menu(page, "Examples").get_by_role("button", name="interest").click()
    expect(page.locator(".lesson")).to_have_count(5)
    assert "NaN" not in page.locator("main").inner_html()


def test_the_lesson_holds_the_examples_and_follows_one_draw_throughout(visit, demo, tmp_path):
    assert main(["lesson", "demo", "--out", str(tmp_path / "lesson.html")]) == 0
    page, (lesson, example) = visit((tmp_path / "lesson.html").as_uri()), demo.examples.chosen[-1]
    assert "noise" not in demo.planted.aspects(*demo.catalogue.opening)[0]
    open_menu(page, "Examples").get_by_role("button", name=lesson).click()
    expect(score(page)).to_have_text(f"{demo.predict(*example):.2f}")
    draws, tau, words = (page.locator(".lesson").nth(step) for step in (3, 4, 5))

    page.get_by_role("group", name="Lesson's pointer").get_by_role("button").nth(0).click()
    for _ in range(8):
        draws.get_by_role("button", name="Try 500").click()
    shares = [int(text[:-1]) / 100 for text in draws.locator(".chances .number").all_text_contents()]
    # By Hoeffding, a share of 4,000 draws is off by 0.045 with odds below 1 in a million.
    expected = np.sort(softmax(demo.explain(*example).at(0).logits(0)))[::-1][:8]
    assert shares[:8] == pytest.approx(expected, abs=0.05)

    slider(page).fill(str(SLIDER.index(5)))
    page.get_by_role("group", name="Lesson's pointer").get_by_role("button").nth(1).click()
    picked, peaks = demo.explain(*example, temperature=5).pointers[1].user_review, []
    for part in (draws.locator("bdi", has_text="▶"), words.locator(".title").first, page.locator(".node b.ink-0").last):
        expect(part).to_contain_text(picked.label)
    for stop in "07":
        tau.get_by_role("slider").fill(stop)
        peaks.append(int(tau.locator("bdi:has-text('▶') + .track + .number").text_content()[:-1]))
        expect(tau.locator("bdi", has_text="▶")).to_contain_text(picked.label)
    assert peaks[0] > 2 * peaks[1]
