from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest, rankdata

from mammobench.core.stats.intervals import Z
from mammobench.core.stats.metrics import METRICS, intervals, measured
from tests.analysis import examples
from tests.analysis.examples import awkward, from_scores, take_methods, with_errors


@pytest.fixture
def held_out():
    truth = np.arange(2000) % 3 == 0
    return from_scores(truth, np.random.default_rng(0).normal(size=2000) + truth - 0.5)


@pytest.mark.parametrize("errors", [0, 1, 17, 50])
def test_one_hold_out_of_independent_cases_gives_wilsons_interval(errors):
    low, high = intervals(replace(with_errors(50, range(errors)), scheme="holdout"))["accuracy"]
    assert_allclose([low[0], high[0]], binomtest(50 - errors, 50).proportion_ci(method="wilson"), atol=1e-12)


def test_one_large_hold_out_gives_delongs_width(held_out):
    scores, sick = held_out.scores[0], held_out.truth
    variance = sum(
        np.var((rankdata(scores)[side] - rankdata(scores[side])) / (~side).sum()) / side.sum()
        for side in (sick, ~sick)
    )
    low, high = intervals(replace(held_out, scheme="holdout"))["auc"]
    assert high - low == pytest.approx(2 * Z * variance**0.5, rel=0.01)


def test_repeating_the_same_results_changes_nothing(held_out):
    again = intervals(examples.repeated(held_out, 10))
    for metric, bounds in intervals(held_out).items():
        assert_allclose(again[metric], bounds)


def test_copies_of_a_patients_case_add_nothing(held_out):
    copied = from_scores(
        held_out.truth.repeat(4), held_out.scores.repeat(4), patient=held_out.patient.repeat(4)
    )
    for metric, bounds in intervals(held_out).items():
        # The small bias of the average precision is counted in cases.
        assert_allclose(intervals(copied)[metric], bounds, rtol=0.003 if metric == "ap" else 1e-7)


@given(awkward)
def test_intervals_hold_the_estimate_and_have_width(held_out):
    found = measured(held_out)
    for metric, (low, high) in intervals(held_out).items():
        estimate = found[metric]
        assert_array_equal(np.isnan([low, high]), np.isnan([estimate, estimate]))
        sound = (
            (low >= METRICS[metric].bounds[0])
            & (low <= estimate)
            & (estimate <= high)
            & (high <= 1)
            & (high - low > 0.01)
        )
        assert (sound | np.isnan(estimate)).all()


@given(awkward)
def test_row_order_class_names_and_other_methods_change_nothing(held_out):
    alone, shuffled = intervals(take_methods(held_out, [1])), intervals(examples.shuffled(held_out))
    swapped = intervals(examples.swapped(held_out))
    for one, other in (("sensitivity", "specificity"), ("ppv", "npv")):
        swapped[one], swapped[other] = swapped[other], swapped[one]
    for metric, bounds in intervals(held_out).items():
        assert_array_equal(alone[metric], np.array(bounds)[:, [1]])
        assert_allclose(shuffled[metric], bounds, atol=1e-12)
        if metric not in ("f1", "ap"):  # these ignore true negatives
            assert_allclose(swapped[metric], bounds, atol=1e-12)


def test_empty_input(held_out):
    assert np.isnan(list(intervals(examples.empty()).values())).all()
    assert np.shape(list(intervals(take_methods(held_out, [])).values())) == (len(METRICS), 2, 0)
