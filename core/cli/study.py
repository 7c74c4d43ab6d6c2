"""`mammobench study`."""

from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.reading import Reading
from mammobench.core.data.registry import load
from mammobench.core.data.tables.writer import to_csv
from mammobench.core.engine.results import Results
from mammobench.core.storage import check_outputs, write_file
from mammobench.core.studies import catalogue
from mammobench.core.studies.spec import PRACTICES, Asked, Part
from mammobench.core.workspace import Workspace

from .flags import say
from .progress import bar, follow


def study(args: Namespace) -> int:
    chosen = catalogue.study(args.name)
    if args.csv:
        check_outputs([args.csv], [Path(args.rois).expanduser()] if args.rois else [])
    asked = Asked(
        practice=args.practice,
        rerun=args.rerun,
        save=args.save,
        rois=partial(_read, args.rois) if args.rois else None,
        task=args.task,
        fit=partial(_fit, args),
        tell=_tell,
    )
    tables, runs = chosen.rerun(asked)
    if args.csv:
        rows = pd.concat(tables, ignore_index=True)
        rows.insert(0, "study", chosen.name)
        rows.insert(1, "practice", args.practice)
        write_file(args.csv, to_csv(rows))
    failures = {each.note for results in runs for each in results.outcomes if each.status == "failed"}
    for note in sorted(failures):
        print(f"Failed: {note}")
    return int(bool(failures))


def _read(rois: str, task: str) -> Dataset:
    with bar("Reading", " images") as progress:
        return load(rois, Reading(task=task), progress)


def _fit(args: Namespace, parts: Sequence[Part]) -> dict[Part, Results]:
    if not parts:
        return {}
    with Workspace(args.jobs, args.scheduler) as workspace:
        manager = workspace.manager
        started = [manager.submit(manager.plan(part.experiment(args.practice))) for part in parts]
        follow(manager, started, PRACTICES[args.practice])
        return {part: manager.results(job) for part, job in zip(parts, started, strict=True)}


def _tell(*blocks: str | pd.DataFrame) -> None:
    for block in blocks:
        if isinstance(block, str):
            say(block)
        else:
            print(block.to_string(index=False))
