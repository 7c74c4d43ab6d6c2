"""A request while it runs: the work that it waits for, and how far that has come."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, get_args

from mammobench.core.engine.choosing import Search
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Problem, Results
from mammobench.core.engine.store import Store
from mammobench.core.engine.tasks import Task

from .lanes import Lane
from .workers import Worker

# watched: dropped once nobody asks after it. deliberate: runs to the end. spare: only while all is idle.
Purpose = Literal["watched", "deliberate", "spare"]
Visitor = str | None  # of the dashboard; None for a command, a program or prefetch
WATCH_SECONDS = 10.0
OVERDUE_SECONDS = 2.0  # beyond twice the estimate; a worker may have had to import a library


@dataclass(eq=False)
class Work:
    """A task, and the jobs that wait for it."""

    task: Task
    jobs: set["Job"] = field(default_factory=set)
    worker: Worker | None = None
    visitor: Visitor = None  # on whose turn it started
    started: float = 0.0
    clock: float = 0.0  # its worker's, at the start
    deaths: int = 0

    @property
    def lane(self) -> Lane | None:
        """Where it is running."""
        return self.worker.lane if self.worker else None

    @property
    def is_overdue(self) -> bool:
        """A short task that is not: a solver can take minutes over features that suit it badly."""
        if self.worker is None or self.lane not in ("quick", "medium"):
            return False
        return self.worker.clock() - self.clock > OVERDUE_SECONDS + 2 * self.task.seconds

    @property
    def methods(self) -> set[str]:
        return {unit.classifier.name for unit in self.task.units} or {self.task.stage.reducer.name}


class Job:
    """One request's claim on the work that it needs."""

    def __init__(self, plan: Plan, store: Store, purpose: Purpose, visitor: Visitor = None) -> None:
        self.plan, self.store, self.purpose, self.visitor = plan, store, purpose, visitor
        self.problems: dict[str, Problem] = {}
        self.cancelled = False
        self.fitted_classifiers = self.fitted_reducers = 0
        self.wanted: set[str] = set()  # the units that were not in the store
        # The second round: each search adds its winner, once the inner fits that block it have ended.
        self.blocked: dict[Search, set[str]] = {}
        self.blocking: dict[str, list[Search]] = {}
        self.winners: set[str] = set()
        self.units_left = 0  # of the plan's `n_fits`
        self.news = 0  # rises when a row may have ended, which most of tuning's inner fits cannot cause
        self.seconds_left = 0.0  # estimated, on one core
        self.last_seen = self.last_served = time.monotonic()
        self.waiting: dict[Lane, dict[Work, None]] = {lane: {} for lane in get_args(Lane)}  # in order
        self.overran: set[str] = set()  # the methods whose estimates proved far too low
        self.requests: set[str] = set()  # the keys of the plans whose pages wait for it
        self.on_done: Callable[[], None] = lambda: None  # unless it is cancelled
        self.ended = threading.Event()

    @property
    def watched(self) -> bool:
        return time.monotonic() - self.last_seen < WATCH_SECONDS

    @property
    def found_stored(self) -> int:
        """How many of its fits were in the store already."""
        return len((self.plan.units.keys() | self.winners) - self.wanted)

    def works(self) -> Iterator[Work]:
        return (work for waiting in self.waiting.values() for work in waiting)

    def lane_for(self, work: Work) -> Lane:
        """A visitor's long run is slow however small its tasks, so that it never holds up a slider."""
        lane = work.task.lane
        if self.visitor is None or lane == "network":
            return lane
        if self.purpose == "deliberate" or self.overran & work.methods:
            return "slow"
        return "quick" if lane == "quick" else "medium"

    def add(self, works: list[Work], first: bool = False) -> None:
        """Waits for these too: after its other work or, if `first`, before it."""
        added: dict[Lane, dict[Work, None]] = {}
        for work in works:
            if self not in work.jobs:
                work.jobs.add(self)
                self.seconds_left += work.task.seconds
                added.setdefault(self.lane_for(work), {})[work] = None
        for lane, more in added.items():
            self.waiting[lane] = more | self.waiting[lane] if first else self.waiting[lane] | more

    def remove(self, work: Work) -> None:
        work.jobs.remove(self)
        self.seconds_left -= work.task.seconds
        del self.waiting[self.lane_for(work)][work]

    def distrust(self, methods: set[str]) -> None:
        """Moves its other tasks with these methods to the slow lane, as they would overrun too."""
        works = list(self.works())
        for work in works:
            self.remove(work)
        self.overran |= methods
        self.add(works)

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended. Asking counts as watching."""
        self.last_seen = time.monotonic()
        return self.ended.wait(timeout)

    def results(self) -> Results:
        return self.plan.results(self.store, dict(self.problems))
