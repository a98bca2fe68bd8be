"""Chinese, Japanese and Thai have words, and a language without trustworthy themes says so."""

import random
from functools import partial

import numpy as np
import pandas as pd
import pytest

import mpcn
from mpcn.interest import vocabulary
from mpcn.store import migrations
from mpcn.text.phrases import Worded, grown
from mpcn.text.words import words_of
from tests.samples import SMALL
from tests.test_themes import finder_of

DIRECTORS = ["宫崎骏", "王家卫", "周星驰", "温子仁", "曾志伟", "贾樟柯", "侯孝贤", "杨德昌"]
ASIDES = ["昨天和朋友一起去了", "周末下雨", "后来又看一遍", "没有读过原著", "电影院人很多", "晚上睡不着"]


@pytest.mark.parametrize(
    "marked", ["这|部|电影|非常|成功", "コーヒー|は|とても|おいしい|です", "อาหาร|อร่อย|มาก", "𠮷|的|iPhone|电影"]
)
def test_words_end_where_a_reader_would_end_them(marked):
    assert words_of(marked.replace("|", "")) == marked.split("|")


def test_a_name_is_joined_and_its_neighbours_are_not():
    texts = [Worded(text) for text in ("喜欢宫崎骏的动画", "宫崎骏的作品", "还是宫崎骏厉害")]
    assert "".join(grown("崎", texts, {"宫", "崎", "骏", "喜欢", "厉害"})) == "宫崎骏"


@pytest.fixture(scope="module")
def films():
    """Each director made three."""
    rng, rows = random.Random(0), []
    for film in range(24):
        for user in rng.sample(range(80), 14):
            text = f"{rng.choice(ASIDES)}，{DIRECTORS[film % 8]}。{rng.choice(ASIDES)}"
            rows.append((f"u{user}", f"film{film}", rng.choice([1, 3, 4, 4, 5, 5, 5, 5]), f"{text}{len(rows)}"))
    return pd.DataFrame(rows, columns=["user", "item", "rating", "text"])


@pytest.fixture(scope="module")
def chinese(films):
    return mpcn.train(films, progress=False, **SMALL | {"epochs": 1})


def test_similar_items_and_reasons_name_a_whole_name(chinese):
    assert [chinese.similar(f"film{film}", 1)[0].terms[0] for film in range(8)] == DIRECTORS
    typed = [mpcn.NewReview("我最喜欢宫崎骏了", 5)]
    assert chinese.recommend(None, reviews=typed, among=["film0"], by="personal")[0].terms == ["宫崎骏"]


def test_shading_never_cuts_a_word(chinese):
    text = "经典喜剧"  # in no review, so each character is several tokens
    assert [text[word.start : word.end] for word in chinese._engine.tokenizer.words(text, 100)] == ["经典", "喜剧"]


def test_a_model_that_read_characters_gets_words_and_keeps_its_ratings(films, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(vocabulary, "WordCounter", partial(vocabulary.WordCounter, words_in=list))
        patch.setattr(migrations, "_by_character", lambda names: False)
        old = mpcn.train(films, out=tmp_path / "old", progress=False, **SMALL | {"epochs": 1})
    opened = mpcn.load(tmp_path / "old")
    assert "周末" in opened._bundle.ranker.words.names and "周末" not in old._bundle.ranker.words.names
    assert np.array_equal(opened.predict(films[:20]), old.predict(films[:20]))


def test_korean_is_said_to_have_no_themes(films):
    texts = np.resize(["정말 재미있는 영화 다시 보고 싶다", "너무 지루한 영화", "배우가 정말 좋다"], len(films))
    found = finder_of(films.assign(text=texts + films.index.astype(str))).themes("film0", None)
    assert "Korean" in found.summary and found.unsorted and not (found.praised or found.criticised or found.topics)
