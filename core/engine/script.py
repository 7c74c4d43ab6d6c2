"""A table method as a plain scikit-learn script that gives the engine's numbers without the engine."""

import inspect
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods import catalogue
from mammobench.core.methods.estimators import table_reducers
from mammobench.core.methods.estimators.forest import LeanForest
from mammobench.core.methods.spec import Choice, Setup

from .combinations import Combination
from .pipeline import preprocessing
from .plan import Plan
from .script_splits import split_source
from .tasks import Unit

DATA_FILE = "data.csv"
_LINE = 100

_LOAD_WDBC = """\
X, target = load_breast_cancer(return_X_y=True)
y = 1 - target  # scikit-learn codes malignant as 0"""
_LOAD_FILE = f"""\
# Column 1 is the disease and column 2 the patient. A category is its number, from 0.
table = np.genfromtxt("{DATA_FILE}", delimiter=",", skip_header=1, encoding="utf-8")
y, patients, X = table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2:]"""
_DROP = """\
complete = ~np.isnan(X).any(axis=1)
X, y, patients = X[complete], y[complete], patients[complete]"""
_EVALUATE = """\
counts, aucs = np.zeros((2, 2)), []
for train, test in splits:
    fitted = clone(model).fit(X[train], y[train])
    scores = fitted.{scoring}
    counts += confusion_matrix(y[test], scores > {threshold}, labels=[0, 1])
    if len(set(y[test])) == 2:
        aucs.append(roc_auc_score(y[test], scores))

tn, fp, fn, tp = counts.ravel(){per_repeat}
print("Positive class:", POSITIVE)
print(f"tp {{tp:g}}  fp {{fp:g}}  tn {{tn:g}}  fn {{fn:g}}")
print(f"accuracy {{(tp + tn) / (tp + fp + tn + fn):.4f}}  auc {{np.mean(aucs):.4f}}")
print(f"sensitivity {{tp / (tp + fn):.4f}}  specificity {{tn / (tn + fp):.4f}}")"""


def why_no_script(kind: str, combination: Combination) -> str | None:
    classifier = catalogue.classifier(combination.classifier.name)
    if kind != "table":
        return "The methods for ROIs are mammobench's own code, so they have no plain scikit-learn script."
    if classifier.network:
        return f"{classifier.label} is mammobench's own network, so it has no plain scikit-learn script."
    return None


def needs_data_file(dataset: Dataset) -> bool:
    return dataset is not wdbc()


def data_table(dataset: Dataset) -> pd.DataFrame:
    """What the script reads: the table as mammobench understood it, so that no parsing can differ."""
    table = pd.DataFrame(dataset.features)
    table.insert(0, "patient", dataset.patients)
    table.insert(0, "disease", dataset.truth)
    # The script goes by place. The headings are numbered to differ, and must stay on one line.
    names = (f"{place + 1} {' '.join(name.split())}" for place, name in enumerate(dataset.feature_names))
    return table.set_axis(["disease", "patient", *names], axis="columns")


def script(plan: Plan, combination: Combination) -> str:
    """For a combination that can run, and that `why_no_script` passes."""
    experiment, units = plan.experiment, plan.rows[combination]
    assert isinstance(units, list)
    dataset, repeats = experiment.dataset, combination.protocol.repeats
    writer = _Writer()
    writer.need("sklearn.base", "clone")
    writer.need("sklearn.metrics", "confusion_matrix", "roc_auc_score")
    model = writer.write(_pipeline(units[0]))

    # Users' words appear only inside string literals, where they cannot run.
    loading = [f"DATASET = {dataset.label!r}", f"POSITIVE = {dataset.positive!r}  # y is 1 for this class"]
    if needs_data_file(dataset):
        loading.append(_LOAD_FILE)
    else:
        writer.need("sklearn.datasets", "load_breast_cancer")
        loading.append(_LOAD_WDBC)
    if experiment.settings.missing == "drop" and dataset.incomplete.any():
        loading.append(_DROP)
    splitter, splitting = split_source(experiment, combination.protocol)
    if splitter:
        writer.need("sklearn.model_selection", splitter)

    probabilities = catalogue.classifier(combination.classifier.name).probabilities
    evaluation = _EVALUATE.format(
        scoring="predict_proba(X[test])[:, 1]" if probabilities else "decision_function(X[test])",
        threshold=0.5 if probabilities else 0,
        per_repeat=f" / {repeats}  # the mean of the repeats" if repeats > 1 else "",
    )
    blocks = [
        f'"""One row of a mammobench comparison, made with scikit-learn {sklearn.__version__}."""',
        "\n".join(["import numpy as np", *writer.import_lines()]),
        *(f"\n{source}" for source in writer.classes.values()),
        "\n".join(loading),
        splitting,
        f"model = {model}",
        evaluation,
    ]
    return "\n\n".join(blocks) + "\n"


