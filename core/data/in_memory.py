"""A DataFrame, or `X` and `y` with patient ids, as a dataset. It gets a file's reading and checks."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError

from .dataset import Dataset
from .reading import NONE, Reading
from .rois import arrays
from .rois.stored import TASKS
from .tables.cases import cases_of
from .tables.choices import Choices, propose, sides_of
from .tables.class_names import positive_labels, with_names
from .tables.conversion import outcome_of, to_dataset
from .tables.frames import as_frame, coded_categories, table_of
from .tables.labels import outcome_labels
from .tables.patients import patient_ids
from .tables.table import Table, key_of

FILE = "data.csv"  # what the command that repeats a comparison calls it
_CODINGS = ({"0", "1"}, {"-1", "1"}, {"false", "true"})  # of a `y` whose greater value is the positive one


def load(cases: Any, y: Any = None, **keywords: Any) -> Dataset:
    """`target` and `group` name a column, or hold a value for each case. The rest are `Reading`'s."""
    if y is not None and keywords.get("target") is not None:
        raise InputError("Give the outcome once: as y, or with `target=`.")
    given = {"target": y if y is not None else keywords.get("target"), "group": keywords.get("group")}
    is_images = arrays.are_images(cases)
    frame = pd.DataFrame(index=range(len(cases))) if is_images else as_frame(cases)
    apart = {role: values for role, values in given.items() if not (values is None or np.isscalar(values))}
    for role, values in apart.items():
        frame, given[role] = _with_column(frame, values, role, not isinstance(cases, pd.DataFrame))
    reading = Reading.of(**keywords | given)
    if is_images:
        _check_for_images(reading, "target" in apart, "group" in apart)
    elif of_files := [name for name in ("sheet", "header", "task") if getattr(reading, name)]:
        raise InputError(f"`{of_files[0]}=` does not apply to a table in memory. Leave it out.")
    table = table_of(frame)
    positive = positive_labels(reading) or (_coded_positive(table, reading) if "target" in apart else [])
    coded = reading.categorical or [name for name in coded_categories(frame) if name not in given.values()]
    proposal = propose(table, **reading.but(positive=positive, categorical=coded).columns)
    if is_images:
        dataset = _of_images(cases, table, proposal.choices)
    else:
        dataset = replace(to_dataset(table, proposal.choices, proposal), name=FILE, label="data")
    return with_names(dataset, reading.classes)


def _with_column(frame: pd.DataFrame, values: Any, role: str, by_place: bool) -> tuple[pd.DataFrame, str]:
    """The frame with these values as a column, and that column's heading."""
    what, usual = ("y", "outcome") if role == "target" else ("`group=`", "patient")
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if np.shape(values) not in ((len(frame),), (len(frame), 1)):
        raise InputError(
            f"{what} has the shape {np.shape(values)}, but there are {len(frame):,} cases. "
            "Give one value for each."
        )
    if not isinstance(values, pd.Series):
        values = pd.Series(np.ravel(np.asarray(values, object))).infer_objects()
    elif not by_place and _is_reordered(values.index, frame.index):
        raise InputError(
            f"{what} has the data's index in another order. Match them with .loc[X.index], or if they are "
            "in the same order already, give it with .to_numpy()."
        )
    values, name = values.set_axis(frame.index), usual if values.name is None else str(values.name)
    while name in frame:
        if np.array_equal(frame[name].to_numpy(str), values.to_numpy(str)):  # it was left among the columns
            return frame, name
        name = f"{name} ({usual})"
    return pd.concat([frame, values.rename(name)], axis="columns"), name


def _is_reordered(index: pd.Index, other: pd.Index) -> bool:
    return not index.equals(other) and set(index) == set(other)


def _coded_positive(table: Table, reading: Reading) -> list[str]:
    """As in scikit-learn, 1 is the positive class of a `y`."""
    labels = {
        key_of(name) for name in outcome_labels(table.column(reading.target or ""), reading.ignore).names
    }
    return [max(labels)] if labels in _CODINGS else []


def _check_for_images(reading: Reading, has_outcomes: bool, has_ids: bool) -> None:
    if not has_outcomes or (reading.group not in (None, NONE) and not has_ids):
        raise InputError("Images need y, with a class for each. `group=` then takes a patient id for each.")
    allowed = ("target", "group", "positive", "ignore", "classes")
    if others := [option.name for option, _ in reading.changed() if option.name not in allowed]:
        raise InputError(f"`{others[0]}=` does not apply to an array of images. Leave it out.")


def _of_images(images: Any, table: Table, choices: Choices) -> Dataset:
    target, positive, negative = outcome_of(table, choices)
    found = cases_of(table, target, choices.group, choices.ignore)
    outcomes, notes = outcome_labels(found.table.column(target)).text, list(found.notes)
    labels, patients = np.full(len(table), "", object), np.full(len(table), "", object)
    labels[found.rows] = np.where(np.isin(outcomes, positive), *TASKS["malignancy"])
    if choices.group:
        column = found.table.column(choices.group)
        ids, about_ids = patient_ids(column, found.table.lines, sides_of(found.table, target))
        patients[found.rows], notes = ids.astype(str), notes + about_ids
    rois = replace(
        arrays.set_of(images),
        name=arrays.NAME,
        labels=labels.tolist(),
        patients=patients.tolist() if choices.group else None,
    )
    dataset = rois.dataset()
    return replace(
        dataset,
        positive=", ".join(positive),
        negative=", ".join(negative),
        excluded=(found.excluded,),
        notes=(*rois.notes, *notes, *dataset.notes),
    )
