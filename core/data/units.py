"""Lesions, breasts and patients: sets of cases that get one verdict between them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted

from .columns import cells_of, column_names
from .dataset import Cohort, Dataset
from .tables.table import find_heading, words_of

PATIENT = "patient"
_NOUNS = {
    "lesion": "lesion",
    "breast": "breast",
    "side": "breast",
    "laterality": "breast",
    PATIENT: PATIENT,
}
_NUMBERING = ("id", "no", "nr", "num", "number")
MOST_CASES = 10  # for each value, on average, of a column that is offered where patients are unknown
Data = TypeVar("Data", bound=Cohort)


def noun_of(column: str) -> str:
    """What one of its values is called."""
    return next((noun for word, noun in _NOUNS.items() if word in words_of(column)), "unit")


def unit_columns(cohort: Cohort) -> list[str]:
    """What a request can name. A saved comparison has only the units that it kept."""
    own = [*cohort.ids, *column_names(cohort)] if isinstance(cohort, Dataset) else []
    return list(dict.fromkeys([*cohort.units, *own, *[PATIENT] * (cohort.groups is not None)]))


def likely_units(cohort: Cohort) -> dict[str, np.ndarray]:
    """The numbers of those that are worth offering unasked: they look like ids, and join some cases."""
    found = {}
    for column in unit_columns(cohort):
        if _looks_like_id(cohort, column):
            with suppress(InputError):
                found[column] = _numbers(cohort, column)
    return {column: numbers for column, numbers in found.items() if numbers.max() + 1 < len(cohort)}


def _looks_like_id(cohort: Cohort, column: str) -> bool:
    """As "lesion number" does, and "lesion size" does not."""
    name = " ".join(word for word in words_of(column) if word not in _NUMBERING)
    if column in cohort.units or column in cohort.ids or name in _NOUNS:
        return True
    cells = getattr(cohort, "attributes", {}).get(column)
    fewest = len(cohort) / MOST_CASES if cohort.groups is None else cohort.patients.max()
    return cells is not None and cells.dtype != float and len(set(cells)) > fewest


def with_unit(cohort: Data, typed: str | None) -> Data:
    """Judged by this column, or with None by case."""
    if not typed:
        return replace(cohort, unit="") if cohort.unit else cohort
    group = [cohort.options["group"]] if cohort.groups is not None and "group" in cohort.options else []
    known, unjoined = unit_columns(cohort), getattr(cohort, "unjoined", {})
    if not (known or unjoined):
        raise InputError(f"{cohort.label} has no column that says which cases go together. Drop `unit=`.")
    usable = dict.fromkeys([*known, *group])
    spelled = [words_of(name) for name in usable]  # so that "Patient" beside "patient" is no doubt
    causes = {name: cause for name, cause in unjoined.items() if words_of(name) not in spelled}
    column = find_heading(typed, getattr(cohort, "headings", ()), usable | causes)
    if column in causes:
        raise InputError(causes[column])
    column = column if column in known else PATIENT
    if column == cohort.unit:
        return cohort
    return replace(cohort, unit=column, units={**cohort.units, column: _numbers(cohort, column)})


def _cells(cohort: Cohort, column: str) -> pd.Series:
    if column in cohort.ids:
        return pd.Series(cohort.ids[column]).replace("", np.nan)
    if isinstance(cohort, Dataset) and column in column_names(cohort):
        return cells_of(cohort, column)
    return pd.Series(cohort.units.get(column, cohort.groups) if column != PATIENT else cohort.groups)


def unit_names(cohort: Cohort, cases: np.ndarray) -> np.ndarray:
    """The data's own words for these cases' units, or in a saved comparison their numbers."""
    return _cells(cohort, cohort.unit).to_numpy()[cases]


def _numbers(cohort: Cohort, column: str) -> np.ndarray:
    """Each case's unit, from 0. A case with no value is a unit of its own."""
    if column in cohort.units:
        return cohort.units[column]
    values = pd.factorize(_cells(cohort, column))[0]
    cases = pd.DataFrame(
        {
            "value": np.where(values < 0, -1 - np.arange(len(cohort)), values),
            "file": np.arange(len(cohort)) >= (cohort.tested.start or 0),  # each may count from 1
            PATIENT: 0 if cohort.groups is None else cohort.groups,
        }
    )
    given = cases[values >= 0]
    shared = given.groupby(["file", "value"])[PATIENT].transform("nunique") > 1
    # Values that patients reuse, such as left and right or a lesion's number, count within each patient.
    is_reused = shared.mean() > 0.5 and (given.groupby(PATIENT)["value"].nunique() > 1).any()
    if shared.any() and not is_reused:
        raise InputError(
            f"{quoted(column)} gives one value to different patients ({plural(shared.sum(), 'case')}), so it "
            "is no lesion, breast or patient. Mend the ids, or choose another `unit=`."
        )
    return cases.groupby(list(cases), sort=False).ngroup().to_numpy()


def check_whole(cohort: Cohort, parts: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
    """Refuses training and test parts that share a unit."""
    if not cohort.unit:
        return
    numbers = cohort.units[cohort.unit]
    if any(np.isin(numbers[test], numbers[train]).any() for train, test in parts):
        raise InputError(
            f"A {noun_of(cohort.unit)} has cases on both sides of a split, so it cannot get one verdict from "
            "a model that never saw it. Run it with `unit=`, and keep patients apart."
        )


def calls(sets: np.ndarray, scores: np.ndarray, predicted: np.ndarray, is_above: np.ndarray) -> np.ndarray:
    """Of each set, from its cases' scores and calls, and whether its mean passes the threshold."""
    flagged = means(sets, np.where(np.isnan(scores), np.nan, predicted))
    # Cases that agree decide, so that rounding cannot carry their mean across the threshold.
    return (flagged == 1) | ((flagged > 0) & is_above)


def means(sets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Of each set, numbered from 0, over the values that are not NaN."""
    known = ~np.isnan(values)
    counts = np.bincount(sets, known)
    return np.bincount(sets, np.where(known, values, 0)) / np.where(counts, counts, np.nan)
