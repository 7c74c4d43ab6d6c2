"""Reads every image of a folder into one stack, or names every file that stands in the way."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mammobench.core.errors import InputError
from mammobench.core.words import Progress

from . import masks
from .folder import MAX_NAMED, Listing
from .images import WHITE, read_roi
from .patients import GapsError
from .stored import STACK, WHITE_IN_12_BITS, WIDENED, RoiSet, images_in, write_stack


def stack_rois(
    folder: Path, listing: Listing, name: str, out: Path, progress: Progress | None, group: str | None = None
) -> RoiSet:
    """Writes the stack into the folder `out`. `group` says where the patients' ids are."""
    count = len(listing.files)
    unreadable: list[str] = []
    peaks: dict[int, int] = {}  # of the 16-bit files, by row
    drawn, blank = set(), set()

    def images() -> Iterator[np.ndarray]:
        for row, file in enumerate(listing.files):
            try:
                roi = read_roi(folder / file)
            except InputError as error:
                unreadable.append(f"{file} cannot be read: {str(error).rstrip('.')}.")
            else:
                if roi.peak is not None:
                    peaks[row] = roi.peak
                if roi.is_drawn:
                    drawn.add(row)
                elif not (roi.pixels[0, 0] or roi.pixels.any()):
                    blank.add(row)
                yield roi.pixels
            if progress:
                progress(row + 1, count)

    digest = write_stack(out / STACK, count, images())
    if listing.problems or unreadable:
        raise _refusal(folder, listing.problems, unreadable)
    left_out = masks.drawn_masks(listing.labels, drawn | blank) if drawn else set()
    listing, rows = listing.without_masks(left_out), [row for row in range(count) if row not in left_out]
    notes = listing.notes + [masks.note_on(listing.masks)] * bool(listing.masks)
    # Decided for the whole set: file by file, a dark ROI would be brightened and its neighbour not.
    deep = peaks.keys() - left_out
    dark = sum(peaks[row] <= WHITE_IN_12_BITS for row in deep)
    widened = deep if dark == len(deep) else set()
    if widened:
        notes.append(WIDENED)
    elif dark:
        notes.append(
            f"{dark:,} of the {len(deep):,} 16-bit images never exceed 4095. If those hold 12-bit data, "
            "bring all the images to one scale, or a classifier may learn the scanner."
        )
    if widened or left_out:
        digest = _rewrite(out / STACK, set(rows), widened)
    rois = RoiSet(
        name=name,
        label=name,
        folder=out,
        stack_digest=digest,
        files=listing.files,
        labels=listing.labels,
        patients=None,
        ids=listing.ids,
        deep=[place for place, row in enumerate(rows) if row in deep],
        notes=tuple(notes),
        details=listing.details,
    )
    try:
        return rois.regrouped(group)
    except GapsError:  # Opening the set raises it again; a page can ask first.
        return rois


def _rewrite(stack: Path, kept: set[int], widened: set[int]) -> str:
    """Keeps these rows, and stretches those that hold 12 bits to 16."""

    def images() -> Iterator[np.ndarray]:
        for row, image in enumerate(images_in(earlier)):
            if row in widened:
                yield (image * (WHITE / WHITE_IN_12_BITS)).round().clip(0, WHITE)
            elif row in kept:
                yield image

    earlier = stack.rename(stack.with_suffix(".earlier"))
    digest = write_stack(stack, len(kept), images())
    earlier.unlink()
    return digest


def _refusal(folder: Path, *kinds: list[str]) -> InputError:
    """Each kind of problem has its own cap, so that a flood of one does not hide the other."""
    lines = [f"{folder} cannot be used as a set of ROIs:"]
    for problems in kinds:
        lines += problems[:MAX_NAMED]
        if len(problems) > MAX_NAMED:
            lines.append(f"... and {len(problems) - MAX_NAMED:,} more.")
    return InputError("\n- ".join(lines))
