"""The one way that any table becomes a CSV file."""

import re

import pandas as pd

# What a spreadsheet would run as a formula. A plain signed number, such as the label -1, is harmless.
_FORMULA = re.compile(r"^(?![+-]\d+(?:\.\d+)?\Z)(?=\s*[=+\-@]|[\t\r])")


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with an apostrophe before any text that a spreadsheet would take for a formula."""
    table = table.rename(columns=_as_text)
    for column in table.select_dtypes(exclude=["number", "bool", "boolean"]):
        risky = {
            value: safe for value in table[column].dropna().unique() if (safe := _as_text(value)) != value
        }
        if risky:
            table[column] = table[column].astype(object).replace(risky)
    return table.to_csv(index=False, lineterminator="\n").encode()


def _as_text(value: object) -> object:
    return _FORMULA.sub("'", value, count=1) if isinstance(value, str) else value
