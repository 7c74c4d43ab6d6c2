"""The nine metrics, for all methods at once. An undefined value is NaN, never 0."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .held_out import HeldOut


@dataclass(frozen=True)
class Metric:
    label: str
    help: str
    undefined: str  # why it may be empty
    share: bool = True  # is shown in per cent


METRICS = {
    "accuracy": Metric("Accuracy", "The share of all cases that were called rightly.", "no case was tested"),
    "sensitivity": Metric(
        "Sensitivity",
        "The share of cases with the disease that were found.",
        "no case with the disease was tested",
    ),
    "specificity": Metric(
        "Specificity",
        "The share of cases without the disease that were cleared.",
        "no case without the disease was tested",
    ),
    "auc": Metric(
        "AUC",
        "The chance that a case with the disease scores higher than one without; 0.5 is guessing.",
        "no test set held both classes",
        share=False,
    ),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "The mean of sensitivity and specificity; always giving the same answer scores 0.5.",
        "only one class was tested",
    ),
    "ppv": Metric(
        "PPV", "The share of cases called positive that have the disease.", "no case was called positive"
    ),
    "npv": Metric(
        "NPV",
        "The share of cases called negative that are free of the disease.",
        "no case was called negative",
    ),
    "f1": Metric(
        "F1",
        "The harmonic mean of sensitivity and PPV, which is high only when both are.",
        "no case had the disease or was called positive",
        share=False,
    ),
    "mcc": Metric(
        "MCC",
        "The correlation between the calls and the truth: 1 is perfect and 0 is guessing.",
        "every case got the same call, or only one class was tested",
        share=False,
    ),
}


class Counts(NamedTuple):
    tp: np.ndarray
    fp: np.ndarray
    tn: np.ndarray
    fn: np.ndarray


def counts(held_out: HeldOut) -> Counts:
    """(methods,): the confusion matrix of all splits together, per repeat."""
    return Counts(*(count / max(held_out.repeats, 1) for count in _count(held_out.predicted, held_out.truth)))


def split_counts(held_out: HeldOut) -> Counts:
    """(methods, splits): each split's confusion matrix."""
    result = np.empty((4, len(held_out.predicted), held_out.n_splits), dtype=int)
    for split, rows in enumerate(held_out.split_rows):
        result[:, :, split] = _count(held_out.predicted[:, rows], held_out.truth[rows])
    return Counts(*result)


def rates(counts: Counts) -> dict[str, np.ndarray]:
    """Every metric but the AUC, in the shape of the counts."""
    return {name: rate(counts, name) for name in METRICS if name != "auc"}


def rate(counts: Counts, metric: str) -> np.ndarray:
    """One metric other than the AUC, in the shape of the counts."""
    # Floats, because the product under MCC's root overflows int64 at about 110,000 cases.
    tp, fp, tn, fn = (np.asarray(count, dtype=float) for count in counts)
    match metric:
        case "accuracy":
            return ratio(tp + tn, tp + fp + tn + fn)
        case "sensitivity":
            return ratio(tp, tp + fn)
        case "specificity":
            return ratio(tn, tn + fp)
        case "balanced_accuracy":
            return (ratio(tp, tp + fn) + ratio(tn, tn + fp)) / 2
        case "ppv":
            return ratio(tp, tp + fp)
        case "npv":
            return ratio(tn, tn + fn)
        case "f1":
            return ratio(2 * tp, 2 * tp + fp + fn)
        case "mcc":
            return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))
    raise ValueError(f"{metric!r} is not a metric that comes from counts")


def split_aucs(held_out: HeldOut) -> np.ndarray:
    """(methods, splits): NaN where a split lacks a class. Tied scores count half."""
    result = np.empty((len(held_out.scores), held_out.n_splits))
    for split, rows in enumerate(held_out.split_rows):
        sick = held_out.truth[rows]
        # compress keeps rows contiguous, so each is summed in the same order however many there are.
        result[:, split] = ratio(held_out.placements[:, rows].compress(sick, axis=1).sum(axis=1), sick.sum())
    return result


def mean_auc(held_out: HeldOut) -> np.ndarray:
    """(methods,): the mean over the splits that hold both classes."""
    aucs = split_aucs(held_out)
    return ratio(np.nansum(aucs, axis=1), np.isfinite(aucs).sum(axis=1))


def value(held_out: HeldOut, metric: str) -> np.ndarray:
    """(methods,): one metric."""
    if metric == "auc":
        return mean_auc(held_out)
    # Whole counts, so that rounding never separates two equal methods.
    return rate(_count(held_out.predicted, held_out.truth), metric)


def values(held_out: HeldOut) -> dict[str, np.ndarray]:
    """(methods,): every metric, in the order of METRICS."""
    return {name: value(held_out, name) for name in METRICS}


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """top / bottom, and NaN where bottom is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)


def _count(predicted: np.ndarray, truth: np.ndarray) -> Counts:
    tp = np.count_nonzero(predicted & truth, axis=1)
    fp = np.count_nonzero(predicted, axis=1) - tp
    positives = np.count_nonzero(truth)
    return Counts(tp, fp, len(truth) - positives - fp, positives - tp)
