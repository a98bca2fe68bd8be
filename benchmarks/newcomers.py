"""On the demo: a new user writes three reviews on one aspect. How many of their top ten are notably good at it?"""

import random
import re

import numpy as np

import mpcn
from mpcn.demo import phrases
from mpcn.store import library


def main() -> None:
    model, rng = mpcn.load(library.demos()["demo"].folder), random.Random(0)
    assert model.planted
    good: dict[str, list[float]] = {"interest": [], "rating": [], "chance": []}
    for aspect, (_, *kinds) in list(phrases.ASPECTS.items()) * 3:
        texts = (re.sub(r"[][]", "", rng.choice(kind.split("|"))) for kind in kinds)  # a concern, praise, a complaint
        written = [mpcn.NewReview(text, stars) for text, stars in zip(texts, (4, 5, 2), strict=True)]
        suits = {item: qualities.get(aspect, 0) > 0 for item, qualities in model.planted.qualities.items()}
        good["chance"].append(10 * sum(suits.values()) / len(suits))
        for by in model.outputs:
            good[by].append(sum(suits[one.item] for one in model.recommend(None, reviews=written, by=by)))
    print({name: f"{np.mean(counts):.1f}, least {min(counts):.0f}" for name, counts in good.items()})


if __name__ == "__main__":
    main()
