"""Reads what a user brings to FROC scoring: a CSV file of detections, and a list of test cases."""

import math
import re
from collections import defaultdict
from pathlib import Path

from mammobench.core.data.tables.layout import Header, unnamed
from mammobench.core.data.tables.reader import read_table
from mammobench.core.data.tables.table import Column
from mammobench.core.data.tables.text import decode
from mammobench.core.errors import InputError, unknown_name

from .cases import Case, Film
from .collection import Collection
from .detector import Prompt

_COLUMNS = {
    "film": ("film", "image", "file", "filename", "filmid", "imageid", "refnum"),
    "x": ("x", "xpx", "column", "col"),
    "y": ("y", "ypx", "row"),
    "score": ("score", "confidence", "probability", "suspiciousness"),
}
_SUFFIX = re.compile(r"\.(ics|ljpeg|pgm|png|tiff?|jpe?g|dcm)$")


def read_detections(source: Path | bytes, collection: Collection) -> dict[str, list[Prompt]]:
    """The prompts by film. Any row that cannot be placed stops it, since dropping one changes the curve."""
    name = source.name if isinstance(source, Path) else "Your detections file"
    table = read_table(source, name, Header(_COLUMNS, tuple(_COLUMNS), "film, x, y and score"))
    films = {_plain(film.name): film for film in collection.films.values()}
    columns = [(column, column.cells.to_pylist()) for column in map(table.column, Prompt._fields)]
    last = table.columns[-1]
    beyond = last.cells.to_pylist() if last.name == unnamed(len(table.columns) - 1) else [""] * len(table)
    prompts = defaultdict(list)
    for row, written in enumerate(table.column("film").cells.to_pylist()):
        try:
            if beyond[row]:
                raise InputError("It has more cells than the header. Write numbers with a decimal point.")
            if not (film := films.get(_plain(written))):
                raise unknown_name(f"film in {collection.name} named", written, collection.films)
            prompts[film.name].append(
                _prompt(film, *(_number(each, row, texts[row]) for each, texts in columns))
            )
        except InputError as error:
            raise InputError(f"{name}, line {table.lines[row]}: {error}") from None
    return dict(prompts)


def _prompt(film: Film, x: float, y: float, score: float) -> Prompt:
    rows, columns = film.shape
    if not (-0.5 <= x <= columns and -0.5 <= y <= rows):
        raise InputError(
            f"The place ({x:g}, {y:g}) is off {film.name}, which is {columns} wide and {rows} high. "
            "Give pixels of the full-size film, from its top left."
        )
    return Prompt(x, y, score)


def _number(column: Column, row: int, text: str) -> float:
    if column.unclear[row]:
        raise InputError(
            f"The {column.name} '{text}' can be read two ways. Write it with no thousands separator."
        )
    number = float(column.numbers[row])
    if math.isnan(number) or text[-1].isalpha():  # 12 mm is a number, but not of pixels
        raise InputError(f"The {column.name} is '{text}'. Give a plain number, such as 1024 or 0.87.")
    return number / 100 if text.endswith("%") else number


def _plain(name: str) -> str:
    """A name without its folder, suffix, case and punctuation: A-1048-1.ics is A_1048_1."""
    base = re.split(r"[/\\]", name.strip("/\\").lower())[-1]
    return re.sub(r"[\W_]", "", _SUFFIX.sub("", base))


def read_case_list(source: Path | bytes, collection: Collection) -> list[Film]:
    """The films of the cases, or the single films, that a text file names."""
    file = source.name if isinstance(source, Path) else "Your list of test cases"
    content = source.read_bytes() if isinstance(source, Path) else source
    known: dict[str, list[tuple[Film, ...]]] = defaultdict(list)
    for case in collection.cases:
        for alias in _aliases(case, collection.kind):
            known[alias].append(case.films)
        for film in case.films:
            known[_plain(film.name)].append((film,))
    chosen = {}
    for number, line in enumerate(decode(content, file).split("\n"), 1):
        for name in re.findall(r"[^\s,;\"']+", line.partition("#")[0]):
            found = known.get(_plain(name), [])
            if len(found) == 1:
                chosen.update({film.name: film for film in found[0]})
            elif found:
                raise InputError(f"{file}, line {number}: '{name}' fits several cases. Write it as A_1048_1.")
            elif number > 1 or _plain(name) not in ("case", "cases", "film", "films", "patient"):
                error = unknown_name("case or film", name, [case.name for case in collection.cases])
                raise InputError(f"{file}, line {number}: {error}")
    if not chosen:
        raise InputError(f"{file} names no case. List one case or film on each line.")
    return list(chosen.values())


def _aliases(case: Case, kind: str) -> set[str]:
    folder = [f"case{case.name.split('_')[1]}"] if kind == "ddsm" else []
    return {_plain(name) for name in (case.name, case.patient, *folder)}
