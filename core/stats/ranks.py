"""Ranks over datasets, as in Demšar (2006). `values` are (datasets, methods); more is better."""

from typing import NamedTuple

import numpy as np

FEWEST_DATASETS = 5  # for the Friedman test, whose p is an approximation
ALPHA = 0.05


class Friedman(NamedTuple):
    statistic: float  # chi-squared, corrected for ties
    degrees: int
    p_value: float
    critical_difference: float  # Nemenyi's: two mean ranks this far apart differ

    @property
    def is_significant(self) -> bool:
        return self.p_value < ALPHA


def ranks_of(values: np.ndarray) -> np.ndarray:
    """1 is the best on a dataset. Equal values share the mean of their ranks, whatever their rounding."""
    lead = values[:, None, :] - values[:, :, None]
    return 0.5 + (lead > 1e-12).sum(axis=2) + (np.abs(lead) <= 1e-12).sum(axis=2) / 2


def friedman(ranks: np.ndarray) -> Friedman:
    from scipy import stats  # it takes a second to load, and few visits get here

    datasets, methods = ranks.shape
    centred = ranks - (methods + 1) / 2
    spread = (centred**2).sum()  # ties lessen it
    statistic = float((methods - 1) * (centred.sum(axis=0) ** 2).sum() / spread) if spread else 0.0
    p_value = stats.chi2.sf(statistic, methods - 1)
    if methods == 2 and spread:
        # It is then the sign test. The approximation would call five wins of five significant, at 0.025.
        wins, losses = int((centred[:, 0] < 0).sum()), int((centred[:, 0] > 0).sum())
        p_value = stats.binomtest(wins, wins + losses).pvalue
    width = stats.studentized_range.ppf(1 - ALPHA, methods, np.inf) / np.sqrt(2)
    difference = width * np.sqrt(methods * (methods + 1) / (6 * datasets))
    return Friedman(statistic, methods - 1, float(p_value), float(difference))
