"""How much the reader accepts. Each limit is far above real files, and is checked before the memory is spent."""

from mpcn.errors import MPCNError

MAX_UPLOAD_BYTES = 2 * 1024**3
MAX_UNPACKED_BYTES = 8 * 1024**3
MAX_REVIEW_CHARS = 200_000
MAX_LINE_CHARS = 8 * 1024**2
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2_000
# These cannot be streamed, so they get less room.
MAX_JSON_VALUE_CHARS = 64 * 1024**2  # of one record
MAX_WORKBOOK_BYTES = 1024**3
MAX_WORKBOOK_CELLS = 25_000_000
# Reviews pack 3 to 15 times. The ratio gives a bomb away long before it reaches the size limit.
MAX_PACKING_RATIO = 100
RATIO_APPLIES_FROM_BYTES = 64 * 1024**2


def size_in_words(size: float) -> str:
    return f"{size / 1024**3:.3g} GB" if size >= 1000 * 1024**2 else f"{size / 1024**2:.3g} MB"


def check_shape(rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise MPCNError(f"The data has more than the limit of {MAX_ROWS:,} rows. Pass a part of it.")
    if columns > MAX_COLUMNS:
        raise MPCNError(f"The file has more than the limit of {MAX_COLUMNS:,} columns. Give each review a row.")


def check_unpacked(unpacked: int, packed: int, workbook: bool = False) -> None:
    """Refuse once `packed` bytes of a file have grown into too many."""
    most = MAX_WORKBOOK_BYTES if workbook else MAX_UNPACKED_BYTES
    if unpacked > most:
        raise MPCNError(f"The file unpacks to more than the limit of {size_in_words(most)}. Pass a part of it.")
    if unpacked > max(RATIO_APPLIES_FROM_BYTES, packed * MAX_PACKING_RATIO):
        raise MPCNError(
            f"The file unpacks to more than the limit of {MAX_PACKING_RATIO} times its size, which real reviews do "
            "not. If it is genuine, pass it as a plain CSV or JSON Lines file."
        )
