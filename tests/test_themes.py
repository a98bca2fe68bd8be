import io
import json
import random

import numpy as np
import pandas as pd
import pytest

import mpcn
from benchmarks.themes import accuracy, aspect_words, by_themes
from mpcn.cli import main
from mpcn.config import Config
from mpcn.data import ITEM
from mpcn.data.prepare import prepare
from mpcn.guided.engine import Engine
from mpcn.guided.network import Network
from mpcn.guided.offsets import Offsets
from mpcn.reading.reviews import read_reviews
from mpcn.records import plain
from mpcn.store.table import to_csv
from mpcn.text.words import stemmer_for, stems
from mpcn.themes import mentions, records
from mpcn.themes.finder import ThemeFinder, rating_gap
from mpcn.themes.mentions import Passage
from tests.samples import AWKWARD, ROOT, SMALL, reviews, shared_file


def finder_of(source):
    """Themes need no trained weights."""
    config = Config.of(**SMALL)
    data = prepare(read_reviews(source), config)
    return ThemeFinder(
        Engine.of(data.tokenizer, Offsets.fit(data.corpus, (3, 5)), Network(config, len(data.tokenizer)))
    )


def listed(found):
    return [*found.praised, *found.criticised]


def test_the_demos_first_themes_name_a_truly_good_and_a_truly_bad_aspect(demo):
    assert all(right / items >= 0.9 for right, _, items in accuracy(demo, by_themes(demo), 3))


def test_a_users_themes_are_what_that_user_cares_about(demo):
    words, right = aspect_words(), []
    for user in demo.users[:30]:
        cared = set().union(*(words[aspect] for aspect in demo.planted.interests[user]))
        right += [bool(cared & set(theme.words)) for theme in listed(demo.themes(user=user))]
    assert len(right) > 60 and np.mean(right) > 0.9


def test_quotes_are_verbatim_and_hold_their_theme(demo):
    corpus = demo._engine.corpus
    rows = np.arange(len(corpus))
    training = dict(zip(map(corpus.ids, rows), corpus.texts(rows), strict=True))
    for item in demo.items[:10]:
        found = demo.themes(item=item)
        assert listed(found)
        for theme in listed(found):
            assert 1 <= len(theme.quotes) <= theme.reviews <= theme.mentions <= found.reviews
            for quote, source in zip(theme.quotes, theme.sources, strict=True):
                assert quote in source.text == training[source.user, item]
                assert any(word in quote.lower() for word in theme.words)


def test_every_review_is_read_and_no_theme_rests_on_one(demo):
    corpus = demo._engine.corpus
    for item in demo.items[:10]:
        found = demo.themes(item=item)
        assert found.reviews == np.sum(corpus.pairs[:, ITEM] == corpus.known(ITEM, item))
        assert all(theme.reviews >= 2 for theme in listed(found))


@pytest.mark.parametrize(
    ("text", "blamed"),
    [("The sound is terrible.", True), ("I never heard a terrible sound.", False), ("Sound OK.", False)],
)
def test_a_denied_fault_or_faint_praise_is_no_criticism(demo, text, blamed):
    passage = Passage.of(demo._theme_finder._glossary, [text], np.array([-1.0]), 1000)
    assert passage.count(np.flatnonzero(passage.stream.among(["sound"])), -1) == blamed


@pytest.mark.parametrize(
    ("text", "quotable"),
    [
        ("The sound is really terrible.", True),
        ("It has a terrible sound.", True),
        ("Great sound and terrible, awful battery.", False),
        ("A terrible sound battery.", False),
        ("The battery of the sound is terrible.", False),
        ("I expected a terrible sound.", False),
    ],
)
def test_a_quote_judges_the_theme_itself(demo, text, quotable):
    passage = Passage.of(demo._theme_finder._glossary, [text], np.array([-1.0]), 1000)
    [place] = np.flatnonzero(passage.stream.among(["sound"]))
    assert (passage.stance[place] < 0 < passage.direct[place]) == quotable


def test_the_models_effect_is_what_deleting_those_sentences_does(paper):
    engine, item = paper._engine, "P002"
    row = engine.corpus.known(ITEM, item)
    pairs = mentions.others(engine, ITEM, row, mentions.PARTNERS)
    edited = engine.index.evidence(pairs)[0, ITEM]  # all of them, since this recipe reads only those that it picks
    texts = {review: text.split(". ")[-1] for review, text in zip(edited, engine.corpus.texts(edited), strict=True)}
    edits = [mpcn.Edit(*engine.corpus.ids(review), text) for review, text in texts.items()]
    added = []
    for user in (paper.users[user] for user, _ in pairs):
        others = [edit for edit in edits if edit.user != user]
        added.append(paper.predict(user, item) - paper.explain(user, item, edits=others).rating)
    deletions = mentions.Deletions(engine, ITEM, row)
    assert np.ptp(added) > 0.01
    assert list(plain(deletions.effect(texts)).values()) == pytest.approx(
        [np.mean(added), min(added), max(added)], abs=1e-4
    )
    assert deletions.effect({edited[0]: engine.corpus.texts(edited)[0]}) is None


