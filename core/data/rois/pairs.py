"""What two sets of ROIs must settle between them before one is tested on the other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mammobench.core.data.dataset import Dataset, Pixels, linked

from .copies import find_copies
from .images import WHITE
from .stored import WHITE_IN_12_BITS, WIDENED, StoredPixels


@dataclass(frozen=True, eq=False)
class _Narrowed(Pixels):
    """A set's pixels, with those that were stretched from 12 bits as their files held them."""

    widened: Pixels
    factors: np.ndarray  # for each case

    def __getitem__(self, cases: np.ndarray | slice) -> np.ndarray:
        return self.widened[cases] * self.factors[cases][..., None, None]

    def stored(self) -> Iterator[np.ndarray]:
        pairs = zip(self.widened.stored(), self.factors, strict=True)
        return ((image * factor).round().astype(np.uint16) for image, factor in pairs)


def on_one_scale(first: Dataset, second: Dataset) -> tuple[Dataset, Dataset]:
    """As if they were one set: 4095 is white only if no 16-bit image of either exceeds it."""
    both = first.features, second.features
    if any(isinstance(each, StoredPixels) and len(each.deep) and not each.is_widened for each in both):
        return _narrowed(first), _narrowed(second)
    return first, second


def _narrowed(dataset: Dataset) -> Dataset:
    pixels = dataset.features
    if not (isinstance(pixels, StoredPixels) and pixels.is_widened):
        return dataset
    factors = np.where(np.isin(pixels.rows, pixels.deep), WHITE_IN_12_BITS / WHITE, 1).astype(np.float32)
    note = (
        "No 16-bit image here exceeds 4095, but some in the other set do, so both are read on the 16-bit "
        "scale. If these hold 12-bit data and those do not, bring them to one scale first."
    )
    return replace(
        dataset,
        features=_Narrowed(pixels.path, pixels.rows, f"{pixels.stack_digest} narrowed", pixels, factors),
        notes=tuple(note if each == WIDENED else each for each in dataset.notes),
    )


def copies_across(first: Dataset, second: Dataset) -> np.ndarray | None:
    """`Cohort.copies` for the cases of both, end to end."""
    assert isinstance(first.features, Pixels)
    assert isinstance(second.features, Pixels)
    own = [np.arange(len(each)) if each.copies is None else each.copies for each in (first, second)]
    found = find_copies(chain(first.features.stored(), second.features.stored()))
    sets = linked(np.concatenate([own[0], own[0].max() + 1 + own[1]]), found)
    return sets if sets.max() + 1 < len(sets) else None
