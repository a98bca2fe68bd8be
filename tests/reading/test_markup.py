"""HTML in a review is decoded, and what only looks like it is kept."""

import pytest

from mpcn.reading.reviews import read_reviews
from tests.reading.samples import case, frame


def cleaned(text):
    return read_reviews(frame(text=[text, "other"])).table["text"][0]


def test_an_amazon_export_loses_its_markup():
    texts = case("markup.jsonl").table["text"]
    assert texts.str.endswith('\nThey said "dry" & quiet. Loved it <3').sum() == 120


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("a<br>b<BR/>c<br />d</br>", "a\nb\nc\nd"),
        ("caf&eacute; &#x1F600; it&#8217;s&#13;&#10;&lt;3", "café 😀 it’s\n<3"),
        ("&amp;#34;twice&amp;quot; &amp; R&amp;D;", '"twice" & R&D;'),
        ('<p>See <a data-hook="link" href="/x?a=1&b=2">this</a> <b>one</b></p>', "See this one"),
        ("<ul><li>one</li></ul>two", "one\n\ntwo"),
        ("<h2>Warm</h2>2 m<sup>2</sup> wool", "Warm\n2 m2 wool"),
        ("type &lt;br&gt; here", "type <br> here"),
    ],
)
def test_markup_becomes_plain_text(text, plain):
    assert cleaned(text) == plain


@pytest.mark.parametrize(
    "text",
    ["<3 and a < b > c", "a <b and c> d", "<sigh> <script>x</script>", "Cut&copy AT&T; this&notthat; x?a=1&reg=2"],
)
def test_what_only_looks_like_markup_is_kept(text):
    assert cleaned(text) == text


def test_headlines_are_decoded_and_twins_are_found_after_decoding():
    rows = frame(user=list("aab"), summary=["Q&amp;A", "Q&A", ""], text=["one<br />two", "one two", "x"])
    rows = rows.assign(rating=[5, 5, 1], time="2024-01-31")
    assert read_reviews(rows).table["text"].tolist() == ["Q&A\none\ntwo", "x"]
