"""95% intervals by patient: Wilson's, at the number of independent cases that the patients are worth."""

import numpy as np

from .held_out import HeldOut
from .metrics import mean_auc, ratio
from .patients import effective_number, effective_patients, tally_calls, tally_ranks
from .widening import interval_widening

Z = 1.959963984540054  # the normal distribution's 97.5th percentile

Interval = tuple[np.ndarray, np.ndarray]


def intervals(held_out: HeldOut) -> dict[str, Interval]:
    """(low, high), each (methods,), for accuracy, sensitivity, specificity and AUC; NaN where they are."""
    hits, tests = tally_calls(held_out)
    z = {metric: Z * factor for metric, factor in interval_widening(held_out).items()}
    return {
        "accuracy": _proportion(hits.sum(axis=1), tests.sum(axis=0), z["accuracy"]),
        "sensitivity": _proportion(hits[:, 1], tests[1], z["sensitivity"]),
        "specificity": _proportion(hits[:, 0], tests[0], z["specificity"]),
        "auc": _auc(held_out, z["auc"]),
    }


def _proportion(hits: np.ndarray, tests: np.ndarray, z: np.ndarray) -> Interval:
    estimate = ratio(hits.sum(axis=1), tests.sum())
    influence = ratio(hits - estimate[:, None] * tests, tests.sum())
    return _wilson(estimate, _worth(estimate, influence, effective_number(tests)), z)


def _auc(held_out: HeldOut, z: np.ndarray) -> Interval:
    """DeLong's variance, with each patient's terms added up before they are squared."""
    hits, tests = tally_ranks(held_out)
    estimate = mean_auc(held_out)
    influence = ratio(hits.sum(axis=1) - estimate[:, None] * tests.sum(axis=0), tests[1].sum())
    return _wilson(estimate, _worth(estimate, influence, effective_patients(tests)), z)


def _worth(estimate: np.ndarray, influence: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The number of independent cases that would give the variance seen between patients.

    One imagined patient who is all wrong joins both sides of the ratio. That changes nothing for
    independent cases, and makes a perfect score worth its patients where it would be 0 / 0.
    """
    return (estimate * (1 - estimate) + 1 / patients) / ((influence**2).sum(axis=1) + 1 / patients**2)


def _wilson(estimate: np.ndarray, size: np.ndarray, z: np.ndarray) -> Interval:
    pull = z**2 / size
    centre = (estimate + pull / 2) / (1 + pull)
    half = np.sqrt(pull * estimate * (1 - estimate) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, estimate), np.clip(centre + half, estimate, 1)  # against rounding
