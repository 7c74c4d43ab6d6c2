"""A second table, laid out like a dataset so that a model trained on the one applies to the other."""

from pathlib import PurePath

import numpy as np

from mammobench.core.data.dataset import UNKNOWN, Dataset
from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted, some

from .choices import propose, rows_with_outcome
from .conversion import attributes, numbers_of, stray_words, without_outcome
from .ids import NO_ID, id_kind, own_ids, patient_ids
from .labels import disease_among, find_outcome, listing, outcome_labels, side_of
from .layout import unnamed
from .table import Column, Table, key_of, words_of

_SAME_WORDS = {"se": "error", "of": ""}  # Kaggle's radius_se is scikit-learn's radius error


def match_table(table: Table, first: Dataset) -> Dataset:
    """The table with the first file's features. If it has no outcomes, its `truth` is all UNKNOWN."""
    if not isinstance(first.features, np.ndarray):
        raise InputError(f"{first.label} is a set of images, so a table cannot be its second file.")
    names, notes = _feature_columns(table, first)
    used, unused = {*names}, {*map(_loose, first.attributes)}
    others = [name for name in table.places if name not in used]
    # What the first file holds beside its outcome, such as a reader's call, is no outcome here either.
    taken = used | {name for name in others if table.has_header and _loose(name) in unused}
    target = _like(table, first, "target", others) or find_outcome(table, taken, not table.has_header)
    if target and not outcome_labels(table.column(target)).names:
        target = None
    group = _like(table, first, "group", others) or propose(table, target=target, keep=names).choices.group

    rows = rows_with_outcome(table, target)
    cases = table.take(rows)
    notes = [*table.notes, *notes, *without_outcome(table, rows)]
    if target:
        truth = _truth(cases.column(target), first, notes)
    else:
        truth = np.full(len(cases), UNKNOWN, np.int8)
        notes.append(
            f"No outcome column was found in {table.name}, so its cases can be scored but not judged."
        )
    features = _features(cases, [cases.column(name) for name in names], first, notes)
    groups, about_ids = patient_ids(cases.column(group), cases.lines) if group else (None, [])
    patients = shared_patients(first.groups, groups)
    known = {row.tobytes() for row in first.features}
    repeats = sum(row.tobytes() in known for row in features)
    if patients:
        notes.append(f"Both files have {plural(len(patients), 'patient')}: {some(patients)}.")
    elif groups is None or first.groups is None:
        notes.append("Without patient ids in both files, it is not known whether they share patients.")
    if repeats:
        notes.append(f"The first file has the same features as {plural(repeats, 'case')} of the second.")
    return Dataset(
        name=table.name,
        label=PurePath(table.name).name,
        kind="table",
        positive=first.positive,
        negative=first.negative,
        truth=truth,
        groups=groups,
        case_names=rows if len(rows) < len(table) else None,
        lines=cases.lines,
        ids=own_ids(table, [name for name in others if name not in (target, group)], rows),
        notes=(*notes, *about_ids),
        features=features,
        feature_names=first.feature_names,
        categories=first.categories,
        attributes=attributes(cases, [name for name in others if name not in (target, group)])
        # Their own words, since a category that is new to the first file is a gap among the features.
        | {
            first.feature_names[place]: cases.column(names[place]).labels().text for place in first.categories
        },
    )


def _loose(name: str) -> tuple[str, ...]:
    return tuple(sorted(filter(None, (_SAME_WORDS.get(word, word) for word in words_of(name)))))


def _is_headerless(dataset: Dataset) -> bool:
    return dataset.options.get("target", "").isdigit() and all(
        name.removeprefix("column ").isdigit() and not name.isdigit() for name in dataset.feature_names
    )


def _width(headerless: Dataset) -> int:
    numbers = ",".join(headerless.options.get(role, "") for role in ("target", "group", "drop")).split(",")
    return len(headerless.feature_names) + len({number for number in numbers if number.isdigit()})


def _like(table: Table, first: Dataset, role: str, among: list[str]) -> str | None:
    """The column that is called, or placed, as the first file's outcome or patient column."""
    if not (name := first.options.get(role)):
        return None
    if _is_headerless(first):
        same_layout = name.isdigit() and len(table.columns) == _width(first)
        return table.columns[int(name) - 1].name if same_layout else None
    return next((other for other in among if _loose(other) == _loose(name)), None)


