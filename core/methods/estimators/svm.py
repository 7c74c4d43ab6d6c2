"""A linear SVM that gives up early on features that it cannot solve."""

import numpy as np
from sklearn.svm import SVC


class LimitedSVC(SVC):
    """The solver needs some 20 steps for each unit of variance, and raw WDBC has 450,000 units.

    Where that puts the end beyond `max_iter`, as platelet counts do, it stops after a million steps.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> "LimitedSVC":
        limit: int = self.get_params()["max_iter"]
        is_hopeless = 20 * min(self.C, 1) * X.var(axis=0).sum() > limit
        self.max_iter = 1_000_000 if is_hopeless else limit
        try:
            return super().fit(X, y)
        finally:
            self.max_iter = limit
