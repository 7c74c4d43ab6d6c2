"""The mean probability of several methods, as a row of its own. It takes only their stored scores."""

from collections.abc import Sequence

import numpy as np

from mammobench.core.engine.members import member_label, member_name
from mammobench.core.engine.operating_point import fit_platt, sigmoid
from mammobench.core.engine.results import Elsewhere, Fit, Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.words import listed, plural, some

from .elsewhere import fit_of, outcome_of, row_of

ENSEMBLE = "ensemble"
MOST_NAMED = 6


def is_ensemble(outcome: Outcome) -> bool:
    return bool(outcome.elsewhere) and outcome.combination.classifier.name == ENSEMBLE


def ensemble_of(results: Results, protocol: Protocol) -> Outcome:
    """Its calls are made afterwards, by `combining`."""
    named = results.settings.members
    asked = [
        each
        for each in results.outcomes
        if each.combination.protocol == protocol
        and not each.elsewhere
        and (member_name(*each.combination.names) in named if named else each.status != "skipped")
    ]
    if any(each.status == "pending" for each in asked):
        return Outcome(row_of(_source(asked), protocol), "pending")
    members = [each for each in asked if not _why_not(each)]
    notes = [
        f"It leaves out {some(_labels([each for each in asked if _why_not(each) == why]))}: {why}."
        for why in dict.fromkeys(_why_not(each) for each in asked)
        if why
    ]
    if len(members) < 2:
        notes.append("An ensemble needs at least two methods with results. Choose more.")
        return Outcome(
            row_of(Elsewhere(ENSEMBLE, label="Ensemble", explanation=""), protocol),
            "skipped",
            " ".join(notes),
        )
    fits = []
    for number, split in enumerate(results.splits[protocol]):
        truth = results.cohort.truth[split.train]
        scores, inner = zip(
            *(_risks(each.fits[number], each.probabilities, truth) for each in members), strict=True
        )
        mean = np.mean(scores, axis=0)
        known = None if any(each is None for each in inner) else np.mean(inner, axis=0)
        fits.append(fit_of(mean, mean > 0.5, inner=known))
    return outcome_of(_source(members), protocol, fits, " ".join(notes))


def _why_not(outcome: Outcome) -> str:
    if outcome.status != "ok":
        return "there is no result"
    if outcome.fits[0].inner is None and not outcome.probabilities:  # only in a saved comparison
        return "a margin is calibrated on inner scores, which this file lacks"
    return ""


def _risks(fit: Fit, probabilities: bool, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Of the test cases, and of the training cases as they were held out."""
    if probabilities or fit.inner is None:
        return fit.scores, fit.inner
    line = fit_platt(fit.inner, truth)
    return sigmoid(fit.scores, *line), sigmoid(fit.inner, *line)


def _labels(outcomes: Sequence[Outcome]) -> list[str]:
    return list(dict.fromkeys(member_label(*each.combination.names) for each in outcomes))


def _source(members: Sequence[Outcome]) -> Elsewhere:
    labels = _labels(members)
    named = f" ({listed(labels)})" * (len(labels) <= MOST_NAMED)
    margins = " Margins were first turned into probabilities by Platt scaling on the inner held-out scores."
    return Elsewhere(
        ENSEMBLE,
        label=f"Ensemble of {len(members)}",
        explanation=f"The ensemble of {plural(len(members), 'method')}{named} was the unweighted mean of "
        f"their probabilities.{margins * any(not each.probabilities for each in members)}",
    )
