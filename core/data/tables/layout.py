"""Finds the table in a sheet of cells: its header and rows, without titles, blanks and footnotes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mammobench.core.data import limits
from mammobench.core.data.reading import NONE
from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted, some

from .headings import is_annotation, name_rank
from .labels import side_of
from .numbers import ANY_NUMBER, flags, parse_columns
from .table import BLANKS, Table, key_of

_AROUND = " \t\n\"'\u00a0\u200b\u202f\ufeff\x1a"
_SAMPLE_ROWS = 120
_COMMENT = r"^#(\s|[A-Za-z]{2,}[\s:])"
_FOOTER = re.compile(r"(grand )?(totals?|sum|mean|average|median|sd|std|min|max|count)\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Grid:
    """Every cell of a file, as text."""

    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    names: list[str] | None = None  # where the format keeps them apart from the cells
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Header:
    """The header of a file whose columns are known, such as a labels.csv. Every row below it is data."""

    spellings: dict[str, tuple[str, ...]]  # each column's headings, in letters and digits, best first
    required: tuple[str, ...]
    wanted: str  # the columns, in words

    def renamed(self, cells: Sequence[str]) -> list[str]:
        """The headings, with each known column under its own name."""
        names, plain = list(cells), [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
        for column, headings in self.spellings.items():
            if found := [heading for heading in headings if heading in plain]:
                names[plain.index(found[0])] = column
        return names

    def find(self, name: str, rows: Iterable[Sequence[str]], start: str = "") -> int:
        """Its place among the rows. `start` is the file's first line, for the message."""
        for place, cells in enumerate(rows):
            if {*self.required} <= {*self.renamed(cells)}:
                return place
        found = f"it starts with '{start.strip()[:80]}'" if start else "it is empty"
        raise InputError(f"{name} needs a header with the columns {self.wanted}; {found}.")


def to_table(name: str, grid: Grid, header: Header | int | str | None = None) -> Table:
    """`header` is what it must hold, or its line, or NONE. Without it, the header is looked for."""
    sheet, known = _Sheet(grid), header if isinstance(header, Header) else None
    rows = np.flatnonzero(sheet.filled.any(axis=0))
    names, notes = grid.names, list(grid.notes)
    if known:
        top = [names] if names else [sheet.row(row) for row in rows[:_SAMPLE_ROWS]]
        at = known.find(name, top, ",".join(top[0]) if top else "")
        names, rows = known.renamed(top[at]), rows if names else rows[at + 1 :]
    elif names and header:
        raise InputError(f"{name} keeps its headings apart from its rows, so leave `header=` out.")
    elif names is None and len(rows):
        if header == NONE:
            heads, body = [], sheet.without_notes(rows, None)
        elif isinstance(header, int):
            if not (heads := rows[grid.lines[rows] == header].tolist()):
                raise no_such_line(name, header)
            body = sheet.below(heads[0], rows[rows > heads[0]])
        else:
            heads, body = sheet.find(rows)
        names = sheet.names(heads, body) if heads else None
        if len(heads) > 1:
            notes.append(f"The headings are on lines {some(np.sort(grid.lines[heads]))}.")
        if skipped := [grid.lines[row] for row in np.setdiff1d(rows, body, True) if row not in heads]:
            notes.append(f"Skipped {plural(len(skipped), 'line')} of titles or notes: line {some(skipped)}.")
        rows = body
    if not len(rows) and not known:
        raise InputError(f"{name} has no rows of data. Give a table with a row for each case.")
    filled = sheet.filled[:, rows]
    places = [place for place, used in enumerate(filled.any(axis=1)) if used or (names and names[place])]
    limits.check_shape(name, len(rows), len(places))
    if len(places) < 2:
        raise InputError(
            f"{name} has only one column, which starts with {quoted(sheet.row(rows[0])[places[0]])}. "
            "A table needs an outcome and a measurement, separated by a comma, semicolon or tab."
        )
    last = places[-1]
    if not (names and names[last]) and filled[last].sum() * 10 < len(rows):
        row = rows[filled[last].argmax()]
        raise InputError(
            f"{name}, line {grid.lines[row]} has more cells than the other rows, ending in "
            f"{quoted(sheet.row(row)[last])}. Remove the extra cell, put quotes around a cell that "
            "holds the delimiter, or give that column a heading."
        )
    headings = _distinct([names[place] if names else "" for place in places], notes)
    columns = parse_columns(headings, [sheet.column(place, rows) for place in places])
    return Table(name, columns, grid.lines[rows], names is not None, tuple(notes))


