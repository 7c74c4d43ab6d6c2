"""A baseline mass detector: places in the breast towards which the brightness rises from all sides."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal
from skimage.filters import threshold_otsu

from .outlines import rescale

PIXEL_MM = 0.8
RADII_MM = (5, 7, 10, 14, 20)
MAX_PROMPTS = 20
_RING = (0.5, 1.3)  # where a mass's edge is sought, in radii
_APART_MM = 8
_NECK_MM = 4  # labels, tape and film edges hang on by less than twice this


class Prompt(NamedTuple):
    """A suspicious place, in pixels from the top left. A higher score is more suspicious."""

    x: float
    y: float
    score: float


def detect(brightness: np.ndarray, breast: np.ndarray, shape: tuple[int, int]) -> list[Prompt]:
    """Searches a film of `shape` that was shrunk to `PIXEL_MM`. Scores run from 0 to 1, the highest first."""
    depth = depth_in(breast)
    searched = depth > min(RADII_MM) / PIXEL_MM  # room for the smallest mass
    if not searched.any():
        return []
    down, across = np.gradient(ndimage.gaussian_filter(brightness, 1, mode="nearest"))
    slope = across + 1j * down
    # Keeping the direction and little of the steepness lets a faint mass outscore a bright ridge.
    direction = slope / (np.abs(slope) + np.median(np.abs(slope[breast])) + 1e-6)
    direction[depth <= 2] = 0  # the skin line and the film's edge slope inwards too
    score = np.max([_convergence(direction, radius / PIXEL_MM) for radius in RADII_MM], axis=0) * searched
    peaks = score == ndimage.maximum_filter(score, 2 * round(_APART_MM / PIXEL_MM) + 1)
    places = np.argwhere(peaks & (score > 0))
    places = places[np.argsort(-score[*places.T], kind="stable")[:MAX_PROMPTS]]
    on_film = rescale(places[:, ::-1], score.shape, shape)
    return [
        Prompt(round(x), round(y), round(float(value), 5))
        for (x, y), value in zip(on_film, score[*places.T], strict=True)
    ]


def _convergence(direction: np.ndarray, radius: float) -> np.ndarray:
    """For each pixel, how much the directions on a ring around it point at it, on average."""
    reach = int(_RING[1] * radius)
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    distance = np.hypot(x, y)
    ring = (distance >= _RING[0] * radius) & (distance <= _RING[1] * radius)
    # Convolution turns the kernel round, so that these outward arrows end up pointing inwards.
    kernel = ring * (x - 1j * y) / np.maximum(distance, 1) / ring.sum()
    return signal.fftconvolve(direction, kernel.astype(np.complex64), mode="same").real


def breast_mask(brightness: np.ndarray, pixel_mm: float) -> np.ndarray:
    """The largest bright region. It is empty on a blank film."""
    smooth = ndimage.gaussian_filter(brightness, 1 / pixel_mm)
    lit = smooth > threshold_otsu(smooth)
    if not lit.any():
        return lit
    air, tissue = np.median(smooth[~lit]), np.median(smooth[lit])
    # Otsu's own level cuts into the fat. The cap keeps a film that shows no air whole.
    mask = smooth > min(air + 0.25 * (tissue - air), 0.5 * tissue)
    depth = depth_in(mask)
    neck = min(_NECK_MM / pixel_mm, depth.max() / 2)
    cores = ndimage.label(depth > neck)[0]
    largest = cores == np.bincount(cores[cores > 0]).argmax()
    return ndimage.binary_fill_holes(mask & (ndimage.distance_transform_edt(~largest) <= neck + 1))


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the outside of the mask or the edge of the film, in pixels."""
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