def test_the_rating_gaps_interval_covers_the_truth():
    rng, inside = np.random.default_rng(0), np.arange(30) < 6
    spans = [rating_gap(rng.normal(inside * 0.5, 1), inside, 1.0) for _ in range(2000)]
    assert 0.93 < np.mean([span.low < 0.5 < span.high for span in spans]) < 0.98
    assert rating_gap(np.full(30, 5.0), inside, 1.0).high > 0.2


def test_rivals_share_aspects_and_are_counted_as_the_item_is(demo):
    shared = []
    for item in demo.items[:12]:
        found = demo.themes(item=item)
        own, *rivals = demo.rivals(item)
        assert (own.item, own.themes[0].praised) == (item, found.praised[0].reviews)
        shared += [len(demo.planted.qualities[item].keys() & demo.planted.qualities[one.item]) for one in rivals]
    assert np.mean(shared) > 2.7  # 2.1 by chance


def test_an_item_suits_users_who_care_about_what_it_is_good_at(demo):
    def worth(user, item):
        return sum(demo.planted.qualities[item][aspect] for aspect in demo.planted.aspects(user, item))

    gains = []
    for item in demo.items[:8]:
        anyone = np.mean([worth(user, item) for user in demo.users])
        for one in demo._theme_finder.suited(demo.themes(item=item)):
            assert one.writes_about and item not in demo.catalogue.reviewed(one.user)
            assert one.rating == pytest.approx(demo.predict(one.user, item), abs=1e-4)
            gains.append(worth(one.user, item) - anyone)
    assert np.mean(gains) > 3 * np.std(gains) / len(gains) ** 0.5


def test_polish_needs_no_word_list():
    rng, things = random.Random(0), ["muzyka", "fabuła", "obsada", "reżyseria", "scenografia", "końcówka"]
    good, bad = ["świetna", "wspaniała", "znakomita"], ["nudna", "słaba", "fatalna"]
    asides = ["Byłem w kinie z siostrą.", "Oglądałem go wczoraj.", "Padał wtedy deszcz.", "Nie znam książki."]
    truth, rows = {f"film{number}": rng.sample(things, 2) for number in range(40)}, []
    for item, pair in truth.items():
        for user in rng.sample(range(200), 20):
            way = rng.randrange(2)
            form = rng.choice(["Naprawdę {1} {0}.", "Moim zdaniem {0} jest {1}.", "Bardzo {1} {0} w tym filmie."])
            text = f"{rng.choice(asides)} {form.format(pair[way], rng.choice((good, bad)[way]))}"
            rows.append((f"widz{user}", item, (9, 3)[way] + rng.randint(-1, 1), text))
    finder = finder_of(pd.DataFrame(rows, columns=["user", "item", "rating", "text"]))
    found = [finder.themes(item, None) for item in truth]
    first = [[theme.name for theme in one.praised[:1] + one.criticised[:1]] for one in found]
    assert np.mean([names == pair for names, pair in zip(first, truth.values(), strict=True)]) >= 0.9


def test_on_real_reviews_opinions_and_words_for_the_item_are_not_themes():
    finder = finder_of(shared_file("Musical_instruments_reviews.csv.zip"))
    items = finder._corpus.id_indexes[ITEM].ids
    names = [theme.name for item in items[::15] for theme in listed(finder.themes(item, None))]
    assert {"price", "sound", "quality"} <= set(names)
    assert not {"great", "good", "product", "item", "thing", "the", "them", "this"} & set(names)
    strings = {theme.name for theme in listed(finder.themes("B0002H0A3S", None))}
    assert "sound" in strings and "strings" not in strings


def test_an_items_own_name_is_not_a_theme():
    frame = reviews()
    first = finder_of(frame).themes("P001", None).praised[0].words[0]
    renamed = finder_of(frame.assign(item=frame.item.replace("P001", f"{first} one"))).themes(f"{first} one", None)
    assert listed(renamed) and not any(first in theme.words for theme in listed(renamed))


@pytest.mark.parametrize(
    ("words", "same"),
    [("string strings", True), ("story stories", True), ("muzyka muzyki", True), ("plot plan", False)],
)
def test_forms_of_a_word(words, same):
    language = stemmer_for(
        ["muzyka", "muzyki", "muzyką", "aktorów", "aktorzy", "aktorami"]
        if "muzyka" in words
        else ["story", "stories", "play", "played", "playing"]
    )
    assert (len(set(stems(words.split(), language))) == 1) == same


def test_too_few_reviews_are_shown_as_they_are(awkward):
    found = awkward.themes(item="chinese-item")
    assert found.summary.startswith("Too few reviews") and not listed(found)
    assert [source.text for source in found.unsorted] == [AWKWARD["chinese"]]
    assert [one.item for one in awkward.rivals(found.id)] == [found.id]


