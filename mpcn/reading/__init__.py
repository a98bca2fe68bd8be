"""From a person's review file to one clean table, with an account of every row. Start at `reviews.read_reviews`."""

from typing import TYPE_CHECKING, Any

from mpcn.reading.options import ReadOptions

if TYPE_CHECKING:
    from mpcn.reading.reviews import Reviews, preview, read_ids, read_pairs, read_reviews

__all__ = ["ReadOptions", "Reviews", "preview", "read_ids", "read_pairs", "read_reviews"]


def __getattr__(name: str) -> Any:
    # The options come without pandas, so that `mpcn --help` need not wait for it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mpcn.reading import reviews

    return getattr(reviews, name)
