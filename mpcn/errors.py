"""The one exception that callers need to catch."""

import re
from collections.abc import Iterable


class MPCNError(Exception):
    """A fault that the person can mend. The message names the cause and the remedy."""


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def asked_for(error: MPCNError, options: Iterable[str]) -> list[str]:
    """Messages name an option by its flag, so other interfaces must say where theirs is."""
    named = re.findall(r"--[a-z-]+", str(error))
    return [option for option in options if flag(option) in named]
