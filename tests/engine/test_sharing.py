"""Work that is shared along a parameter gives each unit the scores of its own plain fit."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from xgboost import Booster

from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.batching import cold_seconds, make_tasks
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fitting import prepare
from mammobench.core.engine.looks.learned import DETAILS
from mammobench.core.engine.pipeline import build_classifier, score
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.methods import catalogue
from mammobench.core.methods.estimators import shared
from mammobench.core.methods.estimators.forest import LeanForest
from tests.engine.examples import all_scores, made_up, table

LISTS = {
    "knn": {"neighbours": [1, 2, 5, 12, 28, 60], "weights": ["uniform", "distance"]},
    "svm-rbf": {"C": [0.1, 10], "gamma": ["scale", 0.01, 3], "class_weight": ["none", "balanced"]},
    "random-forest": {"trees": [1, 9, 4], "depth": [2, "unlimited"]},
    "xgboost": {"trees": [1, 9, 4], "depth": [2, 4], "disease_weight": 2},
}


def coarse(columns):
    """Full of equal distances, and of equal cases with different outcomes."""
    random = np.random.default_rng(0)
    return table(random.integers(3, size=(30, columns)).repeat(3, axis=0) * 1.0, random.random(90) < 0.4)


def request(name, **lists):
    params = {f"{name}.{key}": values for key, values in (lists or LISTS[name]).items()}
    return {"reducers": "none", "classifiers": name, "params": params, "test_size": 0.3}


def units_of(data, settings):
    return list(Plan(Experiment(data, Settings.of(**settings))).units.values())


def test_every_entry_that_shares_is_checked_along_all_that_it_declares():
    sharing = {name: entry.sharing for name, entry in catalogue.CLASSIFIERS.items() if entry.sharing}
    assert {name: set(each.along) <= set(LISTS[name]) for name, each in sharing.items()} == dict.fromkeys(
        LISTS, True
    )


@pytest.mark.parametrize("data", [wdbc, wbc, lambda: coarse(3), lambda: coarse(20)])
@pytest.mark.parametrize("name", LISTS)
def test_the_scores_are_those_of_plain_fits(run_here, name, data):
    data = data()
    for unit, outcome in zip(
        units_of(data, request(name)), run_here(data, **request(name)).outcomes, strict=True
    ):
        (train, test), (fit,) = prepare(unit.stage, data.features), outcome.fits
        truth, probabilities = data.truth[unit.stage.split.train], unit.entry.probabilities
        model = build_classifier(unit).fit(train, truth)
        plain = score(model, np.concatenate([test, train[np.argsort(truth, kind="stable")]]), probabilities)
        np.testing.assert_allclose(fit.scores, plain[: len(test)], rtol=0, atol=1e-11 * (name == "svm-rbf"))
        assert fit.predicted.tolist() == (plain[: len(test)] > 0.5 * probabilities).tolist()
        assert sum(fit.train_counts[:2]) == (plain[len(test) :] > 0.5 * probabilities).sum()
        equal_cases = (test[:, None] == test).all(axis=2)
        assert name == "knn" or (fit.scores[:, None] == fit.scores)[equal_cases].all()


@pytest.mark.parametrize("name", LISTS)
def test_a_unit_alone_has_the_same_key_and_the_very_same_scores(run_here, name):
    together, keys = run_here(wbc(), **request(name)), [unit.key for unit in units_of(wbc(), request(name))]
    for place in (0, 5, len(keys) - 1):
        params = together.outcomes[place].combination.classifier.params
        assert [unit.key for unit in units_of(wbc(), request(name, **params))] == [keys[place]]
        assert all_scores(run_here(wbc(), "alone", **request(name, **params))) == [
            all_scores(together)[place]
        ]


@pytest.mark.parametrize(
    ("name", "owner", "work", "times"),
    [
        ("knn", KNeighborsClassifier, "kneighbors", 1),
        ("svm-rbf", shared, "pdist", 1),
        ("svm-rbf", shared.OneDistanceMatrix, "_make_kernels", 3),
        ("random-forest", LeanForest, "fit", 2),
        ("xgboost", Booster, "update", 2 * 9),
    ],
)
def test_the_shared_work_is_done_once(run_here, monkeypatch, name, owner, work, times):
    calls, real = [], getattr(owner, work)
    monkeypatch.setattr(owner, work, lambda *given, **more: calls.append(1) or real(*given, **more))
    assert {each.status for each in run_here(made_up(200), **request(name)).outcomes} == {"ok"}
    assert len(calls) == times


def test_a_family_stays_in_one_task_and_its_estimate_counts_the_sharing():
    units = units_of(wdbc(), request("random-forest", trees=[100, 200, 300, 400]))
    (task,) = make_tasks(units, lambda key: False)
    assert task.seconds == cold_seconds(units)
    assert cold_seconds(units[-1:]) < task.seconds < 1.1 * cold_seconds(units[-1:])


def test_many_cases_get_no_distance_matrix():
    units = units_of(made_up(3001), request("svm-rbf"))
    assert not any(unit.sharing for unit in units)
    assert len(make_tasks(units, lambda key: False)) > 1
    assert cold_seconds(units) == pytest.approx(sum(cold_seconds([unit]) for unit in units))


def test_a_closer_look_fits_its_own_model():
    (unit,) = units_of(wdbc(), request("xgboost", trees=5))
    assert (bool(unit.sharing), replace(unit, look=DETAILS).sharing) == (True, None)


def test_a_failure_or_a_stopped_solver_is_told_of_its_own_unit_only(run_here, monkeypatch):
    real = shared._libsvm.fit

    def fit(*given, **named):
        return real(*given, **named | {"max_iter": {1: -1, 2: 1}[named["C"]]})

    monkeypatch.setattr(shared._libsvm, "fit", fit)
    outcomes = run_here(made_up(), **request("svm-rbf", C=[2, 0.5, 1])).outcomes
    assert [(each.status, each.note) for each in outcomes] == [
        ("ok", "The solver stopped before it converged."),
        ("failed", "RBF SVM failed: 0.5"),
        ("ok", ""),
    ]
