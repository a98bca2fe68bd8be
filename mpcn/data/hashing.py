"""Randomness that is a pure function of what it belongs to, so it survives reordering and batching."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """A stable 64-bit key for each string."""
    digests = b"".join(blake2b(text.encode(errors="replace"), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<u8")


def mix(*parts: np.ndarray | int) -> np.ndarray:
    """Hash non-negative integers, broadcast together, with the SplitMix64 finaliser."""
    state = np.zeros(1, np.uint64)
    for part in parts:
        state = (state ^ np.asarray(part).astype(np.uint64)) + np.uint64(0x9E3779B97F4A7C15)
        state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        state ^= state >> np.uint64(31)
    return state


def gumbel(keys: np.ndarray) -> np.ndarray:
    """Turn hashes into standard Gumbel noise."""
    uniform = ((keys >> np.uint64(12)).astype(np.float64) + 0.5) / 2.0**52
    return (-np.log(-np.log(uniform))).astype(np.float32)
