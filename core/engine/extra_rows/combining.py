"""What is made of a run's rows with no method fitted again: the ensemble, fused rows, units' thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mammobench.core.data import units
from mammobench.core.data.grades import proven_in_words
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fusing import Columns, evidence_of
from mammobench.core.engine.members import checked_members
from mammobench.core.engine.operating_point import pick_threshold
from mammobench.core.engine.results import COLUMNS, Elsewhere, Fit, Outcome, Results, scorer_of
from mammobench.core.engine.settings import Settings, aim_of
from mammobench.core.engine.splits import Protocol, Split
from mammobench.core.errors import InputError
from mammobench.core.words import columns_in_words, listed, quoted

from .elsewhere import fit_of, for_unit, outcome_of
from .ensemble import ensemble_of, is_ensemble


def combined(results: Results, experiment: Experiment) -> Results:
    """With the rows and the thresholds that its settings ask for."""
    settings, outcomes = results.settings, list(results.outcomes)
    if settings.ensemble:
        outcomes += [ensemble_of(results, protocol) for protocol in results.splits]
    if experiment.columns:
        fusion = _Fusion(experiment, experiment.columns)
        fusable = [each for each in outcomes if not each.elsewhere or is_ensemble(each)]
        outcomes += [fusion.of(each) for each in fusable if each.status in ("ok", "pending")]
        outcomes += map(fusion.alone, results.splits)
    return _decided(results, [_without_spent_scores(each, settings) for each in outcomes])


def rejudged(results: Results, settings: Settings) -> Results:
    """Finished results by another unit, or with another ensemble. It needs no data."""
    cohort = units.with_unit(results.cohort, settings.unit)
    if cohort.unit in getattr(cohort, "feature_names", ()):
        raise InputError(
            f"{quoted(cohort.unit)} was a predictor here. Run the comparison again with `unit=`."
        )
    units.check_whole(
        cohort, ((each.train, each.test) for drawn in results.splits.values() for each in drawn)
    )
    new = replace(results, cohort=cohort, settings=checked_members(settings).but(unit=cohort.unit or None))
    outcomes = [for_unit(each, cohort.unit) for each in results.outcomes if not is_ensemble(each)]
    for protocol in results.splits if settings.ensemble else ():
        ensemble = ensemble_of(new, protocol)
        stored = [each for each in results.finished(protocol) if is_ensemble(each)]
        # Without the columns, a fused ensemble cannot be made again. It stays while its members do.
        same = [each for each in stored if _rests_on(each, ensemble)]
        outcomes += stored if any(not each.added for each in same) else [ensemble, *same]
    return _decided(new, sorted(outcomes, key=lambda each: (bool(each.added), each.is_columns)))


def _rests_on(stored: Outcome, ensemble: Outcome) -> bool:
    """Whether a stored row is this ensemble, or was fused from it."""
    fit = stored.fits[0]
    own = fit.scores if fit.alone is None else fit.alone
    return bool(ensemble.fits) and np.allclose(own, ensemble.fits[0].scores, 0, 1e-12)


def _without_spent_scores(outcome: Outcome, settings: Settings) -> Outcome:
    """Inner scores are four times as many, so they stay only where another unit or ensemble needs them."""
    if isinstance(settings.threshold, str) or not outcome.fits or outcome.fits[0].inner is None:
        return outcome
    if not outcome.probabilities:
        return outcome
    return replace(outcome, fits=tuple(replace(fit, inner=None) for fit in outcome.fits))


def _decided(results: Results, outcomes: Sequence[Outcome]) -> Results:
    """With each call made at the request's threshold. One that is chosen is chosen for the unit."""
    cohort, rule = results.cohort, results.settings.threshold

    def called(fit: Fit, split: Split) -> Fit:
        threshold = rule
        if isinstance(threshold, str):
            assert fit.inner is not None
            scores, truth = fit.inner, cohort.truth[split.train]
            if cohort.unit:
                cases, sets = np.unique(cohort.representatives[split.train], return_inverse=True)
                scores, truth = units.means(sets, scores), cohort.truth[cases]
            threshold = pick_threshold(scores, truth, *aim_of(threshold))
        return replace(fit, threshold=threshold, predicted=fit.scores > threshold)

    def decided(outcome: Outcome) -> Outcome:
        if rule is None or not outcome.fits:
            return outcome
        if outcome.elsewhere and not (outcome.added or is_ensemble(outcome)):  # it came with its own calls
            return outcome
        return replace(
            outcome, fits=tuple(map(called, outcome.fits, results.splits[outcome.combination.protocol]))
        )

    return replace(results, outcomes=tuple(map(decided, outcomes)))


def _named(columns: Sequence[str]) -> str:
    return listed(f"“{name}”" for name in columns)


class _Fusion:
    def __init__(self, experiment: Experiment, columns: Columns) -> None:
        self.experiment, self.columns = experiment, columns
        self.names, self.added = columns_in_words(experiment.settings.add), ",".join(experiment.settings.add)

    def of(self, outcome: Outcome) -> Outcome:
        row = outcome.combination
        source = Elsewhere(
            str(row.classifier.name),
            row.classifier.items,
            label=scorer_of(row).label,
            explanation=self._explanation(),
            added=self.added,
        )
        # What tuning chose stays with the method's own row.
        fits = [self._fit(row.protocol, number, outcome) for number in range(len(outcome.fits))]
        return Outcome(replace(row, classifier=source, space=()), outcome.status, fits=tuple(fits))

    def alone(self, protocol: Protocol) -> Outcome:
        source = Elsewhere(
            COLUMNS, label=f"Only {self.names}", explanation=self._explanation(), added=self.added
        )
        fits = [self._fit(protocol, each) for each in range(protocol.n_splits)]
        return outcome_of(source, protocol, fits, proven_in_words(self.columns.proven))

    def _fit(self, protocol: Protocol, number: int, method: Outcome | None = None) -> Fit:
        experiment, evidence = self.experiment, None
        split, truth = experiment.splits[protocol][number], experiment.dataset.truth
        if method:
            own = method.fits[number]
            assert own.inner is not None
            evidence = evidence_of(own.inner, own.scores, method.probabilities)
        scores = self.columns.risks(split.train, truth, split.test, evidence)
        fit = fit_of(scores, scores > 0.5)
        if isinstance(experiment.settings.threshold, str):  # which needs held-out scores of this model too
            by_case, inner = np.zeros((2, len(truth)))
            by_case[split.train] = evidence[0] if evidence else 0
            for fold in experiment.inner_splits[protocol][number]:
                part = evidence and (by_case[fold.train], by_case[fold.test])
                inner[fold.test] = self.columns.risks(fold.train, truth, fold.test, part)
            fit = replace(fit, inner=inner[split.train])
        return replace(fit, alone=own.scores, n_inputs=own.n_inputs) if method else fit

    def _explanation(self) -> str:
        added, categorical = self.experiment.settings.add, self.columns.categorical
        sentences = [
            f"{_named(added)} {'were' if added[1:] else 'was'} hidden from the methods, "
            "and entered a logistic regression (L2 penalty, C = 1): alone, and beside each method's score. "
            "That model was fitted in each training part, on scores that were held out in inner folds."
        ]
        if categorical:
            sentences.append(f"{_named(categorical)} entered as categories, a gap being one of them.")
        if len(categorical) < len(added):
            sentences.append("Numbers were standardised, and a gap was marked and given the median.")
        return " ".join(sentences)
