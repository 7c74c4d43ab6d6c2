"""The ROC curve that matches the mean AUC: the vertical average of the splits' curves."""

import numpy as np

from .held_out import HeldOut


def mean_roc(held_out: HeldOut) -> list[tuple[np.ndarray, np.ndarray]]:
    """One (fpr, tpr) per method, corners only. Both are empty if no split holds both classes."""
    truth, splits = held_out.truth, held_out.judged_splits.values()
    if not splits:
        return [(np.empty(0), np.empty(0)) for _ in held_out.scores]
    return [
        _average(*np.hstack([_rises(scores[rows], truth[rows]) for rows in splits]))
        for scores in held_out.scores
    ]


def _rises(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Where one split's curve goes up: rows of first fpr, last fpr and height gained.

    A rise is vertical unless its score is shared by both classes.
    """
    sick, times = np.unique(scores[truth], return_counts=True)
    well = np.sort(scores[~truth])
    first, last = ((len(well) - well.searchsorted(sick, side)) / len(well) for side in ("right", "left"))
    return np.array([first, last, times / times.sum()])


def _average(first: np.ndarray, last: np.ndarray, height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Add up the rises of all splits in one sweep, so the cost does not grow with splits x points."""
    height = height / height.sum()
    x, place = np.unique(np.concatenate((first, last, [0, 1])), return_inverse=True)
    start, stop = place[:-2].reshape(2, -1)
    tied = start < stop
    jump = np.bincount(start[~tied], height[~tied], len(x))

    def change(amounts: np.ndarray | None) -> np.ndarray:
        return np.bincount(start[tied], amounts, len(x)) - np.bincount(stop[tied], amounts, len(x))

    bend = change(height[tied] / (last - first)[tied])
    # Counting the slopes in force keeps flat stretches exactly flat, whatever the rounding.
    slope = np.where(change(None).cumsum() > 0, bend.cumsum(), 0)
    climb = np.concatenate(([0], slope[:-1] * np.diff(x)))
    tpr = np.column_stack((climb, jump)).cumsum()  # at each x: on arriving, then after the jump

    corner = (jump > 0) | (np.abs(bend) > 1e-9 * slope)
    corner[[0, -1]] = True
    keep = np.column_stack((corner, jump > 0)).ravel()
    return x.repeat(2)[keep], tpr[keep] / tpr[-1]
