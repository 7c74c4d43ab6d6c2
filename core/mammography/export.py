"""Writes films and their ground-truth masks as ordinary image files."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from mammobench.core.data.limits import MAX_PIXELS
from mammobench.core.data.rois.images import WHITE
from mammobench.core.data.tables.writer import to_csv
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.storage import write_file
from mammobench.core.words import Progress, some

from .cases import Film, describe, films_of
from .digitisers import optical_density
from .froc import EVERY_FINDING, Targets
from .ingest.stored import Collection
from .outlines import fill, rescale
from .pixels import grey_table, read_mapped, resize, shape_at, to_8_bits

LISTING = "films.csv"
FORMATS = ("png", "tiff", "pgm")
VALUES = ("grey", "density")
LEVELS_PER_DENSITY = {8: 50, 16: 10_000}  # round numbers that leave room for the darkest film, 4.27
_LACKS = {"image": "No image, as the collection has none", "mask": "No mask, as a finding has no location"}
_SAVING: dict[str, Any] = {"png": {"compress_level": 3}, "tiff": {"compression": "tiff_adobe_deflate"}}


@dataclass(frozen=True, kw_only=True)
class Export:
    format: str = "png"
    bits: int = 16
    microns: float | None = None  # None keeps each film's own resolution
    values: str = "grey"
    targets: Targets = EVERY_FINDING  # the findings that the masks show

    def __post_init__(self) -> None:
        for what, chosen, known in (
            ("image format", self.format, FORMATS),
            ("kind of values", self.values, VALUES),
            ("bit depth", str(self.bits), ("8", "16")),
        ):
            if chosen not in known:
                raise unknown_name(what, chosen, known)
        if self.microns is not None and not 25 <= self.microns <= 5000:
            raise InputError(f"The resolution must be from 25 to 5000 microns a pixel; got {self.microns:g}.")


@dataclass(frozen=True)
class Exported:
    written: int  # films
    problems: list[str]  # the films that could not be read
    notes: list[str]  # the films with no image or no mask to write


def export_films(
    collection: Collection,
    out: Path,
    settings: Export,
    films: Sequence[Film] | None = None,
    progress: Progress | None = None,
) -> Exported:
    if settings.values == "density" and collection.kind != "ddsm":
        raise InputError(
            f"Only DDSM's films have a calibration to optical density. Export {collection.name} as grey."
        )
    names = collection.films if films is None else {film.name for film in films}
    chosen = [(case, film) for case, film in films_of(collection.cases) if film.name in names]
    if any(film.file and Path(film.file).parent.resolve() == out.resolve() for _, film in chosen):
        raise InputError(
            f"{out} holds the collection's own films, which this could overwrite. Choose another."
        )
    out.mkdir(parents=True, exist_ok=True)
    rows: list[dict[str, Any]] = []
    problems = []
    for done, (case, film) in enumerate(chosen, 1):
        shape = shape_at(film, settings.microns or film.microns)
        try:
            image = _write_film(film, shape, out, settings) if film.file else None
        except InputError as error:
            problems.append(f"{film.name} was not exported: {error}.")
        else:
            files = {"image": image, **_write_masks(film, shape, out, settings)}
            size = {"width": shape[1], "height": shape[0], "microns": settings.microns or film.microns}
            rows += [
                describe(case, film, finding) | files | size | {"source": collection.source}
                for finding in film.findings or (None,)
            ]
        if progress:
            progress(done, len(chosen))
    write_file(out / LISTING, to_csv(pd.DataFrame(rows, dtype=object)))
    notes = [
        f"{why}: {some(lacking)}."
        for column, why in _LACKS.items()
        if (lacking := dict.fromkeys(row["film"] for row in rows if row[column] is None))
    ]
    return Exported(len({row["image"] for row in rows if row["image"]}), problems, notes)


def _write_film(film: Film, shape: tuple[int, int], out: Path, settings: Export) -> str:
    if shape[0] * shape[1] > MAX_PIXELS:
        raise InputError(f"it would be {shape[1]} x {shape[0]} pixels; choose more microns a pixel")
    if settings.values == "density" and film.digitiser:
        widen = 257 if settings.bits == 8 else 1  # resized in 16 bits, whatever is written
        table = (
            optical_density(np.arange(WHITE + 1), film.digitiser) * LEVELS_PER_DENSITY[settings.bits] * widen
        )
    else:
        table = grey_table(film)
    pixels = resize(read_mapped(film, table), shape)
    return _save(to_8_bits(pixels) if settings.bits == 8 else pixels, out, film.name, settings)


def _write_masks(film: Film, shape: tuple[int, int], out: Path, settings: Export) -> dict[str, str | None]:
    """A film with no finding gets an empty mask. One with an unlocated finding gets none."""
    findings = [finding for finding in film.findings if finding in settings.targets]
    boundaries = [finding.outline for finding in findings if finding.outline is not None]
    cores = [core for finding in findings for core in finding.cores]
    files: dict[str, str | None] = {}
    for name, outlines, wanted in (
        ("mask", boundaries, len(boundaries) == len(findings)),
        ("core", cores, cores),
    ):
        files[name] = None
        if wanted:
            mask = fill([rescale(outline, film.shape, shape) for outline in outlines], shape)
            files[name] = _save(
                np.where(mask, np.uint8(255), np.uint8(0)), out, f"{film.name}_{name}", settings
            )
    return files


def _save(pixels: np.ndarray, out: Path, name: str, settings: Export) -> str:
    file = f"{name}.{settings.format}"
    content, kind = BytesIO(), Image.registered_extensions()[f".{settings.format}"]
    Image.fromarray(pixels).save(content, kind, **_SAVING.get(settings.format, {}))
    write_file(out / file, content.getvalue())
    return file
