"""`mammobench run`."""

import textwrap
from argparse import Namespace
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

import pandas as pd

from mammobench.core.analysis.compare.exports import fold_parts, score_parts, split_table
from mammobench.core.analysis.compare.headline import conditions, describe, predictors
from mammobench.core.analysis.compare.leaderboard import (
    BASELINE,
    candidates,
    leaderboard,
    leading,
    ranked_by,
    remarks,
)
from mammobench.core.analysis.compare.narrow import cases_used
from mammobench.core.analysis.compare.second_file import overlap, require_outcomes
from mammobench.core.analysis.compare.subgroups import Grouping, grouping, subgroup_table
from mammobench.core.analysis.compare.tuning import printed, tuning_headline, tuning_table
from mammobench.core.analysis.compare.verdict import PROMISE, verdict
from mammobench.core.analysis.inspect.importance import check_importance, importances
from mammobench.core.analysis.inspect.refits import Finish
from mammobench.core.analysis.stats.metrics import METRICS, shown_with
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.predictions import with_predictions
from mammobench.core.data.reading import Reading, SecondReading
from mammobench.core.data.registry import load
from mammobench.core.data.second_file import findings_of, with_second
from mammobench.core.data.tables.writer import csv_pieces, to_csv
from mammobench.core.engine import saved
from mammobench.core.engine.experiment import Experiment, with_methods
from mammobench.core.engine.jobs.job import Job
from mammobench.core.engine.jobs.manager import JobManager
from mammobench.core.engine.jobs.workers import ThisProcess
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Results
from mammobench.core.engine.settings import Settings
from mammobench.core.errors import InputError
from mammobench.core.methods import catalogue
from mammobench.core.methods.adopting import read_methods
from mammobench.core.methods.backbones import joined, named_backbones
from mammobench.core.methods.own import own_among
from mammobench.core.report.latex import to_latex
from mammobench.core.report.table import as_text, cells
from mammobench.core.storage import check_outputs, write_file
from mammobench.core.words import plural, some
from mammobench.core.workspace import Workspace

from .flags import from_flags, say, with_flags
from .progress import bar, follow

SHOWN_ROWS = 20
WORKER_START_SECONDS = 2
OUTPUTS = ("csv", "splits", "scores", "fold_table", "save", "latex", "subgroups", "importance", "report")


def run(args: Namespace) -> int:
    outputs = {name: path for name in OUTPUTS if (path := getattr(args, name))}
    check_outputs(
        outputs.values(),
        [
            Path(each).expanduser()
            for each in (args.dataset, args.external, args.methods, args.predictions)
            if each
        ],
    )
    experiment = _experiment(args)
    by = _checked_request(experiment.dataset, outputs.keys(), args.by)
    with Workspace(args.jobs, args.scheduler) as workspace:
        manager = workspace.manager
        plan = manager.plan(experiment)
        if not (args.jobs or args.scheduler or args.importance) and _is_small(manager, plan):
            manager.pool = ThisProcess()
        job = manager.submit(plan)
        follow(manager, [job], plan.experiment.dataset.name)
        results = manager.results(job)
        metric = ranked_by(results)
        table = leaderboard(results, metric, measures=())
        for name, path in outputs.items():
            write_file(path, _content(name, results, table, by, partial(_finish, manager), outputs))
    _print(results, table, metric, by)
    print(_work_done(job))
    return int(not table["status"].isin(["ok", "skipped"]).all())


def _finish(manager: JobManager, plan: Plan) -> Results:
    job = manager.submit(plan)
    follow(manager, [job], "Looking into the models")
    return manager.results(job)


def _is_small(manager: JobManager, plan: Plan) -> bool:
    """Whether fitting here would end before workers had loaded scikit-learn and done it."""
    names = plan.experiment.settings.methods
    is_unknown = own_among(names) or any(catalogue.method(name).network for name in names)
    return not is_unknown and manager.estimate(plan) * manager.pool.size < WORKER_START_SECONDS


def _checked_request(dataset: Dataset, outputs: Collection[str], by: str | None) -> Grouping | None:
    """Refuses, before anything is fitted, the outputs that this dataset cannot give."""
    for name in outputs:
        if name not in ("csv", "scores", "fold_table"):
            require_outcomes(dataset, f"--{name}")
    if not dataset.has_outcomes and "scores" not in outputs:
        raise InputError(
            f"No outcomes were found in {dataset.files[-1].label}, so its cases can be scored but not "
            "judged. Add --scores FILE, or give it outcomes as in the first file."
        )
    if "importance" in outputs:
        check_importance(dataset)
    if "subgroups" in outputs and not by:
        raise InputError("--subgroups needs a column to split by. Add --by COL.")
    return grouping(dataset, by) if by else None


