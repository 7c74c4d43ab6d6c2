"""Computes some methods' rows of a saved comparison again, or adds them, and keeps every other row.

    python -m benchmarks.recompute cache/saved/ddsm-lowres.mammobench DATA/ddsm-lowres nmf stda

It is for the comparisons that ship, whose networks take hours. Then run `python -m benchmarks.studies`,
and update the table in docs/datasets.md.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from mammobench.core import api
from mammobench.core.engine.command import command_for
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.saved import origin_of
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue


def recomputed(old, dataset, methods, run=api.run):
    """`old`, with new rows wherever the reducer or the classifier is one of `methods`."""
    methods = [catalogue.method(name).name for name in methods]
    reducers = [name for name in methods if name in catalogue.REDUCERS]
    classifiers = [name for name in methods if name not in reducers]
    settings = old.settings.but(
        reducers=[*old.settings.reducers, *reducers], classifiers=[*old.settings.classifiers, *classifiers]
    )
    if any(each.elsewhere for each in old.outcomes):
        raise InputError(
            "Some rows are made of others. For the masses, run `python -m benchmarks.masses --ship`."
        )
    if dataset.content_digest != old.origin["digest"]:
        raise InputError(f"The comparison was not computed on {dataset.name}. Give it the same data.")
    if _cases(Experiment(dataset, settings).splits) != _cases(old.splits):
        raise InputError("The data is split differently today, so every row must be computed again.")

    others = [name for name in settings.reducers if name not in reducers]
    rows = [each for each in old.outcomes if not {*_names(each)} & {*methods}]
    later = []
    for named, part in (
        (reducers, settings.but(reducers=reducers)),
        (classifiers, settings.but(reducers=others, classifiers=classifiers)),
    ):
        if part.reducers and part.classifiers:
            params = {key: each for key, each in part.params.items() if key.split(".")[0] in part.methods}
            new = run(dataset, **part.keywords() | {"params": params})
            if failed := [each.note for each in new.outcomes if each.status == "failed"]:
                raise InputError(failed[0])
            rows += new.outcomes
            origin = origin_of(new)
            later.append({"methods": named} | {key: origin[key] for key in ("date", "machine", "versions")})

    def place(outcome):
        reducer, classifier = _names(outcome)
        protocol = list(old.splits).index(outcome.combination.protocol)
        return protocol, settings.reducers.index(reducer), settings.classifiers.index(classifier)

    origin = dict(old.origin, command=command_for(old.cohort, settings))
    origin["later"] = [*origin.get("later", []), *later]
    return replace(old, settings=settings, outcomes=tuple(sorted(rows, key=place)), origin=origin)


def _names(outcome):
    return outcome.combination.reducer.name, outcome.combination.classifier.name


def _cases(splits):
    return [[(each.train.tolist(), each.test.tolist()) for each in drawn] for drawn in splits.values()]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recompute", description=__doc__)
    parser.add_argument("file", type=Path, help="the saved comparison, which is replaced")
    parser.add_argument("data", help="the dataset that it was computed on")
    parser.add_argument("methods", nargs="+", help="reducers and classifiers")
    args = parser.parse_args()
    try:
        old = api.open_saved(args.file)
        api.save(recomputed(old, api.load(args.data, **old.cohort.options), args.methods), args.file)
    except InputError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
