"""All that an import keeps of one film, in one file whose name covers everything that went into it.

Such a file never changes, so an import resumes by skipping those that exist, and cannot spoil another's.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mammobench.core.data.rois.images import WHITE
from mammobench.core.errors import InputError
from mammobench.core.mammography import detector
from mammobench.core.mammography.cases import Film, film_from_json
from mammobench.core.mammography.detector import Prompt, breast_mask
from mammobench.core.mammography.pixels import read_brightness, resize, shape_at, to_8_bits
from mammobench.core.mammography.readers.cbis import with_outlines
from mammobench.core.mammography.readers.files import problem
from mammobench.core.storage import replacing, to_json

from . import cutting
from .cutting import Wanted, Window

PREVIEW_MICRONS = 200
_VERSION = 1  # Raise it when a film would give other ROIs or prompts, so that it is read again.


@dataclass(frozen=True, eq=False)
class Piece:
    key: str
    windows: list[Window]
    prompts: list[Prompt]

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Piece":
        windows, prompts = fields["windows"], fields["prompts"]
        return cls(fields["key"], [Window(*row) for row in windows], [Prompt(*row) for row in prompts])


@dataclass(frozen=True, eq=False)
class FilmRead:
    film: Film  # with the outlines that came from masks
    piece: Piece | None  # None if the image could not be read
    problems: list[str]


def piece_key(film: Film, roi_mm: float | None, wanted: list[Wanted]) -> str:
    """Goes by the files' sizes and times: hashing all of DDSM would take as long as reading it again."""
    files = [film.file or "", *(file for finding in film.findings for file in finding.mask_files)]
    stamps = []
    for file in files:
        with suppress(OSError):  # named when the film is read
            status = Path(file).stat()
            stamps.append((status.st_size, status.st_mtime_ns))
    return hashlib.sha256(to_json([_VERSION, film, stamps, roi_mm, wanted]).encode()).hexdigest()[:32]


def stored_read(folder: Path, key: str) -> FilmRead | None:
    try:
        fields = json.loads(read_array(folder, key, "outcome").tobytes())
    except InputError:
        return None
    return FilmRead(film_from_json(fields["film"]), Piece.from_json(fields["piece"]), fields["problems"])


def read_array(folder: Path, key: str, name: str) -> np.ndarray:
    try:
        with (folder / f"{key}.npz").open("rb") as file:
            return np.load(file)[name]
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise InputError(f"A film stored in {folder} is damaged. Import the collection again.") from error


def make_piece(film: Film, roi_mm: float | None, wanted: list[Wanted], folder: Path, key: str) -> FilmRead:
    """Runs in a worker, and returns no pixels."""
    film, problems = with_outlines(film)
    try:
        brightness = read_brightness(film)
    except InputError as error:
        file = Path(film.file or film.name)
        named = problem(file, error)
        return FilmRead(film, None, [*problems, named if film.name in file.name else f"{film.name}: {named}"])
    small = resize(brightness, shape_at(film, 1000 * detector.PIXEL_MM)) / np.float32(WHITE)
    breast = breast_mask(small, detector.PIXEL_MM)
    windows = cutting.finding_windows(film, breast, roi_mm) + cutting.normal_windows(film, breast, wanted)
    if not breast.any():
        problems.append(f"No breast was found on {film.name}, so it has no prompts and no normal ROIs.")
    outcome = FilmRead(film, Piece(key, windows, detector.detect(small, breast, film.shape)), problems)
    with replacing(folder / f"{key}.npz") as partial, partial.open("wb") as opened:
        np.savez_compressed(
            opened,
            outcome=np.frombuffer(to_json(outcome).encode(), np.uint8),
            preview=to_8_bits(resize(brightness, shape_at(film, max(film.microns, PREVIEW_MICRONS)))),
            rois=np.array([cutting.cut(film, brightness, window) for window in windows], np.uint16),
        )
    return outcome
