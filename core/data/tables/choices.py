"""What each column of a table is for: proposed from the table, and open to change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mammobench.core.data import limits
from mammobench.core.errors import InputError
from mammobench.core.words import quoted

from .ids import Id, id_kind
from .labels import chosen_labels, disease_among, find_outcome, outcome_labels
from .table import Column, Table, words_of

NO_GROUP = "none"
ASKED = "as asked"
_EARLY_DAY = 1000  # as Excel numbers days, or as 20240131
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ]+(\d\d?|[a-z]{3,9})[-/. ]+\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4})"
    r"([ T].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Choices:
    """Columns by name. Every column that is not named here is a feature."""

    target: str | None = None
    positive: tuple[str, ...] = ()  # empty while undecided
    group: str | None = None
    drop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Proposal:
    choices: Choices
    counts: dict[str, int]  # of the outcome's labels
    reasons: dict[str, str]  # why a column should be left out, whether or not it is


def propose(
    table: Table,
    *,
    target: str | None = None,
    positive: Sequence[str] = (),
    group: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Proposal:
    """Fills in what is not given. `drop` adds to the columns left out, so an id never slips in by it."""
    dropped, kept = ({table.column(name).name for name in names} for names in (drop, keep))
    if both := dropped & kept:
        raise InputError(f"{quoted(min(both))} is given to both `drop=` and `keep=`. Choose one.")
    ungrouped = group == NO_GROUP and NO_GROUP not in table.places
    group = table.column(group).name if group and not ungrouped else None
    taken = {*dropped, *kept, group or ""}
    # A column that is the outcome only by its place may be a receptor, whose "positive" is no disease.
    heading = table.column(target).name if target else find_outcome(table, taken, by_place=False)
    target = heading or find_outcome(table, taken)
    counts: dict[str, int] = {}
    if target:
        labels = outcome_labels(table.column(target))
        counts = labels.counts
        if positive:
            positive = chosen_labels(table.column(target), counts, positive)
        elif disease := disease_among(labels.names, heading):
            positive = [disease]
    whole, table = table, table.take(rows_with_outcome(table, target))
    ids = {name: kind for name, at in whole.places.items() if name != target and (kind := id_kind(whole, at))}
    patients = [name for name in ids if ids[name] >= Id.LIKELY and name not in dropped | kept]
    if patients and not group and not ungrouped:
        group = max(patients, key=lambda name: _as_patient(table.column(name), ids[name]))
    reasons = {
        column.name: reason
        for column in table.columns
        if column.name != target and (reason := _reason(column, ids.get(column.name)))
    }
    out = dropped | (reasons.keys() - kept - {group})
    choices = Choices(target, tuple(positive), group, tuple(name for name in table.places if name in out))
    return Proposal(choices, counts, reasons)


def revise(
    table: Table,
    earlier: Choices,
    *,
    target: str | None = None,
    positive: Sequence[str] = (),
    group: str | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
) -> Choices:
    """Like `propose`, but what is not given stays as it was chosen before."""
    target = table.column(target).name if target else earlier.target
    changed = propose(table, target=target, positive=positive, group=group, drop=drop, keep=keep).choices
    dropped, kept = ({table.column(name).name for name in names} for names in (drop, keep))
    group = changed.group if group else None if earlier.group in dropped | kept else earlier.group
    # A former outcome or patient column does not become a feature unasked.
    out = dropped | ({*earlier.drop, earlier.target, earlier.group} - kept - {target, group})
    return Choices(
        target,
        changed.positive if positive or target != earlier.target else earlier.positive,
        group,
        tuple(name for name in table.places if name in out),
    )


def rows_with_outcome(table: Table, target: str | None) -> np.ndarray:
    if target is None:
        return np.arange(len(table))
    return np.flatnonzero(outcome_labels(table.column(target)).codes >= 0)


def _as_patient(column: Column, kind: Id) -> tuple[bool, bool, Id, int]:
    """How good a patient column this is. One that never repeats would keep nothing apart."""
    counts = column.labels().counts
    return kind == Id.PATIENT, len(counts) < sum(counts.values()), kind, -len(counts)


def _reason(column: Column, kind: Id | None) -> str | None:
    if kind:
        return "a row number" if kind == Id.ROW else "an id"
    if column.is_numeric:
        if not len(column.present):
            return "empty"
        least, most = column.present.min(), column.present.max()
        if least >= _EARLY_DAY and "date" in words_of(column.name):
            return "dates"
        return "one value only" if least == most else None
    names = column.labels().names
    if sum(bool(_DATE.fullmatch(name)) for name in names[:100]) * 2 > len(names[:100]):
        return "dates"
    if len(names) > limits.CATEGORIES or len(names) > max(10, len(column.cells) // 2):
        return f"text with {len(names):,} different values"
    return "one value only" if len(names) < 2 else None
