"""The picture as one file that needs no network."""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2

from mpcn.view import SCRIPT, SCRIPTS, STYLE, encoded


def offline_page(
    held: Sequence[dict[str, Any]], link: Mapping[str, str], lesson: bool, reason: str, caveats: Sequence[str]
) -> str:
    """It opens on the first of `held`, as `link` says. scripts/offline.js describes both."""
    numbered = [one | {"link": one["link"] | {"item": str(place)}} for place, one in enumerate(held)]
    page = {"held": numbered, "link": {**link, "item": "0"}, "parts": {"picture": True, "lesson": lesson}}
    source = (SCRIPTS / "page.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    caption = held[0]["scene"]["caption"]
    return template.render(
        script=SCRIPT, style=STYLE, page=encoded(page), caption=caption, reason=reason, caveats=caveats
    )
