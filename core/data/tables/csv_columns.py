"""Named columns of a CSV file, as people and spreadsheets save it."""

import csv
import io
import re
from pathlib import Path

from mammobench.core.errors import InputError

from .text import DELIMITERS, decode, delimiter_of

Spellings = dict[str, tuple[str, ...]]  # each column's headings, in letters and digits, the preferred first


def read_lines(path: Path) -> list[str]:
    return io.StringIO(decode(path.read_bytes(), str(path))).readlines()


def read_columns(
    path: Path, spellings: Spellings, required: tuple[str, ...], wanted: str, others: bool = False
) -> list[tuple[int, dict[str, str]]]:
    """Each row's line number and cells, with any beyond the header under "". `wanted` words the columns.

    With `others`, the columns that `spellings` lacks come too, under their own headings.
    """
    lines = read_lines(path)
    headers = (_find_columns(re.split(f"[{DELIMITERS}]", line), spellings) for line in lines)
    title_lines = next((number for number, found in enumerate(headers) if found.keys() >= {*required}), None)
    if title_lines is None:
        found = f"it starts with '{lines[0].strip()[:80]}'" if lines else "it is empty"
        raise InputError(f"{path} needs a header with the columns {wanted}; {found}.")
    try:
        delimiter = delimiter_of([lines[title_lines]])
        reader = csv.reader(lines[title_lines:], delimiter=delimiter, skipinitialspace=True)
        header = next(reader)
        columns = _find_columns(header, spellings)
        for place, heading in enumerate(header if others else ()):
            if heading.strip() and place not in columns.values():
                columns.setdefault(heading.strip(), place)
        return [(title_lines + reader.line_num, _cells(cells, columns, len(header))) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path} cannot be read ({error}). Save it as CSV, with commas.") from error


def _find_columns(header: list[str], spellings: Spellings) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", name.lower()) for name in header]
    return {
        column: names.index(found[0])
        for column, headings in spellings.items()
        if (found := [heading for heading in headings if heading in names])
    }


def _cells(cells: list[str], columns: dict[str, int], width: int) -> dict[str, str]:
    named = {column: cells[place].strip() for column, place in columns.items() if place < len(cells)}
    return named | {"": "".join(cells[width:]).strip()}
