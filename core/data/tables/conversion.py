"""A table and the choices about its columns, as a dataset."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from mammobench.core.data import limits
from mammobench.core.data.dataset import Dataset
from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted, some

from .choices import ASKED, NO_GROUP, Choices, propose, rows_with_outcome
from .ids import own_ids, patient_ids
from .labels import chosen_labels, listing, outcome_labels, without_commas
from .table import Column, Table

_MOST_ATTRIBUTES = 100


def to_dataset(table: Table, choices: Choices) -> Dataset:
    """Raises `InputError` while the outcome or the disease label is undecided."""
    target, positive, negative = _outcome(table, choices)
    group = table.column(choices.group).name if choices.group else None
    drop = dict.fromkeys(table.column(name).name for name in choices.drop)
    if target == group or target in drop:
        raise InputError(f"{quoted(target)} is the outcome, so it cannot be the patient or be left out.")
    reasons = propose(table, target=target).reasons
    rows = rows_with_outcome(table, target)
    cases = table.take(rows)
    used = [
        column for column in cases.columns if column.name not in (target, group) and column.name not in drop
    ]
    left_out = some((f"{quoted(name)} ({reasons.get(name, ASKED)})" for name in drop), 12)
    if not used:
        why = f" Left out: {left_out}. Bring one back with `keep=`." if drop else ""
        raise InputError(f"{table.name} has no column left to learn from.{why}")

    notes = [
        *table.notes,
        f"The outcome is {quoted(target)}: {some(map(quoted, positive))} is the disease, "
        f"and {some(map(quoted, negative))} is not.",
        *without_outcome(table, rows),
    ]
    groups = None
    if group:
        groups, about_ids = patient_ids(cases.column(group), cases.lines)
        notes += [f"Patients are told apart by {quoted(group)}, which is not a feature.", *about_ids]
    if drop:
        notes.append(f"Left out: {left_out}.")
    features, categories = _features(cases, used)
    notes += stray_words(cases, [column for column in used if column.is_numeric])
    if categories:
        notes.append(f"Read as categories: {some(quoted(used[place].name) for place in categories)}.")
    labels = outcome_labels(cases.column(target))
    options = {
        "target": _spelled(table, [target]),
        "positive": ",".join(map(without_commas, positive)),
        "group": _spelled(table, [group]) if group else NO_GROUP if "an id" in reasons.values() else "",
        "drop": _spelled(table, list(drop)),
        "keep": _spelled(table, [column.name for column in used if column.name in reasons]),
    }
    return Dataset(
        name=table.name,
        label=PurePath(table.name).name,
        kind="table",
        positive=", ".join(positive),
        negative=", ".join(negative),
        truth=np.array([name in positive for name in labels.names], np.int8)[labels.codes],
        groups=groups,
        case_names=rows if len(rows) < len(table) else None,
        lines=cases.lines,
        ids=own_ids(table, [name for name in drop if name != group], rows),
        notes=tuple(notes),
        left_out={name: reasons.get(name, ASKED) for name in drop},
        options={name: value for name, value in options.items() if value},
        features=features,
        feature_names=tuple(column.name for column in used),
        categories=categories,
        headings=tuple(table.places),
        attributes=attributes(cases, list(drop)),
    )


def _outcome(table: Table, choices: Choices) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    if choices.target is None:
        raise InputError(
            f"It is not clear which column of {table.name} is the outcome. Give its name or number with "
            f"`target=`. The columns are {some(map(quoted, table.places), 40)}."
        )
    column = table.column(choices.target)
    counts, name = outcome_labels(column).counts, quoted(column.name)
    if len(counts) < 2:
        found = f"only the label {listing(counts)}" if counts else "no labels"
        raise InputError(
            f"The outcome {name} has {found}. A comparison needs cases with the disease and without. "
            "Add them, or choose another column with `target=`."
        )
    if len(counts) > limits.CATEGORIES:
        raise InputError(
            f"{name} has {len(counts):,} different values, so it is no outcome. "
            "Choose another with `target=`."
        )
    if not choices.positive:
        raise InputError(
            f"The outcome {name} has the labels {listing(counts)}. Say which mean disease with "
            "`positive=`, or choose another column with `target=`."
        )
    positive = chosen_labels(column, counts, choices.positive)
    if len(positive) == len(counts):
        raise InputError(f"Every label of {name} is given as the disease. Leave one out of `positive=`.")
    return column.name, positive, tuple(label for label in counts if label not in positive)


def _features(table: Table, used: list[Column]) -> tuple[np.ndarray, dict[int, tuple[str, ...]]]:
    values, categories = [], {}
    for place, column in enumerate(used):
        if column.is_numeric:
            values.append(numbers_of(table, column))
            continue
        labels = column.labels()
        where = f"The column {quoted(column.name)}"
        limits.check(where, len(labels.names), limits.CATEGORIES, "categories", "Leave it out.")
        categories[place] = labels.names
        values.append(np.where(labels.codes < 0, np.nan, labels.codes))
    width = len(used) + sum(len(names) - 1 for names in categories.values())
    limits.check_shape(f"With a column for each category, {table.name}", len(table), width)
    return np.ascontiguousarray(np.array(values).T), categories


def numbers_of(table: Table, column: Column) -> np.ndarray:
    if column.unclear.any():
        row = int(column.unclear.argmax())
        cell = column.cells[row].as_py()
        raise InputError(
            f"{table.name}, line {table.lines[row]}: {quoted(cell)} in {quoted(column.name)} could be "
            f"{cell.replace(',', '')} or {cell.replace(',', '.')}. Save the file with decimal points and "
            "no thousands separators."
        )
    return column.numbers


def stray_words(table: Table, columns: Sequence[Column], most: int = 10) -> list[str]:
    """Notes on the cells of numeric columns that are not numbers."""
    notes = []
    strayed = [column for column in columns if column.words.any()]
    for column in strayed[:most]:
        rows = np.flatnonzero(column.words)
        cells = some(f"{quoted(column.cells[row].as_py())} on line {table.lines[row]}" for row in rows)
        notes.append(f"{quoted(column.name)} holds numbers, so these were read as gaps: {cells}.")
    if len(strayed) > most:
        notes.append(f"So were words in {some(quoted(column.name) for column in strayed[most:])}.")
    return notes


def without_outcome(table: Table, rows: np.ndarray) -> list[str]:
    lines = np.delete(table.lines, rows)
    return (
        [f"Left out {plural(len(lines), 'row')} with no outcome: line {some(lines)}."] if len(lines) else []
    )


def attributes(table: Table, names: Sequence[str]) -> dict[str, np.ndarray]:
    return {name: table.column(name).values for name in names[:_MOST_ATTRIBUTES]}


def _spelled(table: Table, names: list[str]) -> str:
    """As the command line takes them: by number where there is no heading, or it has a comma."""

    def number(name: str) -> str:
        text = str(table.places[name] + 1)
        while text in table.places:  # a heading beats a number
            text = f"0{text}"
        return text

    return ",".join(number(name) if "," in name or not table.has_header else name for name in names)
