"""Whether stated probabilities are too extreme, too high or too low. These are reported, and never rank."""

from typing import NamedTuple

import numpy as np

from .held_out import HeldOut

SUREST = 1e-15  # a probability of 0 or 1 has no log-odds, so it is moved in by this much
MOST_STEPS = 100


class Measure(NamedTuple):
    label: str
    help: str
    undefined: str

    @property
    def in_sentence(self) -> str:
        return self.label.lower()

    def show(self, value: float) -> str:
        return "–" if np.isnan(value) else f"{value:z.2f}"


CALIBRATION = {
    "calibration_slope": Measure(
        "Calibration slope",
        "1 is right. Below 1, the probabilities are too extreme; above it, too timid.",
        "the two classes' probabilities do not overlap, or are all equal",
    ),
    "calibration_intercept": Measure(
        "Calibration intercept",
        "0 is right. Below 0, the probabilities are too high on the whole; above it, too low.",
        "only one class was tested",
    ),
}


def calibration(held_out: HeldOut) -> dict[str, np.ndarray]:
    """(methods,): logistic regressions of the truth on the stated log-odds, over all splits together."""
    slope, intercept = np.full((2, len(held_out.scores)), np.nan)
    truth = held_out.truth
    if held_out.has_both_classes:
        for method in np.flatnonzero(held_out.gives_probabilities):
            stated = held_out.scores[method].clip(SUREST, 1 - SUREST)
            log_odds, ones = np.log(stated / (1 - stated)), np.ones(len(truth))
            (intercept[method],) = _logistic(truth, np.array([ones]), offset=log_odds)
            sick, well = log_odds[truth], log_odds[~truth]
            if sick.min() < well.max() and well.min() < sick.max():  # or else no finite slope fits best
                _, slope[method] = _logistic(truth, np.array([ones, log_odds - log_odds.mean()]), offset=0)
    return dict(zip(CALIBRATION, (slope, intercept), strict=True))


def _logistic(truth: np.ndarray, inputs: np.ndarray, offset: np.ndarray | float) -> np.ndarray:
    """The coefficients of (inputs, rows), by Newton's method. Unlike BLAS, einsum adds in one order."""
    signs, coefficients = np.where(truth, -1, 1), np.zeros(len(inputs))

    def losses(trial: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, signs * (np.einsum("i,ir", trial, inputs) + offset))

    current = losses(coefficients)
    for _ in range(MOST_STEPS):
        missed = -np.expm1(-current)  # the probability given to the wrong class
        curvature = np.einsum("ir,jr", inputs * (missed * np.exp(-current)), inputs)
        step = np.linalg.lstsq(curvature, np.einsum("ir,r", inputs, -signs * missed))[0]
        while np.abs(step).max() > 1e-7 and (better := losses(coefficients + step)).sum() > current.sum():
            step /= 2  # near-certain scores flatten the loss, and a full step then overshoots
        if np.abs(step).max() <= 1e-7:
            break
        coefficients, current = coefficients + step, better
    return coefficients
