"""The cases that one method gets wrong, and those that most methods do."""

from typing import Literal

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.gather import gather
from mammobench.core.analysis.compare.views import case_columns
from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.results import Outcome, Results
from mammobench.core.engine.splits import Protocol
from mammobench.core.memory import remembered
from mammobench.core.stats.held_out import HeldOut, ratio

from .subject import Subject

Kind = Literal["missed", "false alarms", "hard"]
MOST_FEATURES = 100


def _per_case(held_out: HeldOut, values: np.ndarray, n_cases: int) -> np.ndarray:
    """The mean over each case's tests; NaN for a case that was never tested."""
    return ratio(np.bincount(held_out.case, values, n_cases), np.bincount(held_out.case, None, n_cases))


def deciding(results: Results, protocol: Protocol) -> list[Outcome]:
    """The finished methods that call every test case."""
    return [each for each in results.finished(protocol) if each.decides and each.competes]


@remembered
def methods_wrong(results: Results, protocol: Protocol) -> np.ndarray:
    """For each case, how many finished methods get it wrong at the leaderboard's thresholds."""
    return gather(results, protocol, deciding(results, protocol)).wrong_cases(len(results.cohort)).sum(axis=0)


def mistakes(subject: Subject, threshold: float | None, kind: Kind) -> pd.DataFrame:
    """The worst first. The index gives each case's place in the dataset."""
    cohort, protocol = subject.cohort, subject.combination.protocol
    wrong = subject.at(threshold).wrong_cases(len(cohort))[0]
    score = _per_case(subject.held_out, subject.scores, len(cohort))
    others, n_methods = methods_wrong(subject.results, protocol), len(deciding(subject.results, protocol))
    rightness = np.where(cohort.truth, 1, -1) * (score - subject.marked(threshold))
    if kind == "hard":
        cases = np.flatnonzero(2 * others > n_methods)
        cases = cases[np.lexsort((rightness[cases], -others[cases]))]
    else:
        cases = np.flatnonzero(wrong & (cohort.truth == (kind == "missed")))
        cases = cases[np.argsort(rightness[cases], kind="stable")]
    columns = case_columns(cohort, cases, {"Called": wrong[cases]})
    return pd.DataFrame(columns | {"Score": score[cases], "Methods wrong": others[cases]}, cases)


def with_features(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Those rows with the cases' measurements, as they were read."""
    cells = dataset.features[table.index.to_numpy()]
    columns: dict[str, object] = {}
    for place, name in enumerate(dataset.feature_names[:MOST_FEATURES]):
        values = cells[:, place]
        if names := dataset.categories.get(place):
            values = np.array([*names, None])[np.nan_to_num(values, nan=-1).astype(int)]
        columns[f"{name} (feature)" if name in table else name] = values
    return table.join(pd.DataFrame(columns, table.index))
