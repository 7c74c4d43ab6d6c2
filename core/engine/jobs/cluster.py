"""A dask.distributed cluster as the job manager's pool. Its workers need mammobench, but no shared folder."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any

from mammobench.core.data.dataset import Dataset
from mammobench.core.engine.hardware import Hardware, local_hardware
from mammobench.core.engine.results import Problem
from mammobench.core.engine.store import Store
from mammobench.core.engine.tasks import Task
from mammobench.core.errors import InputError

from . import remote
from .lanes import Lane
from .workers import Pool, Worker

CONNECT_SECONDS = 10
KEPT_BYTES = 2**30  # of datasets on the workers, beside the latest
GPU = "GPU"  # the resource that marks a worker with one


class Cluster(Pool):
    size = 1

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("A cluster needs dask. Install it with: pip install distributed") from error
        try:
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No dask scheduler answers at {address}. Check the address, such as tcp://HOST:8786."
            ) from error
        try:
            self.client.wait_for_workers(1, CONNECT_SECONDS)
        except TimeoutError as error:
            self.close()
            raise InputError(f"The cluster has no worker. Start one with: dask worker {address}") from error
        self.size = len(self._workers())
        self._sent: dict[str, tuple[Any, int]] = {}  # by digest: each dataset's future, and its bytes
        self._lock = threading.Lock()

    def has_room(self, lane: Lane, running: Sequence[Lane], is_first: bool) -> bool:
        quick = running.count("quick")
        # A second quick task a worker hides the trip there and back.
        taken, places = (quick, 2 * self.size) if lane == "quick" else (len(running) - quick, self.size)
        return taken < places + is_first

    def free_memory(self) -> float:
        return math.inf  # dask minds its workers' memory

    def worker(self, lane: Lane) -> "ClusterWorker":
        return ClusterWorker(self, lane)

    def hardware(self, device: str) -> Hardware:
        has_gpu = any(GPU in worker["resources"] for worker in self._workers())
        if device in ("cuda", "mps") and not has_gpu:
            raise InputError(f"No worker of the cluster has a GPU. Start one with --resources {GPU}=1.")
        on_gpu = has_gpu and device != "cpu"
        try:
            return self.call(local_hardware, device if on_gpu else "cpu", on_gpu=on_gpu).result()
        except InputError as error:
            raise InputError(f"On the cluster: {error}") from error

    def call(self, function: Callable[..., Any], *args: Any, on_gpu: bool, **options: Any) -> Any:
        resources = {GPU: 1} if on_gpu else None
        return self.client.submit(function, *args, pure=False, resources=resources, **options)

    def data(self, dataset: Dataset) -> Any:
        """What a fit sees of the dataset, and no name or id. Each worker gets it once."""
        with self._lock:
            sent, size = self._sent.pop(dataset.digest, (None, 0))
            if sent is None or sent.status != "finished":  # every worker that held it may have died
                features = dataset.features[:]
                (sent,) = self.client.scatter([remote.anonymous(dataset, features)], hash=False)
                size = features.nbytes
            while sum(each for _, each in self._sent.values()) > KEPT_BYTES:
                del self._sent[next(iter(self._sent))]
            self._sent[dataset.digest] = sent, size
            return sent

    def forget(self, digest: str) -> None:
        with self._lock:
            self._sent.pop(digest, None)

    def close(self) -> None:
        self.client.close()

    def _workers(self) -> list[dict[str, Any]]:
        return list(self.client.scheduler_info(n_workers=-1)["workers"].values())


class ClusterWorker(Worker):
    """One task's place on the cluster. dask chooses the worker, and another if that one dies."""

    def __init__(self, cluster: Cluster, lane: Lane) -> None:
        self.cluster, self.lane = cluster, lane
        self._remote: Any = None
        self._killed = False

    def run(self, task: Task, store: Store) -> Future[dict[str, Problem]]:
        future: Future[dict[str, Problem]] = Future()
        threading.Thread(target=self._see_through, args=(task, store, future), daemon=True).start()
        return future

    def kill(self) -> None:
        self._killed = True
        if self._remote is not None:
            self._remote.cancel()

    def _see_through(self, task: Task, store: Store, future: Future) -> None:
        from distributed import KilledWorker

        try:
            future.set_result(self._there_and_back(task, store))
        except (KilledWorker, CancelledError) as error:
            future.set_exception(BrokenExecutor(str(error)))
        except Exception as error:
            future.set_exception(error)

    def _there_and_back(self, task: Task, store: Store) -> dict[str, Problem]:
        dataset = task.stage.dataset
        shared = {task.needs: record} if task.needs and (record := store.scratch.get(task.needs)) else {}
        on_gpu = task.hardware is not None and task.hardware.device != "cpu"
        self._remote = self.cluster.call(
            remote.run,
            remote.pack(task, shared),
            self.cluster.data(dataset),
            priority=int(self.lane == "quick"),
            on_gpu=on_gpu,
        )
        if self._killed:  # while the data was on its way
            self._remote.cancel()
        problems, results, scratch = self._remote.result()
        store.results.put_all(results, dataset.digest)
        store.scratch.put_all(scratch, dataset.digest)
        return problems
