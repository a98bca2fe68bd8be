"""Small corpora and models that the tests share."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import strategies as st
from scipy.special import softmax
from starlette.requests import Request

from mpcn.api import Explanation
from mpcn.config import Config
from mpcn.data.prepare import prepare
from mpcn.demo.generate import generate
from mpcn.explain.lists import RatingExplainer
from mpcn.explain.rating import Rating
from mpcn.guided.engine import Engine
from mpcn.guided.network import Network
from mpcn.guided.offsets import Offsets
from mpcn.guided.warm_start import Lexicon
from mpcn.reading.reviews import read_reviews
from mpcn.ui import routes

ROOT = Path(__file__).parents[1]
SMALL = {"dim": 8, "epochs": 2, "max_reviews": 6, "max_tokens": 30, "vocabulary": 600}
MARKUP = (
    "<script>window.broken=1</script> **bold** $5 and $6 :red[x] <img src=x onerror=window.broken=1> a --> b :smile:"
)
AWKWARD = {
    "markup": MARKUP,
    "formula": '=HYPERLINK("x") +1 @sum \x1b[31m',
    "emoji": "Love them 😀👍🏽 👨‍👩‍👧 ten out of ten",
    "chinese": "电池很耐用，声音也很好。戴着很舒服！",
    "arabic": "الصوت رائع والبطارية تدوم طويلا",
    "long": "The battery lasts and lasts. " * 400,
}

options = st.fixed_dictionaries(
    {
        "recipe": st.sampled_from(["guided", "paper", "authors"]),
        "gate": st.sampled_from(["published", "usual", "none"]),
        "aggregation": st.sampled_from(["sum", "concat", "neural"]),
        "pointers": st.integers(1, 4),
        "review_sum": st.booleans(),
        "replacement": st.booleans(),
        "seed": st.integers(0, 100),
    },
    optional={name: st.booleans() for name in ("cosine", "typicality", "warm_start", "offsets", "shared_attention")},
)


def reviews():
    """Generated reviews, with a textless one, a user and an item seen once, and an item with two reviews."""
    frame = generate(users=40, items=24)[0].drop(columns="title").drop_duplicates(["user", "text"])
    frame.loc[frame.index[3], "text"] = ""
    extra = [
        ("loner", "P001", 4, "Only ever wrote this.", "2023-05-05"),
        (frame.user.iloc[0], "rare", 2, "Nobody else bought it.", "2020-01-01"),
        (frame.user.iloc[0], "pair", 5, "One of two.", "2020-01-02"),
        (frame.user.iloc[-1], "pair", 1, "The other of two.", "2020-01-02"),
    ]
    return pd.concat([frame, pd.DataFrame(extra, columns=frame.columns)], ignore_index=True)


def awkward_reviews():
    """Each awkward text is the only review of an item, and the only review by a user, of the same name."""
    rows = [(name, f"{name}-item", 3, text, "2024-01-01") for name, text in AWKWARD.items()]
    rows.append((MARKUP, MARKUP, 5, "Named " + MARKUP, "2024-01-01"))
    rows.append((MARKUP, "=1+1", 1, "=2+2", "2024-01-02"))
    frame = reviews()
    return pd.concat([frame, pd.DataFrame(rows, columns=frame.columns)], ignore_index=True)


@cache
def prepared():
    return prepare(read_reviews(reviews()), Config.of(**SMALL))


def random_engine(**settings):
    """Untrained, with every weight and buffer far from its start, so that no term hides behind a zero."""
    config, data = Config.of(**SMALL | settings), prepared()
    torch.manual_seed(config.seed)
    network = Network(config, len(data.tokenizer)).eval()
    with torch.no_grad():
        for weights in (*network.parameters(), network.mean_pointed, network.mean_review_sum):
            weights += torch.randn_like(weights) * 0.1
        network.machine.factors *= 0.3
        network.mean.fill_(3)
        network.spread.fill_(1.2)
        network.scale.copy_(torch.tensor(data.corpus.scale))
        network.offset_term.weight.copy_(torch.tensor([0.8, 1.3]))
        network.likeness_term.idf.copy_(torch.from_numpy(Lexicon.fit(data.corpus, len(network.likeness_term.idf)).idf))
        if config.likeness:
            network.likeness_term.weight.copy_(torch.tensor([0.7, 0.4]))
            network.likeness_term.spread.copy_(torch.tensor([0.1, 0.2]))
        if config.surprise and config.offsets:
            network.surprise_term.slope.copy_(torch.tensor([0.3, 0.2]))
            network.surprise_term.scale.copy_(torch.tensor([0.03, 0.02]))
        if config.taste and config.offsets:
            network.taste_term.weight.copy_(torch.tensor([4.0, 6.0, 2.0]))
            network.taste_term.centre[:-1] = torch.randn(config.dim - 1) * 0.1
    return Engine.of(data.tokenizer, Offsets.fit(data.corpus, (3, 5)), network)


def varied_pairs(corpus):
    """Ordinary pairs, and those with an empty side, two empty sides or a single review."""
    users, items = corpus.id_indexes
    odd = [("loner", "P001"), ("loner", "rare"), ("loner", "pair"), (corpus.ids(0)[0], "unknown"), ("who", "what")]
    return np.concatenate([corpus.pairs[::37], [[users.row(user), items.row(item)] for user, item in odd]])


def shared_file(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public file {name} is not here")
    return path


def pick_chances(logits, temperatures):
    """[temperature, review]: softmax(logit / T); at T = 0, the best match for certain."""
    return softmax(np.asarray(logits, float) / np.maximum(temperatures, 1e-12)[:, None], axis=1)


def open_logits(output, side, pointer=0):
    return np.where(output.closed(side), -np.inf, output.at(pointer).logits(side))


def rated(scenario, force=None, temperature=None, draw=0):
    return Rating(scenario, force, scenario.engine.config.temperature if temperature is None else temperature, draw)


def explained(scenario, force=None, temperature=None):
    """With its exports, for an engine that is in no model."""
    rating = RatingExplainer(scenario.engine)
    context = {"verdict": "", "advice": "", "truth": "", "generated": False}
    usual = SimpleNamespace(standing=lambda _: "", at_random=lambda _: "")
    return Explanation(
        rated(scenario, force, temperature), {"rating": rating}, [], None, lambda _: context, usual, None
    )


def answered(question, **link):
    """What the app's route gives."""
    scope = {"type": "http", "path": "/", "headers": [], "query_string": urlencode(link).encode()}
    return routes.answer(question, Request(scope))


def asked(question, **link):
    return json.loads(answered(question, **link).body)
