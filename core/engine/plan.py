"""From an experiment to the units that it needs."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cache

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice

from .batching import cold_seconds
from .combinations import Combination, combinations, ranker_of, why_impossible
from .experiment import Experiment
from .hardware import Hardware, local_hardware
from .results import Fit, Outcome, Problem, Results
from .store import Store
from .tasks import Stage, Unit

MAX_FITS = 200_000


class Plan:
    def __init__(
        self,
        experiment: Experiment,
        max_fits: int = MAX_FITS,
        hardware: Callable[[str], Hardware] = local_hardware,
    ) -> None:
        """`hardware` says where networks will run. It is asked only if there is one, as it loads torch."""
        self.experiment = experiment
        self._hardware = cache(lambda: hardware(experiment.settings.device))
        self._stages: dict[tuple[object, ...], list[Stage]] = {}
        self.rows: dict[Combination, list[Unit] | str] = {
            combination: why_impossible(experiment, combination) or self._units(combination)
            for combination in combinations(experiment, max_fits)
        }
        self.units = _by_key(self.rows.values())

    def cheap_part(self, seconds: float) -> "Plan":
        """Only the rows that take less than this from cold, on one core."""
        rows = {each: row for each, row in self.rows.items() if isinstance(row, list)}
        return self._with({each: row for each, row in rows.items() if cold_seconds(row) < seconds})

    def closer_look(self, combination: Combination) -> "Plan":
        """A refit of one row on its first split, whose diagnostics hold what it learned."""
        row = self.rows[combination]
        return self._with({combination: row if isinstance(row, str) else [replace(row[0], detailed=True)]})

    def _with(self, rows: Mapping[Combination, list[Unit] | str]) -> "Plan":
        part = copy(self)
        part.rows, part.units = dict(rows), _by_key(rows.values())
        return part

    @property
    def key(self) -> str:
        """Equal for requests that need the same units."""
        return hashlib.sha256("".join(sorted(self.units)).encode()).hexdigest()

    def _units(self, combination: Combination) -> list[Unit]:
        experiment, name = self.experiment, combination.reducer.name
        entry = catalogue.reducer(name, experiment.dataset.kind)
        picking = Choice(name, tuple(combination.reducer_params.items()))
        later = ("n_features", *entry.picking_params) if entry.pick else ()
        reducer = Choice(name, tuple(item for item in picking.items if item[0] not in later))
        ranker = ranker_of(combination)
        shared = combination.protocol, reducer, ranker
        if shared not in self._stages:
            hardware = self._hardware() if entry.network else None
            self._stages[shared] = [
                Stage(
                    experiment.dataset,
                    split,
                    experiment.settings.scale,
                    experiment.settings.seed,
                    reducer,
                    ranker,
                    hardware,
                )
                for split in experiment.splits[combination.protocol]
            ]
        stages = self._stages[shared]
        # Behind a reducer or on a table a network is small, and quicker in a plain worker.
        on_device = (
            stages[0].output_kind == "images" and catalogue.classifier(combination.classifier.name).network
        )
        return [
            Unit(stage, picking, combination.classifier, self._hardware() if on_device else None)
            for stage in stages
        ]

    def results(self, store: Store, problems: Mapping[str, Problem]) -> Results:
        """All that is known so far. A combination with a split still to come is pending."""
        outcomes = tuple(
            _outcome(combination, row, store, problems) for combination, row in self.rows.items()
        )
        return Results(self.experiment.dataset, self.experiment.settings, self.experiment.splits, outcomes)


def _by_key(rows: Iterable[list[Unit] | str]) -> dict[str, Unit]:
    return {unit.key: unit for row in rows if isinstance(row, list) for unit in row}


def _outcome(
    combination: Combination, row: list[Unit] | str, store: Store, problems: Mapping[str, Problem]
) -> Outcome:
    if isinstance(row, str):
        return Outcome(combination, "skipped", row)
    fits = []
    for unit in row:
        if (record := store.results.get(unit.key)) is None:
            problem = next(
                (problems[each.key] for each in row if each.key in problems), Problem("pending", "")
            )
            return Outcome(combination, *problem)
        fits.append(Fit.from_record(*record))
    note = " ".join(dict.fromkeys(fit.note for fit in fits if fit.note))
    return Outcome(combination, "ok", note, tuple(fits))
