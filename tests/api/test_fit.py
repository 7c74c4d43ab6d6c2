"""`fit` predicts as a second file is scored."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, roc_auc_score

import mammobench
from mammobench import DataWarning, InputError
from mammobench.core.data.rois.phantoms import phantoms

REQUESTS = [
    {"classifiers": "logistic", "tune": True, "calibrate": True, "threshold": "sensitivity:0.9"},
    {"classifiers": "svm-rbf", "reducers": "pca", "features": [1, 3], "threshold": "balanced", "tune": True}
    | {"params": {"svm-rbf.C": [0.1, 10]}},
    {"classifiers": "knn", "reducers": "rfe", "features": 2, "threshold": 0.3, "missing": "drop"},
    {"classifiers": "random-forest", "reducers": "kmeans", "seed": 3},
    {"classifiers": {"mine": LogisticRegression()}, "params": {"mine.C": [0.01, 1]}, "tune": True},
]


@pytest.mark.parametrize("asked", REQUESTS)
def test_it_predicts_as_external_does(clinic, asked):
    first, second = clinic[:120], clinic[120:]
    results = mammobench.run(first, external=second, **{"reducers": "none"} | asked)
    expected, (found,) = results.score_table(), results.outcomes[0].fits
    new = second.iloc[expected["case"], ::-1].drop(columns="diagnosis")
    for model in (mammobench.fit(first, **asked), pickle.loads(pickle.dumps(results.fit()))):
        np.testing.assert_allclose(model.scores(new), expected["score"], atol=1e-9)
        assert (model.predict(new) == "cancer").tolist() == found.predicted.tolist()
        assert (model.chosen_, model.threshold_) == (found.chosen, results.outcomes[0].thresholds[0])


def test_it_is_an_ordinary_estimator(clinic):
    X, y = clinic.drop(columns="diagnosis"), clinic["diagnosis"]
    model = mammobench.fit(clinic, classifiers="lda", calibrate=True)
    assert (model.classes_.tolist(), model.positive_) == (["cancer", "healthy"], "cancer")
    np.testing.assert_array_equal(model.predict_proba(X)[:, 0], model.scores(X))
    assert get_scorer("roc_auc")(model, X, y) == pytest.approx(roc_auc_score(y == "cancer", model.scores(X)))
    assert model.score(X, y) > 0.7
    np.testing.assert_array_equal(clone(model).fit(X, y).scores(X), model.scores(X))
    np.testing.assert_allclose(
        [model.scores(X[row : row + 1])[0] for row in (5, 9, 20)], model.scores(X)[[5, 9, 20]]
    )
    with pytest.warns(DataWarning, match="New categories of 'margin'"):
        model.predict(X.assign(margin="blurred"))
    with pytest.raises(InputError, match="lacks 1 column"):
        model.predict(X.drop(columns="age"))


def test_arrays_with_no_gap_give_a_model_that_takes_gaps(clinic):
    X, y = clinic[["texture", "size"]].fillna(15).to_numpy(), (clinic["diagnosis"] == "cancer").to_numpy(int)
    model = mammobench.fit(X, y, classifiers="svm-linear")
    assert not hasattr(model, "predict_proba")
    assert model.predict(X).tolist() == (model.decision_function(X) > 0).astype(int).tolist()
    assert model.scores([[np.nan, np.nan]]) == model.scores([np.median(X, axis=0)])


@pytest.mark.parametrize("reducer", ["pca", "texture"])
def test_images_are_scored_as_a_second_set_is(reducer):
    rois = phantoms(15).dataset()
    images, y = np.stack(list(rois.features.stored())), rois.truth
    asked = {"reducers": reducer, "classifiers": "logistic"}
    results = mammobench.run(images[:24], y[:24], external=mammobench.load(images[24:], y[24:]), **asked)
    scores = mammobench.fit(images[:24], y[:24], **asked).scores(images[24:])
    np.testing.assert_allclose(scores, results.score_table()["score"], atol=1e-4)


def test_a_row_of_results_is_fitted_with_its_own_values(clinic):
    asked = {"reducers": "none", "classifiers": ["knn", "lda"], "params": {"knn.neighbours": [3, 9]}}
    results = mammobench.run(clinic, folds=2, ensemble=True, add="age", **asked)
    with pytest.raises(InputError, match="not one fitted method"):
        results.fit("ensemble")
    model = mammobench.fit(results, method="kNN (neighbours 9)")
    assert model.pipeline_[-1].n_neighbors == 9
    with pytest.raises(InputError, match="3 combinations"):
        mammobench.fit(clinic, **asked)
