"""A bootstrap over patients, of any metric, for all methods at once."""

import numpy as np

from mammobench.core.memory import remembered

from .held_out import HeldOut
from .metrics import Counts, rate, ratio, value
from .patients import Tally, effective_number, effective_patients, tally_calls, tally_ranks

RESAMPLES = 1000
MOST_UNITS = 2000  # beyond this, patients are resampled in random bundles: the same variance, sooner


class PatientBootstrap:
    """Every method meets the same resamples, and a patient's tests all go in or out together."""

    def __init__(self, held_out: HeldOut, metric: str) -> None:
        self.metric = metric
        self.values = value(held_out, metric)
        tally = tally_ranks(held_out) if metric == "auc" else tally_calls(held_out)
        self.patients = _patients_behind(tally, metric)
        self._tally = Tally(*(_bundle(part).astype(np.float32) for part in tally))
        self._draws = _draws(self._tally.tests.shape[1])
        self.in_bag = self._shifts(self._draws)

    def out_of_bag(self) -> np.ndarray:
        """As `in_bag`, on the patients that each resample left out."""
        return self._shifts((self._draws == 0).astype(np.float32))

    def difference_errors(self) -> np.ndarray:
        """(methods, methods): the standard error of each difference; above 0, or NaN with the metric."""
        centred = self.in_bag - self.in_bag.mean(axis=1, keepdims=True)
        covariance = centred @ centred.T / (RESAMPLES - 1)
        variance = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
        # A bootstrap of a handful of patients can show no spread at all. So, as in McNemar's test,
        # measure the spread about "no difference", and add one imagined patient who divides the pair.
        patients = np.minimum.outer(self.patients, self.patients)
        gap = np.subtract.outer(self.values, self.values)
        return np.sqrt(variance + (gap**2 + 1 / patients) / patients)

    def _shifts(self, weights: np.ndarray) -> np.ndarray:
        """(methods, resamples): how far the metric moves under each weighting; 0 where it is undefined."""
        hits, tests = self._tally
        sums = hits.reshape(2 * len(hits), len(weights)) @ weights
        tn, tp = sums[0::2], sums[1::2]
        well, sick = tests @ weights
        if self.metric == "auc":
            # To first order an AUC moves as its two classes' mean placements do, which saves every sort.
            shifts = ratio(tp, sick) + ratio(tn, well) - 2 * self.values[:, None]
        else:
            fp, fn = np.maximum(well - tn, 0), np.maximum(sick - tp, 0)  # float32 rounds huge counts
            shifts = rate(Counts(tp, fp, tn, fn), self.metric) - self.values[:, None]
        return np.where(np.isnan(shifts), 0, shifts)


def _patients_behind(tally: Tally, metric: str) -> np.ndarray:
    """(methods,): about how many patients the metric rests on, so that one moves it by 1 / this."""
    hits, (well, sick) = tally
    match metric:
        case "accuracy":
            patients = effective_number(well + sick)
        case "sensitivity":
            patients = effective_number(sick)
        case "specificity":
            patients = effective_number(well)
        case "ppv":
            patients = effective_number(hits[:, 1] + well - hits[:, 0])
        case "npv":
            patients = effective_number(hits[:, 0] + sick - hits[:, 1])
        case _:
            # fmin skips the NaN that one class alone gives, for which F1 is still defined.
            patients = np.fmin(effective_patients(tally.tests), effective_number(well + sick))
    return np.broadcast_to(patients, len(hits))


def _bundle(by_patient: np.ndarray) -> np.ndarray:
    n = by_patient.shape[-1]
    if n <= MOST_UNITS:
        return by_patient
    dealt = by_patient.take(np.random.default_rng(0).permutation(n), axis=-1)
    return np.add.reduceat(dealt, np.arange(MOST_UNITS) * n // MOST_UNITS, axis=-1)


@remembered
def _draws(n: int) -> np.ndarray:
    """(n, resamples): how often each resample draws each of n units."""
    drawn = np.random.default_rng(0).integers(max(n, 1), size=(RESAMPLES, n))
    drawn += n * np.arange(RESAMPLES)[:, None]
    times = np.bincount(drawn.ravel(), minlength=n * RESAMPLES).reshape(RESAMPLES, n).T.astype(np.float32)
    times.flags.writeable = False
    return times
