"""Every reducer and classifier, by name."""

from dataclasses import replace
from functools import cache

from mammobench.core.errors import unknown_name

from .entries import reducers
from .entries.classifiers import CLASSICAL
from .entries.networks import DINOV2, DINOV2_BASE, NETWORKS
from .spec import ANY_INPUT, Classifier, Reducer

REDUCERS = {entry.name: entry for entry in (*reducers.REDUCERS, DINOV2, DINOV2_BASE)}
CLASSIFIERS = {entry.name: entry for entry in (*CLASSICAL, *NETWORKS)}
NO_REDUCER = reducers.NONE.name
# What runs on each kind of data when nothing is named.
DEFAULT_REDUCERS, DEFAULT_CLASSIFIERS = (
    {kind: tuple(entry.name for entry in entries if kind in entry.default_for) for kind in ANY_INPUT}
    for entries in (REDUCERS.values(), CLASSIFIERS.values())
)
# The parameters that can set a reducer's size in its count's place.
SIZE_PARAMS = tuple(f"{name}.{each.replaces_count}" for name, each in REDUCERS.items() if each.replaces_count)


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
    return "table" if reducer(reducer_name).reduces else kind
