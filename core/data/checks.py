"""Checks for what would make a comparison mislead. Each is one function that yields its concerns."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mammobench.core.words import plural, quoted, some

from .dataset import Dataset, Pixels

SEPARATION = 0.99  # as an AUC; WDBC's best measurement has 0.975
_FEWEST = 10  # in a class; with fewer, some column of a wide table separates them by chance
_MOST = 5000  # of a class are enough to tell
_CODES = 10
_TINY = 20  # patients in a class
_found: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()


@dataclass(frozen=True)
class Concern:
    check: str  # the name of the check's function
    summary: str  # what was found, in one sentence
    advice: str  # why it matters, and what to do
    cases: tuple[int, ...] = ()  # places in the dataset
    columns: tuple[str, ...] = ()


def run_checks(dataset: Dataset) -> list[Concern]:
    """The gravest first. An empty list means that nothing was found."""
    checks = (giveaway_column, tiny_class, conflicting_labels, duplicates, unknown_patients)
    return [concern for check in checks for concern in check(dataset)]


def giveaway_column(dataset: Dataset) -> Iterator[Concern]:
    """A column that gives the outcome away, by its values or by its gaps."""
    sides = [np.flatnonzero(dataset.truth == side) for side in (0, 1)]
    if isinstance(dataset.features, Pixels) or min(map(len, sides)) < _FEWEST:
        return
    healthy, diseased = (dataset.features[rows[:: -(-len(rows) // _MOST)]].T for rows in sides)
    by_gaps = (1 + abs(np.isnan(healthy).mean(axis=1) - np.isnan(diseased).mean(axis=1))) / 2
    names = tuple(
        name
        for place, name in enumerate(dataset.feature_names)
        if max(by_gaps[place], _separation(healthy[place], diseased[place], place in dataset.categories))
        >= SEPARATION
    )
    if names:
        yield Concern(
            "giveaway_column",
            f"The outcome can be read almost perfectly from {some(map(quoted, names))} alone.",
            "If that was recorded after the diagnosis or derived from it, leave it out.",
            columns=names,
        )


def _separation(healthy: np.ndarray, diseased: np.ndarray, is_category: bool) -> float:
    """The column's AUC. Categories and codes have no order, so they are ranked by their share of disease."""
    healthy, diseased = healthy[~np.isnan(healthy)], diseased[~np.isnan(diseased)]
    if min(len(healthy), len(diseased)) < _FEWEST:
        return 0.5
    values, codes = np.unique(np.concatenate([healthy, diseased]), return_inverse=True)
    without, with_ = (np.bincount(part, minlength=len(values)) for part in np.split(codes, [len(healthy)]))
    if (is_category or len(values) <= _CODES) and len(values) * 5 <= len(codes):
        order = np.argsort(with_ / (with_ + without))
        without, with_ = without[order], with_[order]
    auc = float(with_ @ (np.cumsum(without) - without / 2)) / (len(healthy) * len(diseased))
    return max(auc, 1 - auc)


def tiny_class(dataset: Dataset) -> Iterator[Concern]:
    """A class with too few patients to measure anything."""
    for side, label, metric in ((1, dataset.positive, "sensitivity"), (0, dataset.negative, "specificity")):
        cases = np.flatnonzero(dataset.truth == side)
        patients = len(np.unique(dataset.patients[cases]))
        if 0 < patients < _TINY:
            whose = f" of {plural(patients, 'patient')}" if patients < len(cases) else ""
            yield Concern(
                "tiny_class",
                f"The class {quoted(label)} has only {plural(len(cases), 'case')}{whose}.",
                f"One patient moves the {metric} by about {100 / patients:.0f} points, so trust the "
                "intervals and not the ranking.",
                tuple(cases.tolist()),
            )


def conflicting_labels(dataset: Dataset) -> Iterator[Concern]:
    """Identical cases with different labels."""
    twins = first_twins(dataset)
    differing = np.flatnonzero(dataset.truth != dataset.truth[twins])
    if len(differing):
        cases = np.flatnonzero(np.isin(twins, twins[differing]))
        yield Concern(
            "conflicting_labels",
            f"{len(cases):,} cases are identical to a case with the other label, "
            f"such as {_example(dataset, twins[differing[0]], differing[0])}.",
            "No method can get them all right. Check their labels; if those hold, the features fall short.",
            tuple(cases.tolist()),
        )


def duplicates(dataset: Dataset) -> Iterator[Concern]:
    """Rows or images that are there more than once."""
    _, firsts, kinds = np.unique(
        first_twins(dataset) * 2 + dataset.truth, return_index=True, return_inverse=True
    )
    originals = firsts[kinds]
    copies = np.flatnonzero(originals != np.arange(len(dataset)))
    if not len(copies):
        return
    if (dataset.patients[copies] == dataset.patients[originals[copies]]).all():
        advice = "Each stays with its patient in a split, but counts twice. Remove them if they are copies."
    else:
        advice = (
            "A copy can be tested on after its twin was trained on, which flatters a method. Remove copies."
        )
        if dataset.kind == "table":
            advice += " With a few coarse features, different patients can also match by chance."
    noun = "image" if dataset.kind == "images" else "row"
    yield Concern(
        "duplicates",
        f"Found {plural(len(copies), f'duplicate {noun}')}, "
        f"such as {_example(dataset, originals[copies[0]], copies[0])}.",
        advice,
        tuple(copies.tolist()),
    )


def unknown_patients(dataset: Dataset) -> Iterator[Concern]:
    """Images with no patient ids. Most women have two views of a finding, so these nearly always repeat."""
    if dataset.kind == "images" and dataset.groups is None:
        yield Concern(
            "unknown_patients",
            "The images have no patient ids.",
            "Two views of one woman can fall on both sides of a split, which flatters a method. "
            "Add a labels.csv with a patient column, or name the part of the path that holds the id with "
            "`group=`.",
        )


def first_twins(dataset: Dataset) -> np.ndarray:
    """For each case, the first case with the same features, which may be itself."""
    if dataset not in _found:
        if isinstance(dataset.features, Pixels):
            keys = (hashlib.sha256(image.data).digest() for image in dataset.features.stored())
        else:
            keys = (row.tobytes() for row in dataset.features)
        firsts: dict[bytes, int] = {}
        _found[dataset] = np.array([firsts.setdefault(key, case) for case, key in enumerate(keys)])
    return _found[dataset]


def _example(dataset: Dataset, one: int, other: int) -> str:
    pair = " and ".join(map(str, dataset.names_of(np.array([one, other]))))
    return pair if dataset.kind == "images" else f"cases {pair}, counting from 0"
