"""The metrics of scores and probabilities, calibration, and the curves."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss

from mammobench.core.stats import curves
from mammobench.core.stats.calibration import calibration
from mammobench.core.stats.metrics import value
from mammobench.core.stats.precision import precision
from mammobench.core.stats.resampling import MOST_UNITS, PatientBootstrap, head_to_head, lead
from tests.analysis.examples import awkward, from_scores, repeated, take_methods


def three_methods(cases=400):
    """A poor one, a good one, and one nearly as good."""
    random = np.random.default_rng(0)
    truth = random.random(cases) < 0.4
    good = np.abs(truth - 0.6 * random.random(cases))
    return from_scores(truth, np.array([random.random(cases), good, good + 1e-4 * ~truth]))


def test_its_values_are_scikit_learns_and_margins_have_none():
    held_out = three_methods()
    expected = [brier_score_loss(held_out.truth, scores) for scores in held_out.scores]
    assert value(held_out, "brier") == pytest.approx(expected)
    found = value(replace(held_out, probabilities=np.array([True, False, True])), "brier")
    assert np.isnan(found).tolist() == [False, True, False]


def test_the_lowest_leads_and_is_expected_to_do_no_better():
    held_out = three_methods()
    found, values = lead(held_out, "brier"), value(held_out, "brier")
    assert (found.best, found.tied.tolist()) == (1, [False, True, True])
    assert values[1] <= found.expected < values[1] + 0.01
    assert head_to_head(take_methods(held_out, [1, 0]), "brier").high < 0


@pytest.mark.parametrize("cases", [400, MOST_UNITS + 500])
def test_it_is_resampled_by_patient_so_repeats_add_no_certainty(cases):
    held_out = three_methods(cases)
    error = ((held_out.scores - held_out.truth) ** 2).std(axis=1) / np.sqrt(cases)
    assert PatientBootstrap(repeated(held_out, 3), "brier").in_bag.std(axis=1) == pytest.approx(
        error, rel=0.1
    )


@given(awkward)
def test_average_precision_is_scikit_learns_mean_over_splits_and_the_area_under_its_curve(held_out):
    for method, scores in enumerate(held_out.scores):
        splits = held_out.judged_splits.values()
        each = [average_precision_score(held_out.truth[rows], scores[rows]) for rows in splits]
        assert_allclose(value(held_out, "ap")[method], np.mean(each) if each else np.nan)
        curve = curves.precision_recall(take_methods(held_out, [method]))
        assert np.diff(curve["recall"], prepend=0) @ curve["precision"] == pytest.approx(np.mean(each or [0]))


def test_a_cases_influence_on_average_precision_is_what_leaving_it_out_costs():
    random = np.random.default_rng(0)
    truth = random.random(30) < 0.4
    scores = (2 * random.normal(truth)).round()
    without = [average_precision_score(np.delete(truth, n), np.delete(scores, n)) for n in range(30)]
    assert_allclose(precision(scores[None], truth).influence[0], np.mean(without) - without, atol=1e-12)


def test_less_its_bias_the_average_precision_of_guessing_is_the_prevalence():
    found = precision(np.random.default_rng(0).random((4000, 60)), np.arange(60) < 6)
    assert found.average.mean() > 0.15
    assert (found.average - found.bias).mean() == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (0.3, -2), (12, 3)])
def test_calibration_is_a_logistic_regression_on_the_log_odds(stretch, shift):
    random = np.random.default_rng(0)
    log_odds = random.normal(size=500).clip(-2, 2)
    truth, stated = random.random(500) < expit(log_odds), expit(stretch * log_odds + shift)
    found = calibration(from_scores(truth, stated))
    fitted = LogisticRegression(C=1e12, tol=1e-10).fit(logit(stated)[:, None], truth)
    assert_allclose(found["calibration_slope"], fitted.coef_[0], rtol=1e-4)
    assert expit(logit(stated) + found["calibration_intercept"]).mean() == pytest.approx(truth.mean())


def test_a_methods_calibration_does_not_depend_on_the_others():
    random = np.random.default_rng(0)
    log_odds = random.normal(size=5000)
    truth = random.random(5000) < expit(log_odds)
    stated = [expit(stretch * log_odds + 1) for stretch in (0.1, 1, 3, 50, -1, 0, 400)]
    together = calibration(from_scores(truth, stated))
    for number, scores in enumerate(stated):
        for name, alone in calibration(from_scores(truth, scores)).items():
            np.testing.assert_array_equal(alone[0], together[name][number])


def test_a_slope_needs_probabilities_that_vary_and_overlap():
    scores = [[0, 1, 0, 1, 1, 0], [0.1, 0.2, 0.2, 0.8, 0.9, 0.7], [0.4] * 6, [0, 1, 0, 1, 1, 0]]
    held_out = replace(from_scores([0, 0, 0, 1, 1, 1], scores), probabilities=np.array([True] * 3 + [False]))
    found = calibration(held_out)
    assert np.isnan(found["calibration_slope"]).tolist() == [False, True, True, True]
    assert found["calibration_intercept"][2:] == pytest.approx([logit(0.5) - logit(0.4), np.nan], nan_ok=True)


def test_calibration_bins_are_scikit_learns_and_repeats_do_not_narrow_them():
    held_out = three_methods()
    once, twice = curves.calibration_bins(held_out), curves.calibration_bins(repeated(held_out, 2))
    expected = calibration_curve(held_out.truth, held_out.scores[0], n_bins=10)
    assert_allclose([once["observed"], once["predicted"]], expected)
    assert_allclose(twice["observed_low"], once["observed_low"])
