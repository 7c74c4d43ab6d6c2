import numpy as np

from mammobench.core.data.checks import giveaway_column as check


def test_values_codes_and_gaps_can_each_give_it_away(make):
    truth, noise = np.arange(200) % 2, np.random.default_rng(0).normal(size=200)
    codes = np.arange(200) % 4  # odd for the disease, so no threshold separates them
    columns = [noise + truth, noise - 20 * truth, codes, np.where(truth, noise, np.nan), noise]
    (found,) = check(make(truth, np.column_stack(columns)))
    assert found.columns == ("b", "c", "d")


def test_a_few_cases_separate_by_chance(make):
    assert not list(check(make([0, 0, 1, 1], [1, 2, 3, 4])))
