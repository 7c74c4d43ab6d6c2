"""Workbooks and Parquet files, as the same cells of text that a CSV file gives."""

import io
import re
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mammobench.core.data import limits
from mammobench.core.data.archives import open_zip
from mammobench.core.errors import InputError
from mammobench.core.words import quoted, some

from .layout import Grid

_SMALLER = "Save the table alone, as CSV."
_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")


def read_workbook(name: str, content: bytes) -> Grid:
    """The largest visible sheet, since the first is often a cover or a key."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if content.startswith(b"PK"):
        with open_zip(name, content, limits.UNPACKED_TABLE_BYTES) as archive:
            _check_extent(name, archive)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    sheets = (book.get_sheet_by_name(title, load_merged_cells=True) for title in titles)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    limits.check_sheet(name, sheet.height, sheet.width)
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or []:
        # A patient's id is often merged down over her rows, and stored in the first alone.
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    columns = [_as_text(column) for column in zip(*rows, strict=True)]
    note = f"Read the sheet {quoted(sheet.name)}, the largest of {len(titles)}."
    lines = np.arange(sheet.height) + 1 + top
    return Grid(columns, lines, notes=(note,) if len(titles) > 1 else ())


def _as_text(cells: tuple[object, ...]) -> pa.ChunkedArray:
    """Excel holds every number as a float, and an id of 7 is not 7.0."""
    texts = [repr(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in cells]
    return pa.chunked_array([texts], pa.string())


def _check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """calamine allocates a sheet's whole rectangle, so one far-off cell could exhaust the memory."""
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            f"{name} is a ZIP file, but no Excel workbook. Unpack it, or save it as XLSX or CSV."
        )
    for entry in archive.infolist():
        letters, rows = set(), 0
        for cell in _CELL.finditer(archive.read(entry)):
            letters.add(cell[1])
            rows = max(rows, int(cell[2]))
        limits.check_sheet(name, rows, max(map(_column_number, letters), default=0))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))


def read_parquet(name: str, content: bytes) -> Grid:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    facts, schema = file.metadata, file.schema_arrow
    limits.check_shape(name, facts.num_rows, facts.num_columns)
    size = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
    limits.check(name, size, limits.UNPACKED_TABLE_BYTES, "bytes unpacked", _SMALLER)
    nested = [field.name for field in schema if pa.types.is_nested(field.type)]
    flat = list(dict.fromkeys(field.name for field in schema if field.name not in nested))
    # As dictionaries, so that one long text repeated in every row is measured before it is written out.
    read = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=flat).read(flat)
    for chunk in (chunk for column in read.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type):
            lengths = pc.binary_length(pc.cast(chunk.dictionary, pa.string()))
            size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
    limits.check(name, size, limits.UNPACKED_TABLE_BYTES, "bytes unpacked", _SMALLER)
    columns = [pc.fill_null(pc.cast(column, pa.string()), "") for column in read.columns]
    note = f"Skipped columns that hold lists or records: {some(map(quoted, nested))}."
    return Grid(columns, np.arange(read.num_rows) + 1, read.column_names, (note,) if nested else ())
