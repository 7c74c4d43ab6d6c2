"""From results to the flat arrays that the statistics take."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mammobench.core.analysis.stats.held_out import HeldOut
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.methods import catalogue


def gather(results: Results, protocol: Protocol, outcomes: Sequence[Outcome]) -> HeldOut:
    """The scores of finished outcomes of one protocol, in the order given."""
    splits = results.splits[protocol]
    case = np.concatenate([split.test for split in splits])
    classifiers = [catalogue.classifier(outcome.combination.classifier.name) for outcome in outcomes]

    def stacked(name: str, dtype: type) -> np.ndarray:
        rows = [np.concatenate([getattr(fit, name) for fit in outcome.fits]) for outcome in outcomes]
        return np.array(rows, dtype=dtype).reshape(len(outcomes), len(case))

    return HeldOut(
        scheme=protocol.scheme,
        repeats=protocol.repeats,
        split=np.repeat(np.arange(len(splits)), [len(split.test) for split in splits]),
        case=case,
        patient=results.cohort.patients[case],
        truth=results.cohort.truth[case] == 1,
        scores=stacked("scores", float),
        predicted=stacked("predicted", bool),
        train_sizes=np.array([len(split.train) for split in splits]),
        probabilities=np.array([entry.probabilities for entry in classifiers], dtype=bool),
    )


def majority(held_out: HeldOut, known: np.ndarray | None = None) -> HeldOut:
    """The baseline on the same cases: always answer with their commoner class, or that of those `known`."""
    answers = np.full((1, len(held_out.truth)), (held_out.truth if known is None else known).mean() > 0.5)
    return replace(held_out, scores=answers.astype(float), predicted=answers, probabilities=True)
