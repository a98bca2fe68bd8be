"""The server answers its own pages on its own names, however it was started."""

import http.client
import json
import subprocess
import sys
from contextlib import closing

import pytest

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


def ask(port, path, method="GET", **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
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
        assert ask(port, "/", Host="shop.example.org")[0] == (200 if proxied else 403)

        assert socket_status(own, f"http{'s' * proxied}://{own}") == 101
        assert socket_status(f"rebound.example:{port}", f"http://rebound.example:{port}") == 403
        for origin in ("http://elsewhere.example", f"http://127.0.0.1:{port + 1}", f"http://localhost:{port}", "null"):
            assert socket_status(own, origin) == 403, origin
            assert ask(port, SEARCH, "POST", Host=own, Origin=origin)[0] == 403
        status, answer = ask(port, SEARCH, "POST", Host=own)
        assert status == 200 and ["jolly_lynx", "jolly_lynx"] in json.loads(answer)["found"]
        assert "no model called" in json.loads(ask(port, "/search?model=../demo", "POST", Host=own)[1])["fault"]
        assert ask(port, "/_stcore/upload_file/a/b", "PUT", Host=own) == (
            403,
            b"This server is read-only, so it takes no files.",
        )
    assert not looked_up.exists()


def test_the_libraries_are_loaded_before_they_are_frozen_and_limited():
    script = (
        "import gc, sys; from mpcn.ui import server; assert 'torch' not in sys.modules;"
        "gc.freeze = lambda: print('torch' in sys.modules, 'scipy' in sys.modules); server._warm_up()"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["True", "True"]
