"""The job manager's workers, busy and idle. Only the manager calls it, under its lock."""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress

from mammobench.core.engine.store import Store

from .job import Work
from .lanes import Lane, footprint
from .workers import Pool, Worker

LIGHT_BYTES = 50 * 2**20  # a task that needs less never waits for memory


class Crew:
    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.running: dict[Future, Work] = {}
        self.idle: dict[Worker, float] = {}  # and since when
        self.warm = 0  # how many quick workers are always kept
        self._memory = 0.0  # what was free before the heavy tasks that are running began

    def __iter__(self) -> Iterator[Worker]:
        return iter([*self.idle, *(work.worker for work in self.running.values() if work.worker)])

    def has_room(self, lane: Lane, is_first: bool) -> bool:
        lanes = [work.lane for work in self.running.values() if work.lane]
        return self.pool.has_room(lane, lanes, is_first)

    def has_memory(self, work: Work) -> bool:
        """A task that would not fit even alone is still tried, alone: the estimate is rough."""
        if (needed := footprint(work.task)) < LIGHT_BYTES:
            return True
        heavy = [size for each in self.running.values() if (size := footprint(each.task)) >= LIGHT_BYTES]
        if not heavy:
            self._memory = self.pool.free_memory()
        return not heavy or sum(heavy) + needed <= self._memory

    def is_starting(self, lane: Lane) -> bool:
        """Whether a task would have to wait for an idle worker to load its libraries."""
        return bool((idle := self._next_idle(lane)) and not idle.is_ready)

    def _next_idle(self, lane: Lane) -> Worker | None:
        """The latest to rest, so that workers beyond the need grow old and go."""
        idle = [worker for worker in reversed(self.idle) if worker.lane == lane]
        return max(idle, key=lambda worker: worker.is_ready, default=None)

    def start(self, work: Work, lane: Lane, store: Store) -> Future:
        while True:
            idle = self._next_idle(lane)
            worker = idle or self.pool.worker(lane)
            self.idle.pop(worker, None)
            clock = worker.clock()
            try:
                future = worker.run(work.task, store)
                break
            except Exception:
                worker.kill()
                if not idle:  # an idle one may have died while it waited
                    raise
        work.worker, work.started, work.clock = worker, time.monotonic(), clock
        self.running[future] = work
        return future

    def release(self, future: Future, kill: bool) -> None:
        """Takes the worker off its task."""
        work = self.running.pop(future)
        assert work.worker
        worker, work.worker = work.worker, None
        if kill:
            worker.kill()
        else:
            self.idle[worker] = time.monotonic()

    def tidy(self, idle_seconds: float) -> None:
        """Lets go of the workers that have been idle for so long, and makes up the warm ones."""
        spare = sum(worker.lane == "quick" for worker in self) - self.warm
        for worker, since in list(self.idle.items()):
            if time.monotonic() - since >= idle_seconds and (worker.lane != "quick" or spare > 0):
                spare -= worker.lane == "quick"
                del self.idle[worker]
                worker.kill()
        with suppress(OSError, RuntimeError):  # the next task will say so, unless Python is exiting
            for _ in range(-spare):
                self.idle[self.pool.worker("quick")] = time.monotonic()
