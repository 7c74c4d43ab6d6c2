"""Rows whose scores no catalogue method gave. Once made, they are outcomes like any other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mammobench.core.data import units
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Elsewhere, Fit, Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice

MOST_GRADES = 10


def row_of(source: Elsewhere, protocol: Protocol) -> Combination:
    return Combination(protocol, Choice(catalogue.NO_REDUCER), None, source)


def fit_of(
    scores: np.ndarray, predicted: np.ndarray, threshold: float | None = None, inner: np.ndarray | None = None
) -> Fit:
    """Of one split's test cases, in their order. NaN marks a case that has no score."""
    return Fit(
        scores=scores,
        predicted=predicted,
        train_counts=[0, 0, 0, 0],
        train_auc=np.nan,
        seconds=0.0,
        n_inputs=0,
        threshold=threshold,
        inner=inner,
    )


def outcome_of(source: Elsewhere, protocol: Protocol, fits: Sequence[Fit], note: str = "") -> Outcome:
    return Outcome(row_of(source, protocol), "ok", note, tuple(fits))


def without_measurements(outcome: Outcome, results: Results) -> Outcome:
    """A reference that is a measurement, and no grade, as its ranks. No metric or curve changes.

    Where units get the verdicts, each case takes its unit's rank and call.
    """
    if not (source := outcome.elsewhere) or source.competes or not outcome.fits:
        return outcome
    if len(_values(outcome.fits)) <= MOST_GRADES:
        return outcome
    fits = []
    splits = results.splits[outcome.combination.protocol]
    for fit, split, cut in zip(outcome.fits, splits, outcome.thresholds, strict=True):
        sets = np.unique(results.cohort.representatives[split.test], return_inverse=True)[1]
        means = units.means(sets, fit.scores)
        calls = units.calls(sets, fit.scores, fit.predicted, means >= cut)
        fits.append(replace(fit, scores=means[sets], predicted=calls[sets]))
    values = _values(fits)
    ranked = (
        replace(fit, scores=np.where(np.isnan(fit.scores), np.nan, values.searchsorted(fit.scores) + 1))
        for fit in fits
    )
    row = replace(outcome.combination, classifier=replace(source, ranked_for=results.cohort.unit))
    return replace(outcome, combination=row, fits=tuple(ranked))


def for_unit(outcome: Outcome, unit: str) -> Outcome:
    """A mean of ranks is not the rank of a mean, so saved ranks serve only the unit that they are of."""
    if not outcome.elsewhere or outcome.elsewhere.ranked_for in (None, unit):
        return outcome
    note = "The file holds only its ranks, which suit no other unit. Run the comparison again with `unit=`."
    return Outcome(outcome.combination, "skipped", note)


def _values(fits: Sequence[Fit]) -> np.ndarray:
    return np.unique(np.concatenate([fit.scores[~np.isnan(fit.scores)] for fit in fits]))
