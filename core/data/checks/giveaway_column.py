"""A column that gives the outcome away, by its values or by its gaps."""

from collections.abc import Iterator

import numpy as np

from mammobench.core.data.dataset import Dataset, Pixels
from mammobench.core.words import quoted, some

from .finding import Finding

SEPARATION = 0.99  # as an AUC; WDBC's best measurement has 0.975
_FEWEST = 10  # in a class; with fewer, some column of a wide table separates them by chance
_MOST = 5000  # of a class are enough to tell
_CODES = 10


def check(dataset: Dataset) -> Iterator[Finding]:
    sides = [np.flatnonzero(dataset.truth == side) for side in (0, 1)]
    if isinstance(dataset.features, Pixels) or min(map(len, sides)) < _FEWEST:
        return
    healthy, diseased = (dataset.features[rows[:: -(-len(rows) // _MOST)]].T for rows in sides)
    by_gaps = (1 + abs(np.isnan(healthy).mean(axis=1) - np.isnan(diseased).mean(axis=1))) / 2
    names = tuple(
        name
        for place, name in enumerate(dataset.feature_names)
        if max(by_gaps[place], _separation(healthy[place], diseased[place], place in dataset.categories))
        >= SEPARATION
    )
    if names:
        yield Finding(
            "giveaway_column",
            f"The outcome can be read almost perfectly from {some(map(quoted, names))} alone.",
            "If that was recorded after the diagnosis or derived from it, leave it out.",
            columns=names,
        )


def _separation(healthy: np.ndarray, diseased: np.ndarray, is_category: bool) -> float:
    """The column's AUC. Categories and codes have no order, so they are ranked by their share of disease."""
    healthy, diseased = healthy[~np.isnan(healthy)], diseased[~np.isnan(diseased)]
    if min(len(healthy), len(diseased)) < _FEWEST:
        return 0.5
    values, codes = np.unique(np.concatenate([healthy, diseased]), return_inverse=True)
    without, with_ = (np.bincount(part, minlength=len(values)) for part in np.split(codes, [len(healthy)]))
    if (is_category or len(values) <= _CODES) and len(values) * 5 <= len(codes):
        order = np.argsort(with_ / (with_ + without))
        without, with_ = without[order], with_[order]
    auc = float(with_ @ (np.cumsum(without) - without / 2)) / (len(healthy) * len(diseased))
    return max(auc, 1 - auc)
