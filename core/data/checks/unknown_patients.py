"""Images with no patient ids. Most women have two views of a finding, so these nearly always repeat."""

from collections.abc import Iterator

from mammobench.core.data.dataset import Dataset

from .finding import Finding


def check(dataset: Dataset) -> Iterator[Finding]:
    if dataset.kind == "images" and dataset.groups is None:
        yield Finding(
            "unknown_patients",
            "The images have no patient ids.",
            "Two views of one woman can fall on both sides of a split, which flatters a method. "
            "Add a labels.csv with a patient column.",
        )
