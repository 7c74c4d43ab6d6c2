"""What a catalogue entry is. Sliders, validation and the reference page all come from these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mammobench.core.options import Param, Value

Params = Mapping[str, Value]
Arrays = dict[str, np.ndarray]

TABLE = frozenset({"table"})
IMAGES = frozenset({"images"})
ANY_INPUT = TABLE | IMAGES


@dataclass(frozen=True)
class Choice:
    """A method, with a value for each of its parameters."""

    name: str
    items: tuple[tuple[str, Value], ...] = ()

    @property
    def params(self) -> dict[str, Value]:
        return dict(self.items)


@dataclass(frozen=True)
class Setup:
    """What an estimator may need to know beside its own parameters."""

    seed: int = 0
    device: str = "cpu"  # cpu, cuda or mps; only networks use it
    classifier: Any = None  # the unfitted classifier that a reducer's `ranker` names


@dataclass(frozen=True, kw_only=True)
class Method:
    name: str
    label: str
    explanation: str  # two sentences
    inputs: frozenset[str] = ANY_INPUT
    params: tuple[Param, ...] = ()
    # Makes the unfitted scikit-learn estimator. It imports what it needs, so the catalogue loads at once.
    build: Callable[[Params, Setup], Any]
    # Rough seconds on one core for (training rows, input columns, params); an ROI has 16,384 columns.
    seconds: Callable[[int, int, Any], float]
    diagnostics: Callable[[Any], Arrays] = lambda fitted: {}  # small arrays kept with the scores
    libraries: tuple[str, ...] = ()  # beside numpy, scipy and scikit-learn
    version: int = 1  # raise it when the same settings give other scores
    network: bool = False  # runs on torch; given pixels, it gets the device and every core
    wants_pictures: bool = False  # takes raw ROIs as (cases, 128, 128), not flattened
    on_images: Mapping[str, Any] = field(default_factory=dict)  # fields that differ for ROIs

    @property
    def defaults(self) -> dict[str, Value]:
        return {param.name: param.default for param in self.params}


@dataclass(frozen=True, kw_only=True)
class Classifier(Method):
    """Its estimator learns labels 0 and 1, and has `predict_proba` or else `decision_function`."""

    probabilities: bool = True  # False: its scores are margins, and 0 is the threshold
    ranks_features: bool = False  # has `coef_` or `feature_importances_`, so RFE can rank with it
    fewest_cases: str | None = None  # a parameter that the training cases must not be fewer than
    unscaled_slowdown: float = 1  # how much longer its solver takes on features in their own units


@dataclass(frozen=True, kw_only=True)
class Reducer(Method):
    """Its estimator is a transformer; ROIs reach it as float32, from 0 to 1.

    The feature count comes in the params, as `n_features`. A reducer with `pick` is fitted once,
    without that count or its `picking_params`, and `pick` then chooses columns for each request.
    """

    default_count: int | None = None  # None: it takes no feature count
    max_count: Callable[[int, int], int] = min  # of (training rows, input columns)
    width: Callable[[int, int], int] = lambda columns, count: count  # about how many columns it gives
    pick: Callable[[Arrays, Params], np.ndarray] | None = None  # of (diagnostics, params)
    picking_params: tuple[str, ...] = ()
    replaces_count: str | None = None  # a parameter that, unless "off", sets the size in the count's place
    selects: bool = False  # `pick` chooses among the input columns, so there is no output to keep
    ranker: Callable[[Params], str] | None = None  # the classifier it fits once a column, or "classifier"
    per_case: bool = False  # learns nothing, so it runs once per dataset and gives a table
    non_negative: bool = False  # needs input that is zero or more
    classifier_defaults: Mapping[str, Params] = field(default_factory=dict)
