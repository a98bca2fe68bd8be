"""Which variants a study trains, from its fixed settings and those that it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import product
from typing import Any, NamedTuple

from mpcn.config import Config
from mpcn.errors import MPCNError, flag
from mpcn.guided import custom
from mpcn.guided.network import Network

Changes = Mapping[str, Sequence[Any]]  # by setting, the values to try
BASE = "base"


class Variant(NamedTuple):
    settings: dict[str, Any]  # all that are given
    changed: dict[str, Any]  # those that name it, as the model has them


def checked(settings: dict[str, Any]) -> tuple[Config, type[Network]]:
    network = (custom.classes(settings.get("network")) or [Network])[-1]
    return Config.of(**{name: value for name, value in settings.items() if name != "network"}), network


def values_of(settings: dict[str, Any]) -> dict[str, Any]:
    """Of every setting, with the recipe's where none is given."""
    config, network = checked(settings)
    return asdict(config) | {"network": network.__name__}


def name_of(changed: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in changed.items())


def _check(changes: Changes, option: str) -> None:
    for name, values in changes.items():
        if name == "seed":
            raise MPCNError("Give the number of seeds with --seeds, and the first one with --seed.")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise MPCNError(f"{option} needs a list of values for {name}, not {values!r}.")


def _variant(settings: dict[str, Any], change: dict[str, Any]) -> Variant:
    values = values_of(settings | change)
    return Variant(settings | change, {name: values[name] for name in change})


def _every_combination(settings: dict[str, Any], vary: Changes) -> list[Variant]:
    _check(vary, "--vary")
    for name in vary:
        if name in settings:
            raise MPCNError(f"{flag(name)} is both fixed and varied. Give it only once.")
    return [_variant(settings, dict(zip(vary, values, strict=True))) for values in product(*vary.values())]


def _one_at_a_time(settings: dict[str, Any], each: Changes) -> list[Variant]:
    """The base comes first. A value that it already has needs no variant of its own."""
    _check(each, "--each")
    changed = [_variant(settings, {name: value}) for name, values in each.items() for value in values]
    return [Variant(settings, {}), *(one for one in changed if checked(one.settings) != checked(settings))]


def plan(settings: dict[str, Any], vary: Changes, each: Changes) -> dict[str, Variant]:
    """By name. Every variant is checked here, before the file is read."""
    if vary and each:
        raise MPCNError("--vary tries every combination, and --each one change at a time. Give only one.")
    variants = _one_at_a_time(settings, each) if each else _every_combination(settings, vary)
    networks: dict[str, type] = {}
    for variant in variants:
        _, network = checked(variant.settings)
        if networks.setdefault(network.__name__, network) is not network:
            raise MPCNError(f"Two networks are called {network.__name__}. Give each class a name of its own.")
    unchanged = BASE if each else values_of(settings)["recipe"]
    return {name_of(variant.changed) or unchanged: variant for variant in variants}
