"""What is chosen on a training part's inner held-out scores: parameters, a calibration and a threshold."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mammobench.core.stats.held_out import HeldOut
from mammobench.core.stats.metrics import METRICS

from .operating_point import as_margins, fit_platt, pick_threshold, sigmoid
from .results import Fit
from .settings import Settings, aim_of
from .store import Store
from .tasks import Unit, key_of

TIE = 1e-12  # means that differ by less are equal but for rounding


def tuning_metric(ranking: str, probabilities: bool) -> str:
    """The ranking metric, unless one answer for every case could win it, or margins do not have it."""
    if METRICS[ranking].one_sided:
        return "balanced_accuracy"
    return "auc" if METRICS[ranking].needs_probabilities and not probabilities else ranking


@dataclass(eq=False)
class Search:
    """One row on one split. Once its inner fits are stored, they say which candidate is fitted for real."""

    inner: list[tuple[Unit, ...]]  # for each candidate, a unit for each inner fold
    outer: list[Unit]  # for each candidate
    metric: str
    _best: int | None = field(default=None, init=False)

    @property
    def needs(self) -> list[Unit]:
        return [unit for folds in self.inner for unit in folds]

    @property
    def key(self) -> str:
        """Equal for searches that must have the same winner. The order counts, since it settles ties."""
        return key_of(self.metric, self.outer[0].key, [folds[0].key for folds in self.inner])

    @property
    def typical(self) -> Unit:
        """Stands in for the winner, while time is estimated."""
        return self.outer[len(self.outer) // 2]

    def winner(self, store: Store) -> Unit | None:
        return None if (best := self.best(store)) is None else self.outer[best]

    def best(self, store: Store) -> int | None:
        """By the mean over the inner folds, and the first of equals. None while a fit is missing."""
        if len(self.outer) == 1:
            return 0
        if self._best is None and (held_out := self.held_out(store, self.inner)):
            metric = METRICS[self.metric]
            # As in scikit-learn, a fold where the metric is undefined counts as 0.
            means = metric.sign * np.nan_to_num(metric.by_split(held_out)).mean(axis=1)
            self._best = int(np.argmax(means >= means.max() - TIE))
        return self._best

    @staticmethod
    def held_out(store: Store, candidates: list[tuple[Unit, ...]]) -> HeldOut | None:
        """These candidates' inner scores, or None while a fit is missing."""
        records = []
        for unit in reversed([unit for folds in candidates for unit in folds]):  # the last is stored last
            if (record := store.results.get(unit.key)) is None:
                return None
            records.append(record[1])
        dataset, splits = candidates[0][0].stage.dataset, [unit.stage.split for unit in candidates[0]]
        case = np.concatenate([split.test for split in splits])

        def stacked(name: str) -> np.ndarray:
            return np.concatenate([arrays[name] for arrays in reversed(records)]).reshape(-1, len(case))

        return HeldOut(
            scheme="kfold",
            repeats=1,
            split=np.repeat(np.arange(len(splits)), [len(split.test) for split in splits]),
            case=case,
            patient=dataset.patients[case],
            truth=dataset.truth[case] == 1,
            scores=stacked("scores"),
            predicted=stacked("predicted"),
            train_sizes=np.array([len(split.train) for split in splits]),
        )


def adjusted(fit: Fit, inner: HeldOut | None, settings: Settings, probabilities: bool) -> Fit:
    """The fit with the request's calibration and threshold. A plain number needs no `inner` scores."""
    changes: dict[str, Any] = {}
    scores, threshold = fit.scores, 0.5 if settings.threshold is None else settings.threshold
    if inner:
        known = inner.scores[0]
        if settings.calibrate:
            line = fit_platt(as_margins(known, probabilities), inner.truth)

            def calibrated(raw: np.ndarray) -> np.ndarray:
                return sigmoid(as_margins(raw, probabilities), *line)

            scores, known, changes = calibrated(scores), calibrated(known), {"calibration": list(line)}
            if fit.inner is not None:
                changes["inner"] = calibrated(fit.inner)
            if (grid := fit.diagnostics.get("grid_scores")) is not None:
                changes["diagnostics"] = fit.diagnostics | {"grid_scores": calibrated(grid)}
        if isinstance(threshold, str):
            threshold = pick_threshold(known, inner.truth, *aim_of(threshold))
    # A fit keeps only the counts of its training cases, which were taken at the usual threshold.
    changes |= {"threshold": threshold, "predicted": scores > threshold, "train_counts": [0, 0, 0, 0]}
    return replace(fit, scores=scores, **changes)
