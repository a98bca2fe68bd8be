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
    plain, inside = isinstance(part, int | float | str | None), list[Any]()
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
    elif isfunction(part := unwrap(part) if callable(part) else part):
        scope, inside = part.__globals__, [part.__code__, part.__defaults__, getclosurevars(part).nonlocals]
    for one in inside:
        yield from code_of(one, seen, scope)


def _fixed_batch(engine: Engine) -> Batch:
    """Made-up pairs of the model's own reviews. They need no offsets or profiles, which take long to work out."""
    config, places = engine.config, np.arange(FIXED_PAIRS * 2 * 4).reshape(FIXED_PAIRS, 2, 4)
    written = np.resize(np.flatnonzero(engine.corpus.tokens.lengths), places.size).tolist()
    tokens, slots = Ragged.of([[], *(engine.corpus.tokens[row] for row in written)]), places + 1
    slots[0, 0], slots[1, :, 2:] = 0, 0  # an empty side, and padding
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
    return bool(np.sum(~np.isclose(fixed_predictions(engine), saved, 1e-3, 1e-3)) <= 1)


def check(engine: Engine) -> None:
    """Refuse a subclass for which a picture would be false."""
    network, batch, kind = engine.network, _fixed_batch(engine), type(engine.network)

    def refuse(fault: str) -> MPCNError:
        return MPCNError(f"The explorer cannot draw {kind.__name__} truly: {fault}. Change the class.")

    for name, own in (vars(MPCN) | vars(Network)).items():
        if isfunction(own) and name not in (*REPLACEABLE, "__init__") and getattr(kind, name) is not own:
            raise refuse(f"it overrides `{name}`, and only {', '.join(REPLACEABLE)} may be replaced")
    for name in ("word_attention", "aggregate", "machine"):
        if not type(getattr(network, name)).__module__.startswith("mpcn."):
            raise refuse(f"it replaces `{name}`, whose published form the words' shading and the waterfall rest on")
    with torch.enable_grad():
        trace = network.eval()(batch)
        slopes = torch.autograd.grad(trace.unclipped.sum(), network.embeddings)
    if not all(one.isfinite().all() for one in (trace.head_logits, *slopes)):
        raise refuse("a step gives NaN or infinity, or such a gradient, where a side is padded or empty")
    alone = engine.run(replace(batch, slots=batch.slots * (np.arange(FIXED_PAIRS) == 3)[:, None, None]))
    if not torch.allclose(alone.head_logits[3], trace.head_logits[3], atol=1e-4):
        raise refuse("a pair's logits change from pass to pass, or with the other pairs of its batch")
    noise, heat = torch.from_numpy(batch.noise), torch.from_numpy(batch.temperature)[:, None, None, None]
    drawn = trace.head_logits + heat * network.sample(0 * noise, noise, torch.ones_like(heat))
    if not torch.equal(hard_picks(drawn.expand_as(noise), trace.mask, engine.config.replacement, None)[0], trace.picks):
        raise refuse("its `sample` does not pick the highest logit plus T times a noise, as the bars on the map show")
    network.train()
