"""Results summed by patient, the independent unit behind every interval and test."""

from typing import NamedTuple

import numpy as np

from .held_out import HeldOut
from .metrics import ratio


class Tally(NamedTuple):
    """Class 0 is the cases without the disease, class 1 those with it. Untested patients are left out."""

    hits: np.ndarray  # (methods, 2 classes, patients)
    tests: np.ndarray  # (2 classes, patients)


def tally_calls(held_out: HeldOut) -> Tally:
    """Right calls, and all calls."""
    return _tally(held_out, held_out.predicted == held_out.truth, np.ones(len(held_out.truth)))


def tally_ranks(held_out: HeldOut) -> Tally:
    """Placements, weighted so that all hits over all tests is the mean AUC in either class."""
    weight = np.zeros(len(held_out.truth))
    for rows in held_out.split_rows:
        sick = held_out.truth[rows]
        if sick.any() and not sick.all():
            weight[rows] = np.where(sick, 1 / sick.sum(), 1 / (~sick).sum())
    return _tally(held_out, held_out.placements, weight)


def effective_number(tests: np.ndarray) -> np.ndarray:
    """How many equally weighted units the last axis is worth (Kish); NaN if none was tested."""
    return ratio(tests.sum(axis=-1) ** 2, (tests**2).sum(axis=-1))


def effective_patients(tests: np.ndarray) -> np.ndarray:
    """For a metric that weighs both classes alike: all patients if balanced, up to 4 x the rarer class."""
    return 4 / (1 / effective_number(tests)).sum()


def _tally(held_out: HeldOut, marks: np.ndarray, weight: np.ndarray) -> Tally:
    tested = np.bincount(held_out.patient) > 0
    n = int(tested.sum())
    cell = (tested.cumsum() - 1)[held_out.patient] + n * held_out.truth
    counted = weight > 0
    hits = np.empty((len(marks), 2 * n))
    for method, out in zip(marks, hits, strict=True):  # one at a time, to copy no (methods, rows) array
        out[:] = np.bincount(cell, np.where(counted, method, 0) * weight, 2 * n)
    return Tally(hits.reshape(len(marks), 2, n), np.bincount(cell, weight, 2 * n).reshape(2, n))
