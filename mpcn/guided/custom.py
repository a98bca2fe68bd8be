"""A user's own subclass of the network: finding it, checking that the pictures hold for it, and recognising it."""

import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from inspect import getclosurevars, iscode, isfunction, ismodule, unwrap
from typing import Any, TypeAlias

import numpy as np
import torch

from mpcn.data.hashing import gumbel, mix
from mpcn.errors import MPCNError
from mpcn.guided.engine import Engine
from mpcn.guided.network import REPLACEABLE, Batch, Network
from mpcn.guided.taste import TERMS
from mpcn.model.network import MPCN
from mpcn.model.steps import hard_picks
from mpcn.ragged import Ragged

Given: TypeAlias = type[Network] | str | Sequence[type[Network] | str] | None
FIXED_PAIRS = 16
LIBRARIES = ("builtins", "mpcn", "numpy", "torch")


def classes(given: Given) -> list[type[Network]]:
    """A name is imported only here, and only the caller gives one: never a model's folder."""
    found = []
    for one in [given] if isinstance(given, str | type) else given or ():
        try:
            found.append(pkgutil.resolve_name(one) if isinstance(one, str) else one)
        except (ImportError, AttributeError, ValueError, SyntaxError) as error:
            raise MPCNError(f"Cannot import {one!r} ({error}). Give --network as module:Class.") from error
        if not (isinstance(found[-1], type) and issubclass(found[-1], Network)):
            raise MPCNError(f"--network must be a subclass of mpcn.Network, and {one!r} is not.")
    return found


def name_of(kind: type[Network]) -> str | None:
    return None if kind is Network else f"{kind.__module__}:{kind.__qualname__}"


def code_of(part: Any, seen: dict[int, Any], scope: dict[str, Any]) -> Iterator[str]:
    """A class as text, with the functions, classes and constants that it names. A library's give only their name."""
    plain = isinstance(part, int | float | str | None)
    inside = list[Any]()
    yield repr(part) if plain else str(getattr(part, "__qualname__", ""))
    if plain or id(part) in seen or str(getattr(part, "__module__", "")).partition(".")[0] in LIBRARIES:
        return
    seen[id(part)] = part  # held, so that its id is not given to another
    if isinstance(part, tuple | list | dict):
        inside = list(part.items() if isinstance(part, dict) else part)
    elif isinstance(part, type):
        inside = [*part.__bases__, *(one for one in vars(part).items() if one[0] != "__firstlineno__")]
    elif iscode(part):
        scopes = [scope, *(vars(scope[name]) for name in part.co_names if ismodule(scope.get(name)))]
        named = [one[name] for one in scopes for name in part.co_names if name in one]
        inside = [part.co_code.hex(), *part.co_names, *part.co_consts, *named]
    elif callable(part) and isfunction(unwrap(part)):
        function = unwrap(part)
        scope = function.__globals__
        inside = [function.__code__, function.__defaults__, getclosurevars(function).nonlocals]
    for one in inside:
        yield from code_of(one, seen, scope)


def _fixed_batch(engine: Engine) -> Batch:
    """Made-up pairs of the model's own reviews. They need no offsets or profiles, which take long to work out."""
    config = engine.config
    places = np.arange(FIXED_PAIRS * 2 * 4).reshape(FIXED_PAIRS, 2, 4)
    written = np.resize(np.flatnonzero(engine.corpus.tokens.lengths), places.size).tolist()
    tokens = Ragged.of([[], *(engine.corpus.tokens[row] for row in written)])
    slots = places + 1
    slots[0, 0] = 0  # an empty side
    slots[1, :, 2:] = 0  # padding
    values = gumbel(mix(places)) * (slots > 0) / 10
    noise = gumbel(mix(places[:, :, None], np.arange(config.pointers)[:, None]))
    zeros = np.zeros((FIXED_PAIRS, len(TERMS)), np.float32)
    heat = np.resize(np.array([0.3, 0, 3, 0], np.float32), FIXED_PAIRS)
    return Batch(
        tokens=tokens,
        slots=slots,
        noise=noise,
        temperature=heat,
        offsets=zeros[:, :2],
        taste=zeros,
        likeness=values,
        surprise=values,
    )


def fixed_predictions(engine: Engine) -> list[list[float]]:
    """[pair, 2]: a rating and the sum of its logits, by which a saved model knows its own network again."""
    trace = engine.run(_fixed_batch(engine))
    return torch.stack([trace.unclipped, trace.logits.where(trace.mask, 0).sum((1, 2))], 1).tolist()


def same_predictions(engine: Engine, saved: list[list[float]]) -> bool:
    """Another machine rounds otherwise, which can turn one near tie."""
    differing = ~np.isclose(fixed_predictions(engine), saved, rtol=1e-3, atol=1e-3)
    return bool(differing.sum() <= 1)


def check(engine: Engine) -> None:
    """Refuse a subclass for which a picture would be false."""
    network = engine.network
    fault = _replaces_too_much(network) or _runs_otherwise(engine)
    if fault:
        raise MPCNError(f"The explorer cannot draw {type(network).__name__} truly: {fault}. Change the class.")
    network.train()


def _replaces_too_much(network: Network) -> str | None:
    for name, own in (vars(MPCN) | vars(Network)).items():
        is_overridden = isfunction(own) and getattr(type(network), name) is not own
        if is_overridden and name not in (*REPLACEABLE, "__init__"):
            return f"it overrides `{name}`, and only {', '.join(REPLACEABLE)} may be replaced"
    for name in ("word_attention", "aggregate", "machine"):
        if not type(getattr(network, name)).__module__.startswith("mpcn."):
            return f"it replaces `{name}`, whose published form the words' shading and the waterfall rest on"
    return None


def _runs_otherwise(engine: Engine) -> str | None:
    """What the pictures assume of a pass, tried on made-up pairs."""
    network = engine.network.eval()
    batch = _fixed_batch(engine)
    with torch.enable_grad():
        trace = network(batch)
        slopes = torch.autograd.grad(trace.unclipped.sum(), network.embeddings)
    if not all(one.isfinite().all() for one in (trace.head_logits, *slopes)):
        return "a step gives NaN or infinity, or such a gradient, where a side is padded or empty"

    kept = 3  # any pair that has reviews on both sides
    slots = np.zeros_like(batch.slots)
    slots[kept] = batch.slots[kept]
    alone = engine.run(replace(batch, slots=slots))
    if not torch.allclose(alone.head_logits[kept], trace.head_logits[kept], atol=1e-4):
        return "a pair's logits change from pass to pass, or with the other pairs of its batch"

    noise = torch.from_numpy(batch.noise)
    temperature = torch.from_numpy(batch.temperature)[:, None, None, None]
    own_noise = network.sample(torch.zeros_like(noise), noise, torch.ones_like(temperature))
    drawn = trace.head_logits + temperature * own_noise
    picks = hard_picks(drawn.expand_as(noise), trace.mask, engine.config.replacement, None)[0]
    if not torch.equal(picks, trace.picks):
        return "its `sample` does not pick the highest logit plus T times a noise, as the bars on the map show"
    return None
