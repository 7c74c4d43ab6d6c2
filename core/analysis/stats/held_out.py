"""The held-out scores of several methods on the same splits, as flat arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldOut:
    """A row is one test case in one split, so repeats give a case several rows.

    Rows are ordered by split. Every statistic in this package starts from one of these.
    """

    scheme: Literal["kfold", "holdout", "bootstrap", "external"]
    repeats: int  # k-fold: how many times every case is tested; otherwise the number of splits
    split: np.ndarray  # (rows,) from 0, ascending
    case: np.ndarray  # (rows,) the case's place in the dataset
    patient: np.ndarray  # (rows,) from 0; where patients are unknown, each case is its own
    truth: np.ndarray  # (rows,) bool, True for the disease
    scores: np.ndarray  # (methods, rows) float64, higher for the disease
    predicted: np.ndarray  # (methods, rows) bool
    train_sizes: np.ndarray  # (splits,) training cases

    @property
    def n_splits(self) -> int:
        return len(self.train_sizes)

    @cached_property
    def split_rows(self) -> list[slice]:
        """The rows of each split."""
        bounds = np.searchsorted(self.split, np.arange(self.n_splits + 1))
        return [slice(start, stop) for start, stop in pairwise(bounds.tolist())]

    @cached_property
    def placements(self) -> np.ndarray:
        """(methods, rows): each row's placement in its own split. Kept because it takes a sort."""
        result = np.empty(self.scores.shape)
        for rows in self.split_rows:
            result[:, rows] = placements(self.scores[:, rows], self.truth[rows])
        return result

    def wrong_cases(self, n_cases: int = 0) -> np.ndarray:
        """(methods, cases): wrong on at least half of the case's tests. An untested case is not wrong."""
        tests = np.maximum(np.bincount(self.case, minlength=n_cases), 1)
        errors = [np.bincount(self.case, calls != self.truth, n_cases) for calls in self.predicted]
        return 2 * np.array(errors) >= tests


def placements(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(methods, cases): the share of the other class that a case is ranked rightly against.

    Ties count half. The mean over either class is the AUC. All NaN if a class is missing.
    """
    n, positives = len(truth), int(truth.sum())
    if positives in (0, n) or not len(scores):
        return np.full(scores.shape, np.nan)
    # All methods end to end, each sorted by itself, so that one pass finds every run of equal scores.
    order = scores.argsort(axis=1)
    sick = truth[order].ravel()
    order = (order + n * np.arange(len(scores))[:, None]).ravel()
    ranked = scores.ravel()[order]
    is_start = np.concatenate(([True], ranked[1:] != ranked[:-1]))
    is_start[::n] = True
    edges = np.append(np.flatnonzero(is_start), len(ranked))
    sick_before = np.concatenate(([0], sick.cumsum()))[edges]
    method = edges[:-1] // n
    sick_below = (sick_before[:-1] + sick_before[1:]) / 2 - method * positives
    well_below = (edges[:-1] + edges[1:]) / 2 - method * n - sick_below
    run = is_start.cumsum() - 1
    result = np.empty(scores.size)
    result[order] = np.where(sick, well_below[run] / (n - positives), 1 - sick_below[run] / positives)
    return result.reshape(scores.shape)
