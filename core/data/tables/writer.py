"""The one way that any table becomes a CSV file."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

PIECE_ROWS = 50_000
# What a spreadsheet would run as a formula. A plain signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"^(?![+-]\d+(?:\.\d+)?\Z)(?=\s*[=+\-@]|[\t\r])")


def to_csv(table: pd.DataFrame, header: bool = True) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would take for a formula."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool", "boolean"]):
        risky = {
            value: safe for value in table[column].dropna().unique() if (safe := _as_text(value)) != value
        }
        if risky:
            table[column] = table[column].astype(object).replace(risky)
    return table.to_csv(index=False, header=header, lineterminator="\n").encode()


def csv_pieces(parts: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """One CSV file of tables that have the same columns, a few megabytes at a time."""
    pieces = (
        part.iloc[at : at + PIECE_ROWS] for part in parts for at in range(0, len(part) or 1, PIECE_ROWS)
    )
    return (to_csv(piece, header=number == 0) for number, piece in enumerate(pieces))


def _as_text(value: object) -> object:
    return _FORMULA.sub("'", value, count=1) if isinstance(value, str) else value
