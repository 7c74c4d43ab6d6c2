"""How test ROIs score with one square after another covered. This runs in the worker that refits."""

from collections.abc import Iterable

import numpy as np

from mammobench.core.data.dataset import ROI_SIDE
from mammobench.core.engine.tasks import Look, Unit
from mammobench.core.engine.trained import Trained
from mammobench.core.errors import InputError
from mammobench.core.methods import progress
from mammobench.core.methods.spec import Arrays

SQUARE = 32  # pixels
STRIDE = 16
FADE = 6  # pixels beyond the square; a sharp edge would itself be a feature, like a margin or a spicule
STARTS = np.arange(0, ROI_SIDE - SQUARE + 1, STRIDE)
SCORES = "grid_scores"  # the name under which a calibration reaches them too


def covers() -> np.ndarray:
    """(squares, rows, columns), row by row: how fully each square hides each pixel, from 0 to 1."""
    outside = np.abs(np.arange(ROI_SIDE) - (STARTS[:, None] + (SQUARE - 1) / 2)) - SQUARE / 2
    along = (1 + np.cos(np.pi * (outside / FADE).clip(0, 1))) / 2
    return np.einsum("ar,bc->abrc", along, along).reshape(-1, ROI_SIDE, ROI_SIDE).astype(np.float32)


def occlusion_of(cases: Iterable[int], split: int) -> Look:
    return Look(f"{__name__}.covered_scores", 1, tuple(map(int, cases)), _seconds, split)


def covered_scores(trained: Trained, *cases: int) -> Arrays:
    """(cases, 1 + squares): each ROI's score as it is, and then with each square in the ROI's mean grey."""
    if trained.model is None:
        raise InputError("The features never vary, so there is no model to look into.")
    hidden, scores = covers(), []
    for done, roi in enumerate(trained.unit.stage.dataset.features[np.array(cases)]):
        progress.report(f"covering ROI {done + 1} of {len(cases)}")
        scores.append(trained.scores(np.concatenate([roi[None], roi + hidden * (roi.mean() - roi)])))
    return {SCORES: np.array(scores)}


def _seconds(unit: Unit, fitting: float, reducing: float) -> float:
    stage, images = unit.stage, len(unit.look.arguments if unit.look else ()) * (1 + len(STARTS) ** 2)
    if stage.entry.per_case:
        return stage.entry.seconds(images, stage.dataset.n_columns, stage.reducer.params)
    return images * (fitting + reducing) / len(stage.split.train) / 4  # scoring is quicker than training
