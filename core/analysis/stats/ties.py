"""Is the lead real? Which methods cannot be told apart from the best, and what to expect of it."""

from dataclasses import dataclass

import numpy as np

from .held_out import HeldOut
from .intervals import Z
from .resampling import RESAMPLES, PatientBootstrap
from .widening import difference_widening, picking_widening


@dataclass(frozen=True, eq=False)
class Lead:
    best: int | None  # the first of the highest; None if no method has the metric
    tied: np.ndarray  # (methods,) cannot be told apart from the best: true of the best, never of a NaN
    expected: float  # what picking the best should score on new patients; NaN without a best


def lead(held_out: HeldOut, metric: str) -> Lead:
    bootstrap = PatientBootstrap(held_out, metric)
    tied = np.zeros(len(bootstrap.values), dtype=bool)
    defined = np.flatnonzero(~np.isnan(bootstrap.values))
    if not len(defined):
        return Lead(None, tied, np.nan)
    values, in_bag = bootstrap.values[defined], bootstrap.in_bag[defined]
    errors = bootstrap.difference_errors()[np.ix_(defined, defined)]
    best = values.argmax()
    widened = errors[best] * difference_widening(held_out, metric, defined[best])[defined]
    tied[defined] = values[best] - values <= _critical_value(in_bag, errors) * widened

    stretch = picking_widening(held_out)
    expected = _after_picking(values, stretch * in_bag, stretch * bootstrap.out_of_bag()[defined])
    lowest = -1 if metric == "mcc" else 0
    return Lead(int(defined[best]), tied, float(np.clip(expected, lowest, values[best])))


def _critical_value(shifts: np.ndarray, errors: np.ndarray) -> float:
    """The 95th percentile of the largest standardised difference.

    Over all pairs, not only those with the best, because the data chose which one is best.
    """
    shifts, scales = shifts.astype(np.float32), (1 / errors).astype(np.float32)
    largest = np.zeros(RESAMPLES, dtype=np.float32)
    for method in range(1, len(shifts)):  # one against those before it, to keep memory linear
        t = shifts[:method] - shifts[method]
        t *= scales[method, :method, None]
        np.maximum(largest, np.abs(t, out=t).max(axis=0), out=largest)
    return max(float(np.quantile(largest, 0.95)), Z)  # never laxer than the test of a single pair


def _after_picking(values: np.ndarray, in_bag: np.ndarray, out_of_bag: np.ndarray) -> float:
    """Pick the best in each resample and score it on the patients left out (Tsamardinos et al. 2018)."""
    picked = (values[:, None] + in_bag).argmax(axis=0)
    # Centring removes the resamples' own noise: a method that always wins keeps its value.
    scores = values[:, None] + out_of_bag - out_of_bag.mean(axis=1, keepdims=True)
    return float(scores[picked, np.arange(RESAMPLES)].mean())
