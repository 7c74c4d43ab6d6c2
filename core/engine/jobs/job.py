"""A request while it runs: the work that it waits for, and how far that has come."""

import threading
import time
from dataclasses import dataclass, field
from typing import Literal

from mammobench.core.engine.choosing import Search
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Problem, Results
from mammobench.core.engine.store import Store
from mammobench.core.engine.tasks import Task

from .workers import Worker

# watched: dropped once nobody asks after it. deliberate: runs to the end. spare: only while all is idle.
Purpose = Literal["watched", "deliberate", "spare"]
WATCH_SECONDS = 10.0
OVERDUE_SECONDS = 10.0


@dataclass(eq=False)
class Work:
    """A task, and the jobs that wait for it."""

    task: Task
    jobs: set["Job"] = field(default_factory=set)
    worker: Worker | None = None
    started: float = 0.0
    deaths: int = 0

    @property
    def is_overdue(self) -> bool:
        """A quick task that is not: a solver can run for hours on features that suit it badly."""
        is_running = self.worker is not None and self.task.lane == "quick"
        return is_running and time.monotonic() - self.started > OVERDUE_SECONDS


class Job:
    """One request's claim on the work that it needs."""

    def __init__(self, plan: Plan, store: Store, purpose: Purpose) -> None:
        self.plan, self.store, self.purpose = plan, store, purpose
        self.problems: dict[str, Problem] = {}
        self.cancelled = False
        self.fitted_classifiers = self.fitted_reducers = 0
        self.wanted: set[str] = set()  # the units that were not in the store
        # The second round: each search adds its winner, once the inner fits that block it have ended.
        self.blocked: dict[Search, set[str]] = {}
        self.blocking: dict[str, list[Search]] = {}
        self.winners: set[str] = set()
        self.units_left = 0  # of the plan's `n_fits`
        self.seconds_left = 0.0  # estimated, on one core
        self.last_seen = time.monotonic()
        self.waiting: dict[bool, dict[Work, None]] = {True: {}, False: {}}  # by "is quick", in order
        self.ended = threading.Event()

    @property
    def watched(self) -> bool:
        return time.monotonic() - self.last_seen < WATCH_SECONDS

    @property
    def found_stored(self) -> int:
        """How many of its fits were in the store already."""
        return len((self.plan.units.keys() | self.winners) - self.wanted)

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended. Asking counts as watching."""
        self.last_seen = time.monotonic()
        return self.ended.wait(timeout)

    def results(self) -> Results:
        return self.plan.results(self.store, dict(self.problems))
