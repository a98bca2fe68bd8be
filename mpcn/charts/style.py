"""One meaning for each colour, readable on light and dark, and labels that are safe to draw."""

import regex

SIDE_COLOURS = ("#0e9594", "#e07b10")  # user, item
ACCENT = "#7a68dd"
UP, DOWN = "#2f7ed8", "#d6453d"
NEUTRAL = "#8a8f9c"
# Colour-blind-safe, and none of them a side's colour. Dashes and markers repeat the distinction.
SERIES = ("#7a68dd", "#cc79a7", "#56b4e9", "#b8a400", "#a0785a", "#6b8e23")
# The parts of a score, in the order that their output gives: vivid for what is personal, then muted.
PARTS = ("#7a68dd", "#3a9a4a", "#c9a400", "#cc79a7", "#56b4e9", "#8a8f9c", "#a0785a", "#5f8f8f", "#4f6aa0")
# Both fade into the page, so that "stronger" reads the same way on light and on dark.
SEQUENTIAL = ["rgba(122, 104, 221, 0.05)", "rgba(122, 104, 221, 0.42)", "rgba(101, 76, 232, 1)"]
DIVERGING = [DOWN, "rgba(138, 143, 156, 0.06)", UP]
INK = "currentColor"  # the page's text colour in the app, black in a file
# XML cannot hold control characters or half a pair. A change of direction would reverse the numbers after a label.
_CONTROLS = regex.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_GRAPHEME = regex.compile(r"\X")


def drawable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def short(text: str, limit: int) -> str:
    """One line of at most `limit` characters, never cut inside a flag, a joined emoji or an accented letter."""
    line = " ".join(drawable(text[: 4 * limit + 40]).split())
    if len(line) <= limit:
        return line
    return "".join(_GRAPHEME.findall(line[:limit])[:-1]).rstrip() + "…"
