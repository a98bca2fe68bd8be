"""A real server on loopback, and Chromium to visit it."""

import os
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from tests.processes import free_port, until
from tests.samples import ROOT

STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", "app.py", "--server.port")


def mpcn_app(*arguments):
    return (sys.executable, "-m", "mpcn", "app", *map(str, arguments), "--port")


@dataclass
class Server:
    port: int
    pid: int
    base: str = ""

    def link(self, page="", **view):
        return f"http://127.0.0.1:{self.port}/{self.base}{page}?{urlencode(view)}"


@contextmanager
def serve(command, cwd=ROOT, base="", **environment):
    """`command` lacks only the port's number."""
    port = free_port()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as log:
        environment = os.environ | {"MPCN_HOME": home, "STREAMLIT_SERVER_HEADLESS": "true"} | environment
        process = subprocess.Popen([*command, str(port)], cwd=cwd, env=environment, stdout=log, stderr=log)

        def healthy():
            assert process.poll() is None, "the server stopped"
            with suppress(OSError):
                return direct.open(f"http://127.0.0.1:{port}/{base}_stcore/health", timeout=5).status == 200

        try:
            until(healthy)
            yield Server(port, process.pid, base)
        finally:
            process.kill()
            process.wait()
            log.seek(0)
            if "Traceback" in (printed := log.read()):
                print(printed, file=sys.stderr)


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "The browser tests need Chromium on PATH, or its path in CHROMIUM."
    with sync_playwright() as playwright:
        # Imitating a GPU costs a third of a page's load, and no page needs one. Nor does a tab need a process.
        plain = ["--disable-gpu", "--disable-software-rasterizer", "--process-per-site"]
        offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=plain + offline)
