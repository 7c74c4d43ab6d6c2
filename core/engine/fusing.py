"""A logistic model on clinical columns: alone, or beside a method's inner held-out score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mammobench.core.data.columns import cells_of
from mammobench.core.data.dataset import Dataset
from mammobench.core.data.grades import is_birads
from mammobench.core.data.tables.table import key_of
from mammobench.core.errors import InputError
from mammobench.core.words import quoted

from .operating_point import sigmoid

MOST_CATEGORIES = 50
LINEAR_UP_TO = 4  # log-odds; beyond, they grow ever more slowly


@dataclass(frozen=True, eq=False)
class Columns:
    """What is already known of each case."""

    numbers: np.ndarray  # (cases, columns), with NaN for a gap
    marks: np.ndarray  # (cases, categories and kinds of gap), of 0 and 1
    categorical: tuple[str, ...]
    proven: int  # how many cases have BI-RADS 6

    @classmethod
    def of(cls, dataset: Dataset, names: Sequence[str]) -> "Columns":
        numbers, marks, categorical, proven = [], [], [], np.zeros(len(dataset), bool)
        for name in names:
            cells = cells_of(dataset, name)
            if cells.dtype != float:  # two files may differ in their capitals
                cells = cells.map(key_of, na_action="ignore")
            if cells.nunique(dropna=False) < 2:
                raise InputError(f"{quoted(name)} never varies. Take it out of `add=`.")
            if empty := [file.label for file in dataset.files if cells.iloc[file.cases].isna().all()]:
                raise InputError(
                    f"{quoted(name)} is empty or missing in {empty[0]}, or holds words in one file and "
                    "numbers in the other. Mend it, or take it out of `add=`."
                )
            if cells.dtype == float and not is_birads(name, cells.to_numpy()):
                numbers.append(cells.to_numpy())
                marks.append(cells.isna().to_numpy())
                continue
            if (count := cells.nunique()) > MOST_CATEGORIES:
                raise InputError(
                    f"{quoted(name)} has {count:,} categories, and `add=` takes at most {MOST_CATEGORIES}. "
                    "Join some of them, or choose another column."
                )
            categorical.append(name)
            if is_birads(name, grades := pd.to_numeric(cells, errors="coerce").to_numpy(float)):
                proven |= grades == 6
            marks += list(pd.get_dummies(cells, dummy_na=True).to_numpy().T)
        as_rows = np.reshape(numbers, (-1, len(dataset))).T, np.array(marks).T
        return cls(*as_rows, tuple(categorical), int(proven.sum()))

    def risks(
        self,
        train: np.ndarray,
        truth: np.ndarray,
        test: np.ndarray,
        evidence: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> np.ndarray:
        """Of the `test` cases. `evidence` is a method's, for the `train` cases and for those."""
        cases, known = np.concatenate([train, test]), slice(len(train))
        numbers = self.numbers[cases]
        if evidence:
            numbers = np.column_stack([numbers, np.concatenate(evidence)])
        inputs = np.column_stack([np.ones(len(cases)), self.marks[cases], *_standardised(numbers, known)])
        weights = _ridge_logistic(inputs[known], truth[train])
        # A method that did worse than guessing on the inner folds is not turned round, but ignored.
        if evidence and weights[-1] < 0:
            return self.risks(train, truth, test)
        return sigmoid((inputs[len(train) :] * weights).sum(axis=1), 1, 0)  # so that equal cases tie exactly


def evidence_of(inner: np.ndarray, scores: np.ndarray, probabilities: bool) -> tuple[np.ndarray, np.ndarray]:
    """Both on the scale that a logistic model takes, and in their own order, however sure the method is."""
    both = np.concatenate([inner, scores])
    if probabilities:
        with np.errstate(divide="ignore"):
            both = np.log(both) - np.log1p(-both)
        # A unanimous vote counts as a little surer than the surest of the inner scores that are not.
        surest = np.abs(both[: len(inner)][np.isfinite(both[: len(inner)])]).max(initial=0) + 1
        both = np.nan_to_num(both, posinf=surest, neginf=-surest)
    both = LINEAR_UP_TO * np.arcsinh(both / LINEAR_UP_TO)
    return both[: len(inner)], both[len(inner) :]


def _standardised(numbers: np.ndarray, known: slice) -> list[np.ndarray]:
    """Each column, with the median of the `known` cases in its gaps."""
    columns = []
    for column in numbers.T:
        given = column[known][~np.isnan(column[known])]
        filled = np.nan_to_num(column, nan=np.median(given) if len(given) else 0)
        columns.append((filled - filled[known].mean()) / (filled[known].std() or np.inf))
    return columns


def _ridge_logistic(inputs: np.ndarray, y: np.ndarray) -> np.ndarray:
    """scikit-learn's model at C=1, by Newton's method: the dashboard's process does not load that library.

    The first input is the constant, which has no penalty.
    """
    penalty, weights = np.minimum(np.arange(inputs.shape[1]), 1), np.zeros(inputs.shape[1])

    def loss(weights: np.ndarray) -> float:
        margins = inputs @ weights
        return np.sum(np.logaddexp(0, margins) - y * margins) + penalty @ weights**2 / 2

    for _ in range(100):
        risk = sigmoid(inputs @ weights, 1, 0)
        curvature = inputs.T * (risk * (1 - risk)) @ inputs + np.diag(penalty)
        step, before = np.linalg.solve(curvature, inputs.T @ (y - risk) - penalty * weights), loss(weights)
        while loss(weights + step) > before:
            step /= 2
        weights += step
        if np.abs(step).max() < 1e-7:
            break
    return weights
