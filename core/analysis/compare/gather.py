"""From results to the flat arrays that the statistics take."""

from collections.abc import Sequence

import numpy as np

from mammobench.core.analysis.stats.held_out import HeldOut
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol


def gather(results: Results, protocol: Protocol, outcomes: Sequence[Outcome]) -> HeldOut:
    """The scores of finished outcomes of one protocol, in the order given, on the cases that all have."""
    splits = results.splits[protocol]
    case = np.concatenate([split.test for split in splits])

    def stacked(name: str, dtype: type) -> np.ndarray:
        rows = [np.concatenate([getattr(fit, name) for fit in outcome.fits]) for outcome in outcomes]
        return np.array(rows, dtype=dtype).reshape(len(outcomes), len(case))

    held_out = HeldOut(
        scheme=protocol.scheme,
        repeats=protocol.repeats,
        split=np.repeat(np.arange(len(splits)), [len(split.test) for split in splits]),
        case=case,
        patient=results.cohort.patients[case],
        truth=results.cohort.truth[case] == 1,
        scores=stacked("scores", float),
        predicted=stacked("predicted", bool),
        train_sizes=np.array([len(split.train) for split in splits]),
        probabilities=np.array([outcome.probabilities for outcome in outcomes], dtype=bool),
        decides=np.array([outcome.decides for outcome in outcomes], dtype=bool),
        tuned=np.array([bool(outcome.combination.space) for outcome in outcomes], dtype=bool),
    )
    if all(outcome.is_complete for outcome in outcomes):
        return held_out
    return held_out.only(~np.isnan(held_out.scores).any(axis=0))


def tested_truth(results: Results, protocol: Protocol) -> np.ndarray:
    """Whether each case that was tested has the disease."""
    return (
        results.cohort.truth[np.unique(np.concatenate([each.test for each in results.splits[protocol]]))] == 1
    )
