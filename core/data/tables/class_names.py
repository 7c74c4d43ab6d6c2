"""The names that a user gives to the outcome's labels, such as malignant for 4."""

from dataclasses import replace
from typing import TypeVar

from mammobench.core.data.dataset import Cohort
from mammobench.core.data.reading import Reading
from mammobench.core.errors import InputError
from mammobench.core.options import parse_words
from mammobench.core.words import quoted, some

from .labels import disease_among
from .table import key_of

Data = TypeVar("Data", bound=Cohort)


def _disease_by_name(classes: tuple[str, ...]) -> list[str]:
    """The labels that mean disease, if their names say."""
    names = _names(classes)
    disease = disease_among(list(dict.fromkeys(names.values())))
    return [label for label, name in names.items() if name == disease]


def positive_labels(reading: Reading) -> list[str]:
    """Those that were asked for, by label or by name, or else those that the names suggest."""
    names = _names(reading.classes)
    meant = [[label for label in names if names[label] == each] or [each] for each in reading.positive]
    return [label for labels in meant for label in labels] or _disease_by_name(reading.classes)


def with_names(cohort: Data, classes: tuple[str, ...]) -> Data:
    if not classes:
        return cohort
    names = {key_of(label): name for label, name in _names(classes).items()}
    sides = [side.split(", ") for side in (cohort.positive, cohort.negative)]
    if unknown := names.keys() - {key_of(label) for side in sides for label in side}:
        known = some(quoted(label) for side in sides for label in side)
        raise InputError(f"`classes=` names {quoted(min(unknown))}, but the outcome's labels are {known}.")
    positive, negative = (dict.fromkeys(names.get(key_of(each), each) for each in side) for side in sides)
    if both := positive.keys() & negative.keys():
        raise InputError(f"`classes=` calls both the disease and its absence {quoted(min(both))}.")
    options = {**cohort.options, "classes": ",".join(classes)}
    return replace(cohort, positive=", ".join(positive), negative=", ".join(negative), options=options)


def without_names(cohort: Data) -> Data:
    """With the labels that the data itself uses."""
    if not (names := _names(tuple(parse_words(cohort.options.get("classes"))))):
        return cohort
    positive, negative = (
        ", ".join(
            ", ".join(label for label in names if names[label] == each) or each for each in side.split(", ")
        )
        for side in (cohort.positive, cohort.negative)
    )
    return replace(cohort, positive=positive, negative=negative)


def _names(classes: tuple[str, ...]) -> dict[str, str]:
    return {label.strip(): name.strip() for label, _, name in (each.partition("=") for each in classes)}
