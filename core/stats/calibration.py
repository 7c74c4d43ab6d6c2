"""Whether stated probabilities are too extreme, too high or too low. These are reported, and never rank."""

from typing import NamedTuple

import numpy as np

from .held_out import HeldOut, ratio

SUREST = 1e-15  # a probability of 0 or 1 has no log-odds, so it is moved in by this much
MOST_STEPS = 500
MOST_CELLS = 16_000  # methods times rows that are fitted together; more would not fit the processor's cache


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
    truth, methods = held_out.truth, np.flatnonzero(held_out.gives_probabilities)
    if held_out.has_both_classes:
        together = max(1, MOST_CELLS // len(truth))
        for some in np.split(methods, range(together, len(methods), together)):
            stated = held_out.scores[some].clip(SUREST, 1 - SUREST)
            log_odds = np.log(stated / (1 - stated))
            intercept[some], _ = _logistic(truth, log_odds, fits_slope=False)
            sick, well = log_odds[:, truth], log_odds[:, ~truth]
            # Without an overlap, no finite slope fits best.
            overlap = (sick.min(axis=1) < well.max(axis=1)) & (well.min(axis=1) < sick.max(axis=1))
            _, slope[some[overlap]] = _logistic(truth, log_odds[overlap], fits_slope=True)
    return dict(zip(CALIBRATION, (slope, intercept), strict=True))


def _logistic(truth: np.ndarray, inputs: np.ndarray, fits_slope: bool) -> np.ndarray:
    """The intercepts and the slopes for (methods, rows), by Newton's method. Each method stops by itself."""
    line, step = np.zeros((2, 2, len(inputs)))
    line[1] = 0 if fits_slope else 1
    least, going = np.full(len(inputs), np.inf), np.arange(len(inputs))
    for _ in range(MOST_STEPS):
        if not len(going):
            break
        with np.errstate(over="ignore", invalid="ignore"):  # the step from a line that is then turned down
            loss, onward = _newton(truth, inputs[going], line[:, going] + step[:, going], fits_slope)
        is_better = loss <= least[going]
        moved = going[is_better]
        line[:, moved] += step[:, moved]
        least[moved] = loss[is_better]
        # Near-certain scores flatten the loss, and a full step then overshoots.
        step[:, going] = np.where(is_better, onward, step[:, going] / 2)
        going = going[np.abs(step[:, going]).max(axis=0) > 1e-7]
    return line


def _newton(
    truth: np.ndarray, inputs: np.ndarray, line: np.ndarray, fits_slope: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The loss at this line, and the step from it. Unlike BLAS, `sum` adds a row in one order."""
    signs = np.where(truth, 1.0, -1.0)
    for_truth = (inputs * line[1, :, None] + line[0, :, None]) * signs  # the log-odds of the right class
    odds = np.exp(-np.abs(for_truth))
    loss = (np.log1p(odds) - np.minimum(for_truth, 0)).sum(axis=1)
    likelier = 1 / (1 + odds)
    other = odds * likelier
    missed, weights = np.where(for_truth > 0, other, likelier) * signs, other * likelier
    total = weights.sum(axis=1)
    step = np.array([ratio(missed.sum(axis=1), total), np.zeros(len(inputs))])
    if fits_slope:
        centre = ratio((weights * inputs).sum(axis=1), total)
        centred = inputs - centre[:, None]
        step[1] = ratio((missed * centred).sum(axis=1), (weights * centred**2).sum(axis=1))
        step[0] -= centre * step[1]
    return loss, step
