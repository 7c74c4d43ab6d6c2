"""An experiment's rows: every reducer, count, classifier and parameter value, or why it cannot run."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice, Method, Params, Reducer
from mammobench.core.options import Value

from .experiment import Experiment
from .splits import Protocol


@dataclass(frozen=True)
class Combination:
    protocol: Protocol
    reducer: Choice
    n_features: int | None  # None where the reducer finds its own number
    classifier: Choice

    @property
    def reducer_params(self) -> dict[str, Value]:
        return self.reducer.params | ({"n_features": self.n_features} if self.n_features else {})

    @property
    def params(self) -> dict[str, Value]:
        """Every value used, under the names that `--set` takes."""
        chosen = (self.reducer, self.classifier)
        return {f"{choice.name}.{name}": value for choice in chosen for name, value in choice.items}


def combinations(experiment: Experiment, max_fits: int) -> list[Combination]:
    kind = experiment.dataset.kind
    splits = sum(protocol.n_splits for protocol in experiment.protocols)
    methods = []
    for reducer_name, classifier_name in product(experiment.reducers, experiment.classifiers):
        reducer = catalogue.reducer(reducer_name, kind)
        classifier = catalogue.classifier(classifier_name, catalogue.input_kind(reducer_name, kind))
        suggested = reducer.classifier_defaults.get(classifier_name, {})
        for reducing, count in _sized(experiment, reducer):
            for classifying in _choices(experiment, classifier, suggested):
                methods.append((reducing, count, classifying))
                if len(methods) * splits > max_fits:
                    raise InputError(
                        f"That is over the limit of {max_fits:,} fits in one request. "
                        "Use fewer methods, feature counts, parameter values or splits."
                    )
    return [Combination(protocol, *method) for protocol in experiment.protocols for method in methods]


def _choices(experiment: Experiment, entry: Method, suggested: Params) -> Iterator[Choice]:
    defaults = entry.defaults | dict(suggested)
    values = [
        experiment.settings.params.get(f"{entry.name}.{name}", (default,))
        for name, default in defaults.items()
    ]
    return (Choice(entry.name, tuple(zip(defaults, each, strict=True))) for each in product(*values))


def _sized(experiment: Experiment, entry: Reducer) -> Iterator[tuple[Choice, int | None]]:
    # A count that was asked for beats a share of the variance that is only a default.
    by_count = {entry.replaces_count: "off"} if entry.replaces_count and experiment.settings.features else {}
    for choice in _choices(experiment, entry, by_count):
        if entry.default_count is None or choice.params.get(entry.replaces_count or "", "off") != "off":
            yield choice, None
        elif experiment.settings.features:
            yield from ((choice, count) for count in experiment.settings.features)
        else:
            most = entry.max_count(experiment.fewest_training_cases, experiment.dataset.n_columns)
            yield choice, max(1, min(entry.default_count, most))


def ranker_of(combination: Combination) -> Choice | None:
    """The classifier that the reducer ranks features with, if it uses one."""
    entry = catalogue.reducer(combination.reducer.name)
    if entry.ranker is None:
        return None
    name = entry.ranker(combination.reducer.params)
    if name == "classifier":
        return combination.classifier
    return Choice(name, tuple(catalogue.classifier(name).defaults.items()))


def why_impossible(experiment: Experiment, combination: Combination) -> str | None:
    kind = experiment.dataset.kind
    reducer = catalogue.reducer(combination.reducer.name)
    classifier = catalogue.classifier(combination.classifier.name)
    for entry in (reducer, classifier):
        if kind not in entry.inputs:
            return f"{entry.label} needs {'images' if kind == 'table' else 'a table'}."
    if catalogue.input_kind(reducer.name, kind) not in classifier.inputs:
        return f"{classifier.label} reads the pixels, so it takes no reducer."
    if (ranker := ranker_of(combination)) and not catalogue.classifier(ranker.name).ranks_features:
        return f"{classifier.label} cannot rank features for {reducer.label}. Rank with logistic instead."
    cases = experiment.training_cases(combination.protocol)
    most = catalogue.reducer(reducer.name, kind).max_count(cases, experiment.dataset.n_columns)
    if combination.n_features and combination.n_features > most:
        return f"{reducer.label} gives at most {most} features from {cases} training cases."
    if name := classifier.fewest_cases:
        needed = int(combination.classifier.params[name])
        if cases < needed:
            return (
                f"{classifier.label} needs {needed} {name}, but has only {cases} training cases. Use fewer."
            )
    if reducer.selects and experiment.dataset.n_columns < 2:
        return f"{reducer.label} needs at least two features to choose from."
    return None
