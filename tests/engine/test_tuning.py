from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from tests.engine.examples import all_scores, made_up

KNN = {"reducers": "none", "classifiers": "knn", "params": {"knn.neighbours": [1, 5, 15]}}
SVM = {"reducers": "pca", "classifiers": "svm-rbf", "features": [1, 4], "params": {"svm-rbf.C": [0.1, 10]}}


def plan_of(dataset, **settings):
    return Plan(Experiment(dataset, Settings.of(**settings)))


def first_best(found):
    return int(np.argmax(found["mean_test_score"] >= found["mean_test_score"].max() - 1e-12))


@pytest.mark.parametrize(
    ("settings", "grouped", "metric", "scoring"),
    [
        (SVM, False, "auc", "roc_auc"),
        (SVM, True, "sensitivity", "balanced_accuracy"),
        (KNN, True, None, "accuracy"),
        (KNN, False, "mcc", "matthews_corrcoef"),
    ],
)
def test_predictions_equal_a_nested_grid_search(run_here, settings, grouped, metric, scoring):
    groups = np.arange(90) // 3 if grouped else None
    dataset = made_up(90, signal=0.5, groups=groups)
    results = run_here(dataset, tune=True, folds=3, seed=4, metric=metric, **settings)
    if settings is SVM:
        steps, grid = [("a", PCA()), ("b", SVC())], {"a__n_components": [1, 4], "b__C": [0.1, 10]}
    else:
        steps, grid = [("b", KNeighborsClassifier())], {"b__n_neighbors": [1, 5, 15]}
    inner = (StratifiedGroupKFold if grouped else StratifiedKFold)(5, shuffle=True, random_state=4)
    model = Pipeline([("scale", StandardScaler()), *steps])
    search = GridSearchCV(model, grid, scoring=scoring, cv=inner, refit=first_best)
    (outcome,), (splits,) = results.outcomes, results.splits.values()
    for split, fit in zip(splits, outcome.fits, strict=True):
        patients = {"groups": groups[split.train]} if grouped else {}
        search.fit(dataset.features[split.train], dataset.truth[split.train], **patients)
        test = dataset.features[split.test]
        scores = search.decision_function(test) if settings is SVM else search.predict_proba(test)[:, 1]
        assert list(fit.chosen.values()) == list(search.best_params_.values())
        assert fit.scores == pytest.approx(scores, abs=1e-6)
        assert fit.predicted.tolist() == (search.predict(test) == 1).tolist()


@pytest.mark.parametrize("values", [[3, 1, 5], [5, 3, 1]])
def test_ties_go_to_the_first_candidate_listed(run_here, values):
    settings = KNN | {"params": {"knn.neighbours": values}}
    (outcome,) = run_here(made_up(signal=9), tune=True, folds=2, **settings).outcomes
    assert [fit.chosen for fit in outcome.fits] == [{"knn.neighbours": values[0]}] * 2


def test_only_winners_are_fitted_and_no_other_choice_repeats_an_inner_fit(manager, run_here):
    dataset, request = made_up(seed=7, signal=0.5), {"tune": True, "folds": 3, **SVM}
    plan = plan_of(dataset, **request)
    assert manager.estimate(plan) > 0
    job = manager.submit(plan)
    results = manager.results(job)
    assert (job.fitted_classifiers, job.units_left, plan.n_fits) == (3 * (4 * 5 + 2), 0, 3 * (4 * 5 + 2))
    assert (manager.estimate(plan), job.found_stored) == (0, 0)
    assert all_scores(results) == all_scores(run_here(dataset, **request))
    untuned = run_here(dataset, reducers="pca", classifiers="svm-rbf", folds=3)
    beside = replace(results, outcomes=[replace(results.outcomes[0], fits=results.outcomes[0].untuned)])
    assert all_scores(beside) == all_scores(untuned)

    for more in ({"threshold": "sensitivity:0.9"}, {"calibrate": True, "threshold": 0.3}):
        again = manager.submit(plan_of(dataset, **request, **more))
        assert (again.wait(0), again.wanted, again.results().pending) == (True, set(), 0)
    other = plan_of(dataset, **request, metric="auc")
    again = manager.submit(other)
    assert not manager.results(again).pending
    assert other.key != plan.key
    assert again.wanted <= {unit.key for search in other.later for unit in search.outer}
