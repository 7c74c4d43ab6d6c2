"""What travels to a cluster's workers, and what runs there."""

import io
import pickle
import threading
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from mammobench.core.data.dataset import Dataset, Pixels
from mammobench.core.engine.results import Problem
from mammobench.core.engine.store import Record
from mammobench.core.engine.tasks import Task
from mammobench.core.methods.spec import Arrays

# Thread limits, warnings and torch's seed belong to the process, so its threads take turns.
_one_at_a_time = threading.Lock()


class WithoutData(pickle.Pickler):
    """The dataset is sent once, and not with each task."""

    def persistent_id(self, obj: Any) -> str | None:
        return "dataset" if isinstance(obj, Dataset) else None


class WithData(pickle.Unpickler):
    def __init__(self, packed: bytes, dataset: Dataset) -> None:
        super().__init__(io.BytesIO(packed))
        self.dataset = dataset

    def persistent_load(self, pid: Any) -> Dataset:
        return self.dataset


class Tray(dict[str, Record]):
    """Stands in for a shelf of the store, and holds what is to be sent back."""

    def put(self, key: str, facts: Mapping[str, Any], arrays: Arrays, digest: str = "") -> None:
        self[key] = dict(facts), dict(arrays)

    def lacking(self, keys: Collection[str]) -> set[str]:
        return set(keys) - self.keys()

    def put_all(self, records: Mapping[str, Record], digest: str) -> None:
        self.update(records)


class Trays:
    def __init__(self, shared: dict[str, Record]) -> None:
        self.results, self.scratch = Tray(), Tray(shared)


def anonymous(dataset: Dataset, features: np.ndarray | Pixels) -> Dataset:
    """What a fit sees of the dataset, and no name or id."""
    unnamed: dict[str, Any] = dict.fromkeys(("name", "label", "positive", "negative"), "")
    seen = Dataset(
        kind=dataset.kind,
        features=features,
        truth=dataset.truth,
        categories=dict(dataset.categories),
        **unnamed,
    )
    vars(seen).update(digest=dataset.digest, incomplete=dataset.incomplete)
    return seen


def pack(task: Task, shared: dict[str, Record]) -> bytes:
    packed = io.BytesIO()
    WithoutData(packed).dump((task, task.versions, shared))
    return packed.getvalue()


def run(packed: bytes, dataset: Dataset) -> tuple[dict[str, Any], ...]:
    """The task's problems, its results, and its stage's shared work."""
    from mammobench.core.engine.fitting import run_task  # here, so that the sender loads no estimator

    task, versions, shared = WithData(packed, dataset).load()
    if differing := sorted(set(task.versions) - set(versions)):
        note = (
            f"The cluster has other versions than this computer ({', '.join(differing)}). Install the same."
        )
        return dict.fromkeys(task.keys, Problem("failed", note)), {}, {}
    trays = Trays(shared)
    with _one_at_a_time, threadpool_limits(task.hardware.threads if task.hardware else 1):
        problems = run_task(task, trays)  # type: ignore[arg-type]
    made = {key: record for key, record in trays.scratch.items() if key in task.keys}
    return problems, dict(trays.results), made
