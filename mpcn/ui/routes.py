"""What a page's scripts ask of the server without running the page: searches, scenes, examples and files."""

from collections.abc import Callable
from mimetypes import guess_type
from pathlib import PurePosixPath
from threading import BoundedSemaphore

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from mpcn.api import Explanation
from mpcn.data import SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.scene import Detail
from mpcn.ui import pickers, selection
from mpcn.ui.link import KEYS, Link
from mpcn.ui.selection import Selection
from mpcn.view import encoded
from mpcn.view.files import FIGURES, FORMS

LONGEST_QUERY = 8000  # characters
# Questions that are being answered at once. A file can take seconds, so files cannot crowd out the rest.
_QUICK_TURNS, _FILE_TURNS = BoundedSemaphore(12), BoundedSemaphore(2)


def _link(asked: Link) -> Link:
    return {key: asked[key] for key in KEYS if key in asked}


def _search(asked: Link) -> Response:
    side = SIDES.index(asked["side"]) if asked.get("side") in SIDES else USER
    user = "" if side == USER else asked.get("user", "")
    return JSONResponse(pickers.offered(asked.get("model", ""), side, asked.get("query", ""), user))


def _examples(asked: Link) -> Response:
    model = selection.open_model(asked.get("model", ""))
    found = [
        {
            "lesson": lesson,
            "names": [model.catalogue.name(side, id_) for side, id_ in enumerate(pair)],
            "link": pair._asdict(),
        }
        for lesson, pair in model.examples.chosen
    ]
    return JSONResponse(found)


def _scene(asked: Link) -> Response:
    link = _link(asked)
    if "random" in asked:
        link |= selection.open_model(link.get("model", "")).catalogue.random_pair(link.get("user"))._asdict()
    chosen = Selection.of(link)
    whole = "whole" in asked
    shadings = chosen.link.get("shade", "").split("-")
    explanation = chosen.pictured()
    scene = explanation.scene(Detail(every_text=whole, effects=whole, steps="lesson" in asked, shadings=shadings))
    if whole:
        scene["written"] = explanation.at(0).own_text
    return Response(encoded({"scene": scene, "link": chosen.link}), media_type="application/json")


def _content(chosen: Selection, explanation: Explanation, name: str) -> tuple[str, str | bytes]:
    """The name to save it under, and the file."""
    file = PurePosixPath(name)
    if file.stem in FIGURES and file.suffix in FORMS:
        pointer = chosen.pointer_in(explanation)
        figure = chosen.shown(explanation).about.prefix + file.stem
        named = figure if file.stem == "waterfall" else f"{figure}-pointer-{pointer + 1}"
        return named + file.suffix, explanation.figure(figure, file.suffix, pointer)
    shown: Link = {key: chosen.link[key] for key in ("pointer", "effect", "order", "shade") if key in chosen.link}
    makers: dict[str, Callable[[], str]] = {
        "explanation.json": explanation.to_json,
        "explanation.csv": explanation.to_csv,
        "explanation.html": lambda: explanation.page(shown),
        "lesson.html": lambda: chosen.model.lesson(explanation, shown),
    }
    if name not in makers:
        raise MPCNError(f"There is no such file. Ask for a figure, or for one of: {', '.join(makers)}.")
    return name, makers[name]()


def _file(asked: Link) -> Response:
    chosen = Selection.of(_link(asked))
    name, content = _content(chosen, chosen.pictured(), asked.get("name", ""))
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=guess_type(name)[0], headers=headers)


_ANSWERS = {"search": _search, "examples": _examples, "scene": _scene, "file": _file}


def _fault(message: str, status: int) -> Response:
    return JSONResponse({"fault": message}, status)


def answer(question: str, request: Request) -> Response:
    if len(request.url.query) > LONGEST_QUERY:
        return _fault("This link is too long. Start again from an example.", 414)
    turns = _FILE_TURNS if question == "file" else _QUICK_TURNS
    if not turns.acquire(blocking=False):
        return _fault("The server is busy. Try again in a moment.", 429)
    try:
        return _ANSWERS[question](dict(request.query_params))
    except MPCNError as error:
        return _fault(error.with_flags, 400)
    finally:
        turns.release()
