"""A part of some results that describes itself rightly: its own settings, command and cases."""

from collections.abc import Collection
from dataclasses import fields, replace

import numpy as np

from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.engine.command import command_for
from mammobench.core.engine.results import Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.errors import InputError


def methods_in(results: Results) -> tuple[list[str], list[str]]:
    """The reducers and the classifiers that have a row."""
    rows = [outcome.combination for outcome in results.outcomes if not outcome.elsewhere]
    reducers, classifiers = (each.reducer.name for each in rows), (each.classifier.name for each in rows)
    return list(dict.fromkeys(reducers)), list(dict.fromkeys(classifiers))


def narrowed(results: Results, protocol: Protocol, methods: Collection[str]) -> Results:
    """The rows of one protocol whose reducer and classifier are both among `methods`, or from elsewhere."""
    outcomes = tuple(
        outcome
        for outcome in results.outcomes
        if (each := outcome.combination).protocol == protocol
        and (outcome.elsewhere or all(choice.name in methods for choice in (each.reducer, each.classifier)))
    )
    if all(outcome.elsewhere for outcome in outcomes):
        raise InputError("Choose at least one reducer and one classifier that were run together.")
    part = replace(results, splits={protocol: results.splits[protocol]}, outcomes=outcomes)
    reducers, classifiers = methods_in(part)
    params = results.settings.params
    settings = results.settings.but(
        reducers=reducers,
        classifiers=classifiers,
        params={name: params[name] for name in params if name.partition(".")[0] in reducers + classifiers},
        folds=protocol.drawn_folds,
        test_size=protocol.test_size or None,
        train_fraction=protocol.train_fraction,
    )
    if settings == results.settings:
        return part
    origin = {**results.origin, "command": command_for(results.cohort, settings)} if results.origin else {}
    return replace(part, settings=settings, origin=origin)


def places_used(results: Results) -> np.ndarray:
    """Of the cases, less those that no split holds: for their gaps, or for being in both files."""
    cohort = results.cohort
    is_given = cohort.second or results.by_column
    if results.settings.missing != "drop" and not is_given:
        return np.arange(len(cohort))
    if isinstance(cohort, Dataset) and not is_given:
        return np.flatnonzero(~cohort.incomplete)
    splits = [split for each in results.splits.values() for split in each]
    return np.unique(np.concatenate([part for split in splits for part in (split.train, split.test)]))


def cases_used(results: Results) -> Cohort:
    """The cohort of those cases. It is only for counting."""
    cohort, used = results.cohort, places_used(results)
    if len(used) == len(cohort):
        return cohort
    facts = {each.name: getattr(cohort, each.name) for each in fields(Cohort)}
    facts = {name: fact[used] if isinstance(fact, np.ndarray) else fact for name, fact in facts.items()}
    if second := cohort.second:
        facts["second"] = replace(second, start=int(used.searchsorted(second.start)))
    return Cohort(**facts)
