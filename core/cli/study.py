"""`mammobench study`."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from mammobench.core.analysis.compare.exports import to_csv
from mammobench.core.analysis.compare.headline import Headline, conditions, describe
from mammobench.core.data.reading import Reading
from mammobench.core.data.registry import load
from mammobench.core.data.rois import sets
from mammobench.core.engine.results import Results
from mammobench.core.errors import InputError
from mammobench.core.storage import check_writable, write_file
from mammobench.core.studies import catalogue, ddsm, figures, ranking, readable, shipped, verdicts
from mammobench.core.studies.spec import PRACTICES, Part, Study
from mammobench.core.workspace import Workspace

from .flags import say
from .progress import bar, follow


def study(args: Namespace) -> int:
    chosen = catalogue.study(args.name)
    _check(args, chosen)
    tables, runs = _on_rois(args) if chosen is ddsm.STUDY else _on_table(args, chosen)
    if args.csv:
        rows = pd.concat(tables, ignore_index=True)
        rows.insert(0, "study", chosen.name)
        rows.insert(1, "practice", args.practice)
        write_file(args.csv, to_csv(rows))
    failures = {each.note for results in runs for each in results.outcomes if each.status == "failed"}
    for note in sorted(failures):
        print(f"Failed: {note}")
    return int(bool(failures))


def _check(args: Namespace, chosen: Study) -> None:
    if chosen is ddsm.STUDY and (args.save or (args.rerun and not args.rois)):
        raise InputError(
            f"{chosen.name} reruns on a set of ROIs: name one with --rois. "
            "To save such a comparison, use mammobench run --save."
        )
    if chosen is not ddsm.STUDY and (args.rois or args.task):
        raise InputError(f"--rois and --task are for {ddsm.STUDY.name}. Leave them out.")
    if args.csv:
        check_writable(args.csv)
    if args.save:
        check_writable(args.save / shipped.file_name(chosen, chosen.parts[0], args.practice))


def _run(parts: Sequence[Part], args: Namespace) -> dict[Part, Results]:
    if not parts:
        return {}
    with Workspace(args.jobs, args.scheduler) as workspace:
        manager = workspace.manager
        started = [manager.submit(manager.plan(part.experiment(args.practice))) for part in parts]
        follow(manager, started, PRACTICES[args.practice])
        return {part: manager.results(job) for part, job in zip(parts, started, strict=True)}


def _on_table(args: Namespace, chosen: Study) -> tuple[list[pd.DataFrame], Iterable[Results]]:
    kept = () if args.rerun or args.save else chosen.parts
    results = {part: found for part in kept if (found := shipped.shipped(chosen, part, args.practice))}
    results |= _run([part for part in chosen.parts if part not in results], args)
    if args.save:
        _save(chosen, args.practice, results, args.save)
    tables = {table: verdicts.beside(table, results[table.part]) for table in chosen.tables}
    _introduce(chosen, args.practice)
    _say(verdicts.summary(tables))
    for table, rows in tables.items():
        print(f"\n{table.name}: {table.title}")
        print(readable.verdicts(rows).to_string(index=False))
        if table.remark:
            say(table.remark)
    for claim in figures.claim_table(figures.FIGURES[chosen], results).itertuples():
        say(f"Published: {claim.published_claim}", "\n")
        say(f"{claim.verdict}. {claim.rerun}")
    say(figures.CAVEAT, "\n")
    if saved := shipped.provenance(results.values()):
        say(f"{saved} Add --rerun to fit the models here.", "\n")
    return list(tables.values()), results.values()


def _save(chosen: Study, practice: str, results: dict[Part, Results], folder: Path) -> None:
    for part, found in results.items():
        if figures.is_complete(found):
            content = shipped.to_bytes(chosen, practice, found)
            write_file(folder / shipped.file_name(chosen, part, practice), content)


def _on_rois(args: Namespace) -> tuple[list[pd.DataFrame], Iterable[Results]]:
    wanted = [table for table in ddsm.TABLES if args.task in (None, table.task)]
    runs = _fitted_on_rois(args, wanted) if args.rois else {each: _shipped_rois(each) for each in wanted}
    _introduce(ddsm.STUDY, args.practice)
    say(ranking.NOT_THE_PAPERS)
    tables = []
    for table, found in runs.items():
        tables.append(ranking.beside(table, found, args.practice))
        print(f"\n{table.name}: {table.task}")
        if found:
            say(", ".join([describe(found[0].cohort), *conditions(found[0])]) + ".")
            if saved := shipped.provenance(found):
                say(saved)
        else:
            say(f"There is no saved comparison {table.shipped}. Name a set of ROIs with --rois.")
        _say(ranking.summary(tables[-1]))
        print(readable.folds(tables[-1]).to_string(index=False))
    return tables, [results for found in runs.values() for results in found]


def _shipped_rois(table: ddsm.FoldTable) -> list[Results]:
    return [results] if (results := ddsm.shipped(table)) else []


def _fitted_on_rois(args: Namespace, tables: list[ddsm.FoldTable]) -> dict[ddsm.FoldTable, list[Results]]:
    """Each table whose task the ROIs allow."""
    datasets, problem = {}, None
    for table in tables:
        try:
            with bar("Reading", " images") as progress:
                datasets[table] = load(args.rois, Reading(task=table.task), progress)
        except InputError as error:
            problem = error
    if not datasets:
        raise InputError(f"--rois takes a set of ROIs, such as {sets.CBIS_NAME}. {problem}")
    if problem:
        say(f"One table is left out. {problem}")
    return {
        table: list(_run(ddsm.parts(rois, args.practice), args).values()) for table, rois in datasets.items()
    }


def _introduce(chosen: Study, practice: str) -> None:
    say(chosen.source)
    say(f"{PRACTICES[practice]}: {chosen.protocol[practice]}", "\n")
    print()


def _say(said: Headline) -> None:
    say(f"{said.answer} {said.lead}")