def whole_table(name: str, names: list[str], cells: list[pa.ChunkedArray]) -> Table:
    """Of cells that hold nothing but the table, so that no row or column is passed over."""
    notes: list[str] = []
    columns = parse_columns(
        _distinct(names, notes), [pc.utf8_trim(each, _AROUND).combine_chunks() for each in cells]
    )
    return Table(name, columns, np.arange(len(cells[0])) + 1, True, tuple(notes))


def no_such_line(name: str, line: int) -> InputError:
    return InputError(f"Line {line} of {name} is empty or past its end. Give `header=` the headings' line.")


def unnamed(place: int) -> str:
    return f"column {place + 1}"


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _distinct(headings: list[str], notes: list[str]) -> list[str]:
    names: dict[str, None] = {}
    renamed = []
    for place, heading in enumerate(headings):
        name = " ".join(heading.split()) or unnamed(place)
        while name in names:
            name = f"{name} ({unnamed(place)})"
            renamed.append(quoted(name))
        names[name] = None
    if renamed:
        notes.append(f"Repeated headings were renamed: {some(renamed)}.")
    return list(names)


class _Sheet:
    """The cells in one array, column after column, so that a wide table costs no more than a long one."""

    def __init__(self, grid: Grid) -> None:
        self.lines, self.height, self.width = grid.lines, len(grid.lines), len(grid.columns)
        chunks = [chunk for column in grid.columns for chunk in column.chunks]
        self.cells = pc.utf8_trim(pa.chunked_array(chunks, pa.string()).combine_chunks(), _AROUND)
        self.filled = (pc.binary_length(self.cells).to_numpy() > 0).reshape(self.width, self.height)

    def row(self, row: int) -> list[str]:
        return self.cells.take(np.arange(self.width) * self.height + row).to_pylist()

    def column(self, place: int, rows: np.ndarray) -> pa.StringArray:
        start = place * self.height
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            return self.cells.slice(start + int(rows[0]), len(rows))
        return self.cells.take(start + rows)

    def find(self, rows: np.ndarray) -> tuple[list[int], np.ndarray]:
        """The rows of headings, the main one first, and the rows of data."""
        top = rows[:_SAMPLE_ROWS]
        cells = self.cells.take((np.arange(self.width)[:, None] * self.height + top).ravel())
        numbers = flags(pc.match_substring_regex(cells, ANY_NUMBER)).reshape(self.width, -1)
        blanks = flags(pc.is_in(pc.ascii_lower(cells), pa.array(BLANKS))).reshape(self.width, -1)
        words = ~numbers & ~blanks
        sizes = self.filled[:, top].sum(axis=0)
        # A comment may hold numbers, as the fourth line of cBioPortal's files does.
        comments = self._comments(rows)
        is_wide = sizes * 2 > np.median(sizes[min(comments, len(top) - 1) :])
        is_wide[:comments] &= (words.sum(axis=0) > numbers.sum(axis=0))[:comments]
        wide = np.flatnonzero(is_wide)
        if not len(wide):
            return self.find(rows[comments:])
        numeric = numbers[:, wide].sum(axis=1) >= np.maximum(words[:, wide].sum(axis=1), 1)
        lead = words[numeric].sum(axis=0) - numbers[numeric].sum(axis=0)  # of words, where numbers belong
        texts = np.flatnonzero(~numeric)
        leading = [row for row in takewhile(lambda row: lead[row] >= 0, wide) if lead[row] > 0]
        # A case with a stray word leads by one too, but its other words come again below.
        leading[1:] = [
            row for row in leading[1:] if lead[row] > 1 or self._is_new(rows[row:], texts) is not False
        ]
        if not leading:
            starts = [*wide[wide >= comments][:1], wide[0]]
            leading = [row for row in starts if self._is_odd_header(rows[row:], texts)][:1]
        if not leading:
            start = wide[0]
            while start and lead[start - 1] < 0 and not words[numeric, start - 1].any():  # a row with gaps
                start -= 1
            return [], self.without_notes(rows[max(start, comments) :], None)
        main = max(leading, key=lambda row: (name_rank(self.row(top[row]), int(row) < comments), row))
        # The rest of a header of several rows may be too sparse to count as wide.
        halves = [
            row
            for row in (main + 1, main - 1, main - 2)
            if comments <= row < len(top)
            and abs(self.lines[top[row]] - self.lines[top[main]]) == abs(row - main)
            and not (row < main - 1 and numbers[:, row].any())
            and (row < main or row in leading or (lead[row] > 0 and not words[texts, row].any()))
            and self._completes(top[row], top[main])
        ]
        last = max([leading[-1], *halves])
        return [top[row] for row in (main, *halves)], self.below(top[main], rows[last + 1 :])

    def _comments(self, rows: np.ndarray) -> int:
        """How many of the first rows start with #. Where most of all rows do, those are ids."""
        first = self.column(int(self.filled[:, rows[0]].argmax()), rows[:_SAMPLE_ROWS])
        marked = flags(pc.match_substring_regex(first, "^#"))
        count = len(marked) if marked.all() else int(marked.argmin())
        return count if count < len(marked) and marked[count:].mean() < 0.5 else 0

    def _completes(self, row: int, header: int) -> bool:
        """Whether it names columns that the header leaves blank. A title is one cell, and names none."""
        filled = self.filled[:, row]
        fills = (filled & ~self.filled[:, header]).any()
        return bool(fills and filled.sum() > (row < header) and not is_annotation(self.row(row)))

    def names(self, heads: list[int], body: np.ndarray) -> list[str]:
        names, used = self.row(heads[0]), self.filled[:, body].any(axis=1) if heads[1:] else ()
        for row in heads[1:]:
            names = [
                name or (other if is_used else "")
                for name, other, is_used in zip(names, self.row(row), used, strict=True)
            ]
        return names

    def below(self, header: int, rows: np.ndarray) -> np.ndarray:
        """The cases among the rows under a header, past any units, types and comments."""
        rows = rows[self._comments(rows) :] if len(rows) else rows
        while len(rows) > 1 and is_annotation(self.row(rows[0])) and not is_annotation(self.row(rows[-1])):
            rows = rows[1:]
        return self.without_notes(rows, header)

    def _is_odd_header(self, rows: np.ndarray, texts: np.ndarray) -> bool:
        """Whether the first row is a header of numbers, or one above a table of text."""
        named = [cell for cell in self.row(rows[0]) if cell]
        if len(named) > 3 and named in ([str(n + first) for n in range(len(named))] for first in (0, 1)):
            return True
        return len(set(named)) == len(named) and bool(self._is_new(rows, texts))

    def _is_new(self, rows: np.ndarray, texts: np.ndarray) -> bool | None:
        """Whether most of the first row's words are found nowhere below. None if no column can tell."""
        cells, below, unseen = self.row(rows[0]), rows[1:5000], []
        for place in texts[:20]:
            values = {key_of(value) for value in pc.unique(self.column(place, below)).to_pylist()}
            if (key := key_of(cells[place])) not in BLANKS and len(values) * 2 <= len(below):
                unseen.append(key not in values and side_of(key) is None)
        return sum(unseen) * 2 > len(unseen) if unseen else None

    def without_notes(self, rows: np.ndarray, header: int | None) -> np.ndarray:
        """Drops comments, repeats of the header, and totals and footnotes at the end."""
        if not len(rows):
            return rows
        first = self.column(int(self.filled[:, rows].any(axis=1).argmax()), rows)
        skip = flags(pc.match_substring_regex(first, _COMMENT))
        skip &= skip.sum() * 2 < len(rows)  # else they are ids
        if header is not None:
            names = self.row(header)
            place = int(self.filled[:, header].argmax())
            for at in np.flatnonzero(flags(pc.equal(self.column(place, rows), names[place])))[:1000]:
                skip[at] |= self.row(rows[at]) == names
        sizes = self.filled[:, rows].sum(axis=0)
        # A site such as St Mary, or Patient 12, starts a case however many gaps follow.
        usual = {_shape(text) for text in first[: min(len(rows) // 2, _SAMPLE_ROWS)].to_pylist()}
        for at in range(len(rows) - 1, max(0, len(rows) - _SAMPLE_ROWS), -1):
            text = first[at].as_py()
            is_prose = re.search(r"[ :]", text) and side_of(text) is None and sizes[at] * 2 <= sizes.max()
            apart = self.lines[rows[at]] - self.lines[rows[at - 1]] > 1 and sizes[at] == 1
            if not (skip[at] or (is_prose and _shape(text) not in usual) or apart or _FOOTER.fullmatch(text)):
                break
            skip[at] = True
        return rows[~skip]
