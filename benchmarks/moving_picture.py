"""The README's moving picture of the demo: pick a pair, follow a pointer, raise the temperature."""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Locator, Page

import mpcn
from tests.browser.actions import settled, slider
from tests.browser.server import chromium, mpcn_app, serve

FILE = Path(__file__).parents[1] / "docs" / "explain.gif"
CAPTION = """(text) => {
  const box = document.querySelector("#caption") ?? document.body.appendChild(document.createElement("div"));
  Object.assign(box, { id: "caption", textContent: text });
  box.style = `position: fixed; inset: 0 0 auto; z-index: 9999999; height: 57px; font: 600 24px/57px sans-serif;
    text-align: center; color: white; background: #5b4bc4`;
}"""


class Film:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []

    def take(self, caption: str, seconds: float) -> None:
        settled(self.page).evaluate(CAPTION, caption)
        self.page.wait_for_timeout(400)  # until the picture has come to rest
        self.frames.append(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))
        self.durations.append(round(1000 * seconds))

    def press(self, control: Locator, caption: str, seconds: float) -> None:
        control.click()
        self.take(caption, seconds)

    def save(self, path: Path) -> None:
        first, *others = (frame.quantize(dither=Image.Dither.NONE) for frame in self.frames)
        first.save(path, save_all=True, append_images=others, duration=self.durations, loop=0)


def record(film: Film, item: str) -> None:
    page = film.page
    film.take("1. Pick a user and an item", 1.5)
    page.get_by_role("combobox", name="Item", exact=True).fill(item.split()[0])
    option = page.get_by_role("option").filter(has_text=item).first
    option.hover()
    film.take("1. Pick a user and an item", 1.2)
    film.press(option, "1. Pick a user and an item", 2.5)

    for pointer in (2, 3, 1):
        button = page.get_by_role("button", name=f"Pointer {pointer}", exact=True)
        film.press(button, "2. Follow a pointer to the two reviews that it picked", 1.8)

    for _ in range(4):
        slider(page).press("ArrowRight")
        slider(page).press("ArrowRight")
        film.take("3. Raise the temperature, and the pointers pick more at random", 1.4)


def main() -> None:
    catalogue = mpcn.load("demo").catalogue
    user, item = catalogue.opening
    other = next(one for one in catalogue.reviewed(user) if one != item)
    with serve(mpcn_app("demo")) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(server.link(user=user, item=other))
        film = Film(page)
        record(film, catalogue.name(1, item))
    film.save(FILE)


if __name__ == "__main__":
    main()
