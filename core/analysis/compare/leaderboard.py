"""The table of results: a row for each combination, and one for the majority baseline."""

from statistics import median_low
from typing import Any

import numpy as np
import pandas as pd

from mammobench.core.analysis.stats.held_out import HeldOut, defined_mean, ratio
from mammobench.core.analysis.stats.metric_kinds import Counts
from mammobench.core.analysis.stats.metrics import (
    HEADLINE_METRICS,
    INTERVAL_COLUMNS,
    METRICS,
    check_metric,
    measured,
    why_empty,
)
from mammobench.core.analysis.stats.resampling import lead
from mammobench.core.engine.experiment import COUNT
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.methods import catalogue

from . import names
from .gather import gather, majority

NAMING = ("protocol", "reducer", "n_features", "classifier", "params")  # a combination, in every export
COLUMNS = [
    *("dataset", *NAMING, "status"),
    *HEADLINE_METRICS,
    *INTERVAL_COLUMNS,
    *Counts._fields,
    *(metric for metric in METRICS if metric not in HEADLINE_METRICS),
    *(f"{metric}_sd" for metric in HEADLINE_METRICS),
    *(f"train_{metric}" for metric in HEADLINE_METRICS),
    *("ranked_by", "tied_with_best", "expected_of_best"),
    *("positive", "synthetic", "grouped", "scaled", "seed", "method", "hardware", "note"),
    *("threshold", "chosen"),
]
BASELINE = -1  # its place in the index, which otherwise counts `results.outcomes`


def leaderboard(results: Results, metric: str = "accuracy", *, ties: bool = True) -> pd.DataFrame:
    """Best first within each protocol. The index gives each row's place in `results.outcomes`.

    Ties compare all pairs of rows, so a sweep, which does not show them, leaves them out.
    """
    check_metric(metric)
    varied = names.varied_params(outcome.combination for outcome in results.outcomes)
    rows = [row for protocol in results.splits for row in _rows(results, protocol, metric, varied, ties)]
    table = pd.DataFrame([row for _, row in rows], index=[place for place, _ in rows], columns=COLUMNS)
    table["n_features"] = table["n_features"].astype("Int64")
    table["tied_with_best"] = table["tied_with_best"].astype("boolean")
    if (table[list(Counts._fields)].fillna(0) % 1 == 0).all(axis=None):
        table = table.astype(dict.fromkeys(Counts._fields, "Int64"))
    return table


def finished_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["status"] == "ok") & (table.index != BASELINE)]


def remarks(table: pd.DataFrame) -> list[tuple[str, list[str], str]]:
    """Each reason for a missing or doubtful result once: the status, the methods and the note."""
    found: dict[tuple[str, str], list[str]] = {}
    for place, status, note, method in zip(
        table.index, table["status"], table["note"], table["method"], strict=True
    ):
        if place != BASELINE and (note or status != "ok"):
            found.setdefault((status, note), []).append(method)
    return [(status, methods, note) for (status, note), methods in found.items()]


def _rows(
    results: Results, protocol: Protocol, metric: str, varied: set[str], ties: bool
) -> list[tuple[int, dict[str, Any]]]:
    cohort = results.cohort
    shared: dict[str, Any] = {
        "dataset": cohort.name,
        "synthetic": cohort.synthetic,
        "protocol": protocol.label,
        "positive": cohort.positive,
        "grouped": (cohort.has_repeated_patients or cohort.can_overlap) and results.settings.groups,
        "scaled": results.settings.scale,
        "seed": results.settings.seed,
    }
    outcomes = {
        place: each for place, each in enumerate(results.outcomes) if each.combination.protocol == protocol
    }
    rows = {place: shared | _described(outcome, varied) for place, outcome in outcomes.items()}
    if not cohort.has_outcomes:
        unjudged = "The second file has no outcomes, so there is no metric."
        return [(place, row | {"note": row["note"] or unjudged}) for place, row in rows.items()]
    done = [place for place, outcome in outcomes.items() if outcome.status == "ok"]
    held_out = gather(results, protocol, [outcomes[place] for place in done])
    if done:
        columns = _measured(held_out) | _on_training([outcomes[place] for place in done])
        if ties:
            columns |= _ties(held_out, metric)
        for number, place in enumerate(done):
            _fill(rows[place], columns, number)
    done.sort(key=lambda place: np.nan_to_num(-METRICS[metric].sign * rows[place][metric], nan=np.inf))
    rest = [place for place in outcomes if outcomes[place].status != "ok"]
    # Like the models, the baseline must not know a second file's outcomes.
    known = cohort.truth[results.splits[protocol][0].train] if protocol.is_given else None
    rows[BASELINE] = shared | _baseline(majority(held_out, known), cohort.positive, cohort.negative)
    return [(place, rows[place]) for place in (*done, BASELINE, *rest)]


