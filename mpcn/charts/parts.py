"""The parts of each score in a list, as small bars on one scale."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from mpcn.charts.style import PARTS
from mpcn.wording import signed

Parts = Mapping[str, float]
LEAST_SHOWN = 0.01  # of the scale: the key leaves out a part that is never wider
_PIECE = Markup('<span style="width: {:.1%}; background: {}" title="{}"></span>')


def bars(listed: Sequence[Parts], names: Sequence[str]) -> tuple[list[Markup], Markup]:
    """A bar for each entry, and their key. What lowers a score lies to the left of a common zero."""
    paints = dict(zip(names, PARTS, strict=False))
    lows, highs = ([sum(max(way * value, 0) for value in parts.values()) for parts in listed] for way in (-1, 1))
    span = max(lows) + max(highs) or 1

    def bar(parts: Parts, low: float) -> Markup:
        said = {name: f"{name} {signed(value)}" for name, value in parts.items()}
        down, up = (
            Markup().join(
                _PIECE.format(way * value / span, paints[name], said[name])
                for name, value in parts.items()
                if way * value > 0
            )
            for way in (-1, 1)
        )
        template = '<div class="mpcn-parts" role="img" aria-label="{}">{}{}<i></i>{}</div>'
        return Markup(template).format(
            ", ".join(said.values()), _PIECE.format((max(lows) - low) / span, "none", ""), down, up
        )

    seen = [name for name in names if max(abs(parts.get(name, 0)) for parts in listed) >= LEAST_SHOWN * span]
    key = Markup(" ").join(
        Markup('<span><b style="color: {}">■</b> {}</span>').format(paints[name], name) for name in seen
    )
    return list(map(bar, listed, lows)), key
