import numpy as np
from sklearn.model_selection import cross_val_predict

from mammobench.core.data.dataset import Dataset


def table(features, truth, **more):
    names = tuple(f"x{column}" for column in range(features.shape[1]))
    about = {"name": "made-up", "label": "Made up", "positive": "ill", "negative": "well"} | more
    return Dataset(
        kind="table", features=features, truth=np.asarray(truth, np.int8), feature_names=names, **about
    )


def made_up(rows=80, columns=6, signal=1.0, seed=0, **more):
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % 2
    return table(random.normal(size=(rows, columns)) + signal * truth[:, None], truth, **more)


def all_scores(results):
    return [np.concatenate([fit.scores for fit in outcome.fits]).tolist() for outcome in results.outcomes]


CELL = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

POWER = 1

def squash(x):
    return x / (1 + x)

class Base(ClassifierMixin, BaseEstimator):
    def weigh(self):
        return 1

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)

class Mine(Base):
    def __init__(self, column=0):
        self.column = column

    def weigh(self):
        return 1.1

    def fit(self, X, y):
        self.classes_, self.usual_ = np.unique(y), X[:, self.column].mean() * self.weigh()
        return self

    def predict_proba(self, X):
        risk = squash(X[:, self.column] / self.usual_) ** POWER
        return np.column_stack([1 - risk, risk])
"""


def cell(source):
    """The globals of a notebook that has run this."""
    exec(source, defined := {"__name__": "__main__"})
    return defined


def expected_scores(estimator, results):
    """What scikit-learn gives on the same folds, in their order."""
    (splits,), data = results.splits.values(), results.cohort
    folds = [(split.train, split.test) for split in splits]
    risks = cross_val_predict(estimator, data.features, data.truth, cv=folds, method="predict_proba")
    return risks[np.concatenate([split.test for split in splits]), 1]
