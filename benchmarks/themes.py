"""Themes: are they right on the demo, and how do they read on real data? Each beside the simplest replacement."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import mpcn
from mpcn.data import ITEM
from mpcn.data.split import TRAIN
from mpcn.demo.generate import ASPECTS
from mpcn.store import library

Namer = Callable[[str], list[list[str]]]  # an item's praised names and its criticised names


def aspect_words() -> dict[str, set[str]]:
    """The marked words that can name each aspect. One that only praise or only blame uses is an opinion."""
    found = {}
    for aspect, phrases in ASPECTS.items():
        names, reasons, praise, blame = (set(re.findall(r"\[(\w+)\]", str(part).lower())) for part in phrases.values())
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


def read(folder: Path, seed: int, count: int) -> None:
    model = mpcn.load(folder)
    simple = by_tfidf(model)
    for item in np.random.default_rng(seed).choice(model.items, count, replace=False):
        found = model.themes(item=item)
        print(f"\n{found.name}: {found.summary}\n  TF-IDF: {simple(item)}")
        for sign, listed in zip("+-", (found.praised, found.criticised), strict=True):
            for theme in listed:
                print(f"  {sign} {theme.name} ({theme.reviews}): {theme.quotes[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="print random items' themes; with none, score the demo")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--items", type=int, default=10)
    arguments = parser.parse_args()
    for folder in arguments.models:
        read(folder, arguments.seed, arguments.items)
    if not arguments.models:
        demo = mpcn.load(library.demos()["demo"].folder)
        for name, namer in (("Themes", by_themes), ("Top TF-IDF word", by_tfidf)):
            for way, (right, silent, items) in zip(("praised", "criticised"), accuracy(demo, namer(demo)), strict=True):
                print(f"{name}, first {way}: {right / items:.1%} of {items} items; no answer for {silent}")


if __name__ == "__main__":
    main()
