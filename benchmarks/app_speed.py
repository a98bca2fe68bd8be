"""The app in Chromium: click to paint, cold start, ten visitors, and server memory."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Browser, Page, expect

from tests.browser.actions import settled, view
from tests.browser.server import STREAMLIT_RUN, chromium, mpcn_app, serve

CLICKS = 30
ONE_WIDGET = """import streamlit as st
choice = st.sidebar.selectbox("User", range(20))
st.html(f'<h1 class="mpcn-title">{choice}</h1>')
"""
# From the click to the frame after the page's last change, once the run has ended and the page is still.
WATCH = """() => { window.measured = new Promise((resolve, fail) => document.addEventListener("pointerup", (click) => {
  let painted = 0, changed = 0;
  setTimeout(() => fail(new Error("The click changed nothing for a minute.")), 60000);
  const observer = new MutationObserver(() => {
    changed = performance.now();
    requestAnimationFrame(() => setTimeout(() => { painted = performance.now(); }));
  });
  const main = document.querySelector("[data-testid=stMain]");
  const roots = [main, ...[...main.querySelectorAll("*")].map((node) => node.shadowRoot).filter(Boolean)];
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["d", "transform"] };
  roots.forEach((root) => observer.observe(root, changes));
  const timer = setInterval(() => {
    if (changed && performance.now() - changed > 300 && document.querySelector("[data-test-script-state=notRunning]")) {
      clearInterval(timer); observer.disconnect(); resolve(painted - click.timeStamp);
    }
  }, 50);
}, { once: true, capture: true })); }"""


def timed_click(page: Page, click: Callable[[], None]) -> float:
    page.evaluate(WATCH)
    click()
    return page.evaluate("window.measured")


def pick(page: Page, label: str, turn: int) -> float:
    page.get_by_role("combobox", name=label, exact=True).click()
    options = page.get_by_role("option", selected=False)
    options.first.wait_for()
    page.wait_for_timeout(150)  # the list's own opening is not the app's answer
    return timed_click(page, options.nth(turn % min(5, options.count())).click)


def change_temperature(page: Page, turn: int) -> float:
    """Add a temperature, or take it away again."""
    if turn % 2:
        return timed_click(page, page.get_by_role("button", name="Remove 0.1").click)
    spent = pick(page, "Sampling temperatures T", 1)
    page.keyboard.press("Escape")
    return spent


def visit(browser: Browser, link: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(link)
    return settled(page)


def latency(browser: Browser, folder: Path, models: list[Path]) -> None:
    with serve(one_widget(folder, "")) as plain, serve(mpcn_app(*models)) as app:
        base, interest = visit(browser, plain.link()), visit(browser, app.link(output="interest"))
        explain, temperature, recommend, item = (
            visit(browser, app.link(page)) for page in ("", "temperature", "recommend", "item")
        )
        actions: dict[str, Callable[[int], float]] = {
            "one widget": partial(pick, base, "User"),
            "user": partial(pick, explain, "User"),
            "item": partial(pick, explain, "Item"),
            "pointer": lambda turn: timed_click(
                explain, explain.get_by_text(f"Pointer {2 - turn % 2}", exact=True).click
            ),
            "temperature": partial(change_temperature, temperature),
            "user, for interest": partial(pick, interest, "User"),
            "user, on Recommend": partial(pick, recommend, "User"),
            "item, on Item": partial(pick, item, "Item"),
        }
        times = np.array([[act(turn) for act in actions.values()] for turn in range(CLICKS + 2)])[2:]
    slow = np.percentile(times, 95, 0)
    for name, median, spent in zip(actions, np.median(times, 0), slow, strict=True):
        print(f"{name}: median {median:.0f} ms, 95th percentile {spent:.0f} ms, {spent / slow[0]:.1f} times")


def one_widget(folder: Path, prefix: str) -> list[str]:
    """With the app's own server settings, so that only the pages differ."""
    (folder / "plain.py").write_text(prefix + ONE_WIDGET)
    return [str(folder / "plain.py") if word == "app.py" else word for word in STREAMLIT_RUN]


def cold_start(browser: Browser, folder: Path, _: list[Path]) -> None:
    def first_sight(command: list[str], sign: str) -> float:
        page, start = browser.new_page(), time.perf_counter()
        with serve(command) as server:
            page.goto(server.link())
            page.wait_for_function("sign => document.querySelector(sign)", arg=sign)
            spent = time.perf_counter() - start
        page.context.close()
        return spent

    rivals = (one_widget(folder, "import torch\n"), "h1"), (list(STREAMLIT_RUN), ".st-key-chart_affinity svg.marks")
    plain, app = np.median([[first_sight(*rival) for rival in rivals] for _ in range(7)], 0)
    print(f"cold start: {app:.1f} s, one widget with torch {plain:.1f} s, {app / plain:.2f} times")


def visitors(browser: Browser, _: Path, models: list[Path]) -> None:
    with serve(mpcn_app(*models)) as server:
        process, pages, memory = psutil.Process(server.pid), [visit(browser, server.link())], []
        print(f"one visitor: {process.memory_info().rss / 2**20:.0f} MB")
        pages += [visit(browser, server.link()) for _ in range(9)]
        for _turn in range(100):
            before = [page.evaluate("location.href") for page in pages]
            for page in pages:
                page.get_by_role("button", name="Random test pair").dispatch_event("click")
            for page, link in zip(pages, before, strict=True):
                settled(page)
                if page.evaluate("location.href") == link:
                    page.wait_for_timeout(300)
            memory.append(process.memory_info().rss / 2**20)
        print(f"ten visitors end on {len({str(view(page)) for page in pages})} different pairs")
        print("MB in each hundred clicks:", [round(statistics.mean(memory[at : at + 10])) for at in range(0, 100, 10)])


def main() -> None:
    parts = {"latency": latency, "cold_start": cold_start, "visitors": visitors}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="default: the demo")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    expect.set_options(timeout=60_000)
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            parts[name](browser, Path(folder), arguments.models)


if __name__ == "__main__":
    main()
