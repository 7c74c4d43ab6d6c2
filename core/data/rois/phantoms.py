"""A seeded set of synthetic ROIs, so that every image method can run offline."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from mammobench.core.errors import InputError

from .stored import STACK, RoiSet, scratch_set, write_stack

VIEWS = 3
_VERSION = 2  # Raise it when a seed would give other pixels, so that kept sets are drawn again.
_CLASSES = ("benign", "malignant", "normal", "benign", "malignant")  # dealt to the patients in turn


def phantoms(patients: int = 200, seed: int = 0) -> RoiSet:
    """Normal tissue, round masses (benign) and spiculated masses (malignant), in three views a patient."""
    if patients < 3 or seed < 0:
        raise InputError(f"Phantoms need 3 or more patients and a seed from 0; got {patients} and {seed}.")
    rois = scratch_set(f"phantoms-v{_VERSION}-{patients}-{seed}", lambda out: _make(patients, seed, out))
    return replace(rois, name="phantoms")


def _make(patients: int, seed: int, out: Path) -> RoiSet:
    from .phantom_drawing import draw_views

    classes = [_CLASSES[number % len(_CLASSES)] for number in range(patients)]
    cases = [
        (label, f"S{number + 1:04}", view + 1)
        for number, label in enumerate(classes)
        for view in range(VIEWS)
    ]

    def images() -> Iterator[np.ndarray]:
        for number, label in enumerate(classes):
            for view in draw_views(label, VIEWS, np.random.default_rng([seed, number])):
                yield (view * 65535).round()

    return RoiSet(
        name="phantoms",
        label="Phantoms (synthetic)",
        folder=out,
        stack_digest=write_stack(out / STACK, len(cases), images()),
        files=[f"{label}/{patient}_view{view}" for label, patient, view in cases],
        labels=[label for label, _, _ in cases],
        patients=[patient for _, patient, _ in cases],
        source=f"Synthetic images drawn by mammobench with seed {seed}. They show no real patient.",
        synthetic=True,
    )
