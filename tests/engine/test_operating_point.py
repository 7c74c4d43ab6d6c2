import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mammobench
from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.operating_point import fit_platt, pick_threshold, sigmoid
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from tests.engine.examples import made_up, table

CASES = st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=40).map(
    lambda cases: np.array([*cases, (3, False), (4, True)]).T
)


@given(CASES, st.integers(1, 100))
def test_a_threshold_is_the_best_that_meets_its_aim(cases, percent):
    (scores, y), target = cases, percent / 100

    def rates(threshold):
        return np.mean(scores[y == 1] > threshold), np.mean(scores[y == 0] <= threshold)

    every = np.array([rates(threshold) for threshold in range(-1, 9)])
    for side, aim in enumerate(("sensitivity", "specificity")):
        found = rates(pick_threshold(scores, y, aim, target))
        assert found[side] >= target
        assert found[1 - side] == every[every[:, side] >= target, 1 - side].max()
    assert sum(rates(pick_threshold(scores, y, "balanced"))) == pytest.approx(every.sum(axis=1).max())


@given(CASES, st.sampled_from([1e-6, 1, 1e6]))
def test_calibration_keeps_the_order_and_the_share_of_disease(cases, scale):
    scores, y = cases
    slope, intercept = fit_platt(scale * scores, y)
    assert slope > 0
    assert sigmoid(scale * scores, slope, intercept).sum() == pytest.approx(y.sum(), abs=1)


def test_scores_that_never_vary_get_the_share_of_disease():
    scores, y = np.full(1000, 0.1), np.arange(1000) < 200
    assert sigmoid(scores, *fit_platt(scores, y)) == pytest.approx(0.2, abs=0.001)


def test_a_calibrated_svm_gives_scikit_learns_probabilities(run_here):
    dataset = made_up(120)
    results = run_here(dataset, reducers="none", classifiers="svm-rbf", calibrate=True, folds=2, seed=2)
    inner = StratifiedKFold(5, shuffle=True, random_state=2)
    model = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC()), cv=inner, ensemble=False)
    (outcome,), (splits,) = results.outcomes, results.splits.values()
    assert (outcome.probabilities, outcome.thresholds) == (True, [0.5, 0.5])
    assert 0 < leaderboard(results).loc[0, "brier"] < 0.2
    for split, fit in zip(splits, outcome.fits, strict=True):
        model.fit(dataset.features[split.train], dataset.truth[split.train])
        assert fit.scores == pytest.approx(model.predict_proba(dataset.features[split.test])[:, 1], abs=1e-4)
        assert fit.predicted.tolist() == (fit.scores > 0.5).tolist()


def test_a_plain_number_needs_no_inner_fit_and_is_explained_for_margins(run_here):
    request = {"reducers": "none", "classifiers": ["lda", "svm-rbf"], "threshold": 0.1, "folds": 2}
    assert Plan(Experiment(made_up(), Settings.of(**request))).n_fits == 2
    lda, svm = run_here(made_up(), **request).outcomes
    assert [fit.predicted.tolist() for fit in lda.fits] == [(fit.scores > 0.1).tolist() for fit in lda.fits]
    assert (svm.status, "`calibrate=`" in svm.note) == ("skipped", True)


@pytest.mark.parametrize(
    "value",
    [30, -0.1, True, "0.3", "youden", "sensitivity", "sensitivity:95", "sensitivity:0", "ppv:0.9", [0.3]],
)
def test_a_threshold_that_means_nothing_is_refused(value):
    with pytest.raises(InputError, match=r"`threshold=` must be a probability such as 0\.3"):
        Settings.of(threshold=value)


def meets_its_targets(table_here, dataset):
    request = {"reducers": "none", "classifiers": ["logistic", "naive-bayes"]}
    aimed = table_here(dataset, threshold="sensitivity:0.9", **request).loc[[0, 1]]
    assert aimed["sensitivity"].between(0.88, 0.92).all()
    plain, calibrated = (table_here(dataset, calibrate=each, **request).loc[1] for each in (False, True))
    assert plain["calibration_slope"] < 0.5
    assert 0.8 < calibrated["calibration_slope"] < 1.25
    assert calibrated["brier"] < plain["brier"]
    assert calibrated["auc"] == pytest.approx(plain["auc"], abs=0.001)


def test_targets_are_met_on_test_cases_of_a_rare_disease(table_here):
    """The columns repeat one another, which makes naive Bayes far too sure."""
    random, truth = np.random.default_rng(0), np.arange(4000) < 400
    features = random.normal(1.5 * truth)[:, None] + 0.3 * random.normal(size=(4000, 5))
    meets_its_targets(table_here, table(features, truth))


def test_targets_are_met_on_real_screening_data(table_here, real_data):
    meets_its_targets(table_here, mammobench.load(real_data / "tables" / "mammography.csv", positive="1"))
