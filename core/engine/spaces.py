"""What tuning tries for one reducer and classifier, and the one row that stands for all of it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import Any

from mammobench.core.methods.spec import Choice
from mammobench.core.options import Span, Value

from .combinations import Combination, Lists, assignments, entries, variants, why_impossible
from .experiment import COUNT, Experiment, check_fits
from .members import needs_inner
from .splits import INNER_FOLDS, Protocol


@dataclass(frozen=True)
class Candidate:
    combination: Combination
    chosen: dict[str, Value] = field(default_factory=dict)  # its values of what is searched
    edges: dict[str, str] = field(default_factory=dict)  # those at the "lower" or "upper" end of their lists

    def __str__(self) -> str:
        return assignments(self.chosen)


@dataclass(frozen=True)
class Space:
    """A row, what competes to fill it, in the order that wins ties, and what it would be untuned."""

    row: Combination
    candidates: list[Candidate]
    untuned: Combination

    @classmethod
    def of_one(cls, combination: Combination) -> "Space":
        return cls(combination, [Candidate(combination)], combination)


def spaces(experiment: Experiment, max_fits: int) -> list[Space]:
    """One for each row. Without tuning, each combination of values is a row, and its own only candidate."""
    settings, found, fits = experiment.settings, [], 0
    for protocol, names in product(
        experiment.protocols, product(experiment.reducers, experiment.classifiers)
    ):
        plain = map(Space.of_one, variants(experiment, protocol, names, experiment.lists))
        for space in [_searched(experiment, protocol, names, max_fits)] if settings.tune else plain:
            found.append(space)
            is_nested = bool(space.row.space) or needs_inner(settings, *names)
            inner = INNER_FOLDS * len(space.candidates) * is_nested
            fits += protocol.n_splits * (1 + inner + bool(space.row.space))
            check_fits(fits, max_fits, settings)
    return found


def _searched(experiment: Experiment, protocol: Protocol, names: tuple[str, str], most: int) -> Space:
    def each_of(lists: Lists) -> list[Combination]:
        return list(islice(variants(experiment, protocol, names, lists), most))

    given = experiment.lists
    (untuned,) = each_of({name: values for name, values in given.items() if len(values) == 1})
    # A value of the user's that cannot run is a reason to stop. A default that cannot is left out.
    for each in each_of(given):
        if why_impossible(experiment, each):
            return Space.of_one(each)
    tried = each_of({**_default_lists(experiment, names), **given})
    tried = [each for each in tried if not why_impossible(experiment, each)] or [untuned]
    if len(tried) == 1:
        return Space.of_one(tried[0])
    seen = {name: dict.fromkeys(each.values[name] for each in tried) for name in tried[0].values}
    space = {
        name: tuple(v for v in values if v is not None) for name, values in seen.items() if len(values) > 1
    }
    first = tried[0]
    reducer, classifier = (
        Choice(each.name, tuple(item for item in each.items if f"{each.name}.{item[0]}" not in space))
        for each in (first.reducer, first.classifier)
    )
    count = None if COUNT in space else first.n_features
    row = replace(first, reducer=reducer, n_features=count, classifier=classifier, space=tuple(space.items()))
    ends = {name: _open_ends(experiment, row, name, values) for name, values in space.items()}
    candidates = []
    for each in tried:
        chosen = {name: value for name, value in each.values.items() if name in space and value is not None}
        edges = {name: ends[name][value] for name, value in chosen.items() if value in ends[name]}
        candidates.append(Candidate(each, chosen, edges))
    return Space(row, candidates, untuned)


def _default_lists(experiment: Experiment, names: tuple[str, str]) -> Lists:
    """The entries' own spaces. A list of the user's replaces that of its entry, and a network gets none."""
    reducer, classifier = entries(experiment, names)
    if classifier.network:
        return {}
    listed = {name for name, values in experiment.lists.items() if len(values) > 1}
    found: dict[str, tuple[Value, ...]] = {}
    for entry in (reducer, classifier):
        own = {f"{entry.name}.{name}": name for name in (each.name for each in entry.params)}
        own |= {COUNT: "n_features"} if entry is reducer and reducer.default_count else {}
        if not listed & own.keys():
            found |= {name: tuple(entry.space[short]) for name, short in own.items() if short in entry.space}
    for short, value in reducer.classifier_defaults.get(classifier.name, {}).items():
        if (values := found.get(name := f"{classifier.name}.{short}")) and value not in values:
            found[name] = value, *values
    if COUNT in experiment.lists:  # which a default share of the variance must not take the place of
        found.pop(f"{reducer.name}.{reducer.replaces_count}", None)
    if COUNT in found:
        most = experiment.most_features(reducer)
        found[COUNT] = tuple(dict.fromkeys(min(int(count), most) for count in found[COUNT]))
    return found


def _open_ends(
    experiment: Experiment, row: Combination, name: str, values: Iterable[Value]
) -> dict[Any, str]:
    """The smallest and the largest number, unless nothing beyond it is allowed."""
    numbers = [value for value in values if not isinstance(value, str)]
    if len(numbers) < 3:  # of two, either is an end
        return {}
    reducer, classifier = entries(experiment, (row.reducer.name, row.classifier.name))
    spans = {
        f"{each.name}.{param.name}": param.span for each in (reducer, classifier) for param in each.params
    }
    span = spans.get(name)
    if span is None and name != COUNT:  # of a user's estimator
        span = Span(float, 0, math.inf) if min(numbers) >= 0 else Span(float, -math.inf, math.inf)
    low, high = (span.low, span.high) if span else (1, experiment.most_features(reducer))
    ends = {min(numbers): "lower", max(numbers): "upper"}
    return {value: end for value, end in ends.items() if low < value < high}
