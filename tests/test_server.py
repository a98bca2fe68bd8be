"""The server answers its own pages on its own names, however it was started."""

import http.client
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import closing

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute

from mpcn.ui import peers
from mpcn.ui.server import MIDDLEWARE
from tests.browser.server import serve
from tests.samples import ROOT

# Any look-up of this machine's addresses leaves a file behind, and goes nowhere.
WATCHED = """
import os, pathlib, runpy, sys
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: pathlib.Path(os.environ["LOOKED_UP"]).touch()
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
PROXY = {"STREAMLIT_BROWSER_SERVER_ADDRESS": "shop.example.org", "STREAMLIT_SERVER_ALLOWED_HOSTS": "shop.example.org"}
STARTS = {
    "streamlit": (("streamlit", "run", "app.py", "--server.port"), {"MPCN_READ_ONLY": "1"}),
    "mpcn": (("mpcn", "app", "--read-only", "--port"), PROXY),
}
SEARCH = "/search?model=demo&side=user&query=lynx+jolly"
UPGRADE = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
UPGRADE["Sec-WebSocket-Key"] = "dGhlIHNhbXBsZSBub25jZQ=="


STRANGER = 54321
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who holds a socket")
CAN_BE_ANYONE = sys.platform == "linux" and os.geteuid() == 0


def ask(port, path, method="GET", account=None, address="127.0.0.1", **headers):
    with closing(http.client.HTTPConnection(address, port, timeout=30)) as connection:
        if account is not None:
            connection.connect()
            os.fchown(connection.sock.fileno(), account, -1)
        connection.request(method, path, headers=headers)
        answer = connection.getresponse()
        return answer.status, b"" if answer.status == 101 else answer.read()


@pytest.mark.parametrize("start", STARTS)
def test_other_names_other_origins_and_uploads_are_refused(start, tmp_path):
    (command, settings), looked_up = STARTS[start], tmp_path / "looked-up"
    with serve((sys.executable, "-c", WATCHED, *command), LOOKED_UP=str(looked_up), **settings) as server:
        port, proxied = server.port, settings is PROXY
        own = "shop.example.org" if proxied else f"127.0.0.1:{port}"

        def socket_status(host, origin):
            return ask(port, "/_stcore/stream", Host=host, Origin=origin, **UPGRADE)[0]

        for path in ("/", "/report", "/_stcore/health", "/_stcore/host-config", "/media/a.csv", "/favicon.png"):
            for host in (f"rebound.example:{port}", "localhost.example", "127.0.0.1.example", "[", ""):
                assert ask(port, path, Host=host)[0] in (400, 403), (path, host)
        for host in (own, f"localhost:{port}", f"LOCALHOST:{port}", f"[::1]:{port}"):
            assert ask(port, "/", Host=host)[0] == 200
            assert socket_status(host, f"http://{host}") == 101
        assert socket_status(f"127.0.0.1:{port}", f"http://127.0.0.1:{port}") == 101
        assert ask(port, "/", Host="shop.example.org")[0] == (200 if proxied else 403)

        assert socket_status(own, f"http{'s' * proxied}://{own}") == 101
        assert socket_status(f"rebound.example:{port}", f"http://rebound.example:{port}") == 403
        for origin in ("http://elsewhere.example", f"http://127.0.0.1:{port + 1}", f"http://localhost:{port}", "null"):
            assert socket_status(own, origin) == 403, origin
            for route in (SEARCH, "/scene", "/examples?model=demo", "/file?name=explanation.json"):
                assert ask(port, route, "POST", Host=own, Origin=origin)[0] == 403
        assert ask(port, "/scene", "POST", Host=f"rebound.example:{port}")[0] == 403
        assert ask(port, "/scene", "POST", Host=own)[0] == 200
        status, answer = ask(port, SEARCH, "POST", Host=own)
        assert status == 200 and ["jolly_lynx", "jolly_lynx"] in json.loads(answer)["found"]
        assert "no model called" in json.loads(ask(port, "/search?model=../demo", "POST", Host=own)[1])["fault"]
        assert ask(port, "/_stcore/upload_file/a/b", "PUT", Host=own) == (
            403,
            b"This server is read-only, so it takes no files.",
        )
        if CAN_BE_ANYONE:
            assert ask(port, "/", account=STRANGER, Host=own)[0] == (200 if proxied else 403)
            assert ask(port, "/_stcore/stream", account=STRANGER, Host=own, **UPGRADE)[0] == (101 if proxied else 403)
    assert not looked_up.exists()


@pytest.fixture(params=[("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("::ffff:127.0.0.1", "127.0.0.1")], ids=str)
def listener(request):
    """A listening socket, and the address by which a client reaches it."""
    bound, address = request.param
    with socket.socket(socket.AF_INET6 if ":" in bound else socket.AF_INET) as listening:
        try:
            listening.bind((bound, 0))
        except OSError:
            pytest.skip("this machine has no IPv6")
        listening.listen()
        yield listening, address


@linux_only
def test_a_connection_has_an_owner_only_while_it_is_open(listener):
    listening, address = listener
    server = listening.getsockname()[:2]
    with socket.create_connection((address, server[1])) as client:
        accepted, origin = listening.accept()
        assert peers.account_of(origin[:2], server) == os.geteuid()
        client.close()
        assert peers.account_of(origin[:2], server) is None
        accepted.close()
    assert peers.account_of(server, (server[0], 1)) is None, "a listener is not a client"


@pytest.mark.skipif(not CAN_BE_ANYONE, reason="only root can give a socket to another account")
def test_only_the_servers_account_and_root_are_answered(listener, monkeypatch):
    listening, address = listener
    port = listening.getsockname()[1]
    owner = STRANGER + 1
    monkeypatch.setattr(os, "geteuid", lambda: owner)

    async def accept(websocket):
        await websocket.accept()

    routes = [Route("/", lambda _: PlainTextResponse("ours")), WebSocketRoute("/", accept)]
    app = Starlette(routes=routes, middleware=MIDDLEWARE)
    running = uvicorn.Server(uvicorn.Config(app, log_config=None))
    thread = threading.Thread(target=running.run, args=([listening],))
    thread.start()
    try:
        for account in (owner, 0):
            assert ask(port, "/", account=account, address=address) == (200, b"ours")
            assert ask(port, "/", account=account, address=address, **UPGRADE)[0] == 101
        status, answer = ask(port, "/", account=STRANGER, address=address)
        assert status == 403 and b"only the account that started it" in answer
        assert ask(port, "/", account=STRANGER, address=address, **UPGRADE)[0] == 403
        with socket.create_connection((address, port)) as roots:
            host = f"[{address}]" if ":" in address else address
            borrowed = {"X-Forwarded-For": f"{host}:{roots.getsockname()[1]}"}
            assert ask(port, "/", account=STRANGER, address=address, **borrowed)[0] == 403
    finally:
        running.should_exit = True
        thread.join()


def test_the_libraries_are_loaded_before_they_are_frozen_and_limited():
    script = (
        "import gc, sys; from mpcn.ui import server; assert 'torch' not in sys.modules;"
        "gc.freeze = lambda: print('torch' in sys.modules, 'scipy' in sys.modules); server._warm_up()"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["True", "True"]
