"""Large generated corpora: real lengths, a large vocabulary and a long tail, but no meaning."""

from pathlib import Path

import numpy as np
import pandas as pd

WORDS = 100_000
PART = 50_000


def _long_tail(rng: np.random.Generator, size: int, count: int, offset: float) -> np.ndarray:
    weights = 1 / (np.arange(size) + offset)
    return rng.choice(size, count, p=weights / weights.sum())


def write_corpus(path: Path, reviews: int) -> None:
    """A tenth as many users and as many items. One item has a twentieth of the reviews; the median is 54 words."""
    rng, tenth = np.random.default_rng(0), reviews // 10
    syllables = np.array([first + second for first in "bcdfghklmnprstvw" for second in "aeiou"])
    words = np.array(
        ["".join(rng.choice(syllables, 1 + int(np.log10(rank + 3) * 0.8))) for rank in range(WORDS)], object
    )
    # Every user and item appears at least once; the rest follow a long tail.
    drawn = (np.append(np.arange(tenth), _long_tail(rng, tenth, 2 * reviews, tenth / 50)) for _ in range(2))
    pairs = pd.DataFrame(dict(zip(("user", "item"), drawn, strict=True)))
    pairs["user"] = np.append(rng.permutation(tenth), pairs["user"][tenth:])
    hit = pd.DataFrame({"user": rng.permutation(tenth)[: reviews // 20], "item": 0})
    pairs = pd.concat([hit, pairs]).drop_duplicates().head(reviews)
    offsets = rng.normal(0, 0.4, (2, tenth))
    for first in range(0, reviews, PART):
        part = pairs[first : first + PART]
        lengths = np.clip(rng.lognormal(np.log(54), 0.8, len(part)), 8, 2000).astype(int)
        texts = np.split(words[_long_tail(rng, WORDS, lengths.sum(), 2.7)], lengths.cumsum()[:-1])
        rating = 4 + offsets[0, part["user"]] + offsets[1, part["item"]] + rng.normal(0, 0.8, len(part))
        part.assign(
            user="u" + part["user"].astype(str),
            item="i" + part["item"].astype(str),
            rating=rating.round().clip(1, 5),
            text=[" ".join(text) for text in texts],
            time=rng.integers(1_300_000_000, 1_700_000_000, len(part)),
        ).to_csv(path, index=False, header=not first, mode="a" if first else "w")
