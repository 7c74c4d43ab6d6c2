"""Cells into numbers, exactly, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mammobench.core.errors import InputError

from .table import BLANKS, Column

_BLANKS = pa.array(BLANKS)
_NULL = pa.scalar(None, pa.string())
_LARGEST = float(np.finfo(np.float32).max)  # trees work in single precision
_SAMPLE_CELLS = 3  # so that a stray word may come first
_PLAIN = re.compile("|".join([r"[-+.\de]+", *map(re.escape, BLANKS)]), re.IGNORECASE)
_UNIT = re.compile(r"[-+]?[\d.,]*\d( ?%| ?[mcµ]m[²2]?| [^\W\d_][\w/]{0,6})")
_SEPARATORS = {".": ", '’\u00a0\u202f", ",": ". '’\u00a0\u202f"}  # of thousands, for each decimal mark
_NUMBER = {
    mark: rf"^[-+−]?((\d+|[1-9]\d?\d?([{between}]\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"
    for mark, between in _SEPARATORS.items()
}
ANY_NUMBER = "|".join(_NUMBER.values())


def parse_columns(names: list[str], cells: list[pa.StringArray]) -> tuple[Column, ...]:
    plain = [_plain_numbers(each) for each in cells]
    written = {place: _Written(cells[place]) for place, numbers in enumerate(plain) if numbers is None}
    marks: set[str | None] = set()
    if any(each.mark == "," or each.either.any() for each in written.values()):
        # The other columns settle what 1,234 means, and beside decimal commas 1.234 is in doubt too.
        written = {place: written.get(place) or _Written(each) for place, each in enumerate(cells)}
        marks = {each.mark for each in written.values()} - {None}
    file_mark = marks.pop() if len(marks) == 1 else None
    columns = []
    for place, (name, numbers) in enumerate(zip(names, plain, strict=True)):
        unclear = np.zeros(len(cells[place]), bool)
        if place in written:
            mark = written[place].mark or file_mark
            numbers = written[place].numbers(mark or ".")
            if not mark:
                unclear = written[place].either & flags(pc.match_substring(cells[place], ","))
        assert numbers is not None
        columns.append(_column(name, cells[place], numbers, unclear))
    return tuple(columns)


def parse_cells(cells: Mapping[str, Iterable[object]]) -> tuple[Column, ...]:
    """Columns that come from no file, such as what a manifest holds or a user typed. None is a gap."""
    texts = [["" if cell is None else str(cell) for cell in column] for column in cells.values()]
    return parse_columns(list(cells), [pa.array(column, pa.string()) for column in texts])


def typed_numbers(typed: str, decimal_comma: bool, values: np.ndarray | None) -> np.ndarray:
    """A list that a user typed about a column's `values`. Where her file writes 12,5, so may she."""
    words = [word.strip(",") for word in re.split(r"[;\s]+", typed.strip()) if word.strip(",")]
    are_decimals = decimal_comma and "." not in typed and all(word.count(",") < 2 for word in words)
    pair = re.fullmatch(r"(-?\d+),([1-9]\d*)", typed.strip())
    if are_decimals and pair and values is not None and int(pair[1]) < int(pair[2]) <= values.max(initial=0):
        if (values % 1).any():
            raise InputError(
                f"{pair[0]} could be one number or two. Type {pair[1]}.{pair[2]} or {pair[1]};{pair[2]}."
            )
        are_decimals = False
    listed = " ".join(words).replace(",", "." if are_decimals else " ")
    return parse_cells({"typed": listed.split()})[0].numbers


def flags(mask: pa.BooleanArray) -> np.ndarray:
    return mask.to_numpy(zero_copy_only=False)


def _is_blank(cells: pa.StringArray) -> pa.BooleanArray:
    return pc.is_in(pc.ascii_lower(cells), _BLANKS)


def _floats(cells: pa.StringArray) -> np.ndarray:
    return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)


def _plain_numbers(cells: pa.StringArray) -> np.ndarray | None:
    """The quick way, for a column that holds only blanks and numbers as programs write them."""
    if not all(map(_PLAIN.fullmatch, cells[:3].to_pylist())):  # Arrow is slow to fail on a column of words.
        return None
    with suppress(pa.ArrowInvalid):
        return _floats(cells)
    with suppress(pa.ArrowInvalid):
        return _floats(pc.if_else(_is_blank(cells), _NULL, cells))
    return None


def _column(name: str, cells: pa.StringArray, numbers: np.ndarray, unclear: np.ndarray) -> Column:
    words = ~(np.abs(numbers) <= _LARGEST)
    if words.any():
        numbers = np.where(words, np.nan, numbers)
        words &= ~flags(_is_blank(cells))
    return Column(name, cells, numbers + 0.0, words, unclear)  # adding 0 makes -0 and 0 the same bytes


class _Written:
    """A column's cells as people write numbers: 1 234,5 or 1,234.5 or 12 mm."""

    def __init__(self, cells: pa.StringArray) -> None:
        self.cells = _without_unit(cells)
        self.fits = {mark: flags(pc.match_substring_regex(self.cells, _NUMBER[mark])) for mark in ".,"}
        point, comma = self.fits["."], self.fits[","]
        points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
        self.mark = None if points == commas == 0 else "." if points >= commas else ","
        self.either = point & comma
        self.either[self.either] = flags(pc.match_substring_regex(self.cells.filter(self.either), "[.,]"))

    def numbers(self, mark: str) -> np.ndarray:
        cells = pc.if_else(self.fits[mark], self.cells, _NULL)
        held = cells.buffers()[2].to_pybytes()
        for old, new in (*((between, "") for between in _SEPARATORS[mark]), (",", "."), ("−", "-")):
            if old.encode() in held:
                cells = pc.replace_substring(cells, old, new)
        return _floats(cells)


def _without_unit(cells: pa.StringArray) -> pa.StringArray:
    """Only if every number has the same unit: 12 mm and 2 cm are not 12 and 2."""
    filled = cells.filter(pc.invert(_is_blank(cells)))
    found = next(filter(None, map(_UNIT.fullmatch, filled[:_SAMPLE_CELLS].to_pylist())), None)
    if found:
        counted = cells.filter(pc.match_substring_regex(cells, r"^[-+]?[.,]?\d"))
        if pc.all(pc.ends_with(counted, found[1])).as_py():
            return pc.replace_substring_regex(cells, rf"(\d)\Q{found[1]}\E$", r"\1")
    return cells
