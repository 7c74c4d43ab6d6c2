"""What a metric's entry is, and the three ways to compute one. An undefined value is NaN, never 0."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from .held_out import HeldOut, Tally, defined_mean, effective_number, effective_patients, ratio
from .intervals import Interval, Widening

MOST_WEIGHTS = 2**22  # rows x resamples that a metric of scores is handed at a time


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


def _count(predicted: np.ndarray, truth: np.ndarray) -> Counts:
    tp = np.count_nonzero(predicted & truth, axis=1)
    fp = np.count_nonzero(predicted, axis=1) - tp
    positives = np.count_nonzero(truth)
    return Counts(tp, fp, len(truth) - positives - fp, positives - tp)


def _both_classes(tally: Tally) -> np.ndarray:
    # fmin skips the NaN that one class alone gives, for which F1 is still defined.
    return np.fmin(effective_patients(tally.tests), effective_number(tally.tests.sum(axis=0)))


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    label: str
    help: str
    undefined: str  # why it may be empty
    caveat: str = ""  # what to bear in mind when methods are ranked by it
    spoken: str = ""  # its label within a sentence, if that keeps a capital
    share: bool = False  # is shown in per cent
    one_sided: bool = False  # can be made perfect by flagging nearly everyone, or nearly no one
    needs_probabilities: bool = False  # so it is undefined for margins
    sign: int = 1  # -1 where lower is better
    bounds: tuple[float, float] = (0, 1)
    # About how many patients it rests on, so that one of them moves it by 1 / this.
    patients: Callable[[Tally], np.ndarray] = _both_classes
    interval: Callable[[HeldOut, np.ndarray], Interval] | None = None  # given each method's widened z
    widening: Widening = (1.1, 1.1)  # of its interval
    # What two methods have in common cancels in their difference, but their training noise does not.
    difference_widening: Widening = (1.45, 1.25)
    exact_for_baseline: bool = False  # follows from always giving one answer, whatever the sample

    @abstractmethod
    def by_split(self, held_out: HeldOut) -> np.ndarray:
        """(methods, splits)."""

    @abstractmethod
    def shifts(self, held_out: HeldOut, tally: Tally, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        """(methods, resamples): how far it moves from `values` under (patients, resamples) `weights`."""

    def value(self, held_out: HeldOut) -> np.ndarray:
        """(methods,)."""
        return defined_mean(self.by_split(held_out))

    def tally(self, held_out: HeldOut) -> Tally:
        return held_out.calls

    def on_training(self, counts: Counts, auc: np.ndarray) -> np.ndarray:
        """(methods,): from what a fit keeps of its training cases, or NaN if that is not enough."""
        return np.full(len(auc), np.nan)

    @property
    def in_sentence(self) -> str:
        return self.spoken or (self.label if self.label.isupper() else self.label.lower())

    def format(self, decimals: int = 1) -> str:
        """For Python and Plotly alike. `decimals` are those of a percentage."""
        return f".{decimals}%" if self.share else f".{decimals + 2}f"

    def show(self, value: float) -> str:
        return "–" if pd.isna(value) else format(value, self.format())


@dataclass(frozen=True, kw_only=True)
class FromCounts(Metric):
    """A function of the confusion matrix of all splits together."""

    function: Callable[..., np.ndarray]  # of tp, fp, tn and fn
    difference_widening: Widening = (1.25, 1.25)

    def rate(self, counts: Counts) -> np.ndarray:
        # Floats, because the product under MCC's root overflows int64 at about 110,000 cases.
        return self.function(*(np.asarray(count, dtype=float) for count in counts))

    def value(self, held_out: HeldOut) -> np.ndarray:
        # Whole counts, so that rounding never separates two equal methods.
        return self.rate(_count(held_out.predicted, held_out.truth))

    def by_split(self, held_out: HeldOut) -> np.ndarray:
        return self.rate(split_counts(held_out))

    def on_training(self, counts: Counts, auc: np.ndarray) -> np.ndarray:
        return self.rate(counts)

    def shifts(self, held_out: HeldOut, tally: Tally, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        tn, tp, well, sick = _weighted(tally, weights)
        fp, fn = np.maximum(well - tn, 0), np.maximum(sick - tp, 0)  # float32 rounds huge counts
        return self.rate(Counts(tp, fp, tn, fn)) - values[:, None]


@dataclass(frozen=True, kw_only=True)
class FromPlacements(Metric):
    """The mean of the splits' AUCs."""

    def by_split(self, held_out: HeldOut) -> np.ndarray:
        return held_out.split_aucs

    def tally(self, held_out: HeldOut) -> Tally:
        return held_out.ranks

    def on_training(self, counts: Counts, auc: np.ndarray) -> np.ndarray:
        return auc

    def shifts(self, held_out: HeldOut, tally: Tally, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        # To first order an AUC moves as its two classes' mean placements do, which saves every sort.
        tn, tp, well, sick = _weighted(tally, weights)
        return ratio(tp, sick) + ratio(tn, well) - 2 * values[:, None]


@dataclass(frozen=True, kw_only=True)
class FromScores(Metric):
    """Any function of one method's scores that can weigh the cases. It is averaged over the splits."""

    # Of truth (cases,), scores (cases,) and weights (weightings, cases); it gives (weightings,).
    function: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

    def by_split(self, held_out: HeldOut) -> np.ndarray:
        return self._weighed(held_out, np.ones((1, len(held_out.truth))))[:, :, 0]

    def shifts(self, held_out: HeldOut, tally: Tally, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        blocks = np.array_split(weights.T, 1 + len(tally.place) * weights.shape[1] // MOST_WEIGHTS)
        moved = [defined_mean(self._weighed(held_out, block[:, tally.place])) for block in blocks]
        return np.hstack(moved) - values[:, None]

    def _weighed(self, held_out: HeldOut, weights: np.ndarray) -> np.ndarray:
        """(methods, splits, weightings)."""
        found = np.full((len(held_out.scores), held_out.n_splits, len(weights)), np.nan)
        able = np.broadcast_to(held_out.probabilities | (not self.needs_probabilities), len(found))
        for split, rows in enumerate(held_out.split_rows):
            truth, part = held_out.truth[rows], weights[:, rows].astype(float)
            for method in np.flatnonzero(able & (len(truth) > 0)):
                found[method, split] = self.function(truth, held_out.scores[method, rows], part)
        return found


def _weighted(tally: Tally, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The hits without and with the disease, then the tests without and with it."""
    sums = tally.hits.reshape(2 * len(tally.hits), len(weights)) @ weights
    return sums[0::2], sums[1::2], *(tally.tests @ weights)
