"""How large a table or an upload may be. Each limit is far above real use, and is tested before the work."""

from mammobench.core.errors import InputError

TABLE_BYTES = 250_000_000
ROWS = 2_000_000
COLUMNS = 60_000  # a whole transcriptome
CELLS = 40_000_000  # also once each category has a column of its own
CATEGORIES = 50  # in one column
UNPACKED_TABLE_BYTES = 1_000_000_000  # of a workbook or a Parquet file
_OTHER_LINES = 100

UPLOAD_BYTES = 2_000_000_000  # of a ZIP or a folder of ROIs
UNPACKED_UPLOAD_BYTES = 4_000_000_000
ENTRIES = 50_000
FOLDER_DEPTH = 20
MAX_PIXELS = 80_000_000  # of one image: well above a whole film, and below Pillow's own warning
UPLOAD_PIXELS = 10_000_000_000
FILE_BYTES = 250_000_000  # of an uploaded saved comparison, or of detections

# How many uploads are kept, drafts included, and their bytes on the disk.
VISITOR_UPLOADS = 100, 5_000_000_000
ALL_UPLOADS = 2_000, 50_000_000_000


def check(name: str, count: int, limit: int, unit: str, fix: str) -> None:
    if count > limit:
        raise InputError(f"{name} has {count:,} {unit}, over the limit of {limit:,}. {fix}")


def check_sheet(name: str, lines: int, columns: int) -> None:
    """Before the table is found among a file's lines, of which the header and any titles are no rows."""
    rows = max(lines - _OTHER_LINES, 0)
    check_shape(name, lines if rows > ROWS or rows * columns > CELLS else rows, columns)


def check_shape(name: str, rows: int, columns: int) -> None:
    check(name, rows, ROWS, "rows", "Use a sample of them.")
    check(name, columns, COLUMNS, "columns", "Keep those that you need.")
    check(name, rows * columns, CELLS, "cells", "Use fewer rows or columns.")
