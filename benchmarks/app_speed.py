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

import mpcn
from tests.browser.actions import point_at_cell, settled, slider, view
from tests.browser.server import STREAMLIT_RUN, chromium, mpcn_app, serve

CLICKS = 30
ONE_WIDGET = """import streamlit as st
choice = st.sidebar.selectbox("User", [f"user {number:02}" for number in range(40)])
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
    if (changed && performance.now() - changed > 300 && document.querySelector("[data-test-script-state=notRunning]")
        && !document.querySelector(".explorer[aria-busy=true]")) {
      clearInterval(timer); observer.disconnect(); resolve(painted - click.timeStamp);
    }
  }, 50);
}, { once: true, capture: true })); }"""
# From an event to the next frame, by which time the view must have changed.
WATCH_VIEW = """(kind) => { window.measured = new Promise((resolve, fail) => {
  const view = document.querySelector(".mpcn-view"), before = view.innerHTML;
  document.addEventListener(kind, (event) => requestAnimationFrame(() => setTimeout(() => {
    const spent = performance.now() - event.timeStamp;
    view.innerHTML === before ? fail(new Error("The view did not change.")) : resolve(spent);
  })), { once: true, capture: true });
}); }"""
PAGES = {
    "Explain": ("", {}, ("User", "Item")),
    "Explain, for interest": ("", {"output": "interest"}, ("User", "Item")),
    "What if": ("what_if", {}, ("User", "Item")),
    "Temperature": ("temperature", {}, ("User", "Item")),
    "Compare": ("compare", {}, ("User", "Item")),
    "How it works": ("how_it_works", {}, ("User", "Item")),
    "Recommend": ("recommend", {}, ("User",)),
    "Item": ("item", {}, ("Item",)),
}


def timed_click(page: Page, click: Callable[[], None]) -> float:
    page.evaluate(WATCH)
    click()
    return page.evaluate("window.measured")


def pick(page: Page, label: str, ids: list[str], turn: int) -> float:
    """One that this page has not shown yet, so that nothing is remembered."""
    box = page.get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(ids[turn])
    option = page.get_by_role("option").filter(has_text=ids[turn]).first
    option.wait_for()
    settled(page).wait_for_timeout(200)  # the search is not the page's answer
    return timed_click(page, option.click)


def shuffle(page: Page, _turn: int) -> float:
    return timed_click(page, page.get_by_role("button", name="Random pair").click)


def in_view(page: Page, event: str, act: Callable[[], None]) -> float:
    page.evaluate(WATCH_VIEW, event)
    act()
    spent = page.evaluate("window.measured")
    settled(page).wait_for_timeout(300)
    return spent


def view_actions(page: Page) -> dict[str, Callable[[int], float]]:
    def switch(turn: int) -> None:
        page.get_by_role("button", name=f"Pointer {(3, 1, 2)[turn % 3]}", exact=True).click()

    def hover(turn: int) -> None:
        point_at_cell(page, (turn % 2, turn % 3), (2, 3))

    return {
        "pointer": lambda turn: timed_click(page, partial(switch, turn)),
        "hover": lambda turn: in_view(page, "pointermove", partial(hover, turn)),
        "temperature": lambda turn: timed_click(
            page, partial(slider(page).click, position={"x": 60 + 90 * (turn % 2), "y": 8})
        ),
    }


def visit(browser: Browser, link: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(link)
    return settled(page)


def latency(browser: Browser, folder: Path, models: list[Path], matching: str = "") -> None:
    model = mpcn.load(models[0] if models else "demo")
    pairs = model.overview.pairs.drop_duplicates("item").drop_duplicates("user")[: CLICKS + 2]
    with serve(one_widget(folder, "")) as plain, serve(mpcn_app(*models)) as app:
        base = visit(browser, plain.link())
        users = [f"user {turn:02}" for turn in range(1, CLICKS + 3)]
        actions: dict[str, Callable[[int], float]] = {"one widget": partial(pick, base, "User", users)}
        for name, (path, link, labels) in PAGES.items():
            page = visit(browser, app.link(path, **link))
            for label in labels:
                actions[f"{label.lower()}, on {name}"] = partial(pick, page, label, list(pairs[label.lower()]))
        # A search fetches the scene of the option that the reader rests on. A random pair gets no such head start.
        for name in ("Explain", "Temperature", "Compare"):
            actions[f"random pair, on {name}"] = partial(shuffle, visit(browser, app.link(PAGES[name][0])))
        page = visit(browser, app.link("browse"))
        rows = page.locator(".mpcn-pairs tr:not([aria-current]) td button")
        actions["pair, on Browse"] = lambda turn: timed_click(page, rows.nth(turn + 1).click)
        actions |= view_actions(visit(browser, app.link(pointer=1)))
        actions = {name: act for name, act in actions.items() if name == "one widget" or matching in name}
        times = np.array([[act(turn) for act in actions.values()] for turn in range(CLICKS + 2)])[2:]
    slow = np.percentile(times, 95, 0)
    for name, median, spent in zip(actions, np.median(times, 0), slow, strict=True):
        print(f"{name}: median {median:.0f} ms, 95th percentile {spent:.0f} ms, {spent / slow[0]:.1f} times")


def browse(browser: Browser, _: Path, models: list[Path]) -> None:
    """From Explain, on a server that has not yet run the pairs."""
    times = []
    for _turn in range(3):
        with serve(mpcn_app(*models)) as server:
            page, start = visit(browser, server.link()), time.perf_counter()
            page.get_by_role("link", name="Browse").click()
            page.wait_for_function(
                "['.js-plotly-plot .point', '.mpcn-pairs'].every(one => document.querySelector(one))"
            )
            times.append(time.perf_counter() - start)
            page.context.close()
    print(f"Browse opens in {statistics.median(times):.1f} s")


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

    rivals = (one_widget(folder, "import torch\n"), "h1"), (list(STREAMLIT_RUN), ".frame svg")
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
                page.get_by_role("button", name="Random pair").dispatch_event("click")
            for page, link in zip(pages, before, strict=True):
                settled(page)
                if page.evaluate("location.href") == link:
                    page.wait_for_timeout(300)
            memory.append(process.memory_info().rss / 2**20)
        print(f"ten visitors end on {len({str(view(page)) for page in pages})} different pairs")
        print("MB in each hundred clicks:", [round(statistics.mean(memory[at : at + 10])) for at in range(0, 100, 10)])


def main() -> None:
    parts: dict[str, Callable[..., None]] = {
        "latency": latency,
        "browse": browse,
        "cold_start": cold_start,
        "visitors": visitors,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="a model and one to compare it with; default: the demo")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--matching", default="", help="time only the clicks whose name holds this text")
    arguments = parser.parse_args()
    parts["latency"] = partial(latency, matching=arguments.matching)
    expect.set_options(timeout=60_000)
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            parts[name](browser, Path(folder), arguments.models)


if __name__ == "__main__":
    main()
