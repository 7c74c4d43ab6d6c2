"""Every metric, by name, for all methods at once. To add one, add its entry."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mammobench.core.errors import unknown_name

from .held_out import HeldOut, effective_number, ratio
from .intervals import Interval, Z, auc_interval, interval_widening, share_interval
from .metric_kinds import Counts, FromCounts, FromPlacements, Metric, counts

RARE = 0.25  # with a smaller class, ignoring it altogether gives a fine accuracy
_TRADE_OFF = "A method can buy one of sensitivity and specificity with the other, so read both."

METRICS: dict[str, Metric] = {
    "accuracy": FromCounts(
        label="Accuracy",
        help="The share of all cases that were called rightly.",
        undefined="no case was tested",
        function=lambda tp, fp, tn, fn: ratio(tp + tn, tp + fp + tn + fn),
        share=True,
        patients=lambda tally: effective_number(tally.tests.sum(axis=0)),
        interval=partial(share_interval, slice(0, 2)),
        widening=(1.2, 1.1),
    ),
    "sensitivity": FromCounts(
        label="Sensitivity",
        help="The share of cases with the disease that were found.",
        undefined="no case with the disease was tested",
        caveat=_TRADE_OFF,
        one_sided=True,
        function=lambda tp, fp, tn, fn: ratio(tp, tp + fn),
        share=True,
        patients=lambda tally: effective_number(tally.tests[1]),
        interval=partial(share_interval, slice(1, 2)),
        exact_for_baseline=True,
    ),
    "specificity": FromCounts(
        label="Specificity",
        help="The share of cases without the disease that were cleared.",
        undefined="no case without the disease was tested",
        caveat=_TRADE_OFF,
        one_sided=True,
        function=lambda tp, fp, tn, fn: ratio(tn, tn + fp),
        share=True,
        patients=lambda tally: effective_number(tally.tests[0]),
        interval=partial(share_interval, slice(0, 1)),
        exact_for_baseline=True,
    ),
    "auc": FromPlacements(
        label="AUC",
        help="The chance that a case with the disease scores higher than one without; 0.5 is guessing.",
        undefined="no test set held both classes",
        interval=auc_interval,
        widening=(1.3, 1.15),
        exact_for_baseline=True,
    ),
    "balanced_accuracy": FromCounts(
        label="Balanced accuracy",
        help="The mean of sensitivity and specificity; always giving the same answer scores 0.5.",
        undefined="only one class was tested",
        function=lambda tp, fp, tn, fn: (ratio(tp, tp + fn) + ratio(tn, tn + fp)) / 2,
        share=True,
    ),
    "ppv": FromCounts(
        label="PPV",
        help="The share of cases called positive that have the disease.",
        undefined="no case was called positive",
        function=lambda tp, fp, tn, fn: ratio(tp, tp + fp),
        one_sided=True,
        share=True,
        patients=lambda tally: effective_number(tally.hits[:, 1] + tally.tests[0] - tally.hits[:, 0]),
    ),
    "npv": FromCounts(
        label="NPV",
        help="The share of cases called negative that are free of the disease.",
        undefined="no case was called negative",
        function=lambda tp, fp, tn, fn: ratio(tn, tn + fn),
        one_sided=True,
        share=True,
        patients=lambda tally: effective_number(tally.hits[:, 0] + tally.tests[1] - tally.hits[:, 1]),
    ),
    "f1": FromCounts(
        label="F1",
        help="The harmonic mean of sensitivity and PPV, which is high only when both are.",
        undefined="no case had the disease or was called positive",
        function=lambda tp, fp, tn, fn: ratio(2 * tp, 2 * tp + fp + fn),
    ),
    "mcc": FromCounts(
        label="MCC",
        help="The correlation between the calls and the truth: 1 is perfect and 0 is guessing.",
        undefined="every case got the same call, or only one class was tested",
        function=lambda tp, fp, tn, fn: ratio(
            tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
        ),
        bounds=(-1, 1),
    ),
}
# Those with an interval are in every table, and a view that draws intervals draws one of them.
HEADLINE_METRICS = tuple(name for name, metric in METRICS.items() if metric.interval)
INTERVAL_COLUMNS = tuple(f"{name}_{end}" for name in HEADLINE_METRICS for end in ("low", "high"))


def check_metric(name: str) -> None:
    if name not in METRICS:
        raise unknown_name("metric", name, METRICS)


def has_rare_class(truth: np.ndarray) -> bool:
    """Among the cases whose outcome is known."""
    sizes = np.count_nonzero(truth == 0), np.count_nonzero(truth == 1)
    return 0 < min(sizes) < RARE * sum(sizes)


def ranking_metric(asked: str | None, truth: np.ndarray) -> str:
    """The one asked for, or else accuracy, or the AUC where accuracy would mislead."""
    name = asked or ("auc" if has_rare_class(truth) else "accuracy")
    check_metric(name)
    return name


def shown_with(name: str) -> list[str]:
    """The metrics of a table that is ranked by this one."""
    return list(dict.fromkeys([*HEADLINE_METRICS, name]))


def drawn_for(name: str) -> str:
    """The metric, or the one that stands in for it where an interval is needed."""
    return name if METRICS[name].interval else "auc"


def rate(counts: Counts, name: str) -> np.ndarray:
    """A metric that comes from counts, in their shape."""
    metric = METRICS[name]
    assert isinstance(metric, FromCounts)
    return metric.rate(counts)


def value(held_out: HeldOut, name: str) -> np.ndarray:
    return METRICS[name].value(held_out)


def intervals(held_out: HeldOut) -> dict[str, Interval]:
    """(low, high), each (methods,), for the metrics that have them."""
    return {
        name: metric.interval(held_out, Z * interval_widening(held_out, metric.widening))
        for name, metric in METRICS.items()
        if metric.interval
    }


def measured(held_out: HeldOut) -> dict[str, np.ndarray]:
    """(methods,): the counts, every metric and the ends of the intervals, by their columns' names."""
    columns = counts(held_out)._asdict() | {name: value(held_out, name) for name in METRICS}
    ends = (end for interval in intervals(held_out).values() for end in interval)
    return columns | dict(zip(INTERVAL_COLUMNS, ends, strict=True))


def why_empty(columns: Mapping[str, Any], method: int) -> list[str]:
    """A sentence for each metric that this method lacks in what was `measured`."""
    lacking = (metric for name, metric in METRICS.items() if np.isnan(columns[name][method]))
    return [f"{metric.label} is empty: {metric.undefined}." for metric in lacking]
