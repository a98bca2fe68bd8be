"""Themes: are they right on the demo, and how long do they take in the app? Each beside the simplest replacement."""

import argparse
import re
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import expect
from sklearn.feature_extraction.text import TfidfVectorizer

import mpcn
from benchmarks.app_speed import timed_click, visit
from mpcn.data.sides import ITEM
from mpcn.data.split import TRAIN
from mpcn.demo.phrases import ASPECTS
from mpcn.store import library
from tests.browser.server import chromium, mpcn_app, serve

CLICKS = 7
Namer = Callable[[str], list[list[str]]]  # an item's praised names and its criticised names


def aspect_words() -> dict[str, set[str]]:
    """The marked words that can name each aspect. One that only praise or only blame uses is an opinion."""
    found = {}
    for aspect, phrases in ASPECTS.items():
        names, reasons, praise, blame = (set(re.findall(r"\[(\w+)\]", part.lower())) for part in phrases)
        found[aspect] = names | reasons | (praise & blame)
    return found


def by_themes(model: mpcn.Model) -> Namer:
    def names(item: str) -> list[list[str]]:
        found = model.themes(item=item)
        return [[theme.name for theme in listed] for listed in (found.praised, found.criticised)]

    return names


def by_tfidf(model: mpcn.Model) -> Namer:
    """The top TF-IDF words of an item's reviews above the mean rating, and of those below it."""
    corpus = model._engine.corpus
    rows = corpus.rows(TRAIN)
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    matrix, words = vectorizer.fit_transform(corpus.texts(rows)), vectorizer.get_feature_names_out()
    high = corpus.rating[rows] > corpus.rating[rows].mean()

    def names(item: str) -> list[list[str]]:
        own = corpus.pairs[rows, ITEM] == corpus.known(ITEM, item)
        sums = [np.asarray(matrix[own & half].sum(0)).ravel() for half in (high, ~high)]
        return [[words[word] for word in np.argsort(-one)[:5] if one[word]] for one in sums]

    return names


def accuracy(model: mpcn.Model, namer: Namer, step: int = 1) -> list[tuple[int, int, int]]:
    """For praise and for blame: right, unanswered, and the items that have a training review of such an aspect."""
    assert model.planted
    corpus, words, planted = model._engine.corpus, aspect_words(), model.planted
    reviewed: dict[str, set[str]] = {}
    for user, item in map(corpus.ids, corpus.rows(TRAIN)):
        reviewed.setdefault(item, set()).update(planted.aspects(user, item))
    counts = np.zeros((2, 3), int)
    for item, aspects in sorted(reviewed.items())[::step]:
        for way, names in enumerate(namer(item)):
            true = [aspect for aspect in aspects if (planted.qualities[item][aspect] < 0) == way]
            first = set(names[0].lower().split()) if names else set()
            if true or names:  # a theme where there should be none is wrong
                counts[way] += any(first & words[aspect] for aspect in true), not names, 1
    return [tuple(row) for row in counts.tolist()]


def speed(folder: Path) -> None:
    """Click to paint, on choosing the most reviewed item: on the Item page and on Explain, in turns."""
    model = mpcn.load(folder)
    most, other = (model.items[row] for row in np.argsort(-model._engine.bias.counts[ITEM][:-1])[:2])
    start = time.perf_counter()
    found = model.themes(item=most)
    print(f"{folder.name}: first use {time.perf_counter() - start:.1f} s; reads {found.reviews} of {found.available}")
    expect.set_options(timeout=120_000)
    with serve(mpcn_app(folder)) as server, chromium() as browser:
        pages = [visit(browser, server.link(page, model=folder.name, item=most)) for page in ("", "item")]
        times = np.zeros((CLICKS + 1, 2))
        for turn in range(CLICKS + 1):
            for column, page in enumerate(pages):
                for item in (other, most):
                    box = page.get_by_role("combobox", name="Item", exact=True)
                    box.click()
                    box.fill(item)
                    option = page.get_by_role("option").filter(has_text=item).first
                    option.wait_for()
                    page.wait_for_timeout(200)
                    times[turn, column] = timed_click(page, option.click)
    explain, themes = np.median(times[1:], 0)
    print(f"  themes {themes:.0f} ms, explaining a pair {explain:.0f} ms: {themes / explain:.2f} times (must 3, aim 1)")


def read(folder: Path, seed: int) -> None:
    model = mpcn.load(folder)
    simple = by_tfidf(model)
    for item in np.random.default_rng(seed).choice(model.items, 10, replace=False):
        found = model.themes(item=item)
        print(f"\n{found.name}: {found.summary}\n  TF-IDF: {simple(item)}")
        for sign, listed in zip("+-", (found.praised, found.criticised), strict=True):
            for theme in listed:
                print(f"  {sign} {theme.name} ({theme.reviews}): {theme.quotes[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", type=Path, help="model folders to time, of up to 2,000 items; with none, score the demo"
    )
    parser.add_argument("--read", type=int, metavar="SEED", help="print ten random items' themes, and time nothing")
    arguments = parser.parse_args()
    for folder in arguments.models:
        speed(folder) if arguments.read is None else read(folder, arguments.read)
    if not arguments.models:
        demo = mpcn.load(library.demos()["demo"].folder)
        for name, namer in (("Themes", by_themes), ("Top TF-IDF word", by_tfidf)):
            for way, (right, silent, items) in zip(("praised", "criticised"), accuracy(demo, namer(demo)), strict=True):
                print(f"{name}, first {way}: {right / items:.1%} of {items} items; no answer for {silent}")
        print("Must 90%, aim 98%.")


if __name__ == "__main__":
    main()
