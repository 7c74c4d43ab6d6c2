"""PCA and NMF of ROIs through a low-rank sketch, with no second copy of the pixels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from mammobench.core.methods import progress

OVERSAMPLES = 16
POWER_ITERATIONS = 2
BLOCK = 32  # ROIs centred at a time: few enough to stay in the processor's cache


class _OfPixels(TransformerMixin, BaseEstimator):
    """Takes ROIs, whole or flattened, and works in float32."""

    def _pixels(self, X: np.ndarray, fitting: bool = True) -> np.ndarray:
        if not fitting:
            check_is_fitted(self)
        images = check_array(X, dtype=np.float32, allow_nd=True)
        return validate_data(self, images.reshape(len(images), -1), reset=fitting, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@dataclass(eq=False, repr=False)
class SketchPCA(_OfPixels):
    """The leading `rank` principal components, or as many as the data has, by randomised SVD.

    scikit-learn's randomised solver does the same on a centred copy, which doubles the memory.
    """

    rank: int = 128
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        pixels = self._pixels(X)
        self.mean_ = pixels.mean(axis=0, dtype=np.float64).astype(np.float32)

        size = min(self.rank + OVERSAMPLES, *pixels.shape)
        span = np.random.default_rng(self.random_state).standard_normal((len(pixels), size), np.float32)
        for _ in range(POWER_ITERATIONS + 1):
            # Without normalising, float32 would lose every direction but the first few.
            directions, _ = linalg.lu(self._centred_rows(span, pixels).T, permute_l=True)
            span, _ = linalg.qr(pixels @ directions - self.mean_ @ directions, mode="economic")
        columns, singular, _ = linalg.svd(self._centred_rows(span, pixels).T, full_matrices=False)

        # Centring takes one degree of freedom, so n cases have n - 1 components.
        kept = min(self.rank, max(len(pixels) - 1, 1))
        _, self.components_ = svd_flip(None, columns.T[:kept].copy(), u_based_decision=False)
        total = sum(
            float(np.square(pixels[rows] - self.mean_).sum()) for rows in gen_batches(len(pixels), BLOCK)
        )
        energy = singular[:kept].astype(np.float64) ** 2
        self.explained_variance_ratio_ = energy / total if total else np.zeros_like(energy)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self._pixels(X, fitting=False) @ self.components_.T - self.mean_ @ self.components_.T

    def _centred_rows(self, span: np.ndarray, pixels: np.ndarray) -> np.ndarray:
        """`span.T @ (pixels - mean)`, without forming the difference."""
        return span.T @ pixels - np.outer(span.sum(axis=0), self.mean_)


@dataclass(eq=False, repr=False)
class SketchNMF(_OfPixels):
    """scikit-learn's default NMF (an NNDSVDa start, then coordinate descent) on a sketch of the ROIs.

    Each update needs the pixels only through a product with one factor, and that product is cheap
    when the pixels are held as `left @ right`, from their mean and principal components.
    """

    n_components: int = 30
    n_iter: int = 200
    rank: int = 128
    random_state: int = 0

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        X = self._pixels(X)
        pca = SketchPCA(self.rank, random_state=self.random_state).fit(X)
        left = np.vstack([pca.transform(X).T, np.ones(len(X), np.float32)])
        right = np.vstack([pca.components_, pca.mean_])
        if not 1 <= self.n_components <= (most := min(*left.shape, right.shape[1])):
            raise ValueError(f"NMF gives 1 to {most} components for these ROIs, not {self.n_components}.")

        codes, parts = _nndsvda(left, right, self.n_components, fill=float(pca.mean_.mean()))
        for step in range(1, self.n_iter + 1):
            _descend(codes, parts @ parts.T, parts @ right.T @ left)
            _descend(parts, codes @ codes.T, codes @ left.T @ right)
            if step % 50 == 0:
                progress.report(f"NMF step {step} of {self.n_iter}")
        self.components_ = parts
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Each ROI's best non-negative code, solved exactly, so training and test ROIs are coded alike."""
        pixels = self._pixels(X, fitting=False)
        basis, triangle = linalg.qr(self.components_.T.astype(np.float64), mode="economic")
        targets = pixels @ basis.astype(np.float32)
        # scipy's limit of three steps a component is too few for near-parallel parts.
        steps = 100 * self.n_components
        return np.array([nnls(triangle, target, maxiter=steps)[0] for target in targets], np.float32)


def _nndsvda(left: np.ndarray, right: np.ndarray, count: int, fill: float) -> tuple[np.ndarray, np.ndarray]:
    """The NNDSVDa start for `left.T @ right`: the larger one-signed part of each singular pair."""
    basis, triangle = linalg.qr(right.T, mode="economic")
    u, singular, vt = linalg.svd(left.T @ triangle.T, full_matrices=False)
    codes, parts = u.T[:count].copy(), vt[:count] @ basis.T
    for code, part, value in zip(codes, parts, singular, strict=False):
        halves = [(np.maximum(sign * code, 0), np.maximum(sign * part, 0)) for sign in (1, -1)]
        code[:], part[:] = max(halves, key=lambda half: linalg.norm(half[0]) * linalg.norm(half[1]))
        if (code_norm := linalg.norm(code)) and (part_norm := linalg.norm(part)):
            code *= np.sqrt(value * part_norm / code_norm)
            part *= np.sqrt(value * code_norm / part_norm)
    codes[codes < 1e-6] = fill
    parts[parts < 1e-6] = fill
    return codes, parts


def _descend(factor: np.ndarray, gram: np.ndarray, cross: np.ndarray) -> None:
    """One sweep of coordinate descent over the rows of `factor`, in place, with the other factor fixed."""
    for k in np.flatnonzero(gram.diagonal()):
        np.maximum(factor[k] + (cross[k] - gram[k] @ factor) / gram[k, k], 0, out=factor[k])
