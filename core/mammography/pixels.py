"""A film's pixels: as stored, as brightness on a scale that all digitisers share, and resized."""

from pathlib import Path

import numpy as np
from PIL import Image

from mammobench.core.data.rois.images import WHITE, read_grey
from mammobench.core.errors import InputError

from .cases import Film
from .digitisers import optical_density
from .ljpeg import read_ljpeg

BLACK_DENSITY = 3.0  # darker film holds no tissue, only each scanner's own noise


def shape_and_bits(path: Path) -> tuple[tuple[int, int], int]:
    """From the header alone."""
    from pydicom import dcmread

    try:
        if path.suffix.lower() == ".dcm":
            dicom = dcmread(path, stop_before_pixels=True)
            return (dicom.Rows, dicom.Columns), dicom.BitsStored
        with Image.open(path) as image:
            return (image.height, image.width), 16 if image.mode.startswith("I") else 8
    except Exception as error:  # Decoders report a damaged file with many kinds of exception.
        raise InputError("it is damaged, or not an image") from error


def read_image(path: Path) -> np.ndarray:
    grey, white = read_grey(path)
    return grey.astype(np.uint8 if white <= 255 else np.uint16, copy=False)


def read_film(film: Film) -> np.ndarray:
    """The stored grey values, in which dense tissue is high. Every call reads the file."""
    if film.file is None or not Path(film.file).is_file():
        raise InputError("its image file is missing; if the collection has moved, import it again")
    path = Path(film.file)
    try:
        grey = read_ljpeg(path, film.shape) if path.suffix.upper() == ".LJPEG" else read_image(path)
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    if grey.shape != film.shape:
        raise InputError("it has changed since it was imported; import the collection again")
    return grey


def read_mapped(film: Film, table: np.ndarray) -> np.ndarray:
    """The film with each grey value replaced by its entry in `table`, as uint16."""
    grey, table = read_film(film), table.round().clip(0, WHITE).astype(np.uint16)
    mapped = np.require(grey, np.uint16, ["W", "C"])
    for row in mapped:  # in place, so that only one film is in memory
        row[:] = table[row]
    return mapped


def grey_table(film: Film) -> np.ndarray:
    """Stretches the film's bit depth to 16 bits."""
    return np.arange(WHITE + 1) * (WHITE / (2**film.bits - 1))


def read_brightness(film: Film) -> np.ndarray:
    """From 0 to `WHITE`. DDSM goes by optical density, or a classifier would learn the scanner."""
    if film.digitiser is None:
        return read_mapped(film, grey_table(film))
    density = optical_density(np.arange(WHITE + 1), film.digitiser)
    return read_mapped(film, WHITE * (1 - density / BLACK_DENSITY))


def shape_at(film: Film, microns: float) -> tuple[int, int]:
    rows, columns = (max(1, round(side * film.microns / microns)) for side in film.shape)
    return rows, columns


def resize(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Averages when shrinking, and interpolates when enlarging."""
    method = Image.Resampling.BOX if shape[0] < len(pixels) else Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(pixels).resize(shape[::-1], method))


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    return (np.arange(WHITE + 1) / 257).round().astype(np.uint8)[pixels]
