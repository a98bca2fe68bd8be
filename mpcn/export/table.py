"""CSV that a spreadsheet opens without running anything."""

import pandas as pd

# A signed number, such as the id -7, is no formula and must come back as it went in.
_FORMULA = r"^(?![+-]\d+(?:\.\d+)?\Z)(?=[\t\r]|\s*[=+\-@＝＋－＠])"


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    texts = frame.select_dtypes(exclude="number").astype(object).fillna("")
    guarded = {name: column.str.replace(_FORMULA, "'", regex=True) for name, column in texts.items()}
    # CRLF as the standard has it; it also makes the writer quote a lone CR inside a cell.
    return frame.assign(**guarded).to_csv(index=False, lineterminator="\r\n")
