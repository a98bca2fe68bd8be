"""Where sentences start and end, from punctuation and letter case alone, so that no language needs a word list."""

from collections.abc import Iterator

import regex

LONGEST = 220  # characters
SHORTEST_PART = 40  # of a sentence that has to be cut

_CLOSE = r"""["'”’»)\]」』）]*"""
_END = regex.compile(
    rf"""(?=[.!?…。！？؟۔।\n\r\u2028\u2029])(?:
        [\n\r\u2028\u2029]
      | [。！？؟۔।]+{_CLOSE}
      | [!?][.!?]*+(?:(?=\s|\p{{Lu}})|{_CLOSE}+(?=\s+[^\s\p{{Ll}}]))
      | (?:\.{{2,}}+|…++){_CLOSE}(?=\s+(?!I\b)\p{{Lu}})            # an ellipsis, only before a capital
      | (?<![.]|\.\ |(?<![\w'’/-])(?:\p{{Lu}}|\p{{L}}\.\p{{L}}|[A-Z]?[b-df-hj-np-tv-xz]{{1,3}}))  # J.  e.g.  Mrs.  vs.
        \.{_CLOSE}(?:
            (?=\s+[^\s\p{{Ll}}\d.])
          | (?<=[\w'’]{{4}}\.{_CLOSE})(?=\s+[\p{{Ll}}\d])            # "etc. and" goes on; "good. it" does not
          | (?<=[\p{{Ll}}\d)]{{2}}\.)(?=\p{{Lu}}[\p{{Ll}}\ '’])      # a lost space
        )
    )""",
    regex.VERBOSE,
)
# Where to cut a long sentence, best first.
_CUTS = [regex.compile(cut) for cut in (r"[;:.…]\s|\.\.\.+|[；：—]|\s[-–]+\s|--+", r"[,)]\s|[，、،]", r"\s")]
_WORDED = regex.compile(r"\w")


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        window = start + SHORTEST_PART, min(start + LONGEST, end - SHORTEST_PART)
        middle = min((start + end) // 2, window[1])
        found = next((ends for cut in _CUTS if (ends := [one.end() for one in cut.finditer(text, *window)])), [middle])
        place = min(found, key=lambda one: abs(one - middle))
        yield start, place
        start = place
    yield start, end


def sentences(text: str) -> list[tuple[int, int]]:
    """The character spans of whole sentences, in order and without the space around them."""
    spans, start = [], 0
    for end in [*(found.end() for found in _END.finditer(text)), len(text)]:
        for first, last in _parts(text, start, end):
            if _WORDED.search(part := text[first:last]):
                spans.append((last - len(part.lstrip()), first + len(part.rstrip())))
        start = end
    return spans
