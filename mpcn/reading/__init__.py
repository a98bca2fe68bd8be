"""From a person's review file to one clean table, with an account of every row.

Opening:   source -> containers -> delimited | json_records | workbook | columnar -> raw (cells as text)
Meaning:   columns, ratings, unrated, dates, texts, markup, titles
Cleaning:  cleaning, report, and reviews, which runs the steps in order
"""

from typing import TYPE_CHECKING, Any

from mpcn.reading.options import ReadOptions

if TYPE_CHECKING:
    from mpcn.reading.reviews import Preview, Reviews, preview, read_pairs, read_reviews

__all__ = ["Preview", "ReadOptions", "Reviews", "preview", "read_pairs", "read_reviews"]


def __getattr__(name: str) -> Any:
    # The options come without pandas, so that `mpcn --help` need not wait for it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mpcn.reading import reviews

    return getattr(reviews, name)
