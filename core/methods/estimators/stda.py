"""Spatial-temporal discriminant analysis: Fisher's criterion on each side of an image in turn."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted

BLOCK = 32  # ROIs projected at a time: few enough to stay in the processor's cache


@dataclass(eq=False, repr=False)
class TwoSidedSTDA(TransformerMixin, BaseEstimator):
    """Turns each image into `row_directions_.T @ image @ column_directions_`: `n_features` squared numbers.

    `row_directions_` is (height, n_features) and weighs the rows; `column_directions_` is
    (width, n_features) and weighs the columns. The most discriminant direction comes first.
    `ridge` is a share of the mean within-class variance. Nothing is random.
    """

    n_features: int = 10
    n_iter: int = 4
    ridge: float = 1e-3

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        images = np.asarray(X, np.float32)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("STDA needs training ROIs of at least two classes.")
        if not 1 <= self.n_features <= (side := min(images.shape[1:])):
            raise ValueError(f"STDA gives 1 to {side} vectors a side for these ROIs, not {self.n_features}.")

        members = [labels[:, None, None] == label for label in range(len(classes))]
        means = np.array([images.mean(axis=0, dtype=np.float64, where=member) for member in members])
        columns = np.eye(images.shape[2], dtype=np.float32)
        for _ in range(self.n_iter):
            rows = self._best_rows(images, labels, means, columns)
            columns = self._best_rows(images.mT, labels, means.mT, rows)
        self.row_directions_, self.column_directions_ = rows, columns
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        images = np.asarray(X, np.float32)
        blocks = [
            self.row_directions_.T @ images[block] @ self.column_directions_
            for block in gen_batches(len(images), BLOCK)
        ]
        return np.concatenate(blocks).reshape(len(images), -1)

    @property
    def components_(self) -> np.ndarray:
        """One flattened basis image for each feature, which is that image's dot product with the ROI."""
        return np.kron(self.row_directions_.T, self.column_directions_.T)

    def _best_rows(
        self, images: np.ndarray, labels: np.ndarray, means: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """The row directions that best part the classes once each image is multiplied by `columns`."""
        height = images.shape[1]
        centres = columns.T @ means.mT
        shares = np.bincount(labels) / len(labels)
        offsets = centres - np.average(centres, axis=0, weights=shares)
        between = np.tensordot(shares, offsets.mT @ offsets, axes=1)

        within = np.zeros((height, height))
        for block in gen_batches(len(images), BLOCK):
            # `centres` makes this float64, since whitening would magnify float32 rounding.
            spread = (columns.T @ images[block].mT - centres[labels[block]]).reshape(-1, height)
            within += spread.T @ spread
        within /= len(images) * columns.shape[1]
        # The floor keeps the problem solvable when all images of a class are the same.
        within += self.ridge * max(within.trace() / height, 1e-8) * np.eye(height)

        # eigh scales each direction to unit within-class variance, so neither side outgrows the other.
        leading = linalg.eigh(between, within)[1][:, : -self.n_features - 1 : -1]
        return np.ascontiguousarray(svd_flip(leading, None)[0], np.float32)
