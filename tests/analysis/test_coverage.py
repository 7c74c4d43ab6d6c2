"""A small run of benchmarks/coverage.py, held to the same targets."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.coverage import DESIGNS, NOISE, STRONG, TUNED, WEAK, baseline_beaten, comparisons, coverage
from benchmarks.simulation import LEARNERS, Setting
from mammobench.core.stats.metrics import METRICS

RANKED_BY = ("accuracy", "auc")


@pytest.mark.parametrize("auc", [WEAK, STRONG])
@pytest.mark.parametrize("design", ["5 folds", "5 folds, 1 to 5 cases a patient", "Bootstrap x 20"])
def test_intervals_cover_the_truth(design, auc):
    found = coverage(replace(DESIGNS[design], auc=auc), runs=150)
    for metric in ("accuracy", "sensitivity", "specificity"):
        assert 0.92 <= found[metric] <= 0.98
    assert min(found[metric] for metric in METRICS) >= 0.92


@pytest.mark.parametrize("setting", [TUNED["Tuned"], Setting(prevalence=0.05)])
def test_every_interval_covers_for_tuned_rows_and_few_cancers(setting):
    found = coverage(setting, runs=60)
    assert min(found[metric] for metric in METRICS) >= 0.92


@pytest.fixture(scope="module")
def among_equals():
    return comparisons(Setting(methods=20, auc=WEAK), RANKED_BY, runs=150)


@pytest.mark.parametrize("metric", RANKED_BY)
def test_equal_methods_are_rarely_told_apart(among_equals, metric):
    found = among_equals[metric]
    assert found["truly_best_excluded"] <= 0.07
    assert found["last_excluded"] <= 0.07
    assert found["significant"] <= 0.07


@pytest.mark.parametrize("metric", ["auc", "ap"])
def test_noise_rarely_beats_the_baseline(metric):
    assert baseline_beaten(NOISE, metric, runs=60) <= 0.07


def test_a_similar_method_four_points_behind_is_often_excluded():
    found = comparisons(Setting(methods=20, alike=0.9, handicap=0.05), ["accuracy"], runs=60)["accuracy"]
    assert found["last_behind"] == pytest.approx(0.04, abs=0.005)
    assert found["last_excluded"] >= 0.45


def test_a_worse_method_is_excluded():
    assert comparisons(Setting(methods=20, handicap=0.25), ["auc"], runs=20)["auc"]["last_excluded"] > 0.9


@pytest.fixture(scope="module")
def on_noise():
    return comparisons(replace(NOISE, methods=50), RANKED_BY, runs=100)


@pytest.mark.parametrize("metric", RANKED_BY)
def test_on_noise_the_winner_is_flattered_and_its_corrected_estimate_is_not(on_noise, metric):
    found = on_noise[metric]
    assert found["winner"] > 0.55
    assert found["expected"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("learner", "model"),
    [("lda", LinearDiscriminantAnalysis(solver="lsqr")), ("1-nn", KNeighborsClassifier(1))],
)
def test_the_simulated_models_and_their_truth_are_scikit_learns(learner, model):
    rng = np.random.default_rng(0)
    sick = np.arange(20_000) % 3 == 0
    x = rng.normal(size=(len(sick), 3)) + 0.8 * sick[:, None]
    model.fit(x[:60], sick[:60])
    train = (np.arange(100) < 60).astype(int)[None]
    scores, *truth = LEARNERS[learner](x[None, :100], sick[:100], train, np.array([0.8]), 1 / 3, rng)
    calls = model.predict(x)
    assert ((scores[0, 0] > 0.5) == calls[:100]).all()
    measured = [
        calls[sick].mean(),
        1 - calls[~sick].mean(),
        *(
            each(sick, model.predict_proba(x)[:, 1])
            for each in (roc_auc_score, average_precision_score, brier_score_loss)
        ),
    ]
    assert_allclose(np.ravel(truth), measured, atol=0.01 if learner == "lda" else 0.05)
