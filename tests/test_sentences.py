import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpcn.text.sentences import LONGEST, sentences
from mpcn.text.words import WORD, WORD_OR_SIGN, spans


@pytest.mark.parametrize(
    "marked",
    [
        "It holds its tuning. |Would I buy it again? |Yes!",
        "Great tuner\n|Mr. Smith and J. R. Jones paid $4.50, e.g. at the U.S. Post Office.",
        'It was... fine, I suppose... |Then he said "stop!" and left. |She said "no." |So it ends.',
        "cables, picks etc. are extra. |it works. |it's loud.|Buy it.",
        "Świetna gra, np. Jandy. |Żadnej nudy.",
        "音质很好。|电池不行！|还会买",
    ],
)
def test_sentences_end_where_a_reader_would_end_them(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in sentences(text)] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize("space", [chr(code) for code in range(0x80, 0x3001) if chr(code).isspace()], ids=ascii)
def test_any_space_is_split_as_a_plain_one(space):
    text = "Très bien. I took size M_. It fits, as in the U.S_. Buy it."
    plain = "\n" if space in "\u2028\u2029" else " "
    assert sentences(text.replace("_", space)) == sentences(text.replace("_", plain))


def test_a_long_sentence_is_cut_at_its_clauses():
    text = ", ".join(["the strap is wide enough for a heavy bass"] * 12) + "."
    assert [text[end - 1] for _, end in sentences(text)] == [",", ",", "."]


@given(st.lists(st.sampled_from(["word", "Ą", " ", ". ", "...", "\n", "!", ", ", "x" * 150, "好", "3.5"]), max_size=60))
def test_spans_are_ordered_and_short_and_lose_no_letter(pieces):
    text = "".join(pieces)
    spans = sentences(text)
    parts = [text[start:end] for start, end in spans]
    assert sum(spans, ()) == tuple(sorted(sum(spans, ())))
    assert all(part == part.strip() and 0 < len(part) <= LONGEST for part in parts)
    assert list(filter(str.isalnum, "".join(parts))) == list(filter(str.isalnum, text))


@given(st.text("ab'Z9 _-.\n") | st.text(st.characters(codec="ascii")))
def test_the_quick_pattern_finds_the_same_words(text):
    for pattern in (WORD, WORD_OR_SIGN):
        assert list(spans(text, pattern)) == [word.span() for word in pattern.finditer(text)]
