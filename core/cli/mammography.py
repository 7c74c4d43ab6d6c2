"""`mammobench import ddsm|mias|cbis`, `download mias`, `export` and `froc`."""

import textwrap
from argparse import Namespace
from pathlib import Path

from mammobench.core.data.tables.writer import to_csv
from mammobench.core.mammography.cases import KINDS, PATHOLOGIES, Film
from mammobench.core.mammography.collection import open_collection
from mammobench.core.mammography.evaluation import evaluate, read_case_list, read_detections
from mammobench.core.mammography.export import LISTING, Export, export_films
from mammobench.core.mammography.froc import EVERY_FINDING, RATES, Targets
from mammobench.core.mammography.ingest import importing
from mammobench.core.mammography.ingest.cutting import Cutting
from mammobench.core.mammography.ingest.stored import MANIFEST, Collection
from mammobench.core.mammography.readers import mias
from mammobench.core.options import parse_words
from mammobench.core.storage import check_outputs, write_file
from mammobench.core.words import plural

from .datasets import describe_rois
from .flags import with_flags
from .progress import bar

SHOWN_PROBLEMS = 50


def import_films(args: Namespace) -> None:
    _import(args.kind, args.path, Cutting(args.roi_mm, args.normals), args)


def download_mias(args: Namespace) -> None:
    cutting = Cutting(args.roi_mm, args.normals)
    importing.check_name(args.name or "mias")
    print(textwrap.fill(mias.TERMS, 100), flush=True)
    with bar("Downloading", "B") as progress:
        folder = mias.download_mias(progress)
    print(f"The films and their licence are in {folder}.")
    _import("mias", folder, cutting, args)


def _import(kind: str, path: Path, cutting: Cutting, args: Namespace) -> None:
    with bar("Reading", " films") as progress:
        imported = importing.import_collection(kind, path, args.name, cutting, args.jobs, progress)
    collection, rois = imported.collection, imported.rois
    findings = sum(len(film.findings) for film in collection.films.values())
    resumed = f" ({imported.resumed:,} by an earlier import)" if imported.resumed else ""
    print(
        f"Indexed {collection.name}: {plural(len(collection.cases), 'case')}, "
        f"{plural(len(collection.films), 'film')} and {plural(findings, 'finding')}. "
        f"Read {plural(len(collection.pieces), 'image')}{resumed}."
    )
    for note in collection.notes:
        if not rois or note not in rois.notes:
            print(with_flags(note))
    if rois:
        describe_rois(rois)
    print("Browse the films on the Mammograms page of: mammobench app")
    _print_problems(collection.problems, SHOWN_PROBLEMS)
    if len(collection.problems) > SHOWN_PROBLEMS:
        print(f"The others are listed in {collection.folder / MANIFEST}, and on the Mammograms page.")


def export(args: Namespace) -> int:
    targets = _targets(args, EVERY_FINDING)
    settings = Export(
        format=args.format, bits=args.bits, microns=args.microns, values=args.values, targets=targets
    )
    collection = open_collection(args.name)
    if args.cases and args.out.is_dir():
        check_outputs([args.out / LISTING], [args.cases])
    with bar("Writing", " films") as progress:
        exported = export_films(collection, args.out, settings, _films(args, collection), progress)
    print(f"Wrote {plural(exported.written, 'film')} and the masks to {args.out}; films.csv lists them.")
    print(*exported.notes, collection.source, sep="\n")
    _print_problems(exported.problems)
    return int(bool(exported.problems))


def froc(args: Namespace) -> None:
    targets = _targets(args, Targets())
    collection = open_collection(args.name)
    folders = {Path(film.file).parent for film in collection.films.values() if film.file}
    check_outputs(
        filter(None, (args.csv, args.prompts)), filter(None, (args.detections, args.cases, *folders))
    )
    detections = read_detections(args.detections, collection) if args.detections else None
    evaluation = evaluate(collection, detections, targets, _films(args, collection))
    print(evaluation.headline(), *evaluation.notes, sep="\n")
    print("\nFalse prompts a film  Sensitivity  Found")
    for rate in RATES:
        point = evaluation.froc.at(rate)
        print(f"{rate:>20g}  {point.sensitivity:>11.1%}  {point.tp:>5,.0f}")
    for path, table in ((args.csv, evaluation.froc.curve), (args.prompts, evaluation.froc.prompts)):
        if path:
            write_file(path, to_csv(table))


def _targets(args: Namespace, default: Targets) -> Targets:
    def chosen(text: str | None, known: tuple[str, ...]) -> tuple[str, ...]:
        return known if text == "all" else tuple(word.lower().replace("-", "_") for word in parse_words(text))

    return Targets(
        chosen(args.findings, KINDS) or default.kinds,
        chosen(args.pathology, PATHOLOGIES) or default.pathologies,
    )


def _films(args: Namespace, collection: Collection) -> list[Film] | None:
    return read_case_list(args.cases, collection) if args.cases else None


def _print_problems(problems: list[str], most: int | None = None) -> None:
    if problems:
        print(f"\n{plural(len(problems), 'problem')}:", *problems[:most], sep="\n- ")
