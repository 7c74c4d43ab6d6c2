"""A few drawn cases, so that the page and the commands have something to show offline."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import fft, ndimage, special

from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Case, Film, Finding, Index, volume_of
from mammobench.core.mammography.outlines import circle
from mammobench.core.storage import Area

from .cutting import Cutting
from .importing import read_films
from .stored import SYNTHETIC, Collection, read_collection, write_collection

_VERSION = 1  # Raise it when the films or their pieces would change, so that they are drawn again.
_SHAPE, _MICRONS = (640, 432), 320
_CASES = (  # ACR density, and the mass's side, pathology, radius in mm and contrast
    (2, ("left", "malignant", 9, 0.14)),
    (1, ("right", "benign", 11, 0.08)),
    (3, ("right", "malignant", 6, 0.05)),
    (2, None),
)
_drawing = Lock()  # visitors share one process
Mass = tuple[str, str, float, float]


def synthetic_collection() -> Collection:
    folder = Area.PIXELS.folder / f"films-v{_VERSION}"
    with _drawing:
        with suppress(InputError):
            return read_collection(folder)
        folder.mkdir(parents=True, exist_ok=True)
        index = Index([_case(number, *plan, folder) for number, plan in enumerate(_CASES, 1)])
        write_collection(read_films(SYNTHETIC, index, folder, Cutting(), 1, None)[0])
    return read_collection(folder)


def _case(number: int, density: int, mass: Mass | None, folder: Path) -> Case:
    name, films, rng = f"synthetic_{number}", [], np.random.default_rng(number)
    for side in ("right", "left"):
        for view in ("CC", "MLO"):
            pixels = _breast(view, density, rng)
            findings = (_add_mass(pixels, mass, rng),) if mass and mass[0] == side else ()
            file = folder / f"{name}.{side.upper()}_{view}.pgm"
            _stamped(pixels[:, ::-1] if side == "right" else pixels, side).save(file)
            films.append(
                Film(
                    name=file.stem,
                    side=side,
                    view=view,
                    shape=_SHAPE,
                    microns=_MICRONS,
                    bits=8,
                    file=str(file),
                    findings=findings,
                    normal=mass is None,
                )
            )
    return Case(
        name=name, patient=name, volume=volume_of(films, "normal"), films=tuple(films), density=str(density)
    )


@cache
def _millimetres() -> np.ndarray:
    """Each pixel's distance down from the film's middle, and out from the chest wall."""
    return (np.indices(_SHAPE) - np.array([[[_SHAPE[0] / 2]], [[0]]])) * _MICRONS / 1000


def _noise(rng: np.random.Generator, slope: float, widest_mm: float) -> np.ndarray:
    frequency = (
        np.hypot(fft.fftfreq(_SHAPE[0])[:, None], fft.rfftfreq(_SHAPE[1])) + _MICRONS / 1000 / widest_mm
    )
    field = fft.irfft2(
        fft.rfft2(rng.standard_normal(_SHAPE, np.float32)) * frequency.astype(np.float32) ** -slope
    )
    return (field - field.mean()) / field.std()


def _breast(view: str, density: int, rng: np.random.Generator) -> np.ndarray:
    """A left breast, from 0 to 1: a slab that thins towards the skin, with glands and strands in it."""
    down, out = _millimetres()
    if view == "CC":
        reach, muscle = np.hypot(out / 108, down / 88), 0
    else:  # it hangs lower, and runs up into the armpit
        sag = down - 0.22 * out
        reach = np.hypot(out / 108, sag / np.where(sag > 0, 82, 66 + 70 * np.exp(-out / 32)))
        muscle = 0.2 * special.expit((14 - down - 2.7 * out) / 4)
    thickness = np.sqrt(np.clip((1 - reach) / 0.2, 0, 1))
    gland = np.exp(-((np.hypot((out - 58) / 42, (down - (0 if view == "CC" else 12)) / 52)) ** 3))
    strands = np.exp(-((_noise(rng, 2.2, 60) / 0.16) ** 2)) * special.expit(2 * _noise(rng, 2, 60))
    tissue = 0.42 + muscle + density * gland * (0.065 + 0.016 * _noise(rng, 1.6, 50)) + 0.05 * strands
    return 0.02 + thickness * (tissue + 0.013 * _noise(rng, 1.3, 50)) + 0.004 * rng.standard_normal(_SHAPE)


def _add_mass(pixels: np.ndarray, mass: Mass, rng: np.random.Generator) -> Finding:
    side, pathology, radius, contrast = mass
    spiculated = pathology == "malignant"
    row, column = rng.integers((260, 130), (400, 210))
    down, out = _millimetres() - _millimetres()[:, row, column, None, None]
    distance, angle = np.hypot(down, out), np.arctan2(down, out)
    edge = radius * (1 + 0.07 * np.cos(2 * angle + rng.uniform(0, 6)) + 0.09 * spiculated * np.sin(5 * angle))
    pixels += contrast * special.expit((edge - distance) / (1.3 if spiculated else 0.5))
    if spiculated:
        rays = np.zeros(360)
        rays[rng.integers(0, 360, 22)] = rng.uniform(2, 5, 22)
        spicules = ndimage.gaussian_filter1d(rays, 2, mode="wrap")[np.degrees(angle).astype(int)]
        pixels += 0.4 * contrast * spicules * np.exp(-(((distance / radius - 1.3) / 0.5) ** 2))
    x, size = column if side == "left" else _SHAPE[1] - 1 - column, 1000 * radius / _MICRONS
    return Finding(
        number=1,
        kinds=("mass",),
        pathology=pathology,
        keywords=("shape: irregular", "margins: spiculated")
        if spiculated
        else ("shape: oval", "margins: circumscribed"),
        outline=circle(x, row, size * (2 if spiculated else 1.25)),
        cores=(circle(x, row, size),) if spiculated else (),
    )


def _stamped(pixels: np.ndarray, side: str) -> Image.Image:
    """The word is in the pixels, so that it stays on a screenshot or an export."""
    image = Image.fromarray((255 * pixels.clip(0, 1)).round().astype(np.uint8))
    place, anchor = ((_SHAPE[1] - 14, 14), "rt") if side == "left" else ((14, 14), "lt")
    ImageDraw.Draw(image).text(place, "SYNTHETIC", fill=170, font=ImageFont.load_default(26), anchor=anchor)
    return image