def _content(
    name: str,
    results: Results,
    table: pd.DataFrame,
    by: Grouping | None,
    finish: Finish,
    outputs: Collection[str],
) -> bytes | Iterable[bytes]:
    metric = ranked_by(results)
    match name:
        case "splits":
            return to_csv(split_table(results))
        case "scores":
            return csv_pieces(score_parts(results))
        case "fold_table":
            return csv_pieces(fold_parts(results))
        case "subgroups" if by:
            return to_csv(subgroup_table(results, leaderboard(results, metric), by))
        case "save":
            return saved.to_bytes(results)
        case "latex":
            return to_latex(results, table, metric).encode()
        case "importance":
            return to_csv(importances(results, table, finish))
        case "report":
            from mammobench.core.report.document import to_html

            return to_html(results, metric, by, None, finish, "importance" in outputs).encode()
    return to_csv(leaderboard(results, metric))


def _experiment(args: Namespace) -> Experiment:
    settings = from_flags(Settings, args)
    with bar("Reading", " images") as progress:
        dataset = load(args.dataset, from_flags(Reading, args), progress)
        if args.external is not None:
            dataset = with_second(dataset, args.external, progress, from_flags(SecondReading, args))
    settings = settings.but(reducers=joined(settings.reducers, named_backbones(args.backbone)))
    if args.methods:
        settings = with_methods(settings, read_methods(args.methods), dataset.kind)
    if args.predictions is not None:
        dataset = with_predictions(dataset, args.predictions)
    return Experiment(dataset, settings)


def _work_done(job: Job) -> str:
    stored = job.found_stored
    return (
        f"Fitted {plural(job.fitted_classifiers, 'classifier')} "
        f"and {plural(job.fitted_reducers, 'reducer')}; {plural(stored, 'fit')} came from the store."
    )


def _print(results: Results, table: pd.DataFrame, metric: str, by: Grouping | None) -> None:
    cohort = results.cohort
    print(f"{describe(cases_used(results))}.")
    print(textwrap.fill(predictors(results), 100))
    for note in cohort.notes:
        say(note)
    for finding in findings_of(cohort) or ():
        say(f"Check: {finding.summary} {finding.advice}")
    if shared := overlap(results):
        say(f"Check: {shared}")
    for protocol in results.splits:
        rows = table[table["protocol"] == protocol.label]
        print("\n" + ", ".join([protocol.label[0].upper() + protocol.label[1:], *conditions(results)]))
        if found := verdict(rows, results, protocol, metric):
            print(found.answer, textwrap.fill(found.lead, 100), sep="\n", end="\n\n")
        if cohort.has_outcomes:
            print(_ranking(results, rows, metric))
        if not (tuned := tuning_table(results, rows.index)).empty:
            print(_tuning(tuned))
        for status, methods, note in remarks(rows):
            who = some(methods, 1)
            print(f"{'Note' if status == 'ok' else str(status).capitalize()}: {who}: {with_flags(note)}")
        if by and results.finished(protocol):
            print(f"\n{rows.iloc[0]['method']}, by {by.column}")
            print(_by_subgroup(subgroup_table(results, rows.head(1), by), metric))
    print()


def _tuning(rows: pd.DataFrame) -> str:
    said, shown = tuning_headline(rows), printed(rows.head(SHOWN_ROWS)).set_index("Method").rename_axis(None)
    figures = shown.drop(columns=["Chosen", "On an edge"])
    header, *named = ["", *shown.index] if figures.empty else figures.to_string().splitlines()
    lines = ["", textwrap.fill(f"{said.answer} {said.lead}", 100), "", header]
    for line, chosen, edge in zip(named, shown["Chosen"], shown["On an edge"], strict=True):
        choices = f"chose {chosen}" + f". On an edge: {edge}" * bool(edge)
        lines += [line, textwrap.fill(choices, 100, initial_indent="    ", subsequent_indent="    ")]
    return "\n".join(lines) + "\n"


def _by_subgroup(rows: pd.DataFrame, metric: str) -> str:
    notes = [textwrap.fill(f"{row.subgroup}: {row.note}", 100) for row in rows.itertuples() if row.note]
    return "\n".join([as_text(rows, metric).rename_axis(None).to_string(), *notes])


def _ranking(results: Results, table: pd.DataFrame, metric: str) -> str:
    methods = len(candidates(results, table))
    rows, hidden = (
        pd.concat([leading(results, table, SHOWN_ROWS), table.loc[[BASELINE]]]),
        methods - SHOWN_ROWS,
    )
    marked = rows["tied_with_best"].fillna(False) & (methods > 1)
    columns = {}
    for name in shown_with(metric):
        show = METRICS[name].show
        columns[METRICS[name].label] = [show(value) for value in rows[name]]
        if name == metric:
            columns["95% interval"] = [cells(row, [name])[0].interval for row in rows.to_dict("records")]
    lines = [pd.DataFrame(columns, list(marked.map({True: "* ", False: "  "}) + rows["method"])).to_string()]
    if marked.any():
        lines.append(f"* These could be the best: {PROMISE}.")
    if hidden > 0:
        lines.append(f"{plural(hidden, 'more row')} not shown; --csv FILE writes them all.")
    return "\n".join(lines)