def identify(outcome: Outcome) -> dict[str, Any]:
    """The columns that name a combination in every export."""
    combination = outcome.combination
    counts = [int(fit.chosen.get(COUNT, fit.n_inputs)) for fit in outcome.fits]
    middle = median_low if combination.space else np.median  # a tuned row's count is one that was chosen
    found = round(middle(counts)) if counts else None
    return {
        "protocol": combination.protocol.label,
        "reducer": combination.reducer.name,
        "n_features": combination.n_features or found,
        "classifier": combination.classifier.name,
        "params": names.params_text(combination),
    }


def _described(outcome: Outcome, varied: set[str]) -> dict[str, Any]:
    hardware = outcome.fits[0].hardware if outcome.fits else {}
    return identify(outcome) | {
        "status": outcome.status,
        "method": names.method_label(outcome.combination, varied),
        "hardware": "; ".join(f"{name}={value}" for name, value in hardware.items()),
        "note": outcome.note,
        "threshold": median_low(outcome.thresholds) if outcome.fits else np.nan,
        "chosen": names.choices_text(outcome),
    }


def _baseline(held_out: HeldOut, positive: str, negative: str) -> dict[str, Any]:
    answer = positive if held_out.predicted.all() else negative
    row = {
        "reducer": catalogue.NO_REDUCER,
        "classifier": names.MAJORITY,
        "params": "",
        "status": "ok",
        "chosen": "",
    }
    row |= {"hardware": "", "method": f"Baseline: always {answer}", "note": f"Always answers {answer}."}
    _fill(row, _measured(held_out), 0)
    for metric in HEADLINE_METRICS:
        if METRICS[metric].exact_for_baseline:
            row[f"{metric}_low"] = row[f"{metric}_high"] = row[metric]
    return row


def _measured(held_out: HeldOut) -> dict[str, np.ndarray]:
    spreads = {f"{name}_sd": _spread(METRICS[name].by_split(held_out)) for name in HEADLINE_METRICS}
    return measured(held_out) | spreads


def _spread(values: np.ndarray) -> np.ndarray:
    """The standard deviation over the splits where the metric is defined; NaN for fewer than two."""
    squares = np.nansum((values - defined_mean(values)[:, None]) ** 2, axis=1)
    return np.sqrt(ratio(squares, np.maximum(np.isfinite(values).sum(axis=1) - 1, 0)))


def _on_training(outcomes: list[Outcome]) -> dict[str, np.ndarray]:
    counts = np.array([[fit.train_counts for fit in outcome.fits] for outcome in outcomes]).sum(axis=1)
    auc = np.array([[fit.train_auc for fit in outcome.fits] for outcome in outcomes]).mean(axis=1)
    return {f"train_{name}": METRICS[name].on_training(Counts(*counts.T), auc) for name in HEADLINE_METRICS}


def _ties(held_out: HeldOut, metric: str) -> dict[str, np.ndarray]:
    found = lead(held_out, metric)
    is_best = np.arange(len(found.tied)) == found.best
    return {
        "ranked_by": np.full(len(found.tied), metric),
        "tied_with_best": found.tied,
        "expected_of_best": np.where(is_best, found.expected, np.nan),
    }


def _fill(row: dict[str, Any], columns: dict[str, np.ndarray], number: int) -> None:
    row |= {name: values[number].item() for name, values in columns.items()}
    if "ranked_by" in row and np.isnan(row[row["ranked_by"]]):
        del row["tied_with_best"]  # without a value it is neither level with the best nor behind
    row["note"] = " ".join(filter(None, [row["note"], *why_empty(columns, number)]))
