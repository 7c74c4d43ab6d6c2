"""The one job manager: it merges equal work, runs what is being watched first, and drops what is not."""

import queue
import threading
import time
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress

from mammobench.core.engine.batching import make_tasks
from mammobench.core.engine.choosing import Search
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.plan import MAX_FITS, Plan
from mammobench.core.engine.results import Problem, Results
from mammobench.core.engine.store import Store
from mammobench.core.engine.tasks import Task, Unit
from mammobench.core.errors import InputError

from .job import Job, Purpose, Work
from .workers import LocalPool, Pool, Worker

MAX_SPARE_JOBS = 8
WARM_WORKERS = 4
LAST_TASK_SECONDS = 30
IDLE_SECONDS = 60.0  # then a long-work worker goes, with the memory and the GPU that it holds
DIED = Problem("failed", "Its worker died twice, most likely for lack of memory. Try fewer workers.")


class JobManager:
    def __init__(self, store: Store, jobs: int | None = None, scheduler: str | None = None) -> None:
        """Tasks run in `jobs` local processes, or on the dask cluster at the `scheduler`'s address."""
        self.store = store
        self.pool: Pool
        if scheduler:
            from .cluster import Cluster

            self.pool = Cluster(scheduler)
        else:
            self.pool = LocalPool(jobs)
        self._lock = threading.RLock()
        self._jobs: list[Job] = []
        self._work: dict[str, Work] = {}  # all that is queued or running, under each key it will store
        self._running: dict[Future, Work] = {}
        self._idle: dict[Worker, float] = {}
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._closed = False
        self.tasks_started = 0
        self._thread = threading.Thread(target=self._loop, name="mammobench jobs", daemon=True)
        self._thread.start()

    def __enter__(self) -> "JobManager":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def plan(self, experiment: Experiment, max_fits: int = MAX_FITS) -> Plan:
        """A plan whose networks run on this manager's hardware."""
        return Plan(experiment, max_fits, self.pool.hardware)

    def warm_up(self) -> None:
        """Start the quick workers ahead of the first request."""
        with self._lock:
            while sum(worker.lane == "quick" for worker in self.workers) < min(self.pool.size, WARM_WORKERS):
                self._idle[self.pool.worker("quick")] = time.monotonic()

    @property
    def workers(self) -> list[Worker]:
        with self._lock:
            return [*self._idle, *(work.worker for work in self._running.values() if work.worker)]

    def estimate(self, plan: Plan) -> float:
        """Seconds until the plan's results are in, counting nothing that is stored or under way."""
        with self._lock:
            missing, _, blocked = self._missing(plan)
            tasks = self._new_tasks([*missing, *(search.typical for search in blocked)])
        if not tasks:
            return 0.0
        return max(
            sum(task.seconds for task in tasks) / self.pool.size,
            max(task.seconds / (task.hardware.threads if task.hardware else 1) for task in tasks),
        )

    def submit(self, plan: Plan, purpose: Purpose = "deliberate") -> Job:
        job = Job(plan, self.store, purpose)
        with self._lock:
            missing, job.winners, job.blocked = self._missing(plan)
            for search, keys in job.blocked.items():
                for key in keys:
                    job.blocking.setdefault(key, []).append(search)
            job.units_left = len(job.blocked)
            self._claim(job, missing)
            self._jobs.append(job)
            self._end_if_done(job)
            if self._closed:  # nothing would ever run it
                self.cancel(job)
        self._wake.put(None)
        return job

    def results(self, job: Job) -> Results:
        """Waits for the job. A record that proves damaged, or was cleared meanwhile, is computed again."""
        job.wait()
        results = job.results()
        if job.cancelled or not results.pending:
            return results
        for key in job.plan.units:
            self.store.results.get(key)  # which deletes it if it is damaged
        again = self.submit(job.plan)
        again.wait()
        job.wanted |= again.wanted
        job.winners |= again.winners
        job.fitted_classifiers += again.fitted_classifiers
        job.fitted_reducers += again.fitted_reducers
        return again.results()

    def deliberate_job(self, plan: Plan) -> Job | None:
        """The run of this plan that someone started on purpose, so that a reopened tab finds it."""
        with self._lock:
            found = (job for job in self._jobs if job.purpose == "deliberate" and job.plan.key == plan.key)
            return next(found, None)

    def cancel(self, job: Job) -> None:
        """Work that another job waits for goes on."""
        with self._lock:
            if job.ended.is_set():
                return
            job.cancelled = True
            for waiting in job.waiting.values():
                for work in waiting:
                    work.jobs.discard(job)
                    if not work.jobs and work.worker is None:
                        self._forget(work)
                waiting.clear()
            self._end_if_done(job)
        self._wake.put(None)

    def forget(self, digest: str) -> None:
        """Stops all work on a dataset, and deletes all that was computed from it."""
        with self._lock:
            for job in [job for job in self._jobs if job.plan.experiment.dataset.digest == digest]:
                self.cancel(job)
            running = [
                each for each, work in self._running.items() if work.task.stage.dataset.digest == digest
            ]
        wait(running, LAST_TASK_SECONDS)  # a quick task runs to its end, and stores its result
        self.store.forget(digest)

    def activity(self, job: Job) -> list[str]:
        """What the job's long tasks are doing, such as "CNN: epoch 3 of 15, loss 0.412"."""
        with self._lock:
            tasks = [
                work.task for work in self._running.values() if job in work.jobs and work.task.lane != "quick"
            ]
        records = [self.store.scratch.get(task.progress_key) for task in tasks]
        doing = (
            f"{task.label}: {record[0]['text']}" if record and record[0]["text"] else task.label
            for task, record in zip(tasks, records, strict=True)
        )
        return list(dict.fromkeys(doing))

    def close(self) -> None:
        self._closed = True
        self._wake.put(None)
        self._thread.join()

    def _missing(self, plan: Plan) -> tuple[list[Unit], set[str], dict[Search, set[str]]]:
        """The units to fit now, the keys of the winners so far, and what each other search waits for."""
        missing = {key: unit for key, unit in plan.units.items() if key not in self.store.results}
        winners, blocked = {}, {}
        for search in plan.later:
            if keys := {unit.key for unit in search.needs} & missing.keys():
                blocked[search] = keys
            elif winner := search.winner(self.store):
                winners[winner.key] = winner
        second = {key: unit for key, unit in winners.items() if key not in self.store.results}
        return list((second | missing).values()), set(winners), blocked

    def _claim(self, job: Job, missing: list[Unit], first: bool = False) -> None:
        """Makes the job wait for these units: after its other work or, if `first`, before it."""
        job.wanted |= {unit.key for unit in missing}
        job.units_left += len(missing)
        keys = (key for unit in missing for key in (unit.stage.shared_key, unit.key))
        works = dict.fromkeys(self._work[key] for key in keys if key in self._work)
        for task in self._new_tasks(missing):
            works[work := Work(task)] = None
            self._work |= dict.fromkeys(task.keys, work)
        for quick, waiting in job.waiting.items():
            added = {work: None for work in works if (work.task.lane == "quick") == quick}
            job.seconds_left += sum(work.task.seconds for work in added if work not in waiting)
            job.waiting[quick] = added | waiting if first else waiting | added
        for work in works:
            work.jobs.add(job)

    def _second_round(self, job: Job, ended: list[str]) -> None:
        """Fits the winner of each search whose last inner fit was among these, so that its row can appear."""
        winners = {}
        for key in ended:
            for search in job.blocking.pop(key, ()):
                job.blocked[search].remove(key)
                if not job.blocked[search]:
                    del job.blocked[search]
                    job.units_left -= 1
                    # After a failed fit there is none. A store that cannot be read says so with the results.
                    with suppress(InputError):
                        if winner := search.winner(self.store):
                            job.winners.add(winner.key)
                            if winner.key not in job.wanted and winner.key not in self.store.results:
                                winners[winner.key] = winner
        if winners:
            self._claim(job, list(winners.values()), first=True)

    def _new_tasks(self, missing: Iterable[Unit]) -> list[Task]:
        unclaimed = (unit for unit in missing if unit.key not in self._work)
        return make_tasks(unclaimed, lambda key: key in self._work or key in self.store.scratch)

    def _loop(self) -> None:
        try:
            while not self._closed:
                with self._lock:
                    for future in [future for future in self._running if future.done()]:
                        self._collect(future)
                    self._drop_unwanted()
                    self._dispatch()
                with suppress(queue.Empty):
                    self._wake.get(timeout=1)
        finally:
            with self._lock:
                self._closed = True
                for job in list(self._jobs):
                    self.cancel(job)
                for worker in self.workers:
                    worker.kill()
            self.pool.close()

    def _drop_unwanted(self) -> None:
        for job in [job for job in self._jobs if job.purpose == "watched" and not job.watched]:
            self.cancel(job)
        for job in [job for job in self._jobs if job.purpose == "spare"][:-MAX_SPARE_JOBS]:
            self.cancel(job)
        for future, work in list(self._running.items()):
            if is_overdue := work.is_overdue:
                for job in [job for job in work.jobs if job.purpose == "spare"]:
                    self.cancel(job)
            # A quick task usually ends sooner than a new worker could start.
            if not work.jobs and work.worker and (is_overdue or work.worker.lane != "quick"):
                del self._running[future]
                work.worker.kill()
                self._forget(work)
        for worker, since in list(self._idle.items()):
            if worker.lane != "quick" and time.monotonic() - since > IDLE_SECONDS:
                del self._idle[worker]
                worker.kill()

    def _dispatch(self) -> None:
        for quick in (True, False):
            while work := self._next(quick):
                if not self.pool.has_room(
                    work.task.lane, [each.task.lane for each in self._running.values()]
                ):
                    break
                self._start(work)

    def _next(self, quick: bool) -> Work | None:
        wanted = [job for job in self._jobs if job.purpose != "spare"]
        wanted.sort(key=lambda job: (not job.watched, job.seconds_left))
        # Spare work leaves a worker free for the next request, and starts from the latest.
        is_idle = not wanted and len(self._running) < max(self.pool.size - 1, 1)
        for job in reversed(self._jobs) if is_idle else wanted:
            for work in job.waiting[quick]:
                if work.worker is None and work.task.needs not in self._work:
                    return work
        return None

    def _start(self, work: Work) -> None:
        lane = work.task.lane
        idle = next((worker for worker in self._idle if worker.lane == lane), None)
        try:
            worker = idle or self.pool.worker(lane)
            self._idle.pop(worker, None)
            future = worker.run(work.task, self.store)
        except (BrokenExecutor, OSError) as error:
            if idle:  # it died while it waited, so the task stays in the queue
                idle.kill()
            else:
                self._finish(
                    work, dict.fromkeys(work.task.keys, Problem("failed", f"No worker could start: {error}"))
                )
            return
        work.worker, work.started = worker, time.monotonic()
        self.tasks_started += 1
        self._running[future] = work
        future.add_done_callback(lambda _: self._wake.put(None))

    def _collect(self, future: Future) -> None:
        work = self._running.pop(future)
        assert work.worker is not None
        worker, work.worker = work.worker, None
        error = future.exception()
        if not isinstance(error, BrokenExecutor):
            self._idle[worker] = time.monotonic()
            failure = Problem(
                "failed", str(error) if isinstance(error, InputError) else f"The worker failed: {error}"
            )
            self._finish(work, dict.fromkeys(work.task.keys, failure) if error else future.result())
            return
        worker.kill()
        work.deaths += 1
        if work.deaths > 1 or not work.jobs:
            self._finish(work, dict.fromkeys(work.task.keys, DIED))

    def _finish(self, work: Work, problems: dict[str, Problem]) -> None:
        task = work.task
        self._forget(work)
        if problems and not task.units:  # its classifiers would only meet the same problem again
            key = task.keys[0]
            for blocked in {
                each for each in self._work.values() if each.task.needs == key and not each.worker
            }:
                self._finish(blocked, dict.fromkeys(blocked.task.keys, problems[key]))
        for job in work.jobs:
            own = [unit.key for unit in task.units if unit.key in job.wanted]
            job.problems |= problems
            job.units_left -= len(own)
            job.fitted_classifiers += sum(key not in problems for key in own)
            job.fitted_reducers += not (task.units or problems)
            job.seconds_left -= task.seconds
            del job.waiting[task.lane == "quick"][work]
            self._second_round(job, own)
            self._end_if_done(job)

    def _forget(self, work: Work) -> None:
        for key in work.task.keys:
            del self._work[key]

    def _end_if_done(self, job: Job) -> None:
        if not any(job.waiting.values()):
            self._jobs.remove(job)
            job.ended.set()
