"""Table transformers that scikit-learn lacks. Exported scripts carry their source, so each stands alone."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans


class ClusterLabel(TransformerMixin, BaseEstimator):
    """A case's K-Means cluster, as one 0/1 column a cluster: the clusters' numbers have no order."""

    def __init__(self, kmeans: KMeans) -> None:
        self.kmeans = kmeans

    def fit(self, X: np.ndarray, y: object = None) -> "ClusterLabel":
        self.kmeans_ = KMeans(**self.kmeans.get_params()).fit(X)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.eye(self.kmeans_.n_clusters)[self.kmeans_.predict(X)]


class CorrelationFilter(TransformerMixin, BaseEstimator):
    """Keeps, of each group of correlated features, the one that follows the outcome most closely."""

    def __init__(self, cutoff: float = 0.9) -> None:
        self.cutoff = cutoff

    def fit(self, X: np.ndarray, y: np.ndarray) -> "CorrelationFilter":
        centred = X - X.mean(axis=0)
        varies = np.ptp(X, axis=0) > 0
        unit = centred / np.where(varies, np.linalg.norm(centred, axis=0), np.inf)
        free = varies if varies.any() else ~varies
        kept = []
        for column in np.argsort(-np.abs((y - y.mean()) @ unit), kind="stable"):
            if free[column]:
                kept.append(column)
                free &= np.abs(unit[:, column] @ unit) < self.cutoff - 1e-12
        self.kept_ = np.sort(kept)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X[:, self.kept_]


class NonNegative(TransformerMixin, BaseEstimator):
    """Shifts up the columns that go below zero, and leaves their units alone."""

    def fit(self, X: np.ndarray, y: object = None) -> "NonNegative":
        self.floor_ = np.minimum(X.min(axis=0), 0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.maximum(X - self.floor_, 0)
