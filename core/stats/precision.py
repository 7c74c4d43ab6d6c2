"""The average precision of one split, for all methods at once, and what each case adds to it."""

from typing import NamedTuple

import numpy as np


class Precision(NamedTuple):
    average: np.ndarray  # (methods,) as scikit-learn's `average_precision_score`
    bias: np.ndarray  # (methods,) what it gains because each case with the disease counts itself as found
    influence: np.ndarray  # (methods, cases) how far it falls without the case; it sums to 0


def precision(scores: np.ndarray, truth: np.ndarray) -> Precision:
    """`truth` holds both classes. Cases with equal scores are flagged together."""
    order = (-scores).argsort(axis=1)
    ranked, sick, places = np.take_along_axis(scores, order, 1), truth[order], np.arange(len(truth))
    edges = np.ones((len(scores), len(truth) + 1), dtype=bool)
    edges[:, 1:-1] = ranked[:, 1:] != ranked[:, :-1]
    first = np.maximum.accumulate(np.where(edges[:, :-1], places, 0), axis=1)
    last = np.minimum.accumulate(np.where(edges[:, 1:], places, len(truth))[:, ::-1], axis=1)[:, ::-1]

    positives, found = int(truth.sum()), np.take_along_axis(sick.cumsum(axis=1), last, 1)
    at_case = sick * found / (last + 1)
    average = at_case.sum(axis=1) / positives
    # The precision at a case with the disease, less what it would be with one such case fewer, or one other.
    gain, loss = (sick - at_case) / np.maximum(last, 1), at_case / np.maximum(last, 1)

    def of_those_below(terms: np.ndarray) -> np.ndarray:
        return np.take_along_axis(terms[:, ::-1].cumsum(axis=1)[:, ::-1], first, 1)

    falls = np.where(
        sick,
        (at_case - average[:, None] + of_those_below(gain) - gain) / max(positives - 1, 1),
        -of_those_below(loss) / positives,
    )
    influence = np.empty(scores.shape)
    np.put_along_axis(influence, order, falls - falls.mean(axis=1, keepdims=True), 1)
    return Precision(average, gain.sum(axis=1) / positives, influence)
