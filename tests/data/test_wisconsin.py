import numpy as np
from sklearn.datasets import load_breast_cancer

from mammobench.core.data.wisconsin import wbc, wdbc


def test_wdbc_is_scikit_learns_with_malignant_positive():
    theirs = load_breast_cancer()
    np.testing.assert_array_equal(wdbc().features, theirs.data)
    np.testing.assert_array_equal(wdbc().truth, theirs.target_names[theirs.target] == "malignant")
    assert (wdbc().feature_names, wdbc().truth.sum()) == (tuple(theirs.feature_names), 212)


def test_wbc_has_its_gaps_and_repeated_samples():
    data = wbc()
    assert (data.features.shape, data.truth.sum(), data.incomplete.sum(), len(set(data.groups))) == (
        (699, 9),
        241,
        16,
        645,
    )
