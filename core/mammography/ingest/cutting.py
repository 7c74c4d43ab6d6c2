"""Cuts ROIs: one centred on each finding, and normal ones that differ from those only in having none."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from mammobench.core.data.dataset import ROI_SIDE
from mammobench.core.data.rois.images import WHITE
from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Film
from mammobench.core.mammography.detector import depth_in
from mammobench.core.mammography.outlines import centre_and_width, rescale

FIT = 1.5  # a fitted ROI's width, in widths of its finding; the margin is what tells masses apart
_SMALLEST_MM = 10
_LIKE_TISSUE = 0.02


@dataclass(frozen=True)
class Cutting:
    roi_mm: float | None = None  # every ROI's width; None fits each to its finding
    normals: int = 1  # normal ROIs for each abnormal one

    def __post_init__(self) -> None:
        if self.roi_mm is not None and not 2 <= self.roi_mm <= 200:
            raise InputError(f"An ROI's width must be from 2 to 200 mm; got {self.roi_mm:g}.")
        if not 0 <= self.normals <= 20:
            raise InputError(f"There can be 0 to 20 normal ROIs for each finding; got {self.normals}.")


class Window(NamedTuple):
    """The square that an ROI shows."""

    x: float  # its centre, in the film's pixels
    y: float
    mm: float  # its width
    tissue: float  # the share of it that is breast
    finding: int | None  # None for normal tissue


Wanted = tuple[float, float]  # the `mm` and `tissue` of a normal ROI still to be placed


def finding_windows(film: Film, breast: np.ndarray, roi_mm: float | None) -> list[Window]:
    """`breast` is the film's mask, at any size."""
    windows = []
    for finding in film.findings:
        if finding.outline is None or finding.label is None:
            continue
        centre, width = centre_and_width(finding.outline, film.shape)
        mm = roi_mm or max(FIT * width * film.microns / 1000, _SMALLEST_MM)
        column, row = rescale(centre, film.shape, breast.shape).round().astype(int)
        tissue = _tissue_shares(film, breast, mm)[row, column]
        windows.append(Window(float(centre[0]), float(centre[1]), mm, float(tissue), finding.number))
    return windows


def plan_normals(
    cut: Iterable[tuple[Film, Window]], normal: list[Film], count: int
) -> dict[str, list[Wanted]]:
    """Deals each abnormal ROI's size to normal films of its digitiser and, where there are any, its view."""
    pools: dict[tuple[str | None, str | None], list[Film]] = defaultdict(list)
    for place in np.random.default_rng(0).permutation(len(normal)):
        for view in (normal[place].view, None):
            pools[normal[place].digitiser, view].append(normal[place])
    plan: dict[str, list[Wanted]] = defaultdict(list)
    for film, window in cut:
        pool = pools[film.digitiser, film.view] or pools[film.digitiser, None]
        for _ in range(count if pool else 0):
            pool.append(pool.pop(0))
            plan[pool[-1].name].append((window.mm, window.tissue))
    return plan


def normal_windows(film: Film, breast: np.ndarray, wanted: list[Wanted]) -> list[Window]:
    """Random places in the breast that show as much air as their abnormal twins, so that air is no clue."""
    rng = np.random.default_rng(list(film.name.encode()))
    depth = depth_in(breast)
    places = np.argwhere(depth > min(4, depth.max() / 2))
    if not len(places):
        return []
    if film.view == "MLO":  # its top is muscle and armpit
        places = places[places[:, 0] >= (2 * places[0, 0] + places[-1, 0]) / 3]
    windows = []
    for mm, tissue in wanted:
        shares = _tissue_shares(film, breast, mm)[*places.T]
        unlike = np.abs(shares - tissue)
        chosen = rng.choice(np.flatnonzero(unlike <= unlike.min() + _LIKE_TISSUE))
        x, y = rescale(places[chosen, ::-1], breast.shape, film.shape)
        windows.append(Window(float(x), float(y), mm, float(shares[chosen]), None))
    return windows


def _tissue_shares(film: Film, breast: np.ndarray, mm: float) -> np.ndarray:
    side = 1000 * mm / film.microns * len(breast) / film.shape[0]
    return ndimage.uniform_filter(breast.astype(np.float32), max(1, round(side)), mode="constant")


def cut(film: Film, brightness: np.ndarray, window: Window) -> np.ndarray:
    """What lies off the film is black: sliding the window instead would move the finding off centre."""
    side = max(1, round(1000 * window.mm / film.microns))
    left, top = (round(centre - (side - 1) / 2) for centre in (window.x, window.y))
    square = Image.fromarray(brightness).crop((left, top, left + side, top + side))
    roi = square.convert("F").resize((ROI_SIDE, ROI_SIDE), Image.Resampling.BICUBIC)
    return np.asarray(roi).round().clip(0, WHITE).astype(np.uint16)
