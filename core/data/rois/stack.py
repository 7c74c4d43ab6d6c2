"""Reads every image of a folder into one stack, or names every file that stands in the way."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mammobench.core.data.dataset import ROI_SIDE
from mammobench.core.errors import InputError
from mammobench.core.words import Progress

from .folder import MAX_NAMED, Listing
from .images import WHITE, read_roi
from .stored import STACK, RoiSet, write_stack

_WHITE_IN_12_BITS = 4095


def stack_rois(folder: Path, listing: Listing, name: str, out: Path, progress: Progress | None) -> RoiSet:
    """Writes the stack into the folder `out`."""
    count = len(listing.files)
    unreadable: list[str] = []
    peaks: dict[int, int] = {}  # of the 16-bit files, by row

    def images() -> Iterator[np.ndarray]:
        for row, file in enumerate(listing.files):
            try:
                roi = read_roi(folder / file)
            except InputError as error:
                unreadable.append(f"{file} cannot be read: {str(error).rstrip('.')}.")
            else:
                if roi.peak is not None:
                    peaks[row] = roi.peak
                yield roi.pixels
            if progress:
                progress(row + 1, count)

    digest = write_stack(out / STACK, count, images())
    if listing.problems or unreadable:
        raise _refusal(folder, listing.problems, unreadable)
    notes = list(listing.notes)
    # Decided for the whole set: file by file, a dark ROI would be brightened and its neighbour not.
    dark = sum(peak <= _WHITE_IN_12_BITS for peak in peaks.values())
    if peaks and dark == len(peaks):
        digest = _widen_12_bits(out / STACK, count, set(peaks))
        notes.append("No 16-bit image exceeds 4095, so they were read as 12-bit data.")
    elif dark:
        notes.append(
            f"{dark:,} of the {len(peaks):,} 16-bit images never exceed 4095. If those hold 12-bit data, "
            "bring all the images to one scale, or a classifier may learn the scanner."
        )
    return RoiSet(
        name=name,
        label=name,
        folder=out,
        stack_digest=digest,
        files=listing.files,
        labels=listing.labels,
        patients=listing.patients,
        notes=tuple(notes),
        details=listing.details,
    )


def _widen_12_bits(stack: Path, count: int, rows: set[int]) -> str:
    def images() -> Iterator[np.ndarray]:
        with narrow.open("rb") as file:
            np.lib.format.read_magic(file)
            np.lib.format.read_array_header_1_0(file)
            for row in range(count):
                image = np.frombuffer(file.read(2 * ROI_SIDE**2), "<u2")
                yield (image * (WHITE / _WHITE_IN_12_BITS)).round().clip(0, WHITE) if row in rows else image

    narrow = stack.rename(stack.with_suffix(".narrow"))
    digest = write_stack(stack, count, images())
    narrow.unlink()
    return digest


def _refusal(folder: Path, *kinds: list[str]) -> InputError:
    """Each kind of problem has its own cap, so that a flood of one does not hide the other."""
    lines = [f"{folder} cannot be used as a set of ROIs:"]
    for problems in kinds:
        lines += problems[:MAX_NAMED]
        if len(problems) > MAX_NAMED:
            lines.append(f"... and {len(problems) - MAX_NAMED:,} more.")
    return InputError("\n- ".join(lines))
