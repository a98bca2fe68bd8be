"""MPCN Explorer: train a review-based recommender and see why it predicts what it does.

The names in `__all__` are the public interface; docs/reference.md describes them. Submodules are internal.
"""

from typing import TYPE_CHECKING, Any

from mpcn.config import VERSION
from mpcn.errors import MPCNError

if TYPE_CHECKING:
    from mpcn.api import Edit, Explanation, Model, Network, NewReview, backtest, inspect, load, study, train, update

__version__ = VERSION
__all__ = [
    "Edit",
    "Explanation",
    "MPCNError",
    "Model",
    "Network",
    "NewReview",
    "backtest",
    "inspect",
    "load",
    "study",
    "train",
    "update",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `mpcn --help` need not wait for torch.
    if name not in __all__:
        raise AttributeError(f"module 'mpcn' has no attribute {name!r}")
    import mpcn.api

    return getattr(mpcn.api, name)


def __dir__() -> list[str]:
    return __all__
