"""Whose task goes next."""

from collections import Counter
from collections.abc import Iterable

from .job import Job, Visitor, Work
from .lanes import Lane


class Turns:
    """Of one queue. Whoever holds the fewest of its workers goes first, then whoever has had least time."""

    def __init__(self, lanes: tuple[Lane, ...]) -> None:
        self.lanes = lanes
        self._used: dict[Visitor, float] = {}  # seconds

    def held(self, running: Iterable[Work]) -> Counter[Visitor]:
        """How many of its workers each visitor has. A shared task counts for all who wait for it."""
        here = (work for work in running if work.lane in self.lanes)
        return Counter(each for work in here for each in {work.visitor, *(job.visitor for job in work.jobs)})

    def in_order(self, jobs: Iterable[Job], running: Iterable[Work]) -> list[Job]:
        """Those that have work here. Among one visitor's, what is watched goes first, then the shortest."""
        queued = [job for job in jobs if any(job.waiting[lane] for lane in self.lanes)]
        # A newcomer starts level with whoever has had least, and so cannot claim the time before she came.
        level = min((self._used[job.visitor] for job in queued if job.visitor in self._used), default=0.0)
        self._used = {job.visitor: self._used.get(job.visitor, level) for job in queued}
        held = self.held(running)
        return sorted(
            queued,
            key=lambda job: (held[job.visitor], self._used[job.visitor], not job.watched, job.seconds_left),
        )

    def charge(self, visitor: Visitor, seconds: float) -> None:
        if visitor in self._used:
            self._used[visitor] += seconds
