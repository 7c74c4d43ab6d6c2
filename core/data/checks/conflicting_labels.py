"""Identical cases with different labels."""

from collections.abc import Iterator

import numpy as np

from mammobench.core.data.dataset import Dataset

from .finding import Finding
from .twins import example, first_twins


def check(dataset: Dataset) -> Iterator[Finding]:
    twins = first_twins(dataset)
    differing = np.flatnonzero(dataset.truth != dataset.truth[twins])
    if len(differing):
        cases = np.flatnonzero(np.isin(twins, twins[differing]))
        yield Finding(
            "conflicting_labels",
            f"{len(cases):,} cases are identical to a case with the other label, "
            f"such as {example(dataset, twins[differing[0]], differing[0])}.",
            "No method can get them all right. Check their labels; if those hold, the features fall short.",
            tuple(cases.tolist()),
        )
