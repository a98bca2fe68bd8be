"""What a page's scripts ask of the server without running the page: searches, scenes, examples and files."""

from collections.abc import Callable, Iterable
from mimetypes import guess_type
from pathlib import PurePosixPath
from threading import BoundedSemaphore
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from mpcn.api import Explanation, Model
from mpcn.api.catalogue import Pair
from mpcn.data import SIDES, USER
from mpcn.errors import MPCNError
from mpcn.explain.scene import Detail
from mpcn.ui import comparison, pickers, selection
from mpcn.ui.link import KEYS, Link, marked_in
from mpcn.ui.selection import Selection
from mpcn.view import encoded
from mpcn.view.figure_names import FIGURES, FORMS, file_name

LONGEST_QUERY = 8000  # characters
# Questions that are being answered at once. A file can take seconds, so files cannot crowd out the rest.
_QUICK_TURNS, _FILE_TURNS = BoundedSemaphore(12), BoundedSemaphore(2)


def _link(asked: Link) -> Link:
    return {key: asked[key] for key in KEYS if key in asked}


def _search(asked: Link) -> Response:
    side = SIDES.index(asked["side"]) if asked.get("side") in SIDES else USER
    user = "" if side == USER else asked.get("user", "")
    return JSONResponse(pickers.offered(asked.get("model", ""), side, asked.get("query", ""), user))


def _offered(model: Model, lessons: Iterable[tuple[str, Pair]]) -> Response:
    """Pairs for a menu, each under what it shows."""
    found = [
        {
            "lesson": lesson,
            "names": [model.catalogue.name(side, id_) for side, id_ in enumerate(pair)],
            "link": pair._asdict(),
        }
        for lesson, pair in lessons
    ]
    return JSONResponse(found)


def _examples(asked: Link) -> Response:
    model = selection.open_model(asked.get("model", ""))
    return _offered(model, model.examples.chosen)


def _chosen(asked: Link) -> Selection:
    link = _link(asked)
    if "random" in asked:
        link |= selection.open_model(link.get("model", "")).catalogue.random_pair(link.get("user"))._asdict()
    return Selection.of(link)


def _drawn(scene: dict[str, Any], link: Link) -> Response:
    return Response(encoded({"scene": scene, "link": link}), media_type="application/json")


def _scene(asked: Link) -> Response:
    chosen = _chosen(asked)
    whole = "whole" in asked
    shadings = chosen.link.get("shade", "").split("-")
    explanation = chosen.pictured()
    scene = explanation.scene(Detail(every_text=whole, effects=whole, steps="lesson" in asked, shadings=shadings))
    if whole:
        scene["written"] = explanation.at(0).own_text
    return _drawn(scene, chosen.link)


def _temperatures(asked: Link) -> Response:
    chosen = _chosen(asked)
    return _drawn(chosen.pictured().temperatures(marked_in(chosen.link), "whole" in asked), chosen.link)


def _comparison(asked: Link) -> Response:
    chosen = _chosen(asked)
    return _drawn(comparison.duel(chosen).scene(chosen.user, chosen.item), chosen.link)


def _disagreements(asked: Link) -> Response:
    chosen = _chosen(asked)
    found = comparison.duel(chosen).disagreements()
    return _offered(chosen.model, [("{:.2f} against {:.2f}".format(*ratings), pair) for pair, ratings in found])


def _comparison_figure(chosen: Selection, suffix: str, asked: Link) -> bytes:
    """`pointers` names one for each model, counted from 1."""
    duel = comparison.duel(chosen)
    given = [*asked.get("pointers", "").split("-"), ""]
    offered = [[str(number) for number in range(1, model.config.pointers + 1)] for model in duel.models]
    pointers = [own.index(number) if number in own else 0 for own, number in zip(offered, given, strict=False)]
    return duel.figure(chosen.user, chosen.item, suffix, pointers)


def _content(chosen: Selection, explanation: Explanation, name: str) -> tuple[str, str | bytes]:
    """The name to save it under, and the file."""
    file = PurePosixPath(name)
    if file.stem in FIGURES and file.suffix in FORMS:
        pointer = chosen.pointer_in(explanation)
        figure = chosen.shown(explanation).about.prefix + file.stem
        drawn = explanation.figure(figure, file.suffix, pointer, marked_in(chosen.link))
        return file_name(figure, pointer) + file.suffix, drawn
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
    name = asked.get("name", "")
    content: str | bytes
    if name in [f"comparison{suffix}" for suffix in FORMS]:
        content = _comparison_figure(chosen, PurePosixPath(name).suffix, asked)
    else:
        name, content = _content(chosen, chosen.pictured(), name)
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=guess_type(name)[0], headers=headers)


_ANSWERS = {
    "search": _search,
    "examples": _examples,
    "scene": _scene,
    "temperatures": _temperatures,
    "comparison": _comparison,
    "disagreements": _disagreements,
    "file": _file,
}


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
