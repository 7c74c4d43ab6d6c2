"""A logistic model as one sum over the table's own columns. This runs in the worker that fits it."""

import numpy as np

from mammobench.core.engine.tasks import Look
from mammobench.core.engine.trained import Trained
from mammobench.core.methods.spec import Arrays

MOST_TERMS = 500


def terms(trained: Trained) -> Arrays:
    """Empty if there are too many, or if a reducer bends the sum.

    Each coefficient is measured, by moving one column of a typical case through every fitted step. So
    imputing, encoding, scaling and a linear reducer are all undone in one way.
    """
    dataset = trained.unit.stage.dataset
    train = dataset.features[trained.unit.stage.split.train]
    known = {at: train[~np.isnan(train[:, at]), at] for at in trained.used_columns}
    known = {at: cells for at, cells in known.items() if len(cells) and np.ptp(cells)}
    # What fills a gap. For a category it is also the one that the others are held against.
    typical = train[0].copy()
    moves: list[tuple[int, float]] = []
    for at, cells in known.items():
        if at in dataset.categories:
            typical[at] = np.bincount(cells.astype(int)).argmax()
            moves += [(at, code) for code in np.unique(cells)]
        else:
            typical[at] = np.median(cells)
            moves.append((at, typical[at] + cells.std()))
    if trained.model is None or not 0 < len(moves) <= MOST_TERMS:
        return {}

    def log_odds(cases: np.ndarray) -> np.ndarray:
        return trained.inputs(cases) @ trained.model.coef_[0] + trained.model.intercept_[0]

    columns, values = np.array([at for at, _ in moves]), np.array([value for _, value in moves])
    probes = np.repeat(typical[None], len(moves) + 1, axis=0)
    probes[np.arange(len(moves)), columns] = values
    *moved, usual = log_odds(probes)
    is_level = np.isin(columns, list(dataset.categories))
    is_usual = is_level & (values == typical[columns])
    steps = np.where(is_level, 1, values - typical[columns])
    changes = np.array(moved) - usual
    coefficients = np.where(is_usual | (np.abs(changes) < 1e-12), 0, changes) / steps
    intercept = usual - coefficients[~is_level] @ typical[columns[~is_level]]

    filled = np.where(np.isnan(train[:, columns]), typical[columns], train[:, columns])
    summed = intercept + np.where(is_level, filled == values, filled) @ coefficients
    if not np.allclose(summed, log_odds(train), rtol=1e-6, atol=1e-6):
        return {}
    return {
        "term_columns": columns,
        "term_levels": np.where(is_level, values, -1).astype(int),
        "term_steps": steps,
        "term_typical": typical[columns],
        "coefficients": coefficients,
        "intercept": np.array([intercept]),
    }


EQUATION = Look(f"{__name__}.terms", version=1)
