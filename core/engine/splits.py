"""How cases are divided into training and test parts. Every method gets the same splits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from mammobench.core.data.dataset import Cohort, digest_arrays
from mammobench.core.errors import InputError

Scheme = Literal["kfold", "holdout", "bootstrap", "external"]
Parts = Iterator[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Protocol:
    scheme: Scheme
    folds: int | None = None
    test_size: float | None = None
    repeats: int = 1
    train_fraction: float = 1.0

    @property
    def n_splits(self) -> int:
        return (self.folds or 1) * self.repeats

    @property
    def is_given(self) -> bool:
        """Whether the data says which cases are tested, so that the very models in use are judged."""
        return self.scheme == "external"

    @property
    def tests_every_case(self) -> bool:
        """Of those that can be tested, once a repeat. Only then are its counts the dataset's."""
        return self.scheme == "kfold" or self.is_given

    @property
    def label(self) -> str:
        if self.is_given:
            return "external"
        if self.scheme == "holdout":
            text = f"hold-out {100 * (self.test_size or 0):g}%"
        else:
            text = f"{self.folds}-fold" if self.scheme == "kfold" else "bootstrap"
        if self.repeats > 1:
            text += f" x {self.repeats}"
        if self.train_fraction < 1:
            text += f", {100 * self.train_fraction:g}% of training"
        return text


@dataclass(frozen=True, eq=False)
class Split:
    train: np.ndarray
    test: np.ndarray

    @cached_property
    def digest(self) -> str:
        return digest_arrays(self.train, self.test)


def make_splits(
    protocol: Protocol, truth: np.ndarray, patients: np.ndarray, usable: np.ndarray, seed: int
) -> tuple[Split, ...]:
    """Splits of the `usable` cases that keep each patient on one side."""
    truth = truth[usable]
    patients = np.unique(patients[usable], return_inverse=True)[1]
    if patients.max() + 1 == len(usable):
        patients = np.arange(len(usable))  # ids that never repeat must not reorder the cases
    _check_enough_patients(protocol, truth, patients)
    draw = {"kfold": _kfold, "holdout": _holdout, "bootstrap": _bootstrap}[protocol.scheme]
    splits = []
    for number, (train, test) in enumerate(draw(protocol, truth, patients, np.random.RandomState(seed))):
        if protocol.train_fraction < 1:
            random = np.random.default_rng([seed, number])
            train = train[_share_of_patients(protocol.train_fraction, truth[train], patients[train], random)]
        if len(test) == 0 or len(np.unique(truth[train])) < 2:
            raise InputError(
                f"With {protocol.label}, a split has no test case, or only one class to train on. "
                "Use fewer folds, another test size or more patients."
            )
        splits.append(Split(usable[train], usable[test]))
    return tuple(splits)


def external_split(cohort: Cohort, usable: np.ndarray, keep_apart: bool) -> Split:
    """Trains on the whole first file. Patients whom it holds too are not judged, unless that is asked for."""
    second, truth = cohort.second, cohort.truth
    assert second
    train, test = usable[usable < second.start], usable[usable >= second.start]
    if len(test) == 0 or len(np.unique(truth[train])) < 2:
        raise InputError(
            "Without the cases that have gaps, there is no case to test, or only one class to train on. "
            "Impute them instead."
        )
    if keep_apart and cohort.has_outcomes and len(test := np.setdiff1d(test, second.seen)) == 0:
        raise InputError(
            f"Every case of {second.label} is of a patient found in both files ({second.shared_patients:,} "
            f"shared ids, {second.identical_cases:,} identical cases), so nothing new is left to test. "
            "Give a file of new patients. If the matches are by chance, test them with `groups=False`."
        )
    return Split(train, test)


def _check_enough_patients(protocol: Protocol, truth: np.ndarray, patients: np.ndarray) -> None:
    unit = "patient" if patients.max() + 1 < len(truth) else "case"
    needed = protocol.folds or 2
    count, side = min((len(np.unique(patients[truth == label])), side) for label, side in _SIDES)
    if count < needed:
        fix = f"Use at most {count} folds." if count >= 2 else "Add more cases."
        raise InputError(
            f"{protocol.label.capitalize()} needs at least {needed} {unit}s {side} the disease, "
            f"but the data has {count}. {fix}"
        )


_SIDES = ((1, "with"), (0, "without"))


def _has_disease(truth: np.ndarray, patients: np.ndarray) -> np.ndarray:
    return np.bincount(patients, weights=truth) > 0


def _kfold(
    protocol: Protocol, truth: np.ndarray, patients: np.ndarray, random: np.random.RandomState
) -> Parts:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    for _ in range(protocol.repeats):
        if patients.max() + 1 < len(truth):
            folds = StratifiedGroupKFold(protocol.folds, shuffle=True, random_state=random)
            yield from folds.split(truth, truth, patients)
        else:
            yield from StratifiedKFold(protocol.folds, shuffle=True, random_state=random).split(truth, truth)


def _holdout(
    protocol: Protocol, truth: np.ndarray, patients: np.ndarray, random: np.random.RandomState
) -> Parts:
    from sklearn.model_selection import StratifiedShuffleSplit

    strata = _has_disease(truth, patients)
    tested = np.ceil(protocol.test_size * len(strata))  # type: ignore[operator]
    if min(tested, len(strata) - tested) < 2:
        raise InputError(
            f"A test size of {protocol.test_size:g} leaves fewer than two of the {len(strata)} patients "
            "on one side. Choose a size nearer 0.5."
        )
    if np.bincount(strata, minlength=2).min() < 2:
        strata[:] = False  # nearly every patient has both classes, so there is nothing to stratify by
    draws = StratifiedShuffleSplit(protocol.repeats, test_size=protocol.test_size, random_state=random)
    for train, test in draws.split(strata, strata):
        yield _cases_of(train, patients), _cases_of(test, patients)


def _cases_of(chosen: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The chosen patients' cases, in the order drawn, as `train_test_split` would give them."""
    place = np.full(patients.max() + 1, -1)
    place[chosen] = np.arange(len(chosen))
    cases = np.flatnonzero(place[patients] >= 0)
    return cases[np.argsort(place[patients[cases]], kind="stable")]


def _bootstrap(
    protocol: Protocol, truth: np.ndarray, patients: np.ndarray, random: np.random.RandomState
) -> Parts:
    strata = _has_disease(truth, patients)
    pools = [np.flatnonzero(strata), np.flatnonzero(~strata)]
    for _ in range(protocol.repeats):
        drawn = np.concatenate([random.choice(pool, len(pool)) for pool in pools])
        times = np.bincount(drawn, minlength=len(strata))[patients]
        yield np.repeat(np.arange(len(truth)), times), np.flatnonzero(times == 0)


def _share_of_patients(
    share: float, truth: np.ndarray, patients: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A mask of the cases kept. A larger share holds every smaller one, so learning curves are smooth."""
    order = random.permutation(np.unique(patients))
    diseased = _has_disease(truth, patients)[order]
    kept = [pool[: max(1, round(share * len(pool)))] for pool in (order[diseased], order[~diseased])]
    return np.isin(patients, np.concatenate(kept))
