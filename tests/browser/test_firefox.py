"""One visit in Firefox. Playwright needs a build of its own, so this speaks WebDriver BiDi to the usual one."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.sync.client import connect

from tests.processes import free_port, until

# Firefox calls home at start. Its proxy is a local port where nothing listens, and loopback never uses a proxy.
OFFLINE = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.failover_direct": False}


class Tab:
    def __init__(self, socket):
        self.socket, self.errors = socket, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": 1366, "height": 768})

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=60)))["type"] == "event":
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def read(self, expression):
        script = {"expression": f"JSON.stringify(({expression}) ?? null)", "target": {"context": self.context}}
        answer = self.send("script.evaluate", **script, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def boxes(self, selector):
        return self.read(f"[...document.querySelectorAll('{selector}')].map((one) => one.getBoundingClientRect())")

    def click(self, x, y):
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": [{"type": "pointerMove", "x": x, "y": y}, *press]}
        self.send("input.performActions", context=self.context, actions=[mouse])


@contextmanager
def firefox():
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "This test needs Firefox on PATH, or its path in FIREFOX."
    port = free_port()
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = OFFLINE | {"network.proxy.socks_port": free_port()}
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()]
        Path(profile, "user.js").write_text("".join(lines), "utf-8")
        process = subprocess.Popen([path, "--headless", "--profile", profile, f"--remote-debugging-port={port}"])

        def connected():
            assert process.poll() is None, "Firefox stopped"
            with suppress(OSError):
                return connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=60)

        try:
            with until(connected) as socket:
                yield Tab(socket)
        finally:
            process.kill()
            process.wait()


def test_firefox_draws_the_map_and_a_click_forces_the_pointer(server, demo, pair):
    free, forced = demo.explain(**pair), demo.explain(**pair, force={0: (2, 5)})
    assert f"{free.rating:.2f}" != f"{forced.rating:.2f}"
    rows, columns = free.at(0).affinity.shape
    with firefox() as tab:

        def shows(rating):
            shown = tab.read("document.querySelector('.score')?.textContent")
            idle = tab.read("!!document.querySelector('[data-test-script-state=notRunning]')")
            assert not tab.errors
            return idle and shown == f"{rating:.2f}"

        link = server.link(model="demo", **pair, pointer=1)
        tab.send("browsingContext.navigate", context=tab.context, url=link, wait="complete")
        until(lambda: shows(free.rating))
        (grid,), labels = tab.boxes(".frame .grid"), tab.boxes(".mpcn-view svg text")
        assert len(labels) > rows + columns and all(0 < box["width"] < 400 and box["y"] > 0 for box in labels)
        assert len(tab.boxes(".wires path")) > 2 and tab.boxes(".toolbar")[0]["bottom"] <= 768
        tab.click(grid["x"] + 5.5 / columns * grid["width"], grid["y"] + 2.5 / rows * grid["height"])
        until(lambda: shows(forced.rating))
        assert "force=1-3-6" in tab.read("location.search")
