"""Where a rerun's figures fall over its splits."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.gather import gather
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.stats.metric_kinds import Counts, FromCounts, split_counts
from mammobench.core.stats.metrics import METRICS, rate, value

MEASURES = {name: metric.label for name, metric in METRICS.items() if isinstance(metric, FromCounts)} | {
    "test_error": "Test error",
    "train_error": "Training error",
}
RANGE = "The central 95% of the values that single splits give."
SPREAD = ["rerun_mean", "rerun_low", "rerun_high", "splits"]


def explain(measure: str) -> str:
    if measure in METRICS:
        return METRICS[measure].help
    cases = "cases that the model learned from" if measure == "train_error" else "held-out cases"
    return f"The share of the {cases} that were called wrongly."


def per_split(results: Results, outcome: Outcome, measure: str) -> np.ndarray:
    """A finished outcome's value on each of its splits."""
    if measure == "train_error":
        return 1 - rate(Counts(*np.array([fit.train_counts for fit in outcome.fits]).T), "accuracy")
    counts = split_counts(gather(results, outcome.combination.protocol, [outcome]))
    return 1 - rate(counts, "accuracy")[0] if measure == "test_error" else rate(counts, measure)[0]


def baseline(results: Results, protocol: Protocol, metric: str) -> float:
    return value(gather(results, protocol, []).baseline(), metric).item()


def spread(values: np.ndarray) -> dict[str, float]:
    """The mean and the central 95% of the splits on which the measure is defined."""
    values = values[np.isfinite(values)]
    found = (values.mean(), *np.quantile(values, [0.025, 0.975])) if len(values) else (np.nan,) * 3
    return dict(zip(SPREAD, (*found, len(values)), strict=True))


def spread_table(
    results: Results, measures: Sequence[str] = ("accuracy",), param: str | None = None
) -> pd.DataFrame:
    """A row for each finished combination and measure, with the value of its classifier's `param`."""
    rows = []
    for outcome in results.finished():
        each = outcome.combination
        row = {
            "reducer": each.reducer.name,
            "n_features": outcome.fits[0].n_inputs,
            "classifier": each.classifier.name,
        } | ({param: each.classifier.params[param]} if param else {})
        rows += [row | {"metric": name} | spread(per_split(results, outcome, name)) for name in measures]
    return pd.DataFrame(rows)


def is_complete(results: Results) -> bool:
    return all(outcome.status == "ok" for outcome in results.outcomes)
