import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods.estimators.elastic_net import ElasticNetLogistic


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_it_finds_the_weights_that_saga_converges_to(l1_ratio, class_weight):
    X, y = scale(wdbc().features[::3, 1:10:2]) * [1, 2, 0.5, 1, 1] + 1, wdbc().truth[::3]
    params = {"C": 0.1, "l1_ratio": l1_ratio, "class_weight": class_weight}
    ours = ElasticNetLogistic(**params).fit(X, y)
    saga = LogisticRegression(**params, solver="saga", tol=1e-10, max_iter=10**5, random_state=0).fit(X, y)
    assert ours.coef_ == pytest.approx(saga.coef_, abs=1e-4)
    assert ours.predict_proba(X) == pytest.approx(saga.predict_proba(X), abs=1e-4)
    assert (ours.coef_ == 0).tolist() == (saga.coef_ == 0).tolist()
    assert (ours.coef_ == 0).any() == (l1_ratio > 0)


def test_the_lasso_reaches_its_optimum_on_unscaled_features():
    X, y = wdbc().features, wdbc().truth
    lasso = ElasticNetLogistic(C=2, l1_ratio=1).fit(X, y)
    errors, weights = lasso.predict_proba(X)[:, 1] - y, lasso.coef_[0]
    slopes = 2 * errors @ (X - X.mean(axis=0))
    assert errors.mean() == pytest.approx(0, abs=1e-6)
    assert slopes[weights != 0] == pytest.approx(-np.sign(weights[weights != 0]), abs=0.05)
    assert np.abs(slopes[weights == 0]).max() < 1


def test_with_every_weight_at_zero_it_predicts_the_prevalence():
    X, y = scale(wdbc().features), wdbc().truth
    lasso = ElasticNetLogistic(C=1e-4, l1_ratio=1).fit(X, y)
    assert not lasso.coef_.any()
    assert lasso.predict_proba(X)[:, 1] == pytest.approx(212 / 569, abs=1e-6)
