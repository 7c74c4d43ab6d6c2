"""The jobs and the work that they wait for, with equal work merged. The manager calls it, under its lock."""

from contextlib import suppress

from mammobench.core.engine.batching import make_tasks
from mammobench.core.engine.choosing import Search
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.results import Problem
from mammobench.core.engine.store import Store
from mammobench.core.engine.tasks import Unit
from mammobench.core.errors import InputError

from .job import Job, Work


def missing(plan: Plan, store: Store) -> tuple[list[Unit], set[str], dict[Search, set[str]]]:
    """The units to fit now, the keys of the winners so far, and what each other search waits for."""
    lacking = store.results.lacking(plan.units)
    first = {key: unit for key, unit in plan.units.items() if key in lacking}
    winners, blocked = {}, {}
    for search in plan.later:
        if keys := {unit.key for unit in search.needs} & lacking:
            blocked[search] = keys
        elif winner := search.winner(store):
            winners[winner.key] = winner
    second = {key: unit for key, unit in winners.items() if key not in store.results}
    return list((second | first).values()), set(winners), blocked


class Backlog:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.jobs: list[Job] = []
        self.work: dict[str, Work] = {}  # all that is queued or running, under each key it will store

    def add(self, job: Job) -> None:
        units, job.winners, job.blocked = missing(job.plan, self.store)
        for search, keys in job.blocked.items():
            for key in keys:
                job.blocking.setdefault(key, []).append(search)
        job.units_left = len(job.blocked)
        self._claim(job, units)
        self.jobs.append(job)
        self._end_if_done(job)

    def cancel(self, job: Job) -> None:
        if job.ended.is_set():
            return
        job.cancelled = True
        for work in list(job.works()):
            job.remove(work)
            if not work.jobs and work.worker is None:
                self.drop(work)
        self._end_if_done(job)

    def is_ready(self, work: Work) -> bool:
        return work.worker is None and work.task.needs not in self.work

    def finish(self, work: Work, problems: dict[str, Problem]) -> None:
        task = work.task
        self.drop(work)
        if problems and not task.units:  # its classifiers would only meet the same problem again
            key = task.keys[0]
            for blocked in {
                each for each in self.work.values() if each.task.needs == key and not each.worker
            }:
                self.finish(blocked, dict.fromkeys(blocked.task.keys, problems[key]))
        for job in list(work.jobs):
            own = [unit.key for unit in task.units if unit.key in job.wanted]
            job.problems |= problems
            job.units_left -= len(own)
            job.news += bool(problems or (own and not (task.stage.split.inner and job.plan.later)))
            job.fitted_classifiers += sum(key not in problems for key in own)
            job.fitted_reducers += not (task.units or problems)
            job.remove(work)
            self._second_round(job, own)
            self._end_if_done(job)

    def drop(self, work: Work) -> None:
        for key in work.task.keys:
            del self.work[key]

    def _claim(self, job: Job, units: list[Unit], first: bool = False) -> None:
        job.wanted |= {unit.key for unit in units}
        job.units_left += len(units)
        keys = (key for unit in units for key in (unit.stage.shared_key, unit.key))
        works = [self.work[key] for key in keys if key in self.work]
        unclaimed = (unit for unit in units if unit.key not in self.work)
        for task in make_tasks(unclaimed, lambda key: key in self.work or key in self.store.scratch):
            works.append(work := Work(task))
            self.work |= dict.fromkeys(task.keys, work)
        job.add(works, first)

    def _second_round(self, job: Job, ended: list[str]) -> None:
        """Fits the winner of each search whose last inner fit was among these, so that its row can appear."""
        winners = {}
        for key in ended:
            for search in job.blocking.pop(key, ()):
                job.blocked[search].remove(key)
                if not job.blocked[search]:
                    del job.blocked[search]
                    job.units_left -= 1
                    job.news += 1
                    # After a failed fit there is none. A store that cannot be read says so with the results.
                    with suppress(InputError):
                        if winner := search.winner(self.store):
                            job.winners.add(winner.key)
                            if winner.key not in job.wanted and winner.key not in self.store.results:
                                winners[winner.key] = winner
        if winners:
            self._claim(job, list(winners.values()), first=True)

    def _end_if_done(self, job: Job) -> None:
        if not any(job.waiting.values()):
            self.jobs.remove(job)
            if not job.cancelled:
                job.on_done()
            job.ended.set()
