from dataclasses import replace

import numpy as np
import pytest

from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from tests.engine.examples import made_up


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": 31}, "31 features were asked for, but wdbc has only 30 features. Use 1 to 30."),
        ({"features": 31, "reducers": "none"}, "wdbc has only 30 features"),
        ({"features": 500, "reducers": "kmeans"}, "a split has only 455 training cases. Use 1 to 455."),
        ({"features": 2.5}, "`features=` must be a whole number"),
        (
            {"folds": 213},
            "needs at least 213 cases with the disease, but the data has 212. Use at most 212 folds.",
        ),
        ({"folds": 1}, "`folds=` must be a whole number from 2"),
        ({"test_size": 33}, "`test_size=` must be a number from 0.01 to 0.99, not 33."),
        ({"folds": 5, "bootstrap": True}, "Choose one way to split"),
        ({"folds": 100, "repeats": 100}, "10,000 splits; the limit is 5,000"),
        ({"classifiers": "logistc"}, "There is no classifier 'logistc'. Did you mean 'logistic'?"),
        ({"reducers": "lda"}, "There is no reducer 'lda'"),
        ({"reducers": []}, "Choose at least one reducer."),
        ({"seed": -1}, "`seed=` must be"),
        ({"params": {"C": 1}}, "METHOD.PARAMETER"),
        ({"params": {"svm-rbf.c": 1}}, "There is no svm-rbf parameter 'c'"),
        ({"params": {"svm-rbf.C": "nan"}}, "svm-rbf.C must be a number from"),
        ({"params": {"svm-rbf.C": 1}, "classifiers": "lda"}, "svm-rbf is not among the methods"),
        ({"params": {"random-forest.trees": range(1, 2000)}, "repeats": 9}, "over the limit of 200,000 fits"),
    ],
)
def test_a_bad_request_names_the_cause_and_the_fix(settings, message):
    with pytest.raises(InputError) as refusal:
        Plan(Experiment(wdbc(), Settings.of(**settings)))
    assert message in str(refusal.value)


def keys(dataset, **settings):
    return set(
        Plan(
            Experiment(dataset, Settings.of(**{"reducers": "pca", "classifiers": "svm-rbf"} | settings))
        ).units
    )


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"scale": False},
        {"features": 4},
        {"folds": 4},
        {"groups": False},
        {"missing": "drop"},
        {"train_fraction": 0.5},
        {"params": {"svm-rbf.C": 1.0000001}},
        {"params": {"pca.variance": 0.9}},
    ],
)
def test_a_changed_setting_is_never_served_a_stale_result(change):
    assert not keys(wbc(), **change) & keys(wbc())


def test_changed_data_or_libraries_are_never_served_a_stale_result(monkeypatch):
    data, before = made_up(), keys(made_up())
    features, truth = data.features.copy(), data.truth.copy()
    features[17, 2] += 1e-12
    truth[0] = 1
    assert not keys(replace(data, features=features)) & before
    assert not keys(replace(data, truth=truth)) & before
    monkeypatch.setattr("mammobench.core.engine.tasks.library_version", lambda name: "99")
    assert not keys(data) & before


def test_names_and_spellings_do_not_change_the_keys():
    assert keys(made_up(name="other", positive="M", negative="B")) == keys(made_up())
    assert keys(made_up(), params={"svm-rbf.C": 1}, features=np.int64(5), folds=[5, 5]) == keys(made_up())


def test_a_default_count_shrinks_to_the_data():
    assert [
        each.n_features for each in Plan(Experiment(made_up(columns=3), Settings.of(reducers="pca"))).rows
    ] == [3] * 9


def test_settings_build_the_same_experiment():
    first = Experiment(
        wbc(),
        Settings.of(test_size=[0.2, 0.4], repeats=3, features=[2, 3], params={"knn.neighbours": [1, 3]}),
    )
    assert Plan(Experiment(wbc(), first.settings)).key == Plan(first).key


def test_a_count_that_only_the_smaller_training_sets_cannot_give_is_skipped_there(run_here):
    asked = {"reducers": "pca", "classifiers": "lda", "features": [2, 30], "folds": 2}
    outcomes = run_here(wdbc(), **asked, train_fraction=[0.05, 1]).outcomes
    assert [each.status for each in outcomes] == ["ok", "skipped", "ok", "ok"]
    assert outcomes[1].note == "PCA gives at most 14 features from 14 training cases."
    with pytest.raises(InputError, match="a split has only 14 training cases"):
        run_here(wdbc(), **asked, train_fraction=0.05)


@pytest.mark.parametrize(
    ("limits", "said"),
    [({"max_fits": 199}, "over the limit of 199 fits"), ({"max_indices": 7999}, "so many cases is 99\\.")],
)
def test_limits_are_checked_before_any_split_is_drawn(monkeypatch, limits, said):
    settings = Settings.of(reducers="none", classifiers=["lda", "knn"], repeats=20)
    Experiment(made_up(rows=80), settings, max_fits=200, max_indices=8000)
    monkeypatch.setattr("mammobench.core.engine.experiment.splits_of", lambda *_: pytest.fail("drawn"))
    with pytest.raises(InputError, match=said):
        Experiment(made_up(rows=80), settings, **limits)
