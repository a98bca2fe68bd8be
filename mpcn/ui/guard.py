"""Whom the server answers: its own account and its own pages, under its own names."""

import os
import sys
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import config

from mpcn.store import library
from mpcn.ui import peers

LOOPBACK = ("localhost", "127.0.0.1", "::1")
ROOT = 0
TO_SHARE = "To share it, put it behind a proxy and give the proxy's name in STREAMLIT_SERVER_ALLOWED_HOSTS."


def _public_names() -> list[str]:
    """The hosts that the proxy settings name."""
    given = [st.get_option("browser.serverAddress"), *st.get_option("server.allowedHosts")]
    names = [name.strip().lower().rstrip(".") for name in given if name]
    return [name for name in names if name and name not in LOOPBACK]


def _our_names() -> list[str]:
    return list(dict.fromkeys([*LOOPBACK, *_public_names()]))


def share_names_with_streamlit() -> None:
    """Streamlit checks the WebSocket against its own list, and a name missing there gets a page that never loads."""
    config.set_option("server.allowedHosts", _our_names())


def _matches(name: str, allowed: str) -> bool:
    """Streamlit's rule: a star stands for any name, or for any subdomain."""
    if allowed == "*" or allowed.startswith("*."):
        return name.endswith(allowed[1:])
    return name == allowed


def _is_our_name(host: str) -> bool:
    """Any other name may be a stranger's site that has been pointed at this machine (DNS rebinding)."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
    except ValueError:
        return False
    return any(_matches(name, allowed) for allowed in _our_names())


def _is_private(scope: Scope) -> bool:
    """Whether only the server's account may use this connection. A proxy has its own account, and its own sign-in."""
    if sys.platform != "linux" or _public_names():
        return False
    # A Unix socket has no port, and its file's permissions say who may connect.
    _, port = scope["server"]
    return port is not None and peers.address_of(scope["server"]).is_loopback


def _account_refusal(scope: Scope, headers: Headers) -> str | None:
    # Uvicorn believes this header about who the client is, so it could name a connection of the owner's.
    if "x-forwarded-for" in headers:
        return f"This server answers no forwarded request. {TO_SHARE}"
    account = peers.account_of(scope["client"], scope["server"]) if scope["client"] else None
    if account is None:
        return f"This server answers only the account that started it, and cannot tell which yours is. {TO_SHARE}"
    if account not in (os.geteuid(), ROOT):
        return f"This server answers only the account that started it. {TO_SHARE}"
    return None


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    origin = headers.get("origin")
    if not _is_our_name(host):
        return "This server does not answer to that name. Use 127.0.0.1, or add it to STREAMLIT_SERVER_ALLOWED_HOSTS."
    # Streamlit would accept any port of this machine, and for other origins it asks the internet for our address.
    if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
        return "This server answers only its own pages. A proxy must pass on the Host header unchanged."
    if library.read_only() and "/_stcore/upload_file" in scope["path"]:
        return "This server is read-only, so it takes no files."
    if _is_private(scope):
        return _account_refusal(scope, headers)
    return None


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else _refusal(scope)
        if refusal is None:
            await app(scope, receive, send)
        elif scope["type"] == "http":
            await PlainTextResponse(refusal, 403)(scope, receive, send)
        else:
            await WebSocketClose(1008)(scope, receive, send)

    return guard
