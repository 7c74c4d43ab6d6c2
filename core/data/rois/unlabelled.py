"""A folder of ROIs whose outcomes are not known, which can be scored but not learned from."""

from pathlib import Path

import numpy as np

from mammobench.core.data.dataset import UNKNOWN, Dataset, Pixels
from mammobench.core.storage import Area, staging
from mammobench.core.words import Progress

from .folder import list_unlabelled
from .stack import stack_rois
from .stored import STACK


def unlabelled(folder: Path, like: Dataset, progress: Progress | None) -> Dataset | None:
    """None if the folder gives classes."""
    if (listing := list_unlabelled(folder)) is None:
        return None
    with staging() as out:
        rois = stack_rois(folder, listing, folder.resolve().name, out, progress)
        stack = Area.PIXELS.folder / f"unlabelled-{rois.stack_digest[:32]}" / STACK
        stack.parent.mkdir(parents=True, exist_ok=True)
        (out / STACK).replace(stack)
    return Dataset(
        name=rois.name,
        label=rois.label,
        kind="images",
        positive=like.positive,
        negative=like.negative,
        truth=np.full(len(rois), UNKNOWN, np.int8),
        groups=None if rois.patients is None else np.array(rois.patients),
        case_names=np.array(rois.files),
        notes=(*rois.notes, "It has no class folders or labels.csv, so it can be scored but not judged."),
        features=Pixels(stack, np.arange(len(rois)), rois.stack_digest),
    )
