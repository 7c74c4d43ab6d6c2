"""The Inspect page's statistics, on scores made up for the purpose."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from mammobench.core.analysis.inspect import probabilities, set_sensitivity, thresholds
from mammobench.core.analysis.inspect.mistakes import mistakes
from mammobench.core.analysis.inspect.prevalence import Screening, in_words, women_table
from mammobench.core.analysis.inspect.subject import Subject
from mammobench.core.data.dataset import Cohort
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Fit, Outcome, Results
from mammobench.core.engine.splits import Protocol, Split
from mammobench.core.methods.spec import Choice


def subject_of(truth, *scores, groups=None, repeats=1, classifier="logistic"):
    """The first of these methods, whose every split tests all the cases."""
    truth, cases = np.array(truth, np.int8), np.arange(len(truth))
    cohort = Cohort(
        name="t", label="t", kind="table", positive="ill", negative="well", truth=truth, groups=groups
    )
    protocol = Protocol("kfold", folds=1, repeats=repeats)
    combination = Combination(protocol, Choice("none"), None, Choice(classifier))
    rest = {"train_counts": [0] * 4, "train_auc": 1, "seconds": 0, "n_inputs": 1}
    outcomes = tuple(
        Outcome(combination, "ok", fits=(Fit(scores=each, predicted=each > 0.5, **rest),) * repeats)
        for each in np.array(scores, float)
    )
    results = Results(cohort, {}, {protocol: (Split(cases, cases),) * repeats}, outcomes)
    return Subject(results, outcomes[0], "It")


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    risk = random.integers(0, 51, 400) / 50  # on the slider's stops, so that ties matter
    return random.random(400) < risk, risk


def test_counts_and_curves_match_scikit_learn(sample):
    truth, scores = sample
    subject = subject_of(truth, scores, repeats=3)
    for threshold in (0, 0.3, 0.6, 1):
        tn, fp, fn, tp = metrics.confusion_matrix(truth, scores > threshold).ravel()
        point = thresholds.operating_point(subject, threshold)
        on_path = thresholds.path(subject).set_index("threshold").loc[threshold]
        assert (
            list(point[["tp", "fp", "tn", "fn"]])
            == list(on_path[["tp", "fp", "tn", "fn"]])
            == [tp, fp, tn, fn]
        )
    bins = thresholds.histogram(subject)
    assert bins[["diseased", "healthy"]].sum().tolist() == [truth.sum(), (~truth).sum()]
    assert bins.query("low >= 0.6")["diseased"].sum() == (scores[truth] > 0.6).sum()
    curve = thresholds.path(subject)
    area = (curve["sensitivity"].diff() * curve["ppv"]).sum()
    assert area == pytest.approx(thresholds.average_precision(subject))


def test_margins_have_a_stop_at_zero_and_lose_no_case():
    subject = subject_of([0, 1] * 50, [-3, 4] * 49 + [-900, 900], classifier="svm-rbf")
    assert subject.thresholds[[0, 50, -1]].tolist() == [-5, 0, 5]
    assert thresholds.histogram(subject)[["diseased", "healthy"]].sum().tolist() == [50, 50]


def test_a_patients_scores_never_move_her_own_threshold(sample):
    truth, scores = sample
    held_out = subject_of(truth, scores, groups=np.arange(400) // 4, repeats=2).held_out
    parts = set_sensitivity.parts_of(held_out)
    assert all(len(set(parts[held_out.patient == each])) == 1 for each in range(100))
    spoilt = replace(held_out, scores=np.where(parts == 3, -1, held_out.scores))
    before, after = (set_sensitivity.cutoffs(each, set_sensitivity.TARGETS) for each in (held_out, spoilt))
    assert np.array_equal(before[:, 3], after[:, 3])
    assert not np.array_equal(before[:, 4], after[:, 4])


def test_aiming_for_every_case_misses_the_lowest():
    subject = subject_of([1] * 10 + [0] * 10, [0.1] + [0.9] * 9 + [0.5] * 10)
    row = set_sensitivity.trade_off(subject).loc[100]
    assert row[["sensitivity", "specificity", "specificity_on_same_cases"]].tolist() == [0.9, 0.1, 0]
    assert "it finds 90.0% and clears 10.0%" in set_sensitivity.in_words(subject, 100).answer
    assert not set_sensitivity.can_pick(subject_of([1, 1, 0], [1, 1, 0], groups=np.array([7, 7, 8])).held_out)


def test_calibration_matches_scikit_learn_and_repeats_do_not_narrow_it(sample):
    truth, scores = sample[0], sample[1] * 0.999
    once, thrice = (probabilities.calibration(subject_of(truth, scores, repeats=n)) for n in (1, 3))
    observed, predicted = calibration_curve(truth, scores, n_bins=10)
    assert once["observed"].to_numpy() == pytest.approx(observed)
    assert once["predicted"].to_numpy() == pytest.approx(predicted)
    assert thrice["observed_low"].to_numpy() == pytest.approx(once["observed_low"].to_numpy())


def test_net_benefit_by_hand():
    subject = subject_of([1, 1, 0, 0, 0], [0.9, 0.1, 0.3, 0.1, 0.1])
    row = probabilities.net_benefit(subject).set_index("threshold").loc[0.2]
    assert row[["net_benefit", "flag_all"]].tolist() == pytest.approx([(1 - 0.25) / 5, (2 - 0.75) / 5])
    assert probabilities.benefit_in_words(subject).endswith("thresholds of 30% to 89%.")
    assert probabilities.benefit_in_words(subject_of([1, 0], [0.5, 0.5])).startswith("At no threshold")


def test_mistakes_follow_the_threshold_and_hard_cases_need_a_majority():
    subject = subject_of([1, 1, 1, 0], [0.4, 0.1, 0.9, 0.7], [0.9, 0.1, 0.1, 0.1], [0.9, 0.9, 0.1, 0.1])
    assert mistakes(subject, 0.5, "missed")["Case"].tolist() == [1, 0]
    assert mistakes(subject, 0.3, "missed")["Case"].tolist() == [1]
    assert mistakes(subject, 0.5, "false alarms")["Case"].tolist() == [3]
    hard = mistakes(subject, 0.5, "hard")
    assert hard[["Case", "Called", "Methods wrong"]].to_numpy().tolist() == [[1, "well", 2], [2, "ill", 2]]


def test_prevalence_follows_bayes_rule():
    screening = Screening(sensitivity=0.9, specificity=0.91, prevalence=0.01)
    assert women_table(screening)["women"].tolist() == [9, 1, 89, 901]
    assert (screening.ppv, screening.npv) == pytest.approx((9 / 98.1, 900.9 / 901.9))
    assert "no PPV" in in_words(Screening(0, 1, 0.01)).lead


@pytest.mark.parametrize(("sensitivity", "npv"), [(0.97, "over 99.99%"), (1, "100.00%"), (0.5, "99.95%")])
def test_the_npv_reads_100_only_if_nobody_is_missed(sensitivity, npv):
    assert f"it clears, {npv} are free" in in_words(Screening(sensitivity, 0.99, 0.001)).lead
