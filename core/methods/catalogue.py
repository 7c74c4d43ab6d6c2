"""Every reducer and classifier, by name."""

from dataclasses import replace
from functools import cache

from mammobench.core.errors import unknown_name

from .entries import reducers
from .entries.classifiers import CLASSICAL
from .entries.images import STDA, TEXTURE
from .entries.networks import DINOV2, NETWORKS
from .spec import Classifier, Reducer

REDUCERS = {entry.name: entry for entry in (*reducers.REDUCERS, STDA, TEXTURE, DINOV2)}
CLASSIFIERS = {entry.name: entry for entry in (*CLASSICAL, *NETWORKS)}

# What runs when nothing is named: the cheap methods that apply.
DEFAULT_REDUCERS = {
    "table": ("none", "pca", "nmf", "kmeans", "kmeans-label", "kmeans-append", "rfe", "correlation"),
    "images": ("pca", "nmf", "stda", "texture"),
}
DEFAULT_CLASSIFIERS = {
    "table": tuple(entry.name for entry in CLASSICAL),
    "images": ("logistic", "lda", "knn", "random-forest"),
}


@cache
def reducer(name: str, kind: str = "table") -> Reducer:
    """The entry as it is for this kind of dataset."""
    if name not in REDUCERS:
        raise unknown_name("reducer", name, REDUCERS)
    entry = REDUCERS[name]
    return replace(entry, **entry.on_images) if kind == "images" else entry


@cache
def classifier(name: str, kind: str = "table") -> Classifier:
    """The entry as it is for what reaches it: a table, or the pixels of ROIs."""
    if name not in CLASSIFIERS:
        raise unknown_name("classifier", name, CLASSIFIERS)
    entry = CLASSIFIERS[name]
    return replace(entry, **entry.on_images) if kind == "images" else entry


def method(name: str, kind: str = "table") -> Reducer | Classifier:
    if name not in REDUCERS and name not in CLASSIFIERS:
        raise unknown_name("method", name, [*REDUCERS, *CLASSIFIERS])
    return reducer(name, kind) if name in REDUCERS else classifier(name, kind)


def input_kind(reducer_name: str, kind: str) -> str:
    """What reaches the classifier: pixels only if nothing has reduced them."""
    return kind if reducer_name == "none" else "table"