@dataclass(frozen=True)
class _Call:
    module: str
    name: str
    arguments: dict[str, Any]


def _pipeline(unit: Unit) -> Pipeline:
    stage = unit.stage
    ranker = stage.ranker and _classifier(stage.ranker, stage.seed)
    reducer = stage.entry.build(unit.picking.params, Setup(stage.seed, classifier=ranker))
    reducing = [] if reducer is None else [("reduce", reducer)]
    return Pipeline(
        [*preprocessing(stage), *reducing, ("classify", _classifier(unit.classifier, stage.seed))]
    )


def _classifier(choice: Choice, seed: int) -> Any:
    if choice.name != "xgboost":
        return catalogue.classifier(choice.name).build(choice.params, Setup(seed))
    # Building it would load XGBoost into the dashboard's process. A test holds this equal to the real one.
    spelt = {"trees": "n_estimators", "depth": "max_depth", "disease_weight": "scale_pos_weight"}
    arguments = {spelt.get(name, name): value for name, value in choice.items}
    return _Call("xgboost", "XGBClassifier", arguments | {"n_jobs": 1, "random_state": seed})


@dataclass
class _Writer:
    """Turns estimators into source, and collects the imports and classes that it needs."""

    imports: dict[str, set[str]] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)

    def need(self, module: str, *names: str) -> None:
        self.imports.setdefault(module, set()).update(names)

    def import_lines(self) -> list[str]:
        return [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self.imports.items())
        ]

    def write(self, value: Any) -> str:
        if isinstance(value, BaseEstimator):
            value = self._call(value)
        if isinstance(value, _Call):
            if value.module:
                self.need(value.module, value.name)
            arguments = [f"{name}={self.write(each)}" for name, each in value.arguments.items()]
            return _bracketed(f"{value.name}(", arguments, ")")
        if isinstance(value, tuple):
            return _bracketed("(", [self.write(each) for each in value], ")")
        if isinstance(value, list):
            if len(value) > 5 and isinstance(value[0], int) and (np.diff(value) == 1).all():
                return f"list(range({value[0]}, {value[-1] + 1}))"
            if all(isinstance(each, int | float) for each in value):
                return repr(value)
            return _bracketed("[", [self.write(each) for each in value], "]")
        return f'"{value}"' if isinstance(value, str) else repr(value)

    def _call(self, estimator: BaseEstimator) -> _Call:
        kind = RandomForestClassifier if isinstance(estimator, LeanForest) else type(estimator)
        defaults = inspect.signature(kind).parameters
        given = estimator.get_params(deep=False)
        changed = {
            name: given[name] for name, each in defaults.items() if repr(given[name]) != repr(each.default)
        }
        if kind.__module__ != table_reducers.__name__:
            return _Call(kind.__module__.partition("._")[0], kind.__name__, changed)
        self.need("sklearn.base", "BaseEstimator", "TransformerMixin")
        self.classes[kind.__name__] = inspect.getsource(kind)
        return _Call("", kind.__name__, changed)


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) < _LINE - 20:  # which leaves room for the indentation around it
        return line
    if len(items) == 1 and opening.endswith("("):
        return line
    inside = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{inside}\n{closing}"
