"""Indexes CBIS-DDSM: the case-description CSV files, with DICOM or JPEG folders."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from mammobench.core.data.tables.layout import Header
from mammobench.core.data.tables.reader import read_table
from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import (
    PATHOLOGIES,
    Case,
    Film,
    Finding,
    Index,
    Outline,
    films_of,
    keywords_of,
    volume_of,
)
from mammobench.core.mammography.outlines import rescale, trace
from mammobench.core.mammography.pixels import read_image, shape_and_bits
from mammobench.core.words import plural, some

from .files import files_under, problem

_MICRONS = 50  # The files give none. They were scanned at 42 to 50.
_ASPECTS = {
    "mass shape": "shape",
    "mass margins": "margins",
    "calc type": "type",
    "calc distribution": "distribution",
}
_FILM = ["patient id", "left or right breast", "image view"]
_PATHS = ["image file path", "cropped image file path", "roi mask file path"]
_COLUMNS = [*_FILM, *_PATHS, "abnormality type", "pathology", "assessment", "subtlety", "breast density"]
_ID = "abnormality id"
_HEADER = Header({name: (name.replace(" ", ""),) for name in (*_COLUMNS, *_ASPECTS, _ID)}, (), "of CBIS-DDSM")
_FILM_NAME = re.compile(r"P_\d+_(LEFT|RIGHT)_(CC|MLO)")
_SUBJECT = re.compile(r"\w+-(Training|Test)_")
_SPLITS = {"Training": "train", "Test": "test"}
Description = dict[str, str]
Places = dict[str, list[Path]]  # the images below each folder name, and under their own name


def index_cbis(root: Path) -> Index:
    index = Index()
    files = files_under(root, index.problems)
    tables = [file for file in files if "case_description" in file.name.lower() and file.suffix == ".csv"]
    if not tables:
        raise InputError(
            f"{root} holds no case description, such as mass_case_description_train_set.csv. "
            "Put those CSV files in the folder, beside the images."
        )
    places: Places = defaultdict(list)
    for file in files:
        if file.suffix.lower() in (".dcm", ".jpg", ".jpeg", ".png"):
            for name in (file.stem, *(folder.name for folder in file.parents[:3])):
                places[name].append(file)
    patients, densities, absent = defaultdict(list), {}, 0
    for name, rows in sorted(_rows_by_film(tables, index).items()):
        images = [image for row in rows for image in _images(row["image file path"], places)]
        if not images:
            absent += 1
            continue
        try:
            film = _film(name, images[0], rows, places)
        except InputError as error:
            index.problems.append(f"{name}: {problem(images[0], error)}")
            continue
        patients[rows[0]["patient id"]].append(film)
        if density := _whole(rows[0]["breast density"]):
            densities[rows[0]["patient id"]] = str(density)
    index.cases = [
        Case(
            name=name, patient=name, volume=volume_of(films), films=tuple(films), density=densities.get(name)
        )
        for name, films in patients.items()
    ]
    if absent:
        index.notes.append(f"The CSV files list {plural(absent, 'more film')} that the folder does not hold.")
    films = [film for _, film in films_of(index.cases)]
    if unmasked := [film.name for film in films if not all(each.mask_files for each in film.findings)]:
        index.notes.append(f"The folder lacks the mask of a finding on {some(unmasked)}.")
    return index


def _rows_by_film(tables: list[Path], index: Index) -> dict[str, list[Description]]:
    """A film with masses and calcifications is in two tables, and becomes one film."""
    films: dict[str, list[Description]] = defaultdict(list)
    for file in tables:
        try:
            table = read_table(file, "it", _HEADER)
            if missing := [column for column in _COLUMNS if column not in table.places]:
                raise InputError(f"it has no column '{missing[0]}'")
        except InputError as error:
            index.problems.append(problem(file, error))
            continue
        for number, row in enumerate(table.records(), 1):
            name = "_".join(row[column] for column in _FILM)
            if not _FILM_NAME.fullmatch(name) or row["pathology"].lower() not in PATHOLOGIES:
                index.problems.append(f"{file.name}, row {number}, has no valid patient, view or pathology.")
            elif row not in films[name]:  # a table may be there twice
                films[name].append(row)
    return films


def _images(path: str, places: Places) -> list[Path]:
    """A path is subject/study/series/file. Downloads rename the file, and keep the series or the subject."""
    parts = path.split("/")
    return next((places[name] for name in parts[2:3] + parts[:1] if name in places), [])


def _film(name: str, image: Path, rows: list[Description], places: Places) -> Film:
    shape, bits = shape_and_bits(image)
    return Film(
        name=name,
        side=rows[0]["left or right breast"].lower(),
        view=rows[0]["image view"],
        shape=shape,
        microns=_MICRONS,
        bits=bits,
        file=str(image),
        findings=tuple(_finding(number, row, places) for number, row in enumerate(rows, 1)),
    )


def _finding(number: int, row: Description, places: Places) -> Finding:
    keywords = [
        word for column, aspect in _ASPECTS.items() for word in keywords_of(aspect, row.get(column, ""))
    ]
    return Finding(
        number=number,
        kinds=("mass" if row["abnormality type"].lower() == "mass" else "calcification",),
        pathology=row["pathology"].lower(),
        keywords=tuple(keywords),
        assessment=_whole(row["assessment"]),
        subtlety=_whole(row["subtlety"]) or None,
        listed_as=_whole(row.get(_ID, "")),
        split=_SPLITS[found[1]] if (found := _SUBJECT.match(row["image file path"])) else None,
        mask_files=tuple(
            sorted({str(file) for column in _PATHS[1:] for file in _images(row[column], places)})
        ),
    )


def _whole(text: str) -> int | None:
    return int(text) if text.isdecimal() else None


def with_outlines(film: Film) -> tuple[Film, list[str]]:
    """The film with its findings' masks traced, and what went wrong with any."""
    findings, problems = [], []
    for finding in film.findings:
        try:
            outline = _trace_mask(finding.mask_files, film.shape) if finding.mask_files else finding.outline
        except InputError as error:
            outline = None
            problems.append(f"The mask of finding {finding.number} on {film.name} cannot be used: {error}.")
        findings.append(replace(finding, outline=outline))
    return replace(film, findings=tuple(findings)), problems


def _trace_mask(files: tuple[str, ...], shape: tuple[int, int]) -> Outline:
    """A crop and its mask share a folder in either order, so the mask is told by its size."""
    sizes = {file: shape_and_bits(Path(file))[0] for file in files}
    file = max(sizes, key=lambda file: np.prod(sizes[file]))
    ratios = np.divide(sizes[file], shape)  # a mask at another scale than its film still fits it
    if ratios.min() < 0.5 or ratios.max() > 1.05 * ratios.min():
        raise InputError("none of its files has the shape of the film")
    grey = read_image(Path(file))
    mask = grey > grey.max() // 2  # JPEG blurs the edge
    if not mask.any():
        raise InputError("it is empty")
    return rescale(trace(mask), sizes[file], shape).round(1)
