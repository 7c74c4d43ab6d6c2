"""Splits that a column gives: a training and a test part, or each value left out in turn."""

import re
from typing import NamedTuple

import numpy as np

from mammobench.core.data.columns import cells_of
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.tables.table import key_of
from mammobench.core.errors import InputError
from mammobench.core.words import quoted, some, spell

from .splits import ByColumn, Protocol, Split, leave_out

MOST_VALUES = 100
_TRAIN, _VALIDATION, _TEST = _ROLES = (
    "train|training|dev|development|derivation|discovery",
    "val|valid|validation",
    "test|testing|holdout|hold-out|hold out|held-out|held out",
)


class Parts(NamedTuple):
    part: np.ndarray  # each case's place in `names`, or -1 where the column has a gap
    names: list[str]
    tested: list[int]  # the parts that are tested, each by models trained on all the others
    has_validation: bool = False  # whether cases marked for validation are among the training cases


def parts_of(dataset: Dataset, column: str) -> Parts:
    cells = cells_of(dataset, column)
    part, values = cells.factorize(sort=True)
    names = [spell(value) for value in values.tolist()]
    if not 2 <= len(names) <= MOST_VALUES:
        raise InputError(
            f"`split_by=` needs a column with 2 to {MOST_VALUES} values, such as train and test or the "
            f"sites, and {quoted(column)} has {len(names):,}."
        )
    roles = [_role(name) for name in names]
    if _TRAIN not in roles or not {_VALIDATION, _TEST} & {*roles}:
        return Parts(part, names, list(range(len(names))))
    if others := [quoted(name) for name, role in zip(names, roles, strict=True) if not role]:
        raise InputError(
            f"{quoted(column)} names a training and a test part, but also holds {some(others)}. "
            "Change those to train or test, or empty them to leave their cases out."
        )
    # Beside a test part, validation cases are for training: whatever is chosen here is chosen on inner folds.
    is_tested = np.array([role == (_TEST if _TEST in roles else _VALIDATION) for role in roles])
    return Parts(
        np.where(part < 0, -1, is_tested[part]), ["train", "test"], [1], {_VALIDATION, _TEST} <= {*roles}
    )


def _role(name: str) -> str | None:
    return next(
        (role for role in _ROLES if re.fullmatch(f"({role})([ _-]?(set|data|cohort))?", key_of(name))), None
    )


def given_splits(
    dataset: Dataset, column: str, usable: np.ndarray, keep_apart: bool
) -> tuple[Protocol, tuple[Split, ...]]:
    """As with a second file, a test case whose patient is in training is not judged, unless asked for."""
    parts = parts_of(dataset, column)
    part, patients, truth = parts.part[usable], dataset.patients[usable], dataset.truth[usable]
    apart, whole = (leave_out(part, patients, parts.tested, each) for each in (True, False))
    if not (splits := apart if keep_apart else whole):
        raise InputError(
            f"Split by {quoted(column)}, no case is left to test"
            + ": every patient is on both sides. Choose another column, or test them with `groups=False`"
            * bool(whole)
            + "."
        )
    for train, test in splits:
        if len(np.unique(truth[train])) < 2:
            raise InputError(
                f"Without the cases whose {quoted(column)} is {quoted(parts.names[part[test[0]]])}, "
                "there are not both classes to train on. Choose another column for `split_by=`."
            )
    by = ByColumn(
        column,
        seen=sum(len(test) for _, test in whole) - sum(len(test) for _, test in apart),
        unplaced=int((part < 0).sum()),
        has_validation=parts.has_validation,
    )
    protocol = (
        Protocol("external", by=by) if len(parts.tested) == 1 else Protocol("kfold", len(splits), by=by)
    )
    return protocol, tuple(Split(usable[train], usable[test]) for train, test in splits)
