"""The picture as one file that needs no network."""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
import numpy as np

from mpcn.view import SCRIPT, SCRIPTS, STYLE, encoded

DIGITS = 6


def _rounded(value: Any) -> Any:
    """Most of a run is numbers, and all their digits would double the file."""
    if isinstance(value, np.ndarray):
        return _rounded(value.tolist())
    if isinstance(value, dict):
        return {key: _rounded(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(one) for one in value]
    return round(value, DIGITS) if isinstance(value, float) else value


def _compact(held: dict[str, Any], place: int) -> dict[str, Any]:
    """A run keeps only what differs from the scene. Its temperature, by which it is found, stays exact."""
    scene = _rounded({part: held["scene"][part] for part in held["runs"][0]})
    runs = [
        {part: value for part, value in _rounded(run).items() if value != scene[part]}
        | {"run": run["run"], "context": run["context"]}
        for run in held["runs"]
    ]
    return held | {"runs": runs, "link": held["link"] | {"item": str(place)}}


def offline_page(
    held: Sequence[dict[str, Any]], link: Mapping[str, str], lesson: bool, reason: str, caveats: Sequence[str]
) -> str:
    """It opens on the first of `held`, as `link` says. scripts/offline.js describes both."""
    numbered = [_compact(one, place) for place, one in enumerate(held)]
    page = {"held": numbered, "link": {**link, "item": "0"}, "parts": {"picture": True, "lesson": lesson}}
    source = (SCRIPTS / "page.html").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined)
    caption = held[0]["scene"]["caption"]
    return template.render(
        script=SCRIPT, style=STYLE, page=encoded(page), caption=caption, reason=reason, caveats=caveats
    )
