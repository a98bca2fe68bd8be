"""Numbers and users' text, as they stand in a sentence or a label."""

import regex

# XML cannot hold control characters or half a pair. A change of direction would reverse the numbers after a label.
_CONTROLS = regex.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_GRAPHEME = regex.compile(r"\X")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Rounding never turns "some" into none or all."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def listed(things: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(things[:-1]), *things[-1:])))


def number(value: float | None, form: str = "z.3f") -> str:
    return "–" if value is None else format(value, form).replace("-", "−")


def signed(value: float, digits: int = 2) -> str:
    return number(value, f"+z.{digits}f")


def written_gap(first: float, second: float) -> float:
    """The first minus the second as both are written, so that the three numbers agree on the page."""
    return round(first, 2) - round(second, 2)


def drawable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def short(text: str, limit: int) -> str:
    """One line of at most `limit` characters, never cut inside a flag, a joined emoji or an accented letter."""
    line = " ".join(drawable(text[: 4 * limit + 40]).split())
    if len(line) <= limit:
        return line
    return "".join(_GRAPHEME.findall(line[:limit])[:-1]).rstrip() + "…"
