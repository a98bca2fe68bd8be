"""The server beside the pages: it loads the heavy libraries, refuses foreign requests, and answers searches."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from threadpoolctl import threadpool_limits

from mpcn.errors import MPCNError
from mpcn.store import library

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_loading = threading.Lock()


def load_libraries() -> None:
    """Two threads that import the same packages at once can see them half made, so they take turns."""
    with _loading:
        from mpcn.ui import panels, shell  # noqa: F401


def _warm_up() -> None:
    # Libraries are never garbage, and each collection that walks them costs a quarter of a second.
    gc.disable()
    try:
        load_libraries()
    finally:
        gc.freeze()
        gc.enable()
    # One pair is too little work to share out, and idle helper threads would spin on the browser's core.
    import torch

    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """Loads the libraries while the browser is still fetching the page's own scripts."""
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def _is_our_name(host: str) -> bool:
    """Any other name may be a stranger's site that has been pointed at this machine (DNS rebinding)."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
    except ValueError:
        return False
    added = st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts")
    return any(fnmatchcase(name, allowed.strip().lower().rstrip(".")) for allowed in (*LOOPBACK, *added) if allowed)


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _is_our_name(host):
        return "This server does not answer to that name. Use 127.0.0.1, or add it to STREAMLIT_SERVER_ALLOWED_HOSTS."
    # Streamlit would accept any port of this machine, and for other origins it asks the internet for our address.
    if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
        return "This server answers only its own pages. A proxy must pass on the Host header unchanged."
    if library.read_only() and "/_stcore/upload_file" in scope["path"]:
        return "This server is read-only, so it takes no files."
    return None


def _guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if scope["type"] != "lifespan" and (refusal := _refusal(scope)):
            answer = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)

    return guard


def _search(request: Request) -> JSONResponse:
    load_libraries()
    from mpcn.ui.pickers import offered

    model, side, query, user = (request.query_params.get(name, "") for name in ("model", "side", "query", "user"))
    try:
        return JSONResponse(offered(model, int(side == "item"), query, user))
    except MPCNError as error:
        return JSONResponse({"found": [], "fault": error.with_flags})


MIDDLEWARE = [Middleware(_guarded)]
# Under any base path. A browser names its origin in a POST, and caches none of it.
ROUTES = [Route("/{base:path}search", _search, methods=["POST"])]
