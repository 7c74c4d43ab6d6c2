import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Setup, made


def linear_svm():
    entry = catalogue.classifier("svm-linear")
    return made(entry.build(entry.defaults, Setup()))


def test_platelet_counts_stop_the_solver_early():
    features = np.random.default_rng(0).normal([60, 27, 260_000, 7000], [10, 4, 60_000, 1500], (120, 4))
    with pytest.warns(ConvergenceWarning):
        model = linear_svm().fit(features.round(), np.arange(120) % 2)
    assert model.n_iter_ == 1_000_000


def test_unscaled_wdbc_is_solved_as_with_no_limit():
    features, truth = wdbc().features[:300], wdbc().truth[:300]
    ours, plain = linear_svm().fit(features, truth), SVC(kernel="linear").fit(features, truth)
    assert ours.n_iter_ == plain.n_iter_ > 1_000_000
    assert ours.coef_.tolist() == plain.coef_.tolist()
