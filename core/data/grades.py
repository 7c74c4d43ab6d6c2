"""A column that is already a score, such as a radiologist's grade, read as numbers."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted, some, spell

from .columns import cells_of, find_column, with_suffix
from .dataset import Dataset
from .tables.labels import disease_among
from .tables.numbers import parse_cells
from .tables.table import BLANKS, key_of, words_of

_GRADE = re.compile(r"(?:bi.?rads ?)?(-?\d+(?:[.,]\d+)?) ?([a-c]?)")
_STEPS = {"": 0.0, "a": 0.1, "b": 0.2, "c": 0.3}  # which put 4a, 4b and 4c in order between 4 and 5


@dataclass(frozen=True, eq=False)
class Grades:
    column: str
    scores: np.ndarray  # one a case, higher for the disease; NaN where there is none
    cut: float | None  # positive from here up. None: nothing says where, so it only ranks
    rule: str  # when a case is positive, such as "4 or more"
    ungraded: np.ndarray  # whether a case has a BI-RADS value that is no grade, as 0 is
    proven: np.ndarray  # whether it has BI-RADS 6, which is given after the biopsy


def grades_of(dataset: Dataset, typed: str) -> Grades:
    """`typed` is COL[:CUT]. A column of two values needs no cut."""
    column, cut = with_suffix(dataset, typed)
    column = find_column(dataset, column, "reference")
    cells = cells_of(dataset, column)
    if cells.dtype != float:
        cells = cells.iloc[dataset.tested].reindex(cells.index)  # a first file may have other words
        words = [word for word in cells.dropna().unique() if key_of(word) not in BLANKS]
        if np.isnan(numbers := _numbers(words)).any():
            return _of_two_words(column, cells, words, cut)
        cells = cells.map(dict(zip(words, numbers, strict=True)))
    scores, no = cells.to_numpy(float), np.zeros(len(cells), bool)
    ungraded, proven = ((scores < 1) | (scores >= 7), scores == 6) if is_birads(column, scores) else (no, no)
    scores = np.where(ungraded, np.nan, scores)
    values = np.unique(scores[~np.isnan(scores)])
    if len(values) < 2:
        raise InputError(f"{quoted(column)} has fewer than two values, so it is no score. Choose another.")
    if not cut:
        at, rule = (float(values[1]), spell(values[1])) if len(values) == 2 else (None, "")
        return Grades(column, scores, at, rule, ungraded, proven)
    if not values[0] < (at := float(_numbers([cut])[0])) <= values[-1]:
        raise InputError(
            f"{quoted(column)} runs from {spell(values[0])} to {spell(values[-1])}, so {quoted(cut)} "
            "does not divide it. Give the lowest value that counts as positive."
        )
    return Grades(column, scores, at, f"{cut} or more", ungraded, proven)


def own_reference(dataset: Dataset) -> str:
    """The one that it declares, unless its second file cannot be judged by that."""
    if dataset.reference and dataset.has_outcomes:
        with suppress(InputError):
            if not np.isnan(grades_of(dataset, dataset.reference).scores[dataset.tested]).all():
                return dataset.reference
    return ""


def _numbers(words: list[str]) -> np.ndarray:
    """The table reader says what each number is, once a grade's name and letter are taken off."""
    parts = [found.groups() if (found := _GRADE.fullmatch(key_of(word))) else (word, "") for word in words]
    (column,) = parse_cells({"grades": [number for number, _ in parts]})
    return column.numbers + [_STEPS[letter] for _, letter in parts]


def is_birads(column: str, scores: np.ndarray) -> bool:
    """By its name, which DDSM gives as `assessment`. A column of 0 and 1 has been cut already."""
    name, highest = "".join(words_of(column)), np.nanmax(scores, initial=0)
    return highest > 1 and ("birads" in name or (name == "assessment" and highest <= 6))


def proven_in_words(count: int) -> str:
    """Such a grade is the outcome itself, so it flatters whatever uses it."""
    return f"BI-RADS 6 means a cancer already proven, and was given to {plural(count, 'case')}." * bool(count)


def _of_two_words(column: str, cells: pd.Series, words: list[str], cut: str) -> Grades:
    listed = some(map(quoted, sorted(words)))
    if len(words) != 2:
        raise InputError(
            f"{quoted(column)} holds words in no known order: {listed}. A reference needs numbers, "
            "grades such as 4a, or two words."
        )
    named = (word for word in words if key_of(word) == key_of(cut))
    if not (positive := next(named, None) if cut else disease_among(words, "disease")):
        raise InputError(f"{quoted(column)} holds {listed}. Give the one that means disease as its cut.")
    scores = cells.map({word: float(word == positive) for word in words}).to_numpy(float)
    no = np.zeros(len(cells), bool)
    return Grades(column, scores, 1.0, f"“{positive}”", no, no)
