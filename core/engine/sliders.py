"""Where the dashboard's sliders can stop, and the stops that are computed ahead."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from mammobench.core.data.dataset import Dataset
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.options import Param

from .experiment import Experiment
from .settings import Settings

FOLDS = tuple(range(2, 21))
TEST_SHARES = tuple(sorted({*range(5, 100, 5), 33}))  # per cent
MAX_STEPS = 50  # of a parameter's slider


def feature_counts(dataset: Dataset) -> list[int]:
    most = min(32 if dataset.kind == "images" else dataset.n_columns, len(dataset) // 2)
    return [count for count in (*range(1, 33), 40, 50, 75, 100, 150, 200, 300, 500) if count <= most]


def usual_experiments(dataset: Dataset) -> Iterator[Experiment]:
    """Every cheap method, with one slider at a time moved from where the dashboard starts."""
    counts = [count for count in feature_counts(dataset) if count <= 30]
    moves: dict[str, Any] = {
        "folds": (5, 2, 3, 4, 6, 7, 8, 9, 10),
        "test_size": [share / 100 for share in TEST_SHARES if 10 <= share <= 50],
        "features": counts[4::5] if dataset.kind == "images" else counts,
    }
    for name, positions in moves.items():
        for position in positions:
            with suppress(InputError):  # a position that this dataset is too small for
                yield Experiment(dataset, Settings.of(**{name: position}))


def neighbours(dataset: Dataset, settings: Settings) -> list[Settings]:
    """The requests one step away on the sliders."""

    def beside(positions: Sequence[Any], now: tuple[Any, ...]) -> list[Any]:
        if len(now) != 1 or now[0] not in positions:
            return []
        place = positions.index(now[0])
        return [*positions[place + 1 : place + 2], *positions[max(place - 1, 0) : place]]

    sliders: dict[str, Sequence[Any]] = {
        "features": feature_counts(dataset),
        "folds": FOLDS,
        "test_size": [share / 100 for share in TEST_SHARES],
    }
    found = [
        settings.but(**{name: value})
        for name, positions in sliders.items()
        for value in beside(positions, getattr(settings, name))
    ]
    for name, now in settings.params.items():  # of the many parameters, only those that have been moved
        owner, _, short = name.partition(".")
        param = next(each for each in catalogue.method(owner, dataset.kind).params if each.name == short)
        steps = beside(numeric_positions(param), now)
        found = [settings.but(params={**settings.params, name: value}) for value in steps] + found
    return found


def numeric_positions(param: Param) -> list[float]:
    """Round values across its range, with its default among them. Empty if it takes only words."""
    if param.span is None:
        return []
    kind, low, high, log = param.span
    if log:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        digits = (1, 2, 3, 5, 7) if kind is int else (1, 3)
        found = [float(f"{digit}e{decade}") for decade in decades for digit in digits]
    else:
        step = _round_step((high - low) / MAX_STEPS, whole=kind is int)
        found = [round(count * step, 10) for count in range(int(low / step), int(high / step) + 1)]
    found += [low, high, *([] if isinstance(param.default, str) else [param.default])]
    return [kind(value) for value in sorted(set(found)) if low <= value <= high]


def _round_step(least: float, whole: bool) -> float:
    decade = 10 ** math.floor(math.log10(least))
    step = next(digit * decade for digit in (1, 5, 10) if digit * decade >= least)
    return max(step, 1) if whole else step
