"""One meaning for each colour, readable on light and dark, and the small bars that tables hold."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from mpcn.wording import signed

SIDE_COLOURS = ("#0e9594", "#e07b10")  # user, item
ACCENT = "#7a68dd"
UP = "#2f7ed8"
DOWN = "#d6453d"
NEUTRAL = "#8a8f9c"
# Colour-blind-safe, and none of them a side's colour. Dashes and markers repeat the distinction.
SERIES = ("#7a68dd", "#cc79a7", "#56b4e9", "#b8a400", "#a0785a", "#6b8e23")
MODELS = (SERIES[0], "#c2408f")  # of two that are compared
# The parts of a score, in the order that their output gives: vivid for what is personal, then muted.
PARTS = ("#7a68dd", "#3a9a4a", "#c9a400", "#cc79a7", "#56b4e9", "#8a8f9c", "#a0785a", "#5f8f8f", "#4f6aa0")
# Both fade into the page, so that "stronger" reads the same way on light and on dark.
SEQUENTIAL = ["rgba(122, 104, 221, 0.05)", "rgba(122, 104, 221, 0.42)", "rgba(101, 76, 232, 1)"]
DIVERGING = [DOWN, "rgba(138, 143, 156, 0.06)", UP]
INK = "currentColor"  # the page's text colour in the app, black in a file
COLOURS = {
    "sides": SIDE_COLOURS,
    "parts": PARTS,
    "models": MODELS,
    "accent": ACCENT,
    "up": UP,
    "down": DOWN,
    "neutral": NEUTRAL,
}
COLOURS |= {"ink": INK, "user": SIDE_COLOURS[0], "item": SIDE_COLOURS[1]}


Parts = Mapping[str, float]
LEAST_SHOWN = 0.01  # of the scale: the key leaves out a part that is never wider
_PIECE = Markup('<span style="width: {:.1%}; background: {}" title="{}"></span>')
_PARTS = Markup('<div class="mpcn-parts" role="img" aria-label="{}">{}{}<i></i>{}</div>')


def bars(listed: Sequence[Parts], names: Sequence[str], least_span: float) -> tuple[list[Markup], Markup]:
    """A bar for each entry, and their key. What lowers a score lies to the left of a common zero.

    The full width stands for `least_span` or more, so that a trifle looks like one.
    """
    paints = dict(zip(names, PARTS, strict=False))
    lows, highs = ([sum(max(way * value, 0) for value in parts.values()) for parts in listed] for way in (-1, 1))
    span = max(max(lows) + max(highs), least_span)

    def bar(parts: Parts, low: float) -> Markup:
        said = {name: f"{name} {signed(value)}" for name, value in parts.items()}
        pieces = {name: _PIECE.format(abs(value) / span, paints[name], said[name]) for name, value in parts.items()}
        down, up = (Markup().join(pieces[name] for name in parts if way * parts[name] > 0) for way in (-1, 1))
        indent = _PIECE.format((max(lows) - low) / span, "none", "")
        return _PARTS.format(", ".join(said.values()), indent, down, up)

    seen = [name for name in names if max(abs(parts.get(name, 0)) for parts in listed) >= LEAST_SHOWN * span]
    swatch = Markup('<span><b style="color: {}">■</b> {}</span>')
    key = Markup(" ").join(swatch.format(paints[name], name) for name in seen)
    return list(map(bar, listed, lows)), key


def bar(praised: int, criticised: int, mentions: int, reviews: int) -> Markup:
    """Its whole length is all the reviews that were read. The numbers stand beside it, so it needs no label."""
    parts = ((praised, UP), (criticised, DOWN), (max(mentions - praised - criticised, 0), f"{NEUTRAL}88"))
    filled = Markup().join(_PIECE.format(count / reviews, colour, "") for count, colour in parts if count)
    return Markup('<div class="mpcn-theme-bar" aria-hidden="true">{}</div>').format(filled)
