"""The Python API. `import mammobench` gives these names."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeVar

import pandas as pd

from .analysis.compare import leaderboard as _leaderboard
from .analysis.compare.curves import curve_table
from .analysis.compare.exports import fold_table, score_table, split_table
from .analysis.compare.pairs import named_rows, pair_of
from .analysis.compare.second_file import require_outcomes
from .analysis.compare.subgroups import grouping, subgroup_table
from .analysis.compare.tuning import tuning_table
from .analysis.inspect.equation import Equation, fitted_equation
from .analysis.inspect.importance import importances
from .data import registry
from .data.dataset import Cohort, Dataset
from .data.predictions import with_predictions
from .data.reading import Reading, SecondReading
from .data.second_file import findings_of, with_second
from .engine import saved
from .engine.results import Results
from .engine.settings import Settings
from .errors import DataWarning, InputError, unknown_name
from .methods.adopting import ROLES, names_of
from .options import Options
from .report.document import to_html
from .report.latex import to_latex
from .storage import check_outputs, write_file
from .workspace import workspace

__all__ = [
    "DataWarning",
    "Dataset",
    "InputError",
    "Results",
    "compare",
    "curves",
    "equation",
    "fold_table",
    "head_to_head",
    "importance",
    "latex",
    "leaderboard",
    "load",
    "odds_ratios",
    "open_saved",
    "report",
    "run",
    "save",
    "score_table",
    "split_table",
    "subgroups",
    "tuning",
]
Data = TypeVar("Data", bound=Cohort)
Function = TypeVar("Function", bound=Callable[..., Any])


def _taking(options: type[Options]) -> Callable[[Function], Function]:
    """Spells out a function's `**keywords` in its signature and docstring, from these fields."""

    def spell_out(function: Function) -> Function:
        own = inspect.signature(function)
        *named, _ = own.parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default)
            for name, option in options.options().items()
        ]
        function.__signature__ = own.replace(parameters=[*named, *added])  # type: ignore[attr-defined]
        lines = (f"{name}: {option.help}" for name, option in options.options().items())
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        return function

    return spell_out


@_taking(Reading)
def load(source: str | Path, **reading: Any) -> Dataset:
    """A built-in or imported dataset by name, a table file, or a folder of ROIs. A name beats a path."""
    return _read_from(registry.load(source, Reading.of(**reading)), source)


def open_saved(file: str | Path | IO[bytes]) -> Results:
    """A comparison that `save` or the dashboard wrote."""
    results = saved.read(file)
    return (
        replace(results, cohort=_read_from(results.cohort, file)) if isinstance(file, str | Path) else results
    )


def _read_from(data: Data, *sources: str | Path) -> Data:
    paths = [path.resolve() for source in sources if (path := Path(source).expanduser()).exists()]
    return replace(data, inputs=tuple(paths)) if paths else data


def _write(results: Results, path: str | Path, content: bytes) -> None:
    check_outputs([Path(path)], results.cohort.inputs)
    write_file(Path(path), content)


