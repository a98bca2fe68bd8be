"""Where sentences start and end, and where to cut one that is too long to quote."""

from collections.abc import Iterator

import regex
import sentencex

LONGEST = 220  # characters
SHORTEST_PART = 40  # of a sentence that has to be cut

_LINE = regex.compile(r"[^\n\r\u2028\u2029]+")  # a headline ends at its line break, with no full stop
_ABBREVIATED = regex.compile(r"(?r)\s[b-df-hj-np-tv-xz]{2,3}\.\s*$")  # as Polish "np.": the library's list is English
# Where to cut a long sentence, best first.
_CUTS = [regex.compile(cut) for cut in (r"[;:.…]\s|\.\.\.+|[；：—]|\s[-–]+\s|--+", r"[,)]\s|[，、،]", r"\s")]
# The library takes a space to be one byte, and panics at a longer one between an initial and its full stop.
_WIDE_SPACE = regex.compile(r"[^\S\x00-\x7f]")
_WORDED = regex.compile(r"\w")


# A headline that its source has run into the text: "Lovely hotel We stayed".
_RUN_ON = regex.compile(r"(?<=[\p{Ll}!]) (?=(?:We|This|It|It['’]s|My|Our|The|I(?= stayed)|Stayed|Just)\b \p{Ll})")
LONGEST_HEADLINE = 120


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        window = start + SHORTEST_PART, min(start + LONGEST, end - SHORTEST_PART)
        middle = min((start + end) // 2, window[1])
        by_preference = ([one.end() for one in cut.finditer(text, *window)] for cut in _CUTS)
        found = next(filter(None, by_preference), [middle])
        place = min(found, key=lambda one: abs(one - middle))
        yield start, place
        start = place
    yield start, end


def _ends(text: str) -> Iterator[int]:
    for line in _LINE.finditer(text):
        bounds = sentencex.get_sentence_boundaries("en", _WIDE_SPACE.sub(" ", line[0]))
        if bounds and not line.start() and (headline := _RUN_ON.search(bounds[0]["text"][:LONGEST_HEADLINE])):
            yield headline.end()
        for found in bounds[:-1]:
            if not _ABBREVIATED.match(found["text"]):
                yield line.start() + found["end_index"]
        yield line.end()


def sentences(text: str) -> list[tuple[int, int]]:
    """The character spans of whole sentences, in order and without the space around them."""
    spans = []
    start = 0
    for end in _ends(text):
        for first, last in _parts(text, start, end):
            part = text[first:last]
            if _WORDED.search(part):
                spans.append((last - len(part.lstrip()), first + len(part.rstrip())))
        start = end
    return spans
