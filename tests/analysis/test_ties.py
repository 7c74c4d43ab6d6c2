from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

from benchmarks.simulation import Setting, simulate
from mammobench.core.stats.metrics import METRICS, value
from mammobench.core.stats.resampling import beats_baseline, lead
from tests.analysis.examples import awkward, empty, from_scores, repeated, shuffled, take_methods, with_errors


@pytest.mark.parametrize("metric", METRICS)
def test_identical_and_close_methods_are_tied_and_a_far_worse_one_is_not(metric):
    result = lead(with_errors(400, range(150), range(20), range(20), range(10, 34)), metric)
    assert result.best == 1
    assert result.tied.tolist() == [False, True, True, True]


@pytest.mark.parametrize(("cases", "tied"), [(4, True), (40, False)])
def test_a_pair_without_variance_needs_enough_patients(cases, tied):
    assert lead(with_errors(cases, [], range(cases)), "accuracy").tied.tolist() == [True, tied]


def test_a_perfect_ppv_from_one_call_excludes_nobody():
    result = lead(with_errors(400, range(3, 400, 2), range(100)), "ppv")
    assert result.best == 0
    assert result.tied.all()


def test_repeats_and_copies_of_a_patient_are_no_new_evidence():
    once = with_errors(200, range(20), range(10, 38))
    truth, scores = once.truth.repeat(20), once.scores.repeat(20, axis=1)
    assert lead(repeated(once, 20), "accuracy").tied.all()
    assert lead(from_scores(truth, scores, patient=once.patient.repeat(20)), "accuracy").tied.all()
    assert not lead(from_scores(truth, scores), "accuracy").tied.all()


@pytest.mark.parametrize("metric", METRICS)
def test_a_clear_winner_needs_no_correction(metric):
    held_out = with_errors(400, range(20), range(180))
    assert lead(held_out, metric).expected == pytest.approx(value(held_out, metric)[0])


@pytest.mark.parametrize("metric", METRICS)
@given(held_out=awkward)
def test_the_best_is_tied_and_an_undefined_method_is_not(metric, held_out):
    result, found = lead(held_out, metric), value(held_out, metric)
    assert not result.tied[np.isnan(found)].any()
    assert_array_equal(lead(shuffled(held_out), metric).tied, result.tied)
    if result.best is None:
        assert np.isnan(found).all()
    else:
        assert result.tied[result.best]
        sign = METRICS[metric].sign
        assert -1 <= sign * result.expected <= sign * found[result.best] == np.nanmax(sign * found)
        assert lead(held_out, metric).expected == result.expected


@pytest.mark.parametrize("metric", METRICS)
def test_empty_input(metric):
    for held_out in (empty(), take_methods(with_errors(10, []), [])):
        result = lead(held_out, metric)
        assert result.best is None
        assert not result.tied.any()
        assert np.isnan(result.expected)


def test_a_lead_over_the_baseline_must_be_larger_for_the_best_of_many():
    random, cases = np.random.default_rng(0), np.arange(400)
    many = with_errors(400, range(165), *(random.permutation(cases)[:200] for _ in range(60)))
    many = replace(many, scheme="external")
    one = take_methods(many, [0])
    assert beats_baseline(one, one.baseline(), "accuracy").tolist() == [True]
    assert not beats_baseline(many, many.baseline(), "accuracy").any()


@pytest.mark.parametrize("metric", METRICS)
def test_by_any_metric_a_good_method_beats_the_baseline_and_a_coin_does_not(metric):
    held_out = with_errors(400, range(20), range(200))
    assert beats_baseline(held_out, held_out.baseline(), metric).tolist() == [True, False]


@pytest.mark.parametrize("metric", ["auc", "ap", "brier"])
def test_the_number_of_threads_changes_no_digit(metric):
    held_out, found = simulate(Setting(methods=40, patients=700), np.random.default_rng(0))[0], []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(lead(held_out, metric).expected)
    assert found[0] == found[1]
