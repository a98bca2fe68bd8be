"""Every setting of a model, and the recipes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

from mpcn.errors import MPCNError

VERSION = "0.5.0"
# Beyond these, logit / T leaves the range of 32-bit numbers. At the upper one only the noise counts.
LEAST_TEMPERATURE = 1e-12
MOST_TEMPERATURE = 1e12
MOST_DRAWS = 10_000
LAST_DRAW = 10**9


def _setting(
    default: Any, help: str, *, choices: tuple[str, ...] = (), low: float = 0, high: float = math.inf, off: Any = None
) -> Any:
    """`off` is the value that switches off a setting which is not just true or false."""
    return field(default=default, metadata={"help": help, "choices": choices, "low": low, "high": high, "off": off})


@dataclass(frozen=True)
class Config:
    """The defaults are the `guided` recipe. Build one with `Config.of`, which applies the recipe and checks values."""

    recipe: str = _setting("guided", "which set of defaults to start from", choices=("guided", "paper", "authors"))
    split: str = _setting(
        "time",
        "how to hold reviews out; giving it keeps them out for good, as an experiment",
        choices=("time", "random"),
    )
    seed: int = _setting(0, "seed of the weights, batch order and noise", high=2**32 - 1)
    split_seed: int = _setting(0, "seed of the split and of date ties", high=2**32 - 1)
    epochs: int = _setting(10, "most passes over the training reviews", low=1)
    patience: int = _setting(
        0, "stop after this many epochs without a better validation error; 0 chooses 1 or 2 by how much text helps"
    )
    batch_size: int = _setting(128, "pairs in a step", low=1)
    learning_rate: float = _setting(3e-3, "Adam's step size", low=1e-9)
    dropout: float = _setting(0.0, "share of the final vector dropped in training", high=0.95)
    attention_dropout: float = _setting(0.0, "share of the co-attention's keys dropped in training", high=0.95)
    l2: float = _setting(0.0, "L2 penalty on every weight")
    clip_norm: float = _setting(0.0, "largest norm of a step's gradient; 0 leaves it alone")

    vocabulary: int = _setting(8000, "most SentencePiece tokens", low=400, high=60_000)
    max_reviews: int = _setting(20, "R, most reviews read for the user, and for the item", low=1, high=200)
    max_tokens: int = _setting(100, "L, tokens read from each review", low=1, high=2000)
    dim: int = _setting(50, "D, width of an embedding", low=2, high=1024)
    pointers: int = _setting(3, "P, pointers; each picks a review by the user and one of the item", low=1, high=20)
    factors: int = _setting(10, "rank of the factorization machine", low=1, high=1024)
    tau: float = _setting(0.5, "relaxation temperature in training", low=1e-3)
    temperature: float = _setting(0.0, "sampling temperature at prediction; 0 takes the best match")
    gate: str = _setting("usual", "form of the review gate", choices=("published", "usual", "none"), off="none")
    aggregation: str = _setting("concat", "how the pointers' vectors combine", choices=("sum", "concat", "neural"))
    review_sum: bool = _setting(True, "add the sum of all evidence reviews to each side")
    replacement: bool = _setting(False, "let several pointers pick the same review")
    shared_attention: bool = _setting(True, "all pointers use the same review-level and word-level weights")

    cosine: bool = _setting(True, "affinity as a scaled cosine of length-scaled reviews")
    typicality: bool = _setting(True, "add to the affinity how typical each review is of its side")
    warm_start: bool = _setting(True, "start embeddings from an SVD of TF-IDF")
    guidance: float = _setting(5.0, "weight of the loss that guides pointers", off=0)
    word_guidance: float = _setting(5.0, "weight of the loss that guides word attention", off=0)
    offsets: bool = _setting(True, "add user and item offsets, and fit only the rest")
    likeness: bool = _setting(True, "add to a review's logit how alike the two items, or the two users, are")
    surprise: bool = _setting(True, "let a picked review carry its stars, less what the offsets expected")
    taste: bool = _setting(True, "add terms for a user's taste to the offsets, if they lower the validation error")
    refit: bool = _setting(True, "after each epoch, refit the factorization machine's linear part by ridge regression")
    interest: bool = _setting(True, "also learn which item a user reviews next, and recommend by that")

    @classmethod
    def of(cls, **settings: Any) -> "Config":
        known = {setting.name: setting for setting in fields(cls)}
        for name, value in settings.items():
            if name not in known:
                raise MPCNError(f"There is no setting called {name!r}. The settings are: {', '.join(known)}.")
            _check(name, value, type(known[name].default), known[name].metadata)
        typed = {name: type(getattr(cls, name))(value) for name, value in settings.items()}
        checked_temperatures([typed.get("temperature", 0)], "--temperature")
        of_recipe = RECIPES[typed.get("recipe", cls.recipe)]
        return cls(**of_recipe | typed)


PAPER: dict[str, Any] = {
    "epochs": 20,
    "patience": 5,
    "learning_rate": 1e-3,
    "dropout": 0.2,
    "temperature": 1.0,
    "gate": "published",
    "review_sum": False,
    "replacement": True,
    "cosine": False,
    "typicality": False,
    "warm_start": False,
    "guidance": 0.0,
    "word_guidance": 0.0,
    "offsets": False,
    "likeness": False,
    "surprise": False,
    "taste": False,
    "refit": False,
    "interest": False,
    "aggregation": "sum",
}
# The authors' released code, which is not the model of their paper.
AUTHORS: dict[str, Any] = PAPER | {
    "gate": "none",
    "shared_attention": False,
    "review_sum": True,
    "aggregation": "concat",
    "max_tokens": 30,
    "attention_dropout": 0.2,
    "l2": 1e-6,
    "clip_norm": 1.0,
}
RECIPES: dict[str, dict[str, Any]] = {"guided": {}, "paper": PAPER, "authors": AUTHORS}


def checked_temperatures(given: Iterable[Any], option: str) -> list[float]:
    try:
        found = [float(one) for one in given]
    except (TypeError, ValueError, OverflowError):
        found = []
    if not found or not all(one == 0 or LEAST_TEMPERATURE <= one <= MOST_TEMPERATURE for one in found):
        raise MPCNError(
            f"{option} takes 0, or numbers from {LEAST_TEMPERATURE:g} to {MOST_TEMPERATURE:g}, such as 1 or 5."
        )
    return found


def check_count(value: Any, option: str, low: int, high: float = math.inf) -> None:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        limit = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise MPCNError(f"{option} must be a whole number {limit}, not {value!r}.")


def _check(name: str, value: Any, kind: type, rule: Any) -> None:
    if kind is str:
        fits = value in rule["choices"]
        wanted = "one of " + ", ".join(rule["choices"])
    elif kind is bool:
        fits = value in (True, False)
        wanted = "true or false"
    else:
        try:
            fits = math.isfinite(value) and kind(value) == value and rule["low"] <= value <= rule["high"]
        except (TypeError, OverflowError):
            fits = False
        limit = f"of at least {rule['low']}" if rule["high"] == math.inf else f"from {rule['low']} to {rule['high']}"
        noun = "whole number" if kind is int else "number"
        wanted = f"a {noun} {limit}"
    if not fits:
        raise MPCNError(f"--{name.replace('_', '-')} must be {wanted}, not {value!r}.")
