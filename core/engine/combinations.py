"""An experiment's rows: every reducer, count, classifier and parameter value, or why it cannot run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice, Classifier, Method, Params, Reducer
from mammobench.core.options import Value
from mammobench.core.words import spell

from .experiment import COUNT, Experiment
from .splits import Protocol

Lists = Mapping[str, tuple[Value, ...]]


@dataclass(frozen=True)
class Combination:
    protocol: Protocol
    reducer: Choice
    n_features: int | None  # None where the reducer finds its own number
    classifier: Choice
    # What tuning chooses among in each split. Those parameters, or the count, are then missing above.
    space: tuple[tuple[str, tuple[Value, ...]], ...] = ()

    @property
    def names(self) -> tuple[str, str]:
        return self.reducer.name, self.classifier.name

    @property
    def reducer_params(self) -> dict[str, Value]:
        return self.reducer.params | ({"n_features": self.n_features} if self.n_features else {})

    @property
    def params(self) -> dict[str, Value]:
        """Every value used, under the names that `--set` takes."""
        chosen = (self.reducer, self.classifier)
        return {f"{choice.name}.{name}": value for choice in chosen for name, value in choice.items}

    @property
    def values(self) -> dict[str, Value | None]:
        return {COUNT: self.n_features, **self.params}


def assignments(values: Mapping[str, Value]) -> str:
    """Such as "features=5; svm-rbf.C=1"."""
    return "; ".join(f"{name}={spell(value)}" for name, value in values.items())


def entries(experiment: Experiment, names: tuple[str, str]) -> tuple[Reducer, Classifier]:
    kind, (reducer, classifier) = experiment.dataset.kind, names
    return catalogue.reducer(reducer, kind), catalogue.classifier(
        classifier, catalogue.input_kind(reducer, kind)
    )


def variants(
    experiment: Experiment, protocol: Protocol, names: tuple[str, str], lists: Lists
) -> Iterator[Combination]:
    """A reducer and a classifier with every combination of the listed values, and defaults for the rest."""
    reducer, classifier = entries(experiment, names)
    suggested = reducer.classifier_defaults.get(classifier.name, {})
    for reducing, count in _sized(experiment, reducer, lists):
        for classifying in _choices(classifier, suggested, lists):
            yield Combination(protocol, reducing, count, classifying)


def _choices(entry: Method, suggested: Params, lists: Lists) -> Iterator[Choice]:
    defaults = entry.defaults | dict(suggested)
    defaults |= {
        each.name: lists[name][0] for each in entry.params if (name := f"{entry.name}.{each.name}") in lists
    }
    values = [lists.get(f"{entry.name}.{name}", (default,)) for name, default in defaults.items()]
    return (Choice(entry.name, tuple(zip(defaults, each, strict=True))) for each in product(*values))


def _sized(experiment: Experiment, entry: Reducer, lists: Lists) -> Iterator[tuple[Choice, int | None]]:
    # A count that was asked for beats a share of the variance that is only a default.
    by_count = {entry.replaces_count: "off"} if entry.replaces_count and COUNT in lists else {}
    for choice in _choices(entry, by_count, lists):
        if entry.default_count is None or choice.params.get(entry.replaces_count or "", "off") != "off":
            yield choice, None
        else:
            usual = min(entry.default_count, experiment.most_features(entry))
            yield from ((choice, int(count)) for count in lists.get(COUNT, (usual,)))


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
    threshold = experiment.settings.threshold
    if isinstance(threshold, float) and not (classifier.probabilities or experiment.settings.calibrate):
        return (
            f"A margin is no probability, so a threshold of {threshold:g} does not apply to it. "
            "Turn on `calibrate=`, or let the threshold be chosen."
        )
    return None
