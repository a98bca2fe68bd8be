"""What a shop pays for its goods. A model never stores it, since models get shared and served."""

import re

import pandas as pd

_COST = re.compile(
    r"\b(costs?|cogs|margins?|profits?|mark ?up|wholesale\w*|cost(price|per|of)\w*|(unit|item|landed)cost"
    r"|(purchase|purchasing|buy|buying|supplier|supply|vendor|dealer|trade|auto pricing min) ?price"
    r"|einkaufspreis|inkoopprijs|prix d achat|co[uû]t|coste|costo|custo)\b"
)
_PAID_BY_THE_BUYER = re.compile(r"\b(shipping|delivery|postage|for two)\b")
_KEY = re.compile(r"""['"]([^'"]{1,60})['"]\s*:""")


def spaced(name: str) -> str:
    """A column's name as lower-case words: "unitCost_USD" is "unit cost usd"."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+", apart.lower()))


def _names_a_cost(name: str) -> bool:
    words = spaced(name)
    return bool(_COST.search(words)) and not _PAID_BY_THE_BUYER.search(words)


def holds_costs(name: str, cells: pd.Series) -> bool:
    """By its name, or by a key of the objects in its cells, as in a JSON list of variants."""
    objects = cells[cells.str.startswith(("[{", "{"))]
    keys = {key for cell in objects for key in _KEY.findall(cell)}
    return any(map(_names_a_cost, {name, *keys}))