@_taking(Settings)
def run(
    dataset: Dataset | str | Path,
    *,
    external: str | Path | None = None,
    predictions: str | Path | pd.DataFrame | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Results:
    """Every combination's held-out scores. Most settings take one value or several.

    With `external`, each method trains on the whole dataset and is tested on that table or set of ROIs.
    `predictions` adds scores that were made elsewhere: case, score, and perhaps method and split.
    It also takes the keywords of `load`, `external_target` and `external_sheet`.
    What the data checks find is raised as a `DataWarning`.
    """
    reading, second = _taken(Reading, settings), _taken(SecondReading, settings)
    own = {
        name: names_of(settings[name], role) for name, role in ROLES.items() if settings.get(name) is not None
    }
    request = Settings.of(**settings | own)
    data = _checked_data(dataset, reading, external, second)
    if predictions is not None:
        data = with_predictions(data, predictions)
    return workspace(jobs, scheduler).run(data, request)


def _taken(options: type[Options], keywords: dict[str, Any]) -> dict[str, Any]:
    return {name: keywords.pop(name) for name in options.options() if name in keywords}


def _checked_data(
    source: Dataset | str | Path, reading: dict[str, Any], external: str | Path | None, second: dict[str, Any]
) -> Dataset:
    if reading and isinstance(source, Dataset):
        raise InputError(f"`{min(reading)}=` says how a file is read, so give it to `load`.")
    data = source if isinstance(source, Dataset) else load(source, **reading)
    if external is not None:
        data = _read_from(
            with_second(data, external, reading=SecondReading.of(**second)), *data.inputs, external
        )
    for found in findings_of(data) or ():
        warnings.warn(f"{found.summary} {found.advice}", DataWarning, stacklevel=3)
    return data


def leaderboard(results: Results, metric: str | None = None) -> pd.DataFrame:
    """The table that `mammobench run --csv` writes, best first by `metric`, or else by the run's."""
    return _leaderboard.leaderboard(results, metric).reset_index(drop=True)


@_taking(Settings)
def compare(
    dataset: Dataset | str | Path,
    *,
    external: str | Path | None = None,
    predictions: str | Path | pd.DataFrame | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """`run`, then `leaderboard`."""
    return leaderboard(
        run(dataset, external=external, predictions=predictions, jobs=jobs, scheduler=scheduler, **settings)
    )


def head_to_head(
    results: Results, first: str | None = None, second: str | None = None, metric: str | None = None
) -> pd.Series:
    """The paired difference between two rows, named by `method` or `classifier`, with its interval and p.

    A row that is not named is the best of the rest. The test suits a pair that was chosen beforehand.

    >>> head_to_head(results, "logistic", "reference", metric="auc")["p_value"]
    """
    require_outcomes(results.cohort, "A head-to-head")
    if len(results.splits) > 1:
        raise InputError("A head-to-head needs a run with one kind of split, such as one number of `folds=`.")
    metric = _leaderboard.ranked_by(results, metric)
    table = _leaderboard.leaderboard(results, metric, ties=False, measures=())
    return pair_of(results, named_rows(table, first, second), metric).summary


def tuning(results: Results) -> pd.DataFrame:
    """Each tuned row beside its untuned self, with what was chosen. `split_table` has each split's choice."""
    return tuning_table(results).reset_index(drop=True)


def curves(results: Results, kind: str) -> pd.DataFrame:
    """Every method's points on its "roc", "precision_recall", "calibration" or "decision" curve.

    The last two need probabilities, so a method with margins has no rows there.
    """
    rows = _leaderboard.finished_rows(_leaderboard.leaderboard(results, ties=False, measures=()))
    return curve_table(results, rows, kind).reset_index(drop=True)


def subgroups(results: Results, by: str) -> pd.DataFrame:
    """A row for each combination and value of a column. `by="age:50,65"` cuts a numeric one there."""
    table = _leaderboard.leaderboard(results, ties=False)
    return subgroup_table(results, table, grouping(results.cohort, by)).reset_index(drop=True)


def importance(
    results: Results, method: str | None = None, *, jobs: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """How far the held-out AUC falls when each column is shuffled, for every method or the one named.

    It fits every split again, the first time. `method` is a leaderboard's `method` or `classifier`.
    """
    return importances(results, _rows_named(results, method), workspace(jobs, scheduler).finish)


def equation(
    results: Results, method: str | None = None, *, jobs: int | None = None, scheduler: str | None = None
) -> Equation:
    """The best logistic model, or the one named, fitted on all the cases. Print it, or read its `terms`."""
    return fitted_equation(results, _rows_named(results, method), workspace(jobs, scheduler).finish)


def odds_ratios(
    results: Results, method: str | None = None, *, jobs: int | None = None, scheduler: str | None = None
) -> pd.DataFrame:
    """The terms of `equation`, in the columns' own units. They are penalised, and fitted on all the cases."""
    found = equation(results, method, jobs=jobs, scheduler=scheduler)
    return found.terms.assign(method=found.method, positive=found.positive, note=found.about)


def _rows_named(results: Results, method: str | None) -> pd.DataFrame:
    rows = _leaderboard.finished_rows(_leaderboard.leaderboard(results, ties=False, measures=()))
    if method is None:
        return rows
    if not (is_meant := (rows["method"] == method) | (rows["classifier"] == method)).any():
        raise unknown_name("method", method, list(rows["method"]))
    return rows[is_meant]


def report(
    results: Results,
    path: str | Path,
    *,
    metric: str | None = None,
    by: str | None = None,
    importance: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Writes one HTML file with the results, the cases, the data checks and a methods section.

    It has the best method's importance if that is quick, or with `importance=True`.
    """
    split_by = grouping(results.cohort, by) if by else None
    finish = workspace(jobs, scheduler).finish
    _write(results, path, to_html(results, metric, split_by, None, finish, importance).encode())


def latex(results: Results, metric: str | None = None) -> str:
    """The leaderboard as a LaTeX table."""
    metric = _leaderboard.ranked_by(results, metric)
    return to_latex(results, _leaderboard.leaderboard(results, metric), metric)


def save(results: Results, path: str | Path) -> None:
    """Writes a comparison that the dashboard and `open_saved` read without the data."""
    _write(results, path, saved.to_bytes(results))
