"""Ranks, the Friedman test and Nemenyi's critical difference, against SciPy and Demšar (2006)."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from mammobench.core.stats.ranks import friedman, ranks_of

# His Table 6: the AUC, in thousandths, of four kinds of C4.5 on 14 datasets. He ranks the two 975s apart.
DEMSAR = np.array(
    [
        [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    ]
).T


def test_demsars_worked_example():
    ranks = ranks_of(DEMSAR)
    assert ranks.mean(axis=0) == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    found = friedman(ranks)
    assert found.critical_difference == pytest.approx(1.25, abs=5e-3)
    # His 9.28 has no correction for ties, of which there are three pairs and one set of four.
    assert found.statistic * (1 - (3 * 6 + 60) / (14 * 4 * 15)) == pytest.approx(9.28, abs=5e-3)
    assert found.is_significant


def test_the_critical_values_are_those_of_his_table_5():
    for methods, q in enumerate([1.960, 2.343, 2.569, 2.728, 2.850, 2.949, 3.031, 3.102, 3.164], start=2):
        found = friedman(np.tile(np.arange(1.0, methods + 1), (6, 1)))
        assert found.critical_difference / np.sqrt(methods * (methods + 1) / 36) == pytest.approx(q, abs=1e-3)


@given(st.integers(0, 10**6), st.integers(5, 12), st.integers(3, 8))
def test_it_agrees_with_scipy_whatever_the_ties(seed, datasets, methods):
    values = np.random.default_rng(seed).integers(0, 4, (datasets, methods)) / 10
    assume(np.ptp(values, axis=1).any())
    ranks, theirs = ranks_of(values), stats.friedmanchisquare(*values.T)
    np.testing.assert_array_equal(ranks, stats.rankdata(-values, axis=1))
    assert friedman(ranks)[:3] == pytest.approx((theirs.statistic, methods - 1, theirs.pvalue))


def test_two_methods_get_the_exact_sign_test():
    assert [friedman(np.tile([1.0, 2.0], (wins, 1))).p_value for wins in (5, 6)] == [2 / 2**5, 2 / 2**6]


def test_methods_that_differ_only_by_rounding_tie_and_show_nothing():
    ranks = ranks_of(np.tile([0.1 + 0.2, 0.3, 0.3], (5, 1)))
    assert (ranks == 2).all()
    assert friedman(ranks)[:3] == (0, 2, 1)
