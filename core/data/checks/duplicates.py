"""Rows or images that are there more than once."""

from collections.abc import Iterator

import numpy as np

from mammobench.core.data.dataset import Dataset
from mammobench.core.words import plural

from .finding import Finding
from .twins import example, first_twins


def check(dataset: Dataset) -> Iterator[Finding]:
    _, firsts, kinds = np.unique(
        first_twins(dataset) * 2 + dataset.truth, return_index=True, return_inverse=True
    )
    originals = firsts[kinds]
    copies = np.flatnonzero(originals != np.arange(len(dataset)))
    if not len(copies):
        return
    if (dataset.patients[copies] == dataset.patients[originals[copies]]).all():
        advice = "Each stays with its patient in a split, but counts twice. Remove them if they are copies."
    else:
        advice = (
            "A copy can be tested on after its twin was trained on, which flatters a method. Remove copies."
        )
        if dataset.kind == "table":
            advice += " With a few coarse features, different patients can also match by chance."
    noun = "image" if dataset.kind == "images" else "row"
    yield Finding(
        "duplicates",
        f"Found {plural(len(copies), f'duplicate {noun}')}, "
        f"such as {example(dataset, originals[copies[0]], copies[0])}.",
        advice,
        tuple(copies.tolist()),
    )
