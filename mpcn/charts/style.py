"""One meaning for each colour, readable on light and dark, and labels that are safe to draw."""

import regex

SIDE_COLOURS = ("#0e9594", "#e07b10")  # user, item
ACCENT = "#7a68dd"
UP, DOWN = "#2f7ed8", "#d6453d"
NEUTRAL = "#8a8f9c"
SEQUENTIAL = ["#f3f1fb", "#a99be6", "#3d2b96"]
DIVERGING = [DOWN, "#f2f2f2", UP]
INK = "currentColor"  # the page's text colour in the app, black in a file


def short(text: str, limit: int) -> str:
    """One line of at most `limit` characters. Control characters go, because XML cannot hold them."""
    line = " ".join(regex.sub(r"[\p{Cc}\uFFFE\uFFFF]", " ", text[: 4 * limit + 40]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
