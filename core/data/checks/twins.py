"""Cases with identical features, which two checks look at."""

import hashlib
from weakref import WeakKeyDictionary

import numpy as np

from mammobench.core.data.dataset import Dataset, Pixels

_found: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()


def first_twins(dataset: Dataset) -> np.ndarray:
    """For each case, the first case with the same features, which may be itself."""
    if dataset not in _found:
        if isinstance(dataset.features, Pixels):
            keys = (hashlib.sha256(image.data).digest() for image in dataset.features.stored())
        else:
            keys = (row.tobytes() for row in dataset.features)
        firsts: dict[bytes, int] = {}
        _found[dataset] = np.array([firsts.setdefault(key, case) for case, key in enumerate(keys)])
    return _found[dataset]


def example(dataset: Dataset, one: int, other: int) -> str:
    pair = " and ".join(map(str, dataset.names_of(np.array([one, other]))))
    return pair if dataset.kind == "images" else f"cases {pair}, counting from 0"
