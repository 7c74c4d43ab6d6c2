"""A class with too few patients to measure anything."""

from collections.abc import Iterator

import numpy as np

from mammobench.core.data.dataset import Dataset
from mammobench.core.words import plural, quoted

from .finding import Finding

FEWEST = 20


def check(dataset: Dataset) -> Iterator[Finding]:
    for side, label, metric in ((1, dataset.positive, "sensitivity"), (0, dataset.negative, "specificity")):
        cases = np.flatnonzero(dataset.truth == side)
        patients = len(np.unique(dataset.patients[cases]))
        if 0 < patients < FEWEST:
            whose = f" of {plural(patients, 'patient')}" if patients < len(cases) else ""
            yield Finding(
                "tiny_class",
                f"The class {quoted(label)} has only {plural(len(cases), 'case')}{whose}.",
                f"One patient moves the {metric} by about {100 / patients:.0f} points, so trust the "
                "intervals and not the ranking.",
                tuple(cases.tolist()),
            )
