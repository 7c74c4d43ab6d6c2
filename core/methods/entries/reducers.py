"""The catalogue's reducers for tables, some of which take ROIs too."""

from dataclasses import replace
from typing import Any

import numpy as np

from mammobench.core.errors import InputError
from mammobench.core.methods.spec import TABLE, Arrays, Params, Reducer, Setup
from mammobench.core.options import Param

from .images import NMF_ON_IMAGES, PCA_ON_IMAGES

VARIANCE = Param(
    name="variance",
    label="Variance kept",
    help="Keep as many components as this share of the variance needs, whatever the feature count.",
    default="off",
    number=float,
    low=0.05,
    high=0.999,
    words=("off",),
)
RESTARTS = Param(
    name="restarts",
    label="Restarts",
    help="K-Means starts this many times, and keeps the tightest clusters.",
    default=10,
    number=int,
    low=1,
    high=50,
)


def _pca(params: Params, setup: Setup) -> Any:
    from sklearn.decomposition import PCA

    variance = params.get("variance", "off")
    return PCA(n_components=params.get("n_features") if variance == "off" else variance, svd_solver="full")


def _leading_components(diagnostics: Arrays, params: Params) -> np.ndarray:
    if params["variance"] == "off":
        return np.arange(int(params["n_features"]))
    kept = np.cumsum(diagnostics["variance"])
    if kept[-1] <= params["variance"]:
        raise InputError(
            f"The {len(kept)} components computed hold {kept[-1]:.1%} of the variance. Lower pca.variance."
        )
    return np.arange(np.searchsorted(kept, params["variance"], side="right") + 1)


def _nmf(params: Params, setup: Setup) -> Any:
    from sklearn.decomposition import NMF

    return NMF(n_components=params["n_features"], max_iter=params["iterations"], random_state=setup.seed)


def _kmeans(params: Params, setup: Setup) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(n_clusters=params["n_features"], n_init=params["restarts"], random_state=setup.seed)


def _kmeans_label(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.table_reducers import ClusterLabel

    return ClusterLabel(_kmeans(params, setup))


def _kmeans_append(params: Params, setup: Setup) -> Any:
    from sklearn.pipeline import FeatureUnion

    return FeatureUnion([("features", "passthrough"), ("kmeans", _kmeans(params, setup))])


def _rfe(params: Params, setup: Setup) -> Any:
    from sklearn.feature_selection import RFE

    # With no count it runs down to one feature, and that one path then serves every count.
    return RFE(setup.classifier, n_features_to_select=params.get("n_features", 1))


def _correlation(params: Params, setup: Setup) -> Any:
    from mammobench.core.methods.estimators.table_reducers import CorrelationFilter

    return CorrelationFilter(cutoff=float(params["cutoff"]))


NONE = Reducer(
    name="none",
    label="No reducer",
    explanation="The classifier sees every feature, or every pixel. "
    "It is the reference that shows whether reducing helps.",
    build=lambda params, setup: None,
    seconds=lambda rows, columns, params: 0,
    width=lambda columns, count: columns,
)

KMEANS = Reducer(
    name="kmeans",
    label="K-Means distances",
    explanation="Groups the training cases into clusters, without their outcomes. "
    "A case's features become its distances to the clusters' centres.",
    params=(RESTARTS,),
    build=_kmeans,
    seconds=lambda rows, columns, params: (
        params["restarts"] * (0.001 + 5e-9 * rows * (columns + 20) * (params["n_features"] + 5))
    ),
    default_count=5,
    max_count=lambda rows, columns: rows,
)

REDUCERS = (
    NONE,
    Reducer(
        name="pca",
        label="PCA",
        explanation="Principal component analysis keeps the directions in which the cases vary most. "
        "It never looks at the outcome, so it can drop a quiet feature that matters.",
        params=(VARIANCE,),
        build=_pca,
        seconds=lambda rows, columns, params: 0.001 + rows * columns * (2e-8 + 4e-10 * min(rows, columns)),
        diagnostics=lambda pca: {"variance": pca.explained_variance_ratio_},
        default_count=5,
        pick=_leading_components,
        picking_params=("variance",),
        replaces_count="variance",
        on_images={**PCA_ON_IMAGES, "params": (replace(VARIANCE, default=0.9),), "default_count": 30},
    ),
    Reducer(
        name="nmf",
        label="NMF",
        explanation="Non-negative matrix factorisation writes each case as a sum of a few parts. "
        "A case's features become how much of each part it holds.",
        params=(
            Param(
                name="iterations",
                label="Iterations",
                help="The most rounds of updates.",
                default=200,
                number=int,
                low=10,
                high=5000,
                log=True,
            ),
        ),
        build=_nmf,
        seconds=lambda rows, columns, params: (
            params["iterations"]
            * (5e-5 + rows * params["n_features"] * (2e-10 * columns + 1e-9 * params["n_features"]))
        ),
        default_count=5,
        non_negative=True,
        on_images={"params": (), **NMF_ON_IMAGES},
    ),
    KMEANS,
    replace(
        KMEANS,
        name="kmeans-label",
        label="K-Means label",
        explanation="Groups the training cases into clusters, without their outcomes. "
        "The classifier is told only which cluster a case falls in.",
        build=_kmeans_label,
    ),
    replace(
        KMEANS,
        name="kmeans-append",
        label="K-Means appended",
        explanation="Keeps every feature, and adds the distances to the K-Means clusters' centres. "
        "That lets a linear classifier draw a curved boundary.",
        inputs=TABLE,
        build=_kmeans_append,
        width=lambda columns, count: columns + count,
    ),
    Reducer(
        name="rfe",
        label="RFE",
        explanation="Recursive feature elimination fits a model, drops its weakest feature, and repeats. "
        "What remains are original features, so the result is easy to read.",
        inputs=TABLE,
        params=(
            Param(
                name="ranker",
                label="Ranking model",
                help="What judges the features: logistic regression, or the classifier itself.",
                default="logistic",
                words=("logistic", "classifier"),
            ),
        ),
        build=_rfe,
        seconds=lambda rows, columns, params: 3e-4 * columns,
        diagnostics=lambda rfe: {"ranking": rfe.ranking_},
        default_count=5,
        pick=lambda diagnostics, params: np.flatnonzero(diagnostics["ranking"] <= params["n_features"]),
        selects=True,
        ranker=lambda params: str(params["ranker"]),
    ),
    Reducer(
        name="correlation",
        label="Correlation filter",
        explanation="Finds groups of features that move together, such as radius, perimeter and area. "
        "From each it keeps the one that follows the outcome most closely.",
        inputs=TABLE,
        params=(
            Param(
                name="cutoff",
                label="Correlation cut-off",
                help="Features that correlate at least this strongly count as one group.",
                default=0.9,
                number=float,
                low=0.05,
                high=1,
            ),
        ),
        build=_correlation,
        seconds=lambda rows, columns, params: 0.001 + 3e-10 * rows * columns**2,
        diagnostics=lambda fitted: {"kept": fitted.kept_},
        width=lambda columns, count: columns,
        pick=lambda diagnostics, params: diagnostics["kept"],
        selects=True,
    ),
)