def _feature_columns(table: Table, first: Dataset) -> tuple[list[str], list[str]]:
    """The table's column for each feature, and notes."""
    if not table.has_header or _is_headerless(first):
        names = _by_position(table, first)
        return names, ["For want of headings in both files, the columns were matched by their order."]
    alike: dict[tuple[str, ...], list[str]] = {}
    for name in table.places.keys() - {*first.feature_names}:
        alike.setdefault(_loose(name), []).append(name)
    names, missing = [], []
    for name in first.feature_names:
        found = [name] if name in table.places else alike.pop(_loose(name), [])
        names += found
        if len(found) != 1:
            missing.append(quoted(name))
    if missing:
        raise InputError(
            f"{table.name} lacks {plural(len(missing), 'column')} of {first.label}: {some(missing, 20)}. "
            "Add or rename them there, or leave them out of the first file with `drop=`."
        )
    return names, []


def _by_position(table: Table, first: Dataset) -> list[str]:
    names, wanted = list(table.places), len(first.feature_names)
    if _is_headerless(first) and len(names) in (_width(first), _width(first) - 1):
        places = {unnamed(place): place for place in range(_width(first))}
        if len(names) < _width(first):  # the same layout, less the outcome
            names.insert(int(first.options["target"]) - 1, "")
        return [names[places[name]] for name in first.feature_names]
    if len(names) > wanted:
        names = [name for place, name in enumerate(names) if not id_kind(table, place)]
    elif id_kind(table, 0):
        names = names[1:]
    if outcome := find_outcome(table, table.places.keys() - {*names}, by_place=len(names) > wanted):
        names.remove(outcome)
    if len(names) != wanted:
        raise InputError(
            f"{table.name} has {plural(len(names), 'column')} of measurements and {first.label} has "
            f"{wanted}, so they cannot be matched by order. Give both files the same headings."
        )
    return names


def _truth(column: Column, first: Dataset, notes: list[str]) -> np.ndarray:
    labels = outcome_labels(column)

    def among(label: str, side: str) -> bool:
        return f", {key_of(label)}, " in f", {key_of(side)}, "

    def meaning(label: str) -> bool | None:
        """As in the first file; or in other words, if the words of both are plain."""
        if among(label, first.positive) or among(label, first.negative):
            return among(label, first.positive)
        if disease_among([first.positive, first.negative]) != first.positive:
            return None
        return {"m": True, "b": False}.get(key_of(label), side_of(label))

    sides = {label: meaning(label) for label in labels.names}
    if None in sides.values():
        raise InputError(
            f"The second file's outcome {quoted(column.name)} has the labels {listing(labels.counts)}, but "
            f"the first's are {quoted(first.positive)} for the disease and {quoted(first.negative)}. "
            "Use the same labels in both."
        )
    disease = some(quoted(label) for label in sides if sides[label]) or "no label"
    notes.append(f"The second file's outcome is {quoted(column.name)}, where {disease} is the disease.")
    return np.array(list(sides.values()), np.int8)[labels.codes]


def _features(table: Table, columns: list[Column], first: Dataset, notes: list[str]) -> np.ndarray:
    values = []
    for place, column in enumerate(columns):
        if place in first.categories:
            codes = {key_of(name): code for code, name in enumerate(first.categories[place])}
            labels = column.labels()
            values.append(
                np.array([*(codes.get(key_of(n), np.nan) for n in labels.names), np.nan])[labels.codes]
            )
            if unseen := {name: count for name, count in labels.counts.items() if key_of(name) not in codes}:
                notes.append(f"New categories of {quoted(column.name)} were read as gaps: {listing(unseen)}.")
        elif column.is_numeric:
            values.append(numbers_of(table, column))
        else:
            row = int(column.words.argmax())
            raise InputError(
                f"{table.name}, line {table.lines[row]}: {quoted(column.name)} holds words such as "
                f"{quoted(column.cells[row].as_py())}, where {first.label} has numbers. Code both alike."
            )
    notes += stray_words(table, [each for place, each in enumerate(columns) if place not in first.categories])
    if empty := [
        quoted(column.name) for column, each in zip(columns, values, strict=True) if np.isnan(each).all()
    ]:
        notes.append(f"The second file has only gaps in {some(empty)}.")
    return np.ascontiguousarray(np.array(values, np.float64).T)


def shared_patients(first: np.ndarray | None, second: np.ndarray | None) -> tuple[str, ...]:
    if first is None or second is None:
        return ()
    known = {key_of(str(each)) for each in first.tolist()}
    ids = dict.fromkeys(map(str, second.tolist()))
    return tuple(each for each in ids if key_of(each) in known and not each.startswith(NO_ID))
