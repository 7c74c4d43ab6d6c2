"""Images in memory as a set of ROIs. Only their pixels are kept on disk, where workers can map them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mammobench.core.data.dataset import digest_arrays
from mammobench.core.errors import InputError

from .images import WHITE, luminance, roi_of
from .stored import STACK, WHITE_IN_12_BITS, WIDENED, RoiSet, scratch_set, write_stack

NAME = "images"
_VERSION = 1  # Raise it when an array would give other pixels.
_CHANNELS = (1, 3, 4)


def are_images(cases: Any) -> bool:
    """An array of three or four dimensions, or a list of pictures."""
    if isinstance(cases, list | tuple):
        return bool(cases) and np.ndim(cases[0]) in (2, 3)
    return np.ndim(cases) in (3, 4) if hasattr(cases, "shape") else False


def white_of(images: Sequence[Any]) -> int:
    """One for the whole set, so that brightness stays comparable."""
    arrays = [np.asarray(each) for each in images]
    if any(each.dtype.kind not in "buif" or not each.size or not np.isfinite(each).all() for each in arrays):
        raise InputError("Every image must hold numbers, with no gap.")
    if len({each.dtype for each in arrays}) > 1:
        raise InputError("The images have different types of numbers. Bring them to one type and scale.")
    low, high = min(float(each.min()) for each in arrays), max(float(each.max()) for each in arrays)
    kind = arrays[0].dtype
    # Just over 1 could be an overshoot, or standardised values, as well as a very dark set.
    if low < 0 or high > WHITE or (kind.kind == "f" and 1 < high < 2):
        raise InputError(
            f"The images' values run from {low:g} to {high:g}. Give them from 0 to 1, or with 8 or 16 bits."
        )
    whites = (WHITE_IN_12_BITS, WHITE) if kind == np.uint16 else (1, 255, WHITE_IN_12_BITS, WHITE)
    return 255 if kind == np.uint8 else next(white for white in whites if high <= white)


def pixels_of(image: Any, white: int) -> np.ndarray:
    """As a file with that picture would be read. Colours may come first or last."""
    values = np.asarray(image)
    if values.ndim == 3 and values.shape[2] not in _CHANNELS and len(values) in _CHANNELS:
        values = np.moveaxis(values, 0, -1)
    if values.ndim != 2 and (values.ndim != 3 or values.shape[2] not in _CHANNELS):
        raise InputError(f"An image has the shape {values.shape}. Give (height, width), or add 3 colours.")
    return roi_of(luminance(values, white) if values.ndim == 3 else values, white).pixels


def set_of(images: Sequence[Any]) -> RoiSet:
    """With no classes or patients yet."""
    white, count = white_of(images), len(images)

    def make(out: Path) -> RoiSet:
        return RoiSet(
            name=NAME,
            label=NAME,
            folder=out,
            stack_digest=write_stack(out / STACK, count, (pixels_of(each, white) for each in images)),
            files=[str(place) for place in range(count)],
            labels=[""] * count,
            patients=None,
            notes=(WIDENED,) * (white == WHITE_IN_12_BITS),
            deep=range(count if white > 255 else 0),
        )

    return scratch_set(f"array-v{_VERSION}-{digest_arrays(*map(np.asarray, images))[:32]}", make)
