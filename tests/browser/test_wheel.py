import os
import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.actions import settled
from tests.browser.server import serve
from tests.samples import ROOT


def test_the_installed_command_runs_from_an_empty_folder(visit, tmp_path):
    site, empty = tmp_path / "site", tmp_path / "empty"
    empty.mkdir()
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, ROOT], check=True)
    found = subprocess.run(
        [sys.executable, "-c", "from mpcn.store import library; print(library.app_folder())"],
        cwd=empty, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True,
    )  # fmt: skip
    assert found.stdout.strip() == str(site / "mpcn" / "_app")
    with serve([site / "bin" / "mpcn", "app", "--port"], cwd=empty, PYTHONPATH=str(site)) as server:
        page = settled(visit(server.link()))
        expect(page.locator(".reading .word").first).to_be_visible()
        expect(page.get_by_role("button", name="Deploy")).to_have_count(0)  # so our config was read
