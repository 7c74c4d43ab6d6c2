"""A table method as a plain scikit-learn script that gives the engine's numbers without the engine."""

import ast
import inspect
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.wisconsin import wdbc
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Call, Choice, Method, Setup

from .combinations import Combination
from .experiment import Experiment
from .pipeline import STANDARDISE, preprocessing
from .plan import Plan
from .rows import Row
from .splits import Protocol, renumbered, with_less_training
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
    fitted, inputs = clone(model), X[train]
    if len(fitted) > 1:
        inputs = fitted[:-1].fit_transform(inputs, y[train])
    if np.ptp(inputs, axis=0).any():
        fitted[-1].fit(inputs, y[train])
        scores = fitted.{scoring}
    else:  # the classifier's inputs never vary, so every case gets the majority's answer
        scores = np.full(len(test), y[train].mean(){centring})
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
    experiment, row = plan.experiment, plan.rows[combination]
    assert isinstance(row, Row)
    dataset, repeats = experiment.dataset, combination.protocol.repeats
    writer = _Writer()
    writer.need("sklearn.base", "clone")
    writer.need("sklearn.metrics", "confusion_matrix", "roc_auc_score")
    model = writer.write(_pipeline(row.fixed[0]))

    # Users' words appear only inside string literals, where they cannot run.
    loading = [f"DATASET = {dataset.label!r}", f"POSITIVE = {dataset.positive!r}  # y is 1 for this class"]
    if needs_data_file(dataset):
        loading.append(_LOAD_FILE)
    else:
        writer.need("sklearn.datasets", "load_breast_cancer")
        loading.append(_LOAD_WDBC)
    if experiment.settings.missing == "drop" and dataset.incomplete.any():
        loading.append(_DROP)
    splitting = _splitting(experiment, combination.protocol, writer)

    probabilities = catalogue.classifier(combination.classifier.name).probabilities
    evaluation = _EVALUATE.format(
        scoring="predict_proba(X[test])[:, 1]" if probabilities else "decision_function(X[test])",
        threshold=0.5 if probabilities else 0,
        centring="" if probabilities else " - 0.5",
        per_repeat=f" / {repeats}  # the mean of the repeats" if repeats > 1 else "",
    )
    blocks = [
        f'"""One row of a mammobench comparison, made with scikit-learn {sklearn.__version__}."""',
        "\n".join(["import numpy as np", *writer.import_lines()]),
        *(f"\n{source}" for source in writer.sources.values()),
        "\n".join(loading),
        splitting,
        f"model = {model}",
        evaluation,
    ]
    return "\n\n".join(blocks) + "\n"


def _splitting(experiment: Experiment, protocol: Protocol, writer: "_Writer") -> str:
    """Source that makes `splits` from `y` and `patients`, with the engine's own functions."""
    dataset, settings = experiment.dataset, experiment.settings
    if protocol.is_given:
        (split,) = experiment.splits[protocol]
        rows = np.flatnonzero(~dataset.incomplete | (settings.missing != "drop"))  # those in the script
        start = len(split.train)
        test = f"np.arange({start}, len(y))"
        if seen := (start + np.flatnonzero(~np.isin(rows[start:], split.test))).tolist():
            test = f"np.setdiff1d({test}, {seen})"
        return f"# The second file's rows come last.\nsplits = [(np.arange({start}), {test})]"
    if settings.groups and dataset.has_repeated_patients:
        lines = [f"patients = {writer.name(renumbered)}(patients)"]
    else:
        lines = ["patients = np.arange(len(y))  # each case counts as a patient"]
    (draw, arguments), cases = protocol.drawing, f"y, patients, seed={settings.seed}"
    lines.append(f"splits = {writer.name(draw)}({cases}, {', '.join(writer.keywords(arguments))})")
    if (share := protocol.train_fraction) < 1:
        lines.append(f"splits = {writer.name(with_less_training)}(splits, {cases}, share={share})")
    return "\n".join(lines)


def _pipeline(unit: Unit) -> Call:
    stage = unit.stage

    def call(entry: Method, choice: Choice, ranker: Call | None = None) -> Call:
        found = entry.build(choice.params, Setup(stage.seed, classifier=ranker))
        return Call(entry.plain, **found.arguments) if entry.plain else found

    steps = preprocessing(stage)
    if stage.entry.reduces:
        ranker = call(catalogue.classifier(stage.ranker.name), stage.ranker) if stage.ranker else None
        steps.append(("reduce", call(stage.entry, unit.picking, ranker)))
    if stage.scales_output:
        steps.append(("rescale", STANDARDISE))
    steps.append(("classify", call(catalogue.classifier(unit.classifier.name), unit.classifier)))
    return Call("sklearn.pipeline.Pipeline", steps=steps)


@dataclass
class _Writer:
    """Turns estimators into source, and collects the imports and our own code that it needs."""

    imports: dict[str, set[str]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    def need(self, module: str, *names: str) -> None:
        self.imports.setdefault(module, set()).update(names)

    def import_lines(self) -> list[str]:
        return [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self.imports.items())
        ]

    def write(self, value: Any) -> str:
        if isinstance(value, BaseEstimator):
            arguments = self.keywords(value.get_params(deep=False))
            return _bracketed(f"{self.name(type(value))}(", arguments, ")")
        if isinstance(value, Call):
            module, _, name = value.path.rpartition(".")
            if module.startswith("mammobench."):
                self.name(resolve_name(value.path))
            else:  # unimported, which keeps XGBoost out of the dashboard's process
                self.need(module, name)
            return _bracketed(f"{name}(", self.keywords(value.arguments), ")")
        if isinstance(value, tuple):
            return _bracketed("(", [self.write(each) for each in value], ")")
        if isinstance(value, list):
            if len(value) > 5 and isinstance(value[0], int) and (np.diff(value) == 1).all():
                return f"list(range({value[0]}, {value[-1] + 1}))"
            if all(isinstance(each, int | float) for each in value):
                return repr(value)
            return _bracketed("[", [self.write(each) for each in value], "]")
        return f'"{value}"' if isinstance(value, str) else repr(value)

    def keywords(self, arguments: dict[str, Any]) -> list[str]:
        return [f"{name}={self.write(each)}" for name, each in arguments.items()]

    def name(self, code: Any) -> str:
        """Of a class or function. A library's is imported; ours is carried, with those that it uses."""
        if not code.__module__.startswith("mammobench."):
            self.need(code.__module__.partition("._")[0].lstrip("_"), code.__name__)
        elif code.__name__ not in self.sources:
            source, known = inspect.getsource(code), vars(inspect.getmodule(code))
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Name) and callable(used := known.get(node.id)) and used is not code:
                    self.name(used)
            self.sources[code.__name__] = source
        return code.__name__


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) < _LINE - 20:  # which leaves room for the indentation around it
        return line
    if len(items) == 1 and opening.endswith("("):
        return line
    inside = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{inside}\n{closing}"
