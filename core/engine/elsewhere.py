"""Rows whose scores no catalogue method gave. Once made, they are outcomes like any other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice

from .combinations import Combination
from .results import Elsewhere, Fit, Outcome
from .splits import Protocol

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


def without_measurements(outcome: Outcome) -> Outcome:
    """A reference that is a measurement, and no grade, as its ranks. No metric or curve changes."""
    if outcome.competes or not outcome.fits:
        return outcome
    values = np.unique(np.concatenate([fit.scores[~np.isnan(fit.scores)] for fit in outcome.fits]))
    if len(values) <= MOST_GRADES:
        return outcome
    ranks = (
        np.where(np.isnan(fit.scores), np.nan, values.searchsorted(fit.scores) + 1) for fit in outcome.fits
    )
    fits = tuple(replace(fit, scores=each) for fit, each in zip(outcome.fits, ranks, strict=True))
    return replace(outcome, fits=fits)
