"""One finished method, as the Inspect page sees it."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high, median_low

import numpy as np

from mammobench.core.analysis.compare.gather import gather
from mammobench.core.data.dataset import Cohort
from mammobench.core.engine.combinations import Combination
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.stats.held_out import HeldOut

STEPS = 100  # of the threshold, across its range
MARGIN_STEPS = 500  # of the slider, on each side of zero


@dataclass(frozen=True, eq=False)
class Subject:
    results: Results
    outcome: Outcome
    label: str

    @property
    def cohort(self) -> Cohort:
        return self.results.cohort

    @property
    def combination(self) -> Combination:
        return self.outcome.combination

    @cached_property
    def held_out(self) -> HeldOut:
        return gather(self.results, self.combination.protocol, [self.outcome])

    @property
    def scores(self) -> np.ndarray:
        return self.held_out.scores[0]

    @property
    def has_both_classes(self) -> bool:
        return bool(self.held_out.truth.any() and not self.held_out.truth.all())

    @property
    def gives_probabilities(self) -> bool:
        return self.outcome.probabilities

    @property
    def has_own_scale(self) -> bool:
        """Whether its scores are neither probabilities nor a model's margins, as grades are not."""
        return bool(self.outcome.elsewhere) and not self.gives_probabilities

    @property
    def has_own_thresholds(self) -> bool:
        """Whether the leaderboard's calls may differ from those at `usual_threshold`."""
        is_set = any(fit.threshold is not None for fit in self.outcome.fits)
        return is_set and not np.array_equal(self.held_out.predicted[0], self.scores > self.usual_threshold)

    @cached_property
    def usual_threshold(self) -> float:
        if not self.has_own_scale:
            return 0.5 if self.gives_probabilities else 0.0
        # The slider's stop that comes nearest to its calls or, with no cut, that halves the cases.
        calls = self.held_out.predicted[0] if self.outcome.decides else self.scores >= np.median(self.scores)
        stops = np.arange(self.thresholds[0], self.thresholds[-1], self.step).round(9)
        misses = np.abs(np.sort(self.scores).searchsorted(stops, "right") - (~calls).sum())
        return float(median_high(stops[misses == misses.min()]))

    @property
    def _unit(self) -> float:
        """The power of ten by which its scores spread."""
        return float(10 ** np.floor(np.log10(np.ptp(self.scores) or 1)))

    @cached_property
    def thresholds(self) -> np.ndarray:
        """Evenly over the slider. Margins get a round range that a few far-off cases do not stretch."""
        if self.gives_probabilities:
            return np.arange(STEPS + 1) / STEPS
        if self.has_own_scale:
            unit = self._unit
            low, high = np.ceil(self.scores.min() / unit) - 1, np.floor(self.scores.max() / unit) + 1
            return np.linspace(low * unit, high * unit, STEPS + 1).round(9)
        most = max(np.quantile(np.abs(self.scores), 0.95), 1)
        reach = min(
            each for each in 10 ** np.floor(np.log10(most)) * np.array([1, 2, 2.5, 5, 10]) if each >= most
        )
        return np.arange(-STEPS, STEPS + 1, 2) * reach / STEPS

    @property
    def step(self) -> float:
        """Of the slider. Margins can span tens, yet most decisions change within one of zero."""
        if self.has_own_scale:
            return self._unit / STEPS
        return 1 / STEPS if self.gives_probabilities else float(self.thresholds[-1]) / MARGIN_STEPS

    def at(self, threshold: float | None) -> HeldOut:
        """A case is flagged when its score is above the threshold or, with None, above its split's own."""
        if threshold is None:
            return self.held_out
        return replace(self.held_out, predicted=self.held_out.scores > threshold)

    def marked(self, threshold: float | None) -> float:
        """Where a chart draws it. The splits' own thresholds are drawn as their median."""
        if threshold is not None:
            return threshold
        if (source := self.outcome.elsewhere) and source.ranked_for is not None:  # its cut is no rank
            return self.usual_threshold
        return max(median_low(self.outcome.thresholds), float(self.thresholds[0]))

    @property
    def about(self) -> dict[str, str]:
        """The columns that say whose numbers a table holds."""
        return {"method": self.label, "positive": self.cohort.positive}
