"""Two methods on the same patients: the difference, one paired test, and where they disagree."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from .held_out import HeldOut
from .intervals import Z
from .resampling import PatientBootstrap
from .widening import difference_widening

TESTS = {
    "kfold": "paired z-test by patient, corrected for cross-validation",
    "holdout": "paired z-test by patient, corrected for hold-out splits",
    "bootstrap": "paired z-test by patient, corrected for bootstrap splits",
    "external": "paired z-test by patient",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class HeadToHead:
    """The four numbers are NaN if either method lacks the metric.

    A case that was tested several times is listed when one method is right on most of its tests
    and the other is not.
    """

    difference: float  # first minus second
    low: float
    high: float
    p_value: float  # two-sided; below 0.05 exactly when the interval leaves out 0
    test: str
    only_first_right: np.ndarray  # places in the dataset, ascending
    only_second_right: np.ndarray


def head_to_head(held_out: HeldOut, metric: str) -> HeadToHead:
    if len(held_out.scores) != 2:
        raise ValueError(f"A head-to-head takes two methods, not {len(held_out.scores)}.")
    bootstrap = PatientBootstrap(held_out, metric)
    difference = float(bootstrap.values[0] - bootstrap.values[1])
    error = float(bootstrap.difference_errors()[0, 1] * difference_widening(held_out, metric, 0)[1])
    widest = 2 if metric == "mcc" else 1
    low, high = np.clip([difference - Z * error, difference + Z * error], -widest, widest).tolist()
    first_wrong, second_wrong = held_out.wrong_cases()
    return HeadToHead(
        difference=difference,
        low=low,
        high=high,
        p_value=2 * NormalDist().cdf(-abs(difference) / error),
        test=TESTS[held_out.scheme],
        only_first_right=np.flatnonzero(second_wrong & ~first_wrong),
        only_second_right=np.flatnonzero(first_wrong & ~second_wrong),
    )
