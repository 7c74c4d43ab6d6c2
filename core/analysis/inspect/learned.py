"""What a method learned, as tables. `engine.looks.learned` makes the arrays of a refit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mammobench.core.data.dataset import Cohort, Dataset
from mammobench.core.engine.results import Fit
from mammobench.core.engine.splits import Split
from mammobench.core.methods import catalogue
from mammobench.core.methods.spec import Arrays, Reducer, numbered

from .subject import Subject

_LOSSES = {
    "pretrain_loss_1": "Pretraining layer 1",
    "pretrain_loss_2": "Pretraining layer 2",
    "loss": "Training",
}


def _column_names(cohort: Cohort, columns: np.ndarray) -> list[str]:
    """A saved comparison does not keep the names."""
    if isinstance(cohort, Dataset):
        return np.array(cohort.column_names)[columns].tolist()
    return [f"Feature {column + 1}" for column in columns]


def kept_table(subject: Subject) -> pd.DataFrame | None:
    """How often a selecting reducer kept each feature that it ever kept, the commonest first."""
    kept = [fit.diagnostics["kept"] for fit in subject.outcome.fits if "kept" in fit.diagnostics]
    if not kept:
        return None
    columns, times = np.unique(np.concatenate(kept), return_counts=True)
    table = pd.DataFrame(
        {"feature": _column_names(subject.cohort, columns), "kept": times, "splits": len(kept)}
    )
    return table.sort_values("kept", ascending=False, kind="stable").assign(**subject.about)


def loss_table(subject: Subject) -> pd.DataFrame | None:
    """A network's loss in each stage, split and epoch."""
    frames = [
        pd.DataFrame({"stage": stage, "split": split, "epoch": np.arange(len(loss)) + 1, "loss": loss})
        for name, stage in _LOSSES.items()
        for split, fit in enumerate(subject.outcome.fits)
        if len(loss := fit.diagnostics.get(name, ()))
    ]
    return pd.concat(frames, ignore_index=True).assign(**subject.about) if frames else None


@dataclass(frozen=True, eq=False)
class Refit:
    """The subject fitted again on its first split."""

    subject: Subject
    dataset: Dataset
    fit: Fit

    @property
    def arrays(self) -> Arrays:
        return self.fit.diagnostics

    @property
    def split(self) -> Split:
        return self.subject.results.splits[self.subject.combination.protocol][0]

    @property
    def reducer(self) -> Reducer:
        return catalogue.reducer(self.subject.combination.reducer.name)

    @property
    def part_names(self) -> list[str]:
        """Of the components, parts or centroids that were kept for showing."""
        return [f"{self.reducer.display.part} {number + 1}" for number in self.arrays["numbers"]]

    @cached_property
    def input_names(self) -> list[str]:
        """Of the columns that reach the classifier."""
        count, entry = self.fit.n_inputs, self.reducer
        if self.dataset.kind == "table" and (entry.selects or not entry.reduces):
            return _column_names(self.dataset, self.arrays.get("kept", np.arange(count)))
        if entry.display.outputs:
            return entry.display.outputs(self.dataset.column_names, count)
        return numbered(entry.display.part, count)

    def scree(self) -> pd.DataFrame:
        variance = self.arrays["variance"]
        component = np.arange(len(variance)) + 1
        columns = {"component": component, "variance": variance, "cumulative": variance.cumsum()}
        return pd.DataFrame(columns | {"kept": component <= self.fit.n_inputs} | self.subject.about)

    def loadings(self) -> pd.DataFrame:
        table = pd.DataFrame(self.arrays["loadings"].T, columns=self.part_names)
        table.insert(0, "feature", _column_names(self.dataset, self.arrays["loading_columns"]))
        return table

    def weights(self, name: str) -> pd.DataFrame:
        """`name` is "weights" or "importances". The largest come first."""
        features = [self.input_names[column] for column in self.arrays["weighted_columns"]]
        return pd.DataFrame({"feature": features, name: self.arrays[name]} | self.subject.about)

    def cases(self, coordinates: str, threshold: float) -> pd.DataFrame:
        """The cases at `arrays[coordinates]`, as x, y and z, then any centroids among them."""
        tested = self.arrays["shown_test"]
        trained = self.split.train[self.arrays["shown_train"]]
        cases = np.concatenate([trained, self.split.test[tested]])
        truth = self.dataset.truth[cases]
        wrong = (self.fit.scores[tested] > threshold) != truth[len(trained) :]
        table = _placed(self.arrays[coordinates]).assign(
            role=np.concatenate([np.full(len(trained), "training"), np.where(wrong, "wrong", "right")]),
            case=self.dataset.names_of(cases).astype(str),
            truth=truth,
        )
        if coordinates == "points" and "centroids" in self.arrays:
            centroids = _placed(self.arrays["centroids"])
            table = pd.concat(
                [table, centroids.assign(role="centroid", case=(centroids.index + 1).astype(str))]
            )
        return table.assign(**self.subject.about)

    @property
    def projection_axes(self) -> list[str]:
        if "projected_variance" not in self.arrays:
            return self.input_names[:3]
        shares = enumerate(self.arrays["projected_variance"], start=1)
        return [f"Direction {number} ({share:.0%})" for number, share in shares]

    def rebuilt(self) -> pd.DataFrame:
        """A row for each input of some test cases, as given and as the autoencoder rebuilt it."""
        given = self.arrays["given"]
        columns = {
            "case": self.dataset.names_of(self.rebuilt_cases).repeat(given.shape[1]),
            "feature": self.input_names[: given.shape[1]] * len(given),
        }
        return pd.DataFrame(columns | {"given": given.ravel(), "rebuilt": self.arrays["rebuilt"].ravel()})

    @property
    def rebuilt_cases(self) -> np.ndarray:
        return self.split.test[self.arrays["rebuilt_rows"]]


def _placed(coordinates: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(dict(zip("xyz", coordinates.T, strict=False)))
