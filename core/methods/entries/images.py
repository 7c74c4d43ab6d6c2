"""Catalogue entries of the classical reducers for ROIs. Importing this loads no estimator."""

import math
from typing import Any

from mammobench.core.methods.spec import IMAGES, Params, Reducer, Setup

SKETCH_RANK = 128
MAX_NMF_RANK = SKETCH_RANK // 2  # beyond this, what the sketch leaves out would shape the parts
MAX_STDA_VECTORS = 32
TEXTURE_FEATURES = 66


def _pca(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.sketch import SketchPCA

    return SketchPCA(SKETCH_RANK, random_state=setup.seed)


def _nmf(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.sketch import SketchNMF

    return SketchNMF(int(params["n_features"]), rank=SKETCH_RANK, random_state=setup.seed)


def _stda(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.stda import TwoSidedSTDA

    return TwoSidedSTDA(int(params["n_features"]))


def _texture(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.texture import TextureFeatures

    return TextureFeatures()


def _sketch_seconds(rows: int, columns: int, params: Params) -> float:
    return columns * (5e-6 + 2.4e-8 * rows)


def _nmf_seconds(rows: int, columns: int, params: Params) -> float:
    return _sketch_seconds(rows, columns, params) + 3e-6 * (rows + columns) * int(params["n_features"])


PCA_ON_IMAGES: dict[str, Any] = {
    "build": _pca,
    "seconds": _sketch_seconds,
    "max_count": lambda rows, columns: min(rows - 1, columns, SKETCH_RANK),
    "diagnostics": lambda fitted: {"variance": fitted.explained_variance_ratio_},
}

NMF_ON_IMAGES: dict[str, Any] = {
    "build": _nmf,
    "seconds": _nmf_seconds,
    "default_count": 30,
    "max_count": lambda rows, columns: min(rows, columns, MAX_NMF_RANK),
    "diagnostics": lambda fitted: {},  # the basis images are megabytes a split, so views refit for them
}

STDA = Reducer(
    name="stda",
    label="STDA",
    explanation=(
        "Uses the labels to find the mixes of rows, and of columns, that best separate the classes, "
        "improving each side in turn. The count is vectors a side, so 10 gives 100 features."
    ),
    inputs=IMAGES,
    build=_stda,
    wants_pictures=True,
    seconds=lambda rows, columns, params: rows * columns * (1.1e-8 + 3e-10 * int(params["n_features"])),
    default_count=10,
    max_count=lambda rows, columns: min(math.isqrt(columns), MAX_STDA_VECTORS),
    width=lambda columns, count: count**2,
)

TEXTURE = Reducer(
    name="texture",
    label="Shape and texture",
    explanation=(
        "Outlines the bright region near the middle of each ROI, then measures its shape, margin, "
        "spiculation, brightness and texture. It learns nothing from the data, and every feature has a name."
    ),
    inputs=IMAGES,
    build=_texture,
    seconds=lambda rows, columns, params: 0.006 * rows,
    libraries=("scikit-image",),
    width=lambda columns, count: TEXTURE_FEATURES,
    per_case=True,
)
