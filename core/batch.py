"""A whole study, from flags or a config file: its requests, all checked before any fit, and its outputs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import pandas as pd

from .analysis.compare.across import Across, across, told_apart
from .analysis.compare.exports import fold_parts, score_parts, split_table
from .analysis.compare.leaderboard import leaderboard, ranked_by
from .analysis.compare.second_file import require_outcomes
from .analysis.compare.stacked import of_each
from .analysis.compare.subgroups import Grouping, grouping, subgroup_table
from .analysis.inspect.importance import check_importance, importances
from .analysis.inspect.refits import Finish
from .data.dataset import Dataset
from .data.predictions import with_predictions
from .data.reading import Reading, SecondReading
from .data.registry import load
from .data.second_file import with_second
from .data.stored_names import name_from
from .data.tables.writer import csv_pieces, to_csv
from .engine import named_columns, saved
from .engine.experiment import Experiment, with_methods
from .engine.jobs.manager import JobManager
from .engine.plan import Plan
from .engine.repeating.config import Config, Keywords, Source
from .engine.repeating.files import INPUTS
from .engine.results import Results
from .engine.settings import Settings
from .errors import InputError
from .methods.adopting import read_methods
from .methods.backbones import joined, named_backbones
from .report.latex import across_to_latex, to_latex
from .storage import check_outputs, write_file
from .words import Progress


@contextmanager
def naming(dataset: object, among: int) -> Iterator[None]:
    """Among several, a refusal says which dataset it is about."""
    try:
        yield
    except InputError as error:
        if among == 1:
            raise
        raise InputError(f"For {dataset}: {error}") from error


def planned(manager: JobManager, experiments: Sequence[Experiment]) -> list[Plan]:
    plans = []
    for experiment in experiments:
        with naming(experiment.dataset.name, len(experiments)):
            plans.append(manager.plan(experiment))
    return plans


class Batch:
    def __init__(self, config: Config, progress: Progress | None = None) -> None:
        requests, self._outputs = config.requests(), config.outputs
        if not requests:
            raise InputError("Name a dataset, such as wdbc, or list some under datasets in a config file.")
        if "across" in self._outputs and len(requests) < 2:
            raise InputError("`across=` needs at least two datasets. Add another.")
        read = [path for name, own in requests for path in (name, *map(own.get, INPUTS))]
        self.inputs = [Path(each).expanduser() for each in (config.file, *read) if each]
        check_outputs(self._outputs.values(), self.inputs)
        self.experiments: list[Experiment] = []
        self.groupings: list[Grouping | None] = []
        for request in requests:
            with naming(request.name, len(requests)):
                self.experiments.append(experiment_of(request, progress))
                self.groupings.append(self._grouping(self.experiments[-1].dataset, request.keywords))
        if "subgroups" in self._outputs and not any(self.groupings):
            raise InputError('`subgroups=` needs a column to split by. Add `by="COL"`.')
        others = [path for name, path in self._outputs.items() if name != "save"]
        check_outputs([*others, *self._saved_as], self.inputs)

    def _grouping(self, dataset: Dataset, keywords: Keywords) -> Grouping | None:
        """Also refuses the outputs that this dataset cannot give."""
        for name in self._outputs:
            if name not in ("csv", "scores", "fold_table"):
                require_outcomes(dataset, f"`{name}=`")
        if not dataset.has_outcomes and "scores" not in self._outputs:
            raise InputError(
                f"No outcomes were found in {dataset.files[-1].label}, so its cases can be scored but not "
                'judged. Add `scores="FILE"`, or give it outcomes as in the first file.'
            )
        if "importance" in self._outputs:
            check_importance(dataset)
        return grouping(dataset, by) if (by := keywords.get("by")) else None

    @cached_property
    def _saved_as(self) -> list[Path]:
        """A saved comparison holds one dataset, so several get a file each, named after them."""
        path, datasets = self._outputs.get("save"), [each.dataset for each in self.experiments]
        if not path or len(datasets) == 1:
            return [path] if path else []
        ends = [name_from(Path(name).name) for name in told_apart(datasets)]
        ends = [end if end and ends.count(end) == 1 else f"{place + 1}" for place, end in enumerate(ends)]
        return [path.with_name(f"{path.stem}-{end}{path.suffix}") for end in ends]

    def write(self, several: Sequence[Results], finish: Finish) -> Across | None:
        """Writes the outputs. Gives the view across the datasets, where there is one."""
        can_rank = len(several) > 1 and all(results.cohort.has_outcomes for results in several)
        found = across(several) if can_rank else None
        for path, results in zip(self._saved_as, several, strict=False):
            write_file(path, saved.to_bytes(results))
        for name, path in self._outputs.items():
            if name != "save":
                write_file(path, self._content(name, several, found, finish))
        return found

    def _content(
        self, name: str, several: Sequence[Results], found: Across | None, finish: Finish
    ) -> bytes | Iterable[bytes]:
        match name:
            case "across" if found:
                return to_csv(found.table)
            case "latex":
                tables = [across_to_latex(found)] if found else []
                return "\n".join([*tables, *map(_latex, several)]).encode()
            case "report":
                from .report.across import across_to_html  # these load Plotly
                from .report.document import to_html

                columns, importance = self.groupings, "importance" in self._outputs
                if found:
                    return across_to_html(found, None, columns, finish, importance).encode()
                return to_html(several[0], None, columns[0], None, finish, importance).encode()
        by_of = dict(zip(several, self.groupings, strict=True))
        parts: dict[str, Callable[[Results], Iterable[pd.DataFrame]]] = {
            "csv": lambda each: [leaderboard(each)],
            "splits": lambda each: [split_table(each)],
            "scores": score_parts,
            "fold_table": fold_parts,
            "importance": lambda each: [importances(each, leaderboard(each, measures=()), finish)],
            "subgroups": lambda each: (
                [subgroup_table(each, leaderboard(each), by)] if (by := by_of[each]) else []
            ),
        }
        return csv_pieces(of_each(several, parts[name]))


def _latex(results: Results) -> str:
    return to_latex(results, leaderboard(results, measures=()), ranked_by(results))


def experiment_of(request: Source, progress: Progress | None) -> Experiment:
    source, given = request
    settings = Settings.among(given)
    dataset = named_columns.read_beside(
        settings, given, lambda changes: load(source, Reading.among(given | changes), progress)
    )
    if "external" in given:
        dataset = with_second(dataset, given["external"], progress, SecondReading.among(given))
    if "predictions" in given:
        dataset = with_predictions(dataset, given["predictions"])
    settings = settings.but(reducers=joined(settings.reducers, named_backbones(given.get("backbone"))))
    if "methods" in given:
        settings = with_methods(settings, read_methods(given["methods"]), dataset.kind)
    return Experiment(dataset, settings)
