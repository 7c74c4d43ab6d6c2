"""The one reader of tables. The content tells the format, since a file's suffix often does not."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mammobench.core.data import limits
from mammobench.core.data.reading import Reading
from mammobench.core.errors import InputError, Question, unknown_name
from mammobench.core.words import quoted, some

from .binary import Workbook, arrays_refused, read_parquet
from .labels import find_outcome
from .layout import Header, to_table
from .table import Table, key_of
from .text import decode, read_text

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PACKED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_FEWEST_ROWS = 10  # a sheet with fewer, beside a longer one, is a key or a summary


def has_outcome(table: Table, target: str | None = None) -> bool:
    """Whether it has the column that was asked for, or else one that is plainly an outcome."""
    if target is None:
        return find_outcome(table, by_place=False) is not None
    try:
        return bool(table.column(target))
    except InputError:
        return False


def read_table(
    source: Path | bytes,
    name: str | None = None,
    header: Header | int | str | None = None,
    sheet: str | None = None,
    suits: Callable[[Table], bool] = has_outcome,
) -> Table:
    """CSV, TSV, UCI .data, ARFF, Excel or Parquet. `name` is what messages and the dataset call it.

    Unless `sheet` says, a workbook gives its one sheet that `suits`.
    """
    name = name or (str(source) if isinstance(source, Path) else "table")
    content = _content(source, name)
    if content.startswith(_WORKBOOKS):
        with _as_damage(name):
            table = _of_workbook(name, Workbook(name, content), header, sheet, suits)
    elif sheet is not None:
        raise InputError(f"{name} is no workbook, so it has no sheets. Leave `sheet=` out.")
    elif content.startswith(b"\x93NUMPY"):
        raise arrays_refused(name)
    elif content.startswith(b"PAR1\x15"):
        with _as_damage(name):
            table = to_table(name, read_parquet(name, content), header)
    else:
        table = to_table(name, read_text(name, decode(content, name), header), header)
    if isinstance(header, int | str):
        return replace(table, options={**table.options, "header": str(header)})
    return table


def read_as_asked(path: Path, reading: Reading) -> Table:
    return read_table(path, None, reading.header, reading.sheet, partial(has_outcome, target=reading.target))


def _content(source: Path | bytes, name: str) -> bytes:
    try:
        size = source.stat().st_size if isinstance(source, Path) else len(source)
        limits.check(name, size, limits.TABLE_BYTES, "bytes", "Use fewer rows or columns.")
        content = source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    for start, unpacked in _PACKED.items():
        if content.startswith(start):
            with _as_damage(name), unpacked(io.BytesIO(content)) as file:
                content = file.read(limits.TABLE_BYTES + 1)
            limits.check(name, len(content), limits.TABLE_BYTES, "bytes or more unpacked", "Use fewer rows.")
    return content


@contextmanager
def _as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The libraries report a damaged file with many kinds of exception.
        raise InputError(
            f"{name} is damaged or has a password ({' '.join(str(error).split())}). Save it again, as CSV."
        ) from error


def _of_workbook(
    name: str,
    book: Workbook,
    header: Header | int | str | None,
    asked: str | None,
    suits: Callable[[Table], bool],
) -> Table:
    tables, refusals = {}, []
    for title in book.titles if asked is None else [_title(asked, book.titles)]:
        grid = book.grid(title)
        try:
            tables[title] = to_table(name, grid, header)
        except InputError as error:  # a cover, or an empty sheet
            refusals.append((len(grid.lines), title, error))
    # A sheet that is larger than all that can be read holds the data, and its fault must be told.
    readable = 2 * max([_FEWEST_ROWS, *map(len, tables.values())]) if tables else -1
    if refusals and max(refusals)[0] > readable and not any(map(suits, tables.values())):
        raise max(refusals)[2]
    long = [title for title in tables if len(tables[title]) >= _FEWEST_ROWS] or list(tables)
    title, *rivals = [title for title in long if suits(tables[title])] or long
    if rivals:
        sizes = some((f"{quoted(each)} ({len(tables[each]):,} rows)" for each in (title, *rivals)), 12)
        raise Question(
            f"{name} has several sheets that could hold the cases: {sizes}. Choose one with `sheet=`.",
            "sheet",
            book.titles,
        )
    if len(book.titles) == 1:
        return tables[title]
    notes = (f"Read the sheet {quoted(title)}, of {some(map(quoted, book.titles))}.", *tables[title].notes)
    return replace(tables[title], notes=notes, options={"sheet": title}, sheets=book.titles)


def _title(asked: str, titles: tuple[str, ...]) -> str:
    """By name, in another case, or by its number from 1."""
    numbers = {str(number): title for number, title in enumerate(titles, 1)}
    known = numbers | {key_of(title): title for title in titles} | {title: title for title in titles}
    if not (title := known.get(asked) or known.get(key_of(asked))):
        raise unknown_name("sheet", asked, titles)
    return title
