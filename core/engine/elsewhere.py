"""Rows whose scores no catalogue method gave. Once made, they are outcomes like any other."""

from collections.abc import Sequence

import numpy as np

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice

from .combinations import Combination
from .results import Elsewhere, Fit, Outcome
from .splits import Protocol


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
