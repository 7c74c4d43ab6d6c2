from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from mammobench.core.stats.intervals import Z
from mammobench.core.stats.metrics import METRICS, value
from mammobench.core.stats.resampling import head_to_head
from tests.analysis.examples import awkward, empty, repeated, take_methods, take_rows, with_errors


def test_one_hold_out_gives_mcnemars_error_with_nadeau_and_bengios_factor():
    held_out = replace(
        with_errors(500, range(40), range(20, 100)), scheme="holdout", train_sizes=np.array([1000])
    )
    result = head_to_head(held_out, "accuracy")
    assert result.difference == pytest.approx(40 / 500)
    assert result.high - result.difference == pytest.approx(Z * (1.5 * (20 + 60)) ** 0.5 / 500, rel=0.06)
    assert result.p_value < 0.01
    assert "hold-out" in result.test


@pytest.mark.parametrize("metric", METRICS)
@given(held_out=awkward)
def test_the_p_value_agrees_with_the_interval_in_either_order(metric, held_out):
    for pair in ([0, 1], [3, 2]):
        result = head_to_head(take_methods(held_out, pair), metric)
        reverse = head_to_head(take_methods(held_out, pair[::-1]), metric)
        assert_allclose(result.difference, np.subtract(*value(held_out, metric)[pair]))
        assert (result.p_value < 0.05) == (result.low > 0 or result.high < 0)
        assert_allclose([result.low, result.p_value], [-reverse.high, reverse.p_value], atol=1e-5)
        assert np.isnan(result.p_value) == np.isnan(result.difference)


@pytest.mark.parametrize("metric", METRICS)
def test_identical_methods_are_not_declared_equal(metric):
    result = head_to_head(with_errors(100, range(9), range(9)), metric)
    assert result.p_value == 1
    assert result.low < result.difference == 0 < result.high


def test_disagreements_are_dataset_cases():
    result = head_to_head(take_rows(with_errors(10, [5, 6], [6, 7, 9]), slice(4, None)), "auc")
    assert result.only_first_right.tolist() == [7, 9]
    assert result.only_second_right.tolist() == [5]


def test_with_repeats_right_means_right_most_of_the_time():
    held_out = repeated(with_errors(10, [], []), 4)
    held_out.predicted[1, [0, 1, 11, 2, 12, 22]] ^= True  # cases 0, 1 and 2: wrong 1, 2 and 3 times in 4
    assert head_to_head(held_out, "accuracy").only_first_right.tolist() == [1, 2]


def test_it_takes_two_methods():
    with pytest.raises(ValueError, match="two methods, not 3"):
        head_to_head(with_errors(10, [], [], []), "accuracy")


@pytest.mark.parametrize("metric", METRICS)
def test_empty_input(metric):
    result = head_to_head(empty(), metric)
    assert np.isnan([result.difference, result.low, result.high, result.p_value]).all()
    assert len(result.only_first_right) == 0
