"""A dataset's splits, kept in the store: drawing them loads scikit-learn, and by patient takes seconds."""

import numpy as np

from mammobench.core.data.dataset import Dataset, digest_arrays
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered
from mammobench.core.storage import cache_folder

from .splits import Protocol, Split, external_split, make_splits
from .store import open_store
from .tasks import key_of, library_version

MAX_STORED_INDICES = 5_000_000


@remembered
def splits_of(
    dataset: Dataset, protocol: Protocol, seed: int, groups: bool, missing: str
) -> tuple[Split, ...]:
    usable = np.flatnonzero(~dataset.incomplete) if missing == "drop" else np.arange(len(dataset))
    if len(usable) == 0:
        raise InputError("Every case has a missing value, so none is left. Impute them instead.")
    if dataset.has_own_split:
        return (external_split(dataset, usable, groups),)
    patients = dataset.patients if groups else np.arange(len(dataset))
    libraries = library_version("numpy"), library_version("scikit-learn")
    key = key_of(protocol, seed, digest_arrays(dataset.truth, patients, usable), libraries)
    shelf = open_store(cache_folder()).scratch
    if record := shelf.get(key):
        return tuple(Split(record[1][f"train {n}"], record[1][f"test {n}"]) for n in range(protocol.n_splits))
    splits = make_splits(protocol, dataset.truth, patients, usable, seed)
    if len(usable) * len(splits) <= MAX_STORED_INDICES:
        arrays = {
            f"{part} {n}": getattr(each, part) for n, each in enumerate(splits) for part in ("train", "test")
        }
        shelf.put(key, {}, arrays, dataset.digest)
    return splits