@pytest.mark.parametrize(
    "texts", [["ok"], ["👍", "😀"], ["ok", "?!", "👍"], [AWKWARD["chinese"], AWKWARD["arabic"], ""]]
)
@pytest.mark.parametrize("ratings", [[5, 4], [1, 3, 5, 4, 2]])
def test_reviews_that_say_nothing_give_no_themes(texts, ratings):
    frame = reviews()
    cycled = {name: np.resize(values, len(frame)) for name, values in (("text", texts), ("rating", ratings))}
    frame = frame.assign(**cycled, user=[f"u{number // 3}" for number in range(len(frame))])
    finder = finder_of(frame.assign(text=frame.text + pd.Series(["", "!", "!!"] * len(frame))[: len(frame)]))
    found = finder.themes("P001", None)
    assert found.reviews >= 4 and found.unsorted and not listed(found)
    json.dumps(plain([found, finder.rivals(found, []), finder.suited(found)]), allow_nan=False)


@pytest.mark.parametrize("recipe", ["guided", "paper"])
def test_format_1_models_have_themes(recipe):
    model = mpcn.load(ROOT / "tests" / "format_1" / recipe)
    assert any(listed(model.themes(item=item)) for item in model.items)


def test_the_command_and_the_csv_say_what_python_says(demo, capsys):
    found = demo.themes(item="P001")
    assert main(["themes", "demo", "--item", "P001", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads(json.dumps(plain(found)))
    assert {"name", "words", "reviews", "quotes"} <= printed["criticised"][0].keys()
    assert main(["themes", "demo", "--item", "P001"]) == 0
    assert found.praised[0].quotes[0] in capsys.readouterr().out
    table = pd.read_csv(io.StringIO(to_csv(records.frame(found))))
    assert table["quote"].tolist() == [quote for theme in listed(found) for quote in theme.quotes]


def test_bad_questions_get_a_message(demo):
    for question, message in (({}, "either"), ({"item": "P001", "user": "x"}, "either"), ({"item": "x"}, "no item")):
        with pytest.raises(mpcn.MPCNError, match=message):
            demo.themes(**question)


def test_a_theme_counts_the_reviews_for_it_against_it_and_naming_it():
    said = [(5, "The battery is excellent.")] * 5 + [(1, "The battery is terrible.")] * 2
    said += [(3, "It has a battery.")] * 3 + [(4, "It came on Monday.")] * 2
    rows = [(f"critic{place}", "counted", stars, text, "2024-01-01") for place, (stars, text) in enumerate(said)]
    frame = pd.concat([reviews(), pd.DataFrame(rows, columns=reviews().columns)])
    found = finder_of(frame).themes("counted", None)
    counts = [(one.name, one.reviews, one.opposed, one.mentions) for one in listed(found)]
    assert counts == [("battery", 5, 2, 10), ("battery", 2, 5, 10)]
    assert found.summary.endswith("praise “battery” and criticise nothing clearly. 2 of those reviews give 1★.")
    assert found.praised[0].effect.value == pytest.approx((5 * 5 + 2 * 1 + 3 * 3) / 10 - 4)


def hotels(verb):
    """Each hotel has one bad thing and one good one, and only sentences of one form say so."""
    rng, things = random.Random(0), ["showers", "beds", "towels", "pillows", "carpets", "elevators", "windows", "meals"]
    things += ["curtains", "lamps"]
    praise, blame = ["spotless", "heavenly", "divine", "immaculate"], ["grim", "vile", "revolting", "filthy"]
    rows, truth, fillers = [], {}, list(reviews()["text"])  # with no bearing on the stars, but they teach grammar
    for hotel in range(20):
        good, bad = truth[f"h{hotel}"] = things[hotel % 10], things[(hotel + 3) % 10]  # each is as often good as bad
        for user in rng.sample(range(120), 40):
            thing, words, stars = rng.choice([(good, praise, 5), (bad, blame, 1)])
            filler = rng.choice(fillers)
            rows.append((f"u{user}", f"h{hotel}", stars, f"{filler} The {thing} {verb} {rng.choice(words)}."))
    return pd.DataFrame(rows, columns=["user", "item", "rating", "text"]), truth


@pytest.mark.parametrize("verb", ["were", "seemed", "proved", "stayed very"])
def test_any_linking_verb_makes_a_judgement(verb):
    frame, truth = hotels(verb)
    finder, right = finder_of(frame), 0
    for hotel, (good, bad) in truth.items():
        found = finder.themes(hotel, None)
        right += [one.name for one in (*found.praised[:1], *found.criticised[:1])] == [good, bad]
    assert right >= 18


def test_a_headline_says_when_many_reviews_are_low(demo):
    ratings, said = demo.split().groupby("item")["rating"], set()
    for item in demo.items[:25]:
        low, summary = (ratings.get_group(item) <= 2).sum(), demo.themes(item=item).summary
        is_many = bool(low >= max(2, 0.1 * len(ratings.get_group(item))))
        assert (f". {low} of those reviews give " in summary) == is_many
        said.add(is_many)
    assert said == {True, False}
