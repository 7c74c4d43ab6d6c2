"""From an experiment to the units that it needs, and from those that are missing to tasks."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import cache

from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Choice

from .combinations import Combination, combinations, ranker_of, why_impossible
from .experiment import Experiment
from .hardware import Hardware, local_hardware
from .results import Fit, Outcome, Problem, Results
from .store import Store
from .tasks import Stage, Task, Unit

MAX_FITS = 200_000
BATCH_SECONDS = 0.1  # cheap units travel together, since a trip to a worker costs as much as one of them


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
        return self._with({each: row for each, row in rows.items() if _cold_seconds(row) < seconds})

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


def make_tasks(units: Iterable[Unit], is_known: Callable[[str], bool]) -> list[Task]:
    """Tasks for the units, each after its stage's shared work unless that `is_known` already."""
    by_stage: dict[str, list[Unit]] = defaultdict(list)
    for unit in units:
        by_stage[unit.stage.key].append(unit)
    shared: dict[str, Task] = {}
    by_reducer: dict[Choice, list[tuple[int, Task]]] = defaultdict(list)
    for stage_units in by_stage.values():
        stage = stage_units[0].stage
        if stage.shared_key and stage.shared_key not in shared and not is_known(stage.shared_key):
            shared[stage.shared_key] = Task(stage, (), _stage_seconds(stage))
            by_reducer[stage.reducer].append((-1, shared[stage.shared_key]))
        by_reducer[stage.reducer].extend(enumerate(_batches(stage_units)))
    # Every split of one batch goes before the next batch, so that whole rows appear early.
    return [task for tasks in by_reducer.values() for _, task in sorted(tasks, key=lambda pair: pair[0])]


def _batches(units: list[Unit]) -> Iterator[Task]:
    batch: list[Unit] = []
    total = 0.0
    for unit in units:
        seconds = _unit_seconds(unit)
        if batch and (total + seconds > BATCH_SECONDS or unit.hardware != batch[0].hardware):
            yield Task(batch[0].stage, tuple(batch), total)
            batch, total = [], 0.0
        batch.append(unit)
        total += seconds
    yield Task(batch[0].stage, tuple(batch), total)


def _cold_seconds(row: list[Unit]) -> float:
    stages = {unit.stage.shared_key: unit.stage for unit in row}
    return sum(map(_stage_seconds, stages.values())) + sum(map(_unit_seconds, row))


def _stage_seconds(stage: Stage) -> float:
    rows = len(stage.dataset) if stage.entry.per_case else len(stage.split.train)
    columns = stage.dataset.n_columns
    seconds = stage.entry.seconds(rows, columns, stage.reducer.params)
    if stage.ranker:
        seconds += columns * _classifier_seconds(stage, stage.ranker, columns // 2 + 1)
    return seconds


def _unit_seconds(unit: Unit) -> float:
    stage = unit.stage
    count = int(unit.picking.params.get("n_features", stage.entry.default_count or 0))
    seconds = _classifier_seconds(stage, unit.classifier, stage.entry.width(stage.dataset.n_columns, count))
    # A closer look fits the reducer again, since only its output is stored.
    return seconds + _stage_seconds(stage) if unit.detailed and not stage.entry.per_case else seconds


def _classifier_seconds(stage: Stage, classifier: Choice, columns: int) -> float:
    entry = catalogue.classifier(classifier.name, stage.output_kind)
    seconds = entry.seconds(len(stage.split.train), columns, classifier.params)
    return seconds if stage.scale else seconds * entry.unscaled_slowdown
