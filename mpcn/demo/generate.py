"""Generate headphone reviews whose ratings follow from what a reviewer cares about and a product is good at."""

import random
import re
import tomllib
from collections import Counter
from itertools import product
from pathlib import Path

import pandas as pd

from mpcn.data.corpus import Planted

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
ASPECTS = PHRASES["aspects"]
FIRST_DAY = pd.Timestamp("2023-01-01")


def _review(rng: random.Random, aspect: str, good: bool) -> str:
    own = ASPECTS[aspect]
    sentences = rng.sample(own["praise" if good else "complaints"], rng.choice((1, 2)))
    if len(sentences) == 1 or rng.random() < 0.5:
        opinion = rng.choice(PHRASES["praise" if good else "complaint"])
        sentences.append(rng.choice(PHRASES["verdicts"]).format(topic=rng.choice(own["topics"]), opinion=opinion))
    if rng.random() < 0.5:
        sentences.insert(0, rng.choice(own["reasons"]))
    if rng.random() < 0.75:
        sentences.insert(rng.choice((0, len(sentences))), rng.choice(PHRASES["asides"]))
    return re.sub(r"[\[\]]", "", ". ".join(sentences) + ".")


def generate(users: int = 500, items: int = 150, seed: int = 0) -> tuple[pd.DataFrame, Planted]:
    """Reviews (user, item, rating, text, time, title) and their truth, for up to 500 users and 150 items."""
    rng = random.Random(seed)
    aspects = list(ASPECTS)
    handles = rng.sample(["_".join(p) for p in product(PHRASES["moods"], PHRASES["animals"])], users)
    names = rng.sample([" ".join(p) for p in product(PHRASES["brands"], PHRASES["lines"])], items)
    titles = {f"P{number:03}": name for number, name in enumerate(names, 1)}
    interests = {user: rng.sample(aspects, rng.choice((3, 4))) for user in handles}
    qualities = {
        item: {aspect: round(rng.choice((-1, 1)) * rng.uniform(1.0, 1.5), 2) for aspect in rng.sample(aspects, 5)}
        for item in titles
    }
    marked = re.findall(r"\[(\w+)\]", str(PHRASES))
    planted = Planted(interests, qualities, sorted({word.lower() for word in marked}))

    rows = []
    for user in handles:
        generosity = rng.gauss(0, 0.3)
        # One shared aspect, so that the review to point at is beyond dispute.
        suitable = [item for item in titles if len(planted.aspects(user, item)) == 1]
        written = []
        for item in rng.sample(suitable, min(len(suitable), rng.randint(9, 16))):
            (aspect,) = planted.aspects(user, item)
            quality = qualities[item][aspect]
            rating = min(5, max(1, round(3.2 + generosity + quality + rng.gauss(0, 0.4))))
            day = FIRST_DAY + pd.Timedelta(days=rng.randrange(900))
            written.append((aspect, day.date().isoformat(), item, rating, _review(rng, aspect, quality > 0)))
        # People dwell on one concern for a while, and longest on their latest, so what they wrote says what comes next.
        concerns = Counter(review[0] for review in written)
        in_turn = sorted(written, key=lambda review: (concerns[review[0]], review))
        for date, (_, _, item, rating, text) in zip(sorted(review[1] for review in written), in_turn, strict=True):
            rows.append((user, item, rating, text, date, titles[item]))
    return pd.DataFrame(rows, columns=["user", "item", "rating", "text", "time", "title"]), planted
