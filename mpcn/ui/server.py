"""The server beside the pages: it loads the heavy libraries, refuses foreign requests, and has the routes."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from mpcn.loading import loading_libraries
from mpcn.ui import guard

_loading = threading.Lock()


def load_libraries() -> None:
    """Two threads that import the same packages at once can see them half made, so they take turns."""
    with _loading:
        from mpcn.ui import downloads, routes, shell  # noqa: F401


def _warm_up() -> None:
    with loading_libraries():
        load_libraries()
    # A scene makes thousands of short-lived objects, and would set off a collection every few milliseconds.
    gc.set_threshold(20_000)
    # One pair is too little work to share out, and idle helper threads would spin on the browser's core.
    import torch

    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Loads the libraries while the browser is still fetching the page's own scripts."""
    guard.share_names_with_streamlit()
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _route(question: str) -> Route:
    def answer(request: Request) -> Response:
        load_libraries()
        from mpcn.ui import routes

        return routes.answer(question, request)

    # Under any base path. A browser names its origin in a POST, and caches none of it.
    return Route(f"/{{base:path}}{question}", answer, methods=["POST"])


def _view_script(_: Request) -> Response:
    load_libraries()
    from mpcn.ui import show

    return Response(show.view_script(), media_type="text/javascript", headers={"Cache-Control": "no-cache"})


MIDDLEWARE = [Middleware(guard.guarded)]
QUESTIONS = ("search", "examples", "scene", "temperatures", "comparison", "disagreements", "file")
ROUTES = [*map(_route, QUESTIONS), Route("/{base:path}view.js", _view_script)]
