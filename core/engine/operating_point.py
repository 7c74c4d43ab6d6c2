"""A calibration and a threshold, from held-out scores.

Exported scripts carry the source of these functions, so they use only NumPy and name no constant.
"""

import numpy as np


def as_margins(scores: np.ndarray, probabilities: bool) -> np.ndarray:
    """Probabilities become log-odds, softened so that a unanimous vote is not infinitely sure."""
    return np.log((scores + 1e-3) / (1 - scores + 1e-3)) if probabilities else scores


def sigmoid(margins: np.ndarray, slope: float, intercept: float) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -(slope * margins + intercept)))


def fit_platt(margins: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The sigmoid's slope and intercept, with Platt's soft targets, which keep both finite."""
    sick, well = np.sum(y == 1), np.sum(y == 0)
    target = np.where(y == 1, (sick + 1) / (sick + 2), 1 / (well + 2))
    centre, spread = margins.mean(), margins.std() or 1.0
    columns = np.column_stack([(margins - centre) / spread, np.ones(len(y))])
    weights = np.array([0, np.log(target.mean() / (1 - target.mean()))])

    def loss(weights: np.ndarray) -> float:
        return np.sum(np.logaddexp(0, columns @ weights) - target * (columns @ weights))

    # Scores that say nothing, or the opposite, all get about the same risk, and keep their order.
    if np.ptp(margins) == 0 or columns[:, 0] @ target <= 0:
        weights[0] = 1e-6 * (np.ptp(margins) > 0)
    else:
        for _ in range(100):  # Newton's method
            risk = sigmoid(columns[:, 0], *weights)
            step = np.linalg.solve(columns.T * (risk * (1 - risk)) @ columns, columns.T @ (target - risk))
            while loss(weights + step) > loss(weights):
                step /= 2
            weights += step
            if np.abs(step).max() < 1e-8:
                break
    return float(weights[0] / spread), float(weights[1] - weights[0] * centre / spread)


def pick_threshold(scores: np.ndarray, y: np.ndarray, aim: str, target: float = 0) -> float:
    """The score above which to flag. It lies halfway between two of these scores, if it parts any."""
    distinct = np.unique(scores)
    cuts = np.concatenate([[-np.inf], (distinct[:-1] + distinct[1:]) / 2, distinct[-1:]])
    sick, well = np.sort(scores[y == 1]), np.sort(scores[y == 0])
    found, cleared = len(sick) - sick.searchsorted(cuts, "right"), well.searchsorted(cuts, "right")
    if aim == "sensitivity":
        return float(cuts[found / len(sick) >= target][-1])
    if aim == "specificity":
        return float(cuts[cleared / len(well) >= target][0])
    return float(cuts[np.argmax(found * len(well) + cleared * len(sick))])
