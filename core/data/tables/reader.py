"""The one reader of tables. The content tells the format, since a file's suffix often does not."""

from collections.abc import Callable
from pathlib import Path

from mammobench.core.data import limits
from mammobench.core.errors import InputError

from .binary import read_parquet, read_workbook
from .layout import Grid, Header, to_table
from .table import Table
from .text import decode, read_text

_BINARY: dict[bytes, Callable[[str, bytes], Grid]] = {
    b"PK\x03\x04": read_workbook,
    b"\xd0\xcf\x11\xe0": read_workbook,
    b"PAR1\x15": read_parquet,
}


def read_table(source: Path | bytes, name: str | None = None, header: Header | None = None) -> Table:
    """CSV, TSV, UCI .data, ARFF, Excel or Parquet. `name` is what messages and the dataset call it."""
    name = name or (str(source) if isinstance(source, Path) else "table")
    try:
        size = source.stat().st_size if isinstance(source, Path) else len(source)
        limits.check(name, size, limits.TABLE_BYTES, "bytes", "Use fewer rows or columns.")
        content = source.read_bytes() if isinstance(source, Path) else source
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from error
    return to_table(name, _grid(name, content, header), header)


def _grid(name: str, content: bytes, header: Header | None) -> Grid:
    reader = next((reader for start, reader in _BINARY.items() if content.startswith(start)), None)
    if reader is None:
        return read_text(name, decode(content, name), header)
    try:
        return reader(name, content)
    except InputError:
        raise
    except Exception as error:  # The libraries report a damaged file with many kinds of exception.
        raise InputError(
            f"{name} is damaged or has a password ({' '.join(str(error).split())}). Save it again, as CSV."
        ) from error
