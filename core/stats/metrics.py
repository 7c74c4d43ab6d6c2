"""Every metric, by name, for all methods at once. To add one, add its entry."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from mammobench.core.errors import unknown_name
from mammobench.core.words import listed

from .calibration import CALIBRATION, Measure, calibration
from .held_out import HeldOut, Tally, effective_number, ratio
from .intervals import Interval
from .metric_kinds import (
    Counts,
    FromCounts,
    FromPlacements,
    FromPrecisions,
    FromProbabilities,
    Metric,
    counts,
)

RARE = 0.25  # with a smaller class, ignoring it altogether gives a fine accuracy
_TRADE_OFF = "A method can buy one of sensitivity and specificity with the other, so read both."
NO_PROBABILITIES = "its scores are not probabilities"
NO_CUT = "it has no cut, so it only ranks the cases"


def _everyone(tally: Tally) -> np.ndarray:
    return effective_number(tally.tests.sum(axis=0))


def _flagged(tally: Tally) -> np.ndarray:
    return effective_number(tally.hits[:, 1] + tally.tests[0] - tally.hits[:, 0])


def _cleared(tally: Tally) -> np.ndarray:
    return effective_number(tally.hits[:, 0] + tally.tests[1] - tally.hits[:, 1])


def _rarer_class(tally: Tally) -> np.ndarray:
    return effective_number(tally.tests).min()


def _found_missed_or_flagged(tally: Tally) -> np.ndarray:
    return effective_number(tally.tests.sum(axis=0) - tally.hits[:, 0])


METRICS: dict[str, Metric] = {
    "accuracy": FromCounts(
        label="Accuracy",
        scorer="accuracy",
        help="The share of all cases that were called rightly.",
        undefined="no case was tested",
        function=lambda tp, fp, tn, fn: ratio(tp + tn, tp + fp + tn + fn),
        share=True,
        patients=_everyone,
        widening=(1.2, 1.1),
    ),
    "sensitivity": FromCounts(
        label="Sensitivity",
        help="The share of cases with the disease that were found.",
        undefined="no case with the disease was tested",
        caveat=_TRADE_OFF,
        one_sided=True,
        against_baseline="balanced_accuracy",
        function=lambda tp, fp, tn, fn: ratio(tp, tp + fn),
        share=True,
        patients=lambda tally: effective_number(tally.tests[1]),
        exact_for_baseline=True,
    ),
    "specificity": FromCounts(
        label="Specificity",
        help="The share of cases without the disease that were cleared.",
        undefined="no case without the disease was tested",
        caveat=_TRADE_OFF,
        one_sided=True,
        against_baseline="balanced_accuracy",
        function=lambda tp, fp, tn, fn: ratio(tn, tn + fp),
        share=True,
        patients=lambda tally: effective_number(tally.tests[0]),
        exact_for_baseline=True,
    ),
    "auc": FromPlacements(
        label="AUC",
        scorer="roc_auc",
        help="The chance that a case with the disease scores higher than one without; 0.5 is guessing.",
        undefined="no test set held both classes",
        widening=(1.3, 1.15),
        difference_widening=(1.45, 1.25),
        exact_for_baseline=True,
    ),
    "balanced_accuracy": FromCounts(
        label="Balanced accuracy",
        scorer="balanced_accuracy",
        help="The mean of sensitivity and specificity; always giving the same answer scores 0.5.",
        undefined="only one class was tested",
        function=lambda tp, fp, tn, fn: (ratio(tp, tp + fn) + ratio(tn, tn + fp)) / 2,
        share=True,
        patients=lambda tally: 1.5 * _rarer_class(tally),
        widening=(1.25, 1.15),
        difference_widening=(1.45, 1.25),
        exact_for_baseline=True,
    ),
    "ppv": FromCounts(
        label="PPV",
        help="The share of cases called positive that have the disease.",
        undefined="no case was called positive",
        function=lambda tp, fp, tn, fn: ratio(tp, tp + fp),
        one_sided=True,
        against_baseline="balanced_accuracy",
        share=True,
        patients=_flagged,
        widening=(1.2, 1.1),
    ),
    "npv": FromCounts(
        label="NPV",
        help="The share of cases called negative that are free of the disease.",
        undefined="no case was called negative",
        function=lambda tp, fp, tn, fn: ratio(tn, tn + fn),
        one_sided=True,
        against_baseline="balanced_accuracy",
        share=True,
        patients=_cleared,
        widening=(1.2, 1.1),
    ),
    "f1": FromCounts(
        label="F1",
        scorer="f1",
        help="The harmonic mean of sensitivity and PPV, which is high only when both are.",
        undefined="no case had the disease or was called positive",
        function=lambda tp, fp, tn, fn: ratio(2 * tp, 2 * tp + fp + fn),
        patients=lambda tally: _found_missed_or_flagged(tally) / 2,
        widening=(1.3, 1.2),
        against_baseline="balanced_accuracy",
    ),
    "mcc": FromCounts(
        label="MCC",
        scorer="matthews_corrcoef",
        help="The correlation between the calls and the truth: 1 is perfect and 0 is guessing.",
        undefined="every case got the same call, or only one class was tested",
        function=lambda tp, fp, tn, fn: ratio(
            tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        ),
        bounds=(-1, 1),
        patients=lambda tally: np.sqrt(_rarer_class(tally) * np.minimum(_flagged(tally), _cleared(tally))),
        widening=(1.25, 1.2),
        against_baseline="balanced_accuracy",
    ),
    "ap": FromPrecisions(
        label="Average precision",
        scorer="average_precision",
        help="The area under the precision-recall curve; guessing scores the share with the disease.",
        undefined="no test set held both classes",
        patients=lambda tally: effective_number(tally.tests[1]),
    ),
    "brier": FromProbabilities(
        label="Brier score",
        scorer="neg_brier_score",
        help="The mean squared error of the stated probabilities; lower is better.",
        undefined=NO_PROBABILITIES,
        function=lambda truth, stated: (stated - truth) ** 2,
        sign=-1,
        patients=_everyone,
        widening=(1.25, 1.15),
        eponym=True,
    ),
}
HEADLINE_METRICS = ("accuracy", "sensitivity", "specificity", "auc")  # these are in every table
MEASURES: dict[str, Metric | Measure] = {**METRICS, **CALIBRATION}


def interval_columns(names: Collection[str]) -> list[str]:
    return [f"{name}_{end}" for name in names for end in ("low", "high")]


def check_metric(name: str) -> None:
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)


def has_rare_class(truth: np.ndarray) -> bool:
    """Among the cases whose outcome is known."""
    sizes = np.count_nonzero(truth == 0), np.count_nonzero(truth == 1)
    return bool(0 < min(sizes) < RARE * sum(sizes))


def ranking_metric(asked: str | None, truth: np.ndarray, has_reference: bool = False) -> str:
    """The one asked for, or else accuracy, or the AUC where accuracy would mislead.

    It would against a reference, whose cut is seldom set for accuracy.
    """
    name = asked or ("auc" if has_reference or has_rare_class(truth) else "accuracy")
    check_metric(name)
    return name


def shown_with(name: str) -> list[str]:
    """The metrics of a table that is ranked by this one."""
    return list(dict.fromkeys([*HEADLINE_METRICS, name]))


def rate(counts: Counts, name: str) -> np.ndarray:
    """A metric that comes from counts, in their shape."""
    metric = METRICS[name]
    assert isinstance(metric, FromCounts)
    return metric.rate(counts)


def value(held_out: HeldOut, name: str) -> np.ndarray:
    return METRICS[name].value(held_out)


def intervals(held_out: HeldOut, names: Collection[str] = METRICS) -> dict[str, Interval]:
    """(low, high), each (methods,)."""
    return {name: METRICS[name].interval(held_out) for name in names}


def measured(held_out: HeldOut, names: Collection[str] = METRICS) -> dict[str, np.ndarray]:
    """(methods,): the counts, these measures and the ends of their intervals, by their columns' names."""
    ranking = [name for name in names if name in METRICS]
    columns = counts(held_out)._asdict() | {name: value(held_out, name) for name in ranking}
    ends = (end for interval in intervals(held_out, ranking).values() for end in interval)
    columns |= zip(interval_columns(ranking), ends, strict=True)
    return columns | (calibration(held_out) if CALIBRATION.keys() & names else {})


def why_empty(held_out: HeldOut, columns: Mapping[str, Any], method: int) -> list[str]:
    """A sentence for each reason why this method lacks something that was `measured`."""
    lacking: dict[str, list[str]] = {}
    no_cut = not np.broadcast_to(held_out.decides, len(held_out.scores))[method]
    for name, measure in MEASURES.items():
        if name in columns and np.isnan(columns[name][method]):
            for_margins = name in CALIBRATION and not held_out.gives_probabilities[method]
            why = NO_PROBABILITIES if for_margins else measure.undefined
            labels = lacking.setdefault(NO_CUT if no_cut and isinstance(measure, FromCounts) else why, [])
            labels.append(measure.in_sentence if labels else measure.label)
    return [
        f"{listed(labels)} {'are' if labels[1:] else 'is'} empty: {why}." for why, labels in lacking.items()
    ]
