"""Splits and tokens."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.data.split import TEST, TRAIN, VALID
from mpcn.data.tokenizer import Tokenizer
from mpcn.demo.generate import generate
from mpcn.reading.options import ReadOptions
from mpcn.reading.reviews import read_reviews
from mpcn.records import plain
from tests.samples import AWKWARD, prepared, reviews


def split_of(frame, options=None, **settings):
    return plain(prepare(read_reviews(frame, options or ReadOptions()), Config.of(**settings)).report.split)


def test_the_time_split_holds_out_each_users_last_two():
    corpus = prepared().corpus
    for user in range(len(corpus.id_indexes[0])):
        own = corpus.written_by(user)
        parts, times = corpus.part[own], corpus.time[own]
        if len(own) < 3:
            assert (parts == TRAIN).all()
        else:
            assert (parts == TEST).sum() == (parts == VALID).sum() == 1
            assert times[parts == TEST] >= times[parts == VALID] >= times[parts == TRAIN].max()


@pytest.mark.parametrize("split", ["time", "random"])
def test_only_the_split_seed_moves_the_split(split):
    tied = reviews().assign(time="2024-01-01")
    fingerprint = split_of(tied, split=split)["fingerprint"]
    assert split_of(tied.sample(frac=1, random_state=0), split=split, seed=5)["fingerprint"] == fingerprint
    assert split_of(tied, split=split, split_seed=1)["fingerprint"] != fingerprint


def test_too_few_regular_users_make_the_split_random_and_it_says_so():
    split = split_of(reviews().groupby("user").head(2))
    assert split["kind"] == "random"
    assert "three or more reviews" in split["notes"][0]


def test_a_given_split_is_kept_and_a_missing_part_is_noted():
    frame = reviews()
    frame["part"] = np.where(np.arange(len(frame)) < 50, "test", "train")
    split = split_of(frame, ReadOptions(split_col="part"))
    assert split["sizes"]["test"] == 50
    assert "no valid rows" in split["notes"][0]


def test_the_tokenizer_never_sees_held_out_text():
    frame = reviews()
    frame["part"] = np.where(np.arange(len(frame)) < 100, "test", "train")
    frame.loc[:99, "text"] += " zyzzyva"
    tokenizer = prepare(read_reviews(frame, ReadOptions(split_col="part")), Config()).tokenizer
    assert tokenizer.encode(["zyzzyva", "battery"], 50)[1].tolist() > [2, 1]


@pytest.mark.parametrize("texts", [["a"], ["😀"], list(AWKWARD.values()), ["".join(map(chr, range(0x4E00, 0x5500)))]])
def test_the_tokenizer_copes_with_any_corpus(texts):
    assert Tokenizer.train(texts, np.arange(len(texts)), 400).encode([*texts, "unseen ž"], 10)[1].all()


SPACED_TEXT = st.text(st.sampled_from("ab  \t\n\u00a0\u3000\u200b\u0301▁.好😀"), max_size=30) | st.text(max_size=30)


@given(st.lists(SPACED_TEXT, min_size=1, max_size=6), st.integers(1, 20))
def test_encoding_each_word_once_gives_the_tokens_of_the_whole_text(texts, limit):
    tokenizer = prepared().tokenizer
    whole = tokenizer._pieces.encode(texts)
    tokens, lengths = tokenizer.encode(texts, limit)
    assert [tokens[row].tolist() for row in range(len(texts))] == [one[:limit] for one in whole]
    assert lengths.tolist() == list(map(len, whole))


@given(st.text(), st.integers(1, 40))
@example("ﬁne  BATTERY…\n😀👍🏽 好a\u200b ", 40)
def test_words_cover_each_token_once_and_keep_the_typed_text(text, limit):
    tokenizer = prepared().tokenizer
    words = tokenizer.words(text, limit)
    assert [token for word in words for token in word.tokens] == list(range(len(tokenizer.encode([text], limit)[0][0])))
    edges = [edge for word in words for edge in (word.start, word.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("UNbelievably Good, isn't it?", ["UNbelievably", "Good", ",", "isn't", "it", "?"]),
        ("ok 👍🏽 👨‍👩‍👧", ["ok", "👍🏽", "👨‍👩‍👧"]),
        ("电池好", ["电池", "好"]),
        ("الصوت رائع", ["الصوت", "رائع"]),
    ],
)
def test_pieces_merge_into_words(text, expected):
    assert [text[word.start : word.end] for word in prepared().tokenizer.words(text, 100)] == expected


def test_a_rare_character_is_shown_as_itself():
    tokenizer = prepared().tokenizer
    assert "".join(tokenizer.pieces(tokenizer.encode(["battery~"], 9)[0][0])) == "battery~"


def test_the_generator_plants_one_deciding_aspect_and_ratings_follow_it():
    frame, planted = generate(users=80)
    aspects = [planted.aspects(user, item) for user, item in zip(frame.user, frame.item, strict=True)]
    assert {len(found) for found in aspects} == {1}
    quality = pd.Series([planted.qualities[item][found[0]] for item, found in zip(frame.item, aspects, strict=True)])
    assert quality.corr(frame.rating) > 0.85
    assert frame.text.str.count(r"\.").between(2, 5).all()
