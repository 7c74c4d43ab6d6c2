"""A column that a request names for a job of its own, such as the reference or the split."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError
from mammobench.core.words import quoted

from .dataset import Dataset
from .tables.table import find_heading


def column_names(dataset: Dataset) -> list[str]:
    return list(dict.fromkeys([*dataset.attributes, *dataset.feature_names]))


def find_column(dataset: Dataset, typed: str, setting: str) -> str:
    """The feature or attribute that is meant, by its name or its number in the file."""
    if not (known := column_names(dataset)):
        raise InputError(f"{dataset.label} has no column to give to `{setting}=`. Add one to its labels.csv.")
    return find_heading(typed, dataset.headings, dict.fromkeys(known))


def with_suffix(dataset: Dataset, typed: str) -> tuple[str, str]:
    """The two parts of COL[:MORE]. A heading may hold a colon itself."""
    if ":" not in typed or typed in column_names(dataset):
        return typed, ""
    column, _, more = typed.rpartition(":")
    return column, more.strip()


def cells_of(dataset: Dataset, column: str) -> pd.Series:
    """Floats if every cell is a number, else text. A gap is NaN in both."""
    if column in dataset.attributes:
        return pd.Series(dataset.attributes[column]).replace("", np.nan)
    place = dataset.feature_names.index(column)
    cells = pd.Series(dataset.features[:][:, place])
    return cells.map(dict(enumerate(dataset.categories[place]))) if place in dataset.categories else cells


def as_attributes(dataset: Dataset, columns: Iterable[str]) -> dict[str, np.ndarray]:
    cells = {name: cells_of(dataset, name) for name in columns}
    return {
        name: (each if each.dtype == float else each.fillna("")).to_numpy() for name, each in cells.items()
    }


def set_aside(dataset: Dataset, reasons: Mapping[str, str]) -> Dataset:
    """With these columns as attributes, and no longer predictors. `reasons` says why, for reports."""
    moved = [name for name in dataset.feature_names if name in reasons]
    if not moved:
        return dataset
    kept = [place for place, name in enumerate(dataset.feature_names) if name not in reasons]
    if not kept:
        raise InputError(f"Without {quoted(moved[0])}, {dataset.label} has no column left to learn from.")
    return replace(
        dataset,
        features=np.ascontiguousarray(dataset.features[:][:, kept]),
        feature_names=tuple(dataset.feature_names[place] for place in kept),
        categories={
            new: dataset.categories[old] for new, old in enumerate(kept) if old in dataset.categories
        },
        attributes={**dataset.attributes, **as_attributes(dataset, moved)},
        left_out={**dataset.left_out, **{name: reasons[name] for name in moved}},
    )
