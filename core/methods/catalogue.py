"""Every reducer and classifier, by name."""

from dataclasses import replace
from functools import cache

from mammobench.core.errors import unknown_name

from .entries import reducers
from .entries.classifiers import CLASSICAL
from .entries.networks import DINOV2, DINOV2_BASE, NETWORKS
from .spec import ANY_INPUT, Carrier, Classifier, Reducer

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


def reducer(name: str, kind: str = "table") -> Reducer:
    """The entry as it is for this kind of dataset."""
    if name not in REDUCERS and not isinstance(name, Carrier):
        raise unknown_name("reducer", name, REDUCERS)
    return method(name, kind)  # type: ignore[return-value]


def classifier(name: str, kind: str = "table") -> Classifier:
    """The entry as it is for what reaches it: a table, or the pixels of ROIs."""
    if name not in CLASSIFIERS and not isinstance(name, Carrier):
        raise unknown_name("classifier", name, CLASSIFIERS)
    return method(name, kind)  # type: ignore[return-value]


def method(name: str, kind: str = "table") -> Reducer | Classifier:
    return name.entry if isinstance(name, Carrier) else _listed(name, kind)


@cache
def _listed(name: str, kind: str) -> Reducer | Classifier:
    if (entry := REDUCERS.get(name) or CLASSIFIERS.get(name)) is None:
        raise unknown_name("method", name, [*REDUCERS, *CLASSIFIERS])
    return replace(entry, **entry.on_images) if kind == "images" else entry


def input_kind(reducer_name: str, kind: str) -> str:
    """What reaches the classifier: pixels only if nothing has reduced them."""
    return "table" if reducer(reducer_name).reduces else kind
