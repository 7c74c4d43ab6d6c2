"""The source that draws the same splits as `splits.py`, in the plainest form that each protocol allows."""

import numpy as np

from .experiment import Experiment
from .splits import Protocol, Split

_GROUPED_FOLDS = """\
random, splits = np.random.RandomState({seed}), []
for _ in range({repeats}):
    splits += StratifiedGroupKFold({folds}, shuffle=True, random_state=random).split(X, y, patients)"""
_GROUPED_HOLDOUT = """\
draws = StratifiedShuffleSplit({repeats}, test_size={test_size}, random_state={seed})
splits = [
    [np.concatenate([np.flatnonzero(patients == each) for each in part]) for part in parts]
    for parts in draws.split(diseased, {strata})
]"""
_BOOTSTRAP = """\
random, splits = np.random.RandomState({seed}), []
for _ in range({repeats}):
    pools = np.flatnonzero(diseased), np.flatnonzero(~diseased)
    drawn = np.concatenate([random.choice(pool, len(pool)) for pool in pools])
    times = np.bincount(drawn, minlength=len(diseased))[patients]
    splits.append((np.repeat(np.arange(len(y)), times), np.flatnonzero(times == 0)))"""
_TRAIN_FRACTION = """\
for number, (train, test) in enumerate(splits):  # train on a share of each class's patients
    order = np.random.default_rng([{seed}, number]).permutation(np.unique(patients[train]))
    sick = np.isin(order, patients[train][y[train] == 1])
    kept = [pool[: max(1, round({train_fraction} * len(pool)))] for pool in (order[sick], order[~sick])]
    splits[number] = train[np.isin(patients[train], np.concatenate(kept))], test"""
_DISEASED = "diseased = np.bincount(patients, weights=y) > 0  # for each patient"


def split_source(experiment: Experiment, protocol: Protocol) -> tuple[str | None, str]:
    """The scikit-learn splitter it uses, and source that makes `splits` from `X`, `y` and `patients`."""
    dataset = experiment.dataset
    usable = ~dataset.incomplete if experiment.settings.missing == "drop" else slice(None)
    if protocol.is_given:
        return None, _external(np.arange(len(dataset))[usable], experiment.splits[protocol][0])
    patients = np.unique(dataset.patients[usable], return_inverse=True)[1]
    grouped = experiment.settings.groups and int(patients.max()) + 1 < len(patients)
    # The engine stratifies by patient only where there are two of each kind.
    kinds = np.bincount(np.bincount(patients, dataset.truth[usable]) > 0, minlength=2)

    splitter, lines = _scheme(protocol, grouped)
    if protocol.train_fraction < 1:
        lines.append(_TRAIN_FRACTION)
    if not grouped and any("patients" in line for line in lines):
        lines.insert(0, "patients = np.arange(len(y))  # each case counts as a patient")
    elif grouped and protocol.scheme != "kfold":
        lines.insert(0, "patients = np.unique(patients, return_inverse=True)[1]")
    strata = "diseased" if kinds.min() >= 2 else "np.zeros(len(diseased))"
    return splitter, "\n".join(lines).format(**vars(protocol), seed=experiment.settings.seed, strata=strata)


def _external(rows: np.ndarray, split: Split) -> str:
    """`rows` are the cases that the script keeps."""
    start = len(split.train)
    test = f"np.arange({start}, len(y))"
    if seen := (start + np.flatnonzero(~np.isin(rows[start:], split.test))).tolist():
        test = f"np.setdiff1d({test}, {seen})"
    return f"# The second file's rows come last.\nsplits = [(np.arange({start}), {test})]"


def _scheme(protocol: Protocol, grouped: bool) -> tuple[str | None, list[str]]:
    def plain(splitter: str, arguments: str, by: str = "X, y") -> tuple[str, list[str]]:
        return splitter, [f"splits = list({splitter}({arguments}, random_state={{seed}}).split({by}))"]

    match protocol.scheme, grouped, protocol.repeats > 1:
        case "kfold", False, False:
            return plain("StratifiedKFold", "{folds}, shuffle=True")
        case "kfold", False, True:
            return plain("RepeatedStratifiedKFold", "n_splits={folds}, n_repeats={repeats}")
        case "kfold", True, False:
            return plain("StratifiedGroupKFold", "{folds}, shuffle=True", "X, y, patients")
        case "kfold", True, True:
            return "StratifiedGroupKFold", [_GROUPED_FOLDS]
        case "holdout", False, _:
            return plain("StratifiedShuffleSplit", "{repeats}, test_size={test_size}")
        case "holdout", True, _:
            return "StratifiedShuffleSplit", [_DISEASED, _GROUPED_HOLDOUT]
    return None, [_DISEASED, _BOOTSTRAP]
