"""Reads what a user brings to FROC scoring: a CSV file of detections, and a list of test cases."""

import math
import re
from collections import defaultdict
from pathlib import Path

from mammobench.core.data.tables.csv_columns import read_columns, read_lines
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
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_detections(path: Path, collection: Collection) -> dict[str, list[Prompt]]:
    """The prompts by film. Any row that cannot be placed stops it, since dropping one changes the curve."""
    films = {_plain(name): film for name, film in collection.films.items()}
    prompts = defaultdict(list)
    for line, cells in read_columns(path, _COLUMNS, tuple(_COLUMNS), "film, x, y and score"):
        if not any(cells.values()):
            continue
        try:
            if cells[""]:
                raise InputError("It has more cells than the header. Write numbers with a decimal point.")
            if not (film := films.get(_plain(cells.get("film", "")))):
                raise unknown_name(
                    f"film in {collection.name} named", cells.get("film", ""), collection.films
                )
            prompts[film.name].append(_prompt(cells, film))
        except InputError as error:
            raise InputError(f"{path.name}, line {line}: {error}") from None
    return dict(prompts)


def _prompt(cells: dict[str, str], film: Film) -> Prompt:
    x, y, score = (_number(column, cells.get(column, "")) for column in Prompt._fields)
    rows, columns = film.shape
    if not (-0.5 <= x <= columns and -0.5 <= y <= rows):
        raise InputError(
            f"The place ({x:g}, {y:g}) is off {film.name}, which is {columns} wide and {rows} high. "
            "Give pixels of the full-size film, from its top left."
        )
    return Prompt(x, y, score)


def _number(column: str, text: str) -> float:
    if column != "score" and _THOUSANDS.fullmatch(text):
        raise InputError(f"The {column} '{text}' can be read two ways. Write it with no thousands separator.")
    try:
        number = float(text.removesuffix("%").replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"The {column} is '{text}'. Give a plain number, such as 1024 or 0.87.")
    return number / 100 if text.endswith("%") else number


def _plain(name: str) -> str:
    """A name without its folder, suffix, case and punctuation: A-1048-1.ics is A_1048_1."""
    base = re.split(r"[/\\]", name.strip("/\\").lower())[-1]
    return re.sub(r"[\W_]", "", _SUFFIX.sub("", base))


def read_case_list(path: Path, collection: Collection) -> list[Film]:
    """The films of the cases, or the single films, that a text file names."""
    known: dict[str, list[tuple[Film, ...]]] = defaultdict(list)
    for case in collection.cases:
        for alias in _aliases(case, collection.kind):
            known[alias].append(case.films)
        for film in case.films:
            known[_plain(film.name)].append((film,))
    chosen = {}
    for number, line in enumerate(read_lines(path), 1):
        for name in re.findall(r"[^\s,;\"']+", line.partition("#")[0]):
            found = known.get(_plain(name), [])
            if len(found) == 1:
                chosen.update({film.name: film for film in found[0]})
            elif found:
                raise InputError(
                    f"{path.name}, line {number}: '{name}' fits several cases. Write it as A_1048_1."
                )
            elif number > 1 or _plain(name) not in ("case", "cases", "film", "films", "patient"):
                error = unknown_name("case or film", name, [case.name for case in collection.cases])
                raise InputError(f"{path.name}, line {number}: {error}")
    if not chosen:
        raise InputError(f"{path} names no case. List one case or film on each line.")
    return list(chosen.values())


def _aliases(case: Case, kind: str) -> set[str]:
    folder = [f"case{case.name.split('_')[1]}"] if kind == "ddsm" else []
    return {_plain(name) for name in (case.name, case.patient, *folder)}
