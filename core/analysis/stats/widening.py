"""Factors on standard errors, because the splits' models share training data.

The constants are calibrated by simulation: see docs/statistics.md and benchmarks/coverage.py.
"""

import numpy as np

from .held_out import HeldOut
from .metrics import mean_auc

# A model that has learnt little is steered by the luck of its training cases, and needs more allowance.
# So each factor is given at these two AUCs, and is a straight line between them.
WEAK_AND_STRONG = (0.6, 0.8)
INTERVAL = {"accuracy": (1.2, 1.1), "sensitivity": (1.1, 1.1), "specificity": (1.1, 1.1), "auc": (1.3, 1.15)}
# What two methods have in common cancels in their difference, but their training noise does not.
COUNT_DIFFERENCE = (1.25, 1.25)
AUC_DIFFERENCE = (1.45, 1.25)
PICKING = 1.1


def interval_widening(held_out: HeldOut) -> dict[str, np.ndarray]:
    """(methods,) for each metric that has an interval."""
    auc, shared = mean_auc(held_out), _overlap(held_out)
    return {metric: _blend(_by_signal(auc, ends), shared) for metric, ends in INTERVAL.items()}


def difference_widening(held_out: HeldOut, metric: str, method: int) -> np.ndarray:
    """(methods,): for the difference between each method and the given one.

    Without overlap the test patients judge the fitted models fairly, but the models still depend on
    the luck of the training set: Nadeau and Bengio's test-to-training ratio allows for that. A second
    file judges the very models that would be used, so it needs no allowance.
    """
    full = _by_signal(mean_auc(held_out), AUC_DIFFERENCE if metric == "auc" else COUNT_DIFFERENCE)
    luck = (held_out.scheme != "external") * len(held_out.case) / max(held_out.train_sizes.sum(), 1)
    return _blend((full + full[method]) / 2, _overlap(held_out), luck)


def picking_widening(held_out: HeldOut) -> np.ndarray:
    """For the resamples in which the best method is picked again."""
    return _blend(np.array(PICKING), _overlap(held_out))


def _by_signal(auc: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    return np.interp(np.nan_to_num(auc, nan=0.5), WEAK_AND_STRONG, ends)


def _blend(full: np.ndarray, overlap: float, luck: float = 0) -> np.ndarray:
    return np.sqrt(overlap * full**2 + (1 - overlap) * (1 + luck))


def _overlap(held_out: HeldOut) -> float:
    """From 0 to 1: how far the patients who are tested also train the models that test the others.

    That exchange correlates their results. It is complete in k-fold and absent in a single
    hold-out. In between, it is the share of the pairs of tests of one case that span two splits.
    """
    if held_out.scheme == "kfold":
        return 1.0
    times = np.bincount(held_out.case)
    return float((times * (times - 1)).sum() / max((times**2).sum(), 1))
