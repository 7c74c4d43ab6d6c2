"""Scores the baseline detector, or a user's file of detections, and says in words what came of it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mammobench.core.data.tables.layout import Header, unnamed
from mammobench.core.data.tables.reader import read_table
from mammobench.core.data.tables.table import Column
from mammobench.core.data.tables.text import decode
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.words import plural

from .cases import Case, Film
from .detector import Prompt
from .froc import Froc, Targets, score_prompts
from .ingest.stored import Collection

USUAL_RATE = 4
_COLUMNS = {
    "film": ("film", "image", "file", "filename", "filmid", "imageid", "refnum"),
    "x": ("x", "xpx", "column", "col"),
    "y": ("y", "ypx", "row"),
    "score": ("score", "confidence", "probability", "suspiciousness"),
}
_SUFFIX = re.compile(r"\.(ics|ljpeg|pgm|png|tiff?|jpe?g|dcm)$")


@dataclass(frozen=True, eq=False)
class Evaluation:
    froc: Froc
    films: set[str]  # those that were scored
    targets: Targets
    detector: str
    synthetic: bool
    notes: list[str]

    def headline(self, rate: float = USUAL_RATE) -> str:
        point = self.froc.at(rate)
        films = plural(self.froc.films, "synthetic film" if self.synthetic else "film")
        return (
            f"{self.detector} finds {point.tp:,.0f} of {self.targets.name(self.froc.regions)} "
            f"({point.sensitivity:.0%}) on {films}, with an average of up to {rate:g} false "
            f"{'prompt' if rate == 1 else 'prompts'} a film."
        )


def evaluate(
    collection: Collection,
    detections: Mapping[str, Sequence[Prompt]] | None = None,
    targets: Targets | None = None,
    films: Sequence[Film] | None = None,
) -> Evaluation:
    """Without `detections` it scores the baseline detector, and without `films` all the films."""
    targets, notes = targets or Targets(), []
    asked = list(collection.films.values()) if films is None else films
    scored = [film for film in asked if film.name in collection.pieces]
    if detections is not None and not collection.pieces:
        scored = list(asked)  # someone else's detections need the outlines only
    if not scored:
        raise InputError("None of these films has an image, so the baseline detector has nothing to search.")
    if len(scored) < len(asked):
        notes.append(f"Left out for want of an image: {plural(len(asked) - len(scored), 'film')}.")
    prompts = collection.prompts if detections is None else detections
    froc = score_prompts(scored, prompts, targets)
    if froc.unlocated:
        notes.append(f"Not counted for want of a location: {targets.name(froc.unlocated)}.")
    if detections is None and collection.kind == "mias":
        notes.append(
            "The detector was designed on some of MIAS's films, so expect less on other collections."
        )
    if detections is not None:
        if ignored := sum(map(len, detections.values())) - len(froc.prompts):
            notes.append(f"Ignored, as not on the scored films: {plural(ignored, 'detection')}.")
        if silent := len(scored) - froc.prompts.film.nunique():
            notes.append(f"Scored as having no prompts: {plural(silent, 'film')} with no row in the file.")
    detector = "The baseline detector" if detections is None else "Your detector"
    return Evaluation(froc, {film.name for film in scored}, targets, detector, collection.synthetic, notes)


def read_detections(source: Path | bytes, collection: Collection) -> dict[str, list[Prompt]]:
    """The prompts by film. Any row that cannot be placed stops it, since dropping one changes the curve."""
    name = source.name if isinstance(source, Path) else "Your detections file"
    table = read_table(source, name, Header(_COLUMNS, tuple(_COLUMNS), "film, x, y and score"))
    films = {_plain(film.name): film for film in collection.films.values()}
    columns, prompts = [table.column(each) for each in Prompt._fields], defaultdict(list)
    for row, cells in enumerate(table.records()):
        try:
            if cells.get(unnamed(len(cells) - 1)):
                raise InputError("It has more cells than the header. Write numbers with a decimal point.")
            if not (film := films.get(_plain(cells["film"]))):
                raise unknown_name(f"film in {collection.name} named", cells["film"], collection.films)
            prompts[film.name].append(
                _prompt(film, *(_number(each, row, cells[each.name]) for each in columns))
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
