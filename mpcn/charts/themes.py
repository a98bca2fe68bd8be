"""A bar for one theme: how many reviews praise it, criticise it, or only mention it."""

from markupsafe import Markup

from mpcn.charts.style import DOWN, NEUTRAL, UP


def bar(praised: int, criticised: int, mentions: int, reviews: int) -> Markup:
    """Its whole length is all the reviews that were read. The numbers stand beside it, so it needs no label."""
    parts = ((praised, UP), (criticised, DOWN), (max(mentions - praised - criticised, 0), f"{NEUTRAL}88"))
    part = Markup('<span style="width: {:.1%}; background: {}"></span>')
    filled = Markup().join(part.format(count / reviews, colour) for count, colour in parts if count)
    return Markup('<div class="mpcn-theme-bar" aria-hidden="true">{}</div>').format(filled)
