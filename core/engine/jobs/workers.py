"""Where tasks run. Each local worker has its own executor, so one that dies takes no other with it."""

import gc
import os
import signal
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import psutil

from mammobench.core.engine.hardware import Hardware, cores, local_hardware
from mammobench.core.engine.results import Problem
from mammobench.core.engine.store import Store, open_store
from mammobench.core.engine.tasks import Lane, Task
from mammobench.core.options import Param, Span

JOBS = Param(name="jobs", label="Workers", help="", default=1, span=Span(int, 1, 256))
# About a tenth of a busy core: at the very lowest priority, other programs could stall a run for good.
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Worker(Protocol):
    """Runs one task at a time, and stores its results. If it dies, its future raises BrokenExecutor."""

    lane: Lane

    def run(self, task: Task, store: Store) -> Future[dict[str, Problem]]: ...
    def kill(self) -> None: ...


class Pool(Protocol):
    """This computer, or a cluster."""

    @property
    def size(self) -> int: ...
    def has_room(self, lane: Lane, running: Sequence[Lane]) -> bool: ...
    def worker(self, lane: Lane) -> Worker: ...
    def hardware(self, device: str) -> Hardware: ...
    def close(self) -> None: ...


class LocalPool:
    """Quick tasks have `jobs` workers to themselves. Long ones use what is left, at low priority."""

    hardware = staticmethod(local_hardware)

    def __init__(self, jobs: int | None = None) -> None:
        self.size = cores() if jobs is None else int(JOBS.check(jobs))

    def has_room(self, lane: Lane, running: Sequence[Lane]) -> bool:
        if lane == "quick":
            return running.count("quick") < self.size
        # A network uses every core, so it runs beside no other long work.
        clashes = "network" in running or (lane == "network" and "slow" in running)
        return len(running) < self.size and not clashes

    def worker(self, lane: Lane) -> Worker:
        return Process(lane)

    def close(self) -> None:
        """Its workers belong to the job manager, which kills them."""


class ThisProcess(LocalPool):
    """One thread of this process, for a command too small to be worth starting workers for."""

    def __init__(self) -> None:
        self.size = 1

    def has_room(self, lane: Lane, running: Sequence[Lane]) -> bool:
        return not running

    def worker(self, lane: Lane) -> Worker:
        return Thread(lane)


class Thread:
    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self._executor = ThreadPoolExecutor(1, initializer=self._use_one_core)

    @staticmethod
    def _use_one_core() -> None:
        from threadpoolctl import threadpool_limits

        from mammobench.core.engine import fitting  # noqa: F401  (the limit reaches only libraries that are loaded)

        threadpool_limits(1)

    def run(self, task: Task, store: Store) -> Future[dict[str, Problem]]:
        return self._executor.submit(_run, task, store.folder)

    def kill(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


class Process:
    def __init__(self, lane: Lane) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self.lane = lane
        # Libraries otherwise start a thread a core in every worker, and all slow to a crawl.
        env = dict.fromkeys(THREAD_VARIABLES, str(cores() if lane == "network" else 1))
        self._executor = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(), lane), env=env)
        self._started = self._last = self._executor.submit(os.getpid)  # so that it starts importing now

    @property
    def pid(self) -> int:
        return self._started.result()

    @property
    def is_busy(self) -> bool:
        return self._started.done() and not self._last.done()

    def run(self, task: Task, store: Store) -> Future[dict[str, Problem]]:
        self._last = self._executor.submit(_run, task, store.folder)
        return self._last

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _run(task: Task, folder: Path) -> dict[str, Problem]:
    from mammobench.core.engine.fitting import run_task

    return run_task(task, open_store(folder))


def _start(parent: int, lane: Lane) -> None:
    from joblib.externals.loky import process_executor

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides
    threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    # loky restarts a worker that has grown by 300 MB, taking it for a leak. Importing torch is more.
    process_executor._MAX_MEMORY_LEAK_SIZE = psutil.virtual_memory().total
    from mammobench.core.engine import fitting  # noqa: F401  (loads scikit-learn while no task waits)

    gc.freeze()  # or each full collection walks all that was just imported
    if lane != "quick":
        with suppress(psutil.AccessDenied):  # it is lower still, as under `nice`
            psutil.Process().nice(LOW_PRIORITY)


def _leave_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so they watch it."""
    while os.getppid() == parent and psutil.pid_exists(parent):
        time.sleep(0.25)
    os._exit(1)
