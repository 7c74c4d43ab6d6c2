import pytest

from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.engine.batching import make_tasks
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fitting import run_task
from mammobench.core.engine.jobs.manager import JobManager
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.store import open_store


def finished_here(plan, folder):
    """Runs a plan's tasks in this process, which is quicker than starting workers."""
    store, problems = open_store(folder), {}
    for units in (plan.units.values(), filter(None, (search.winner(store) for search in plan.later))):
        for task in make_tasks(units, lambda key: False):
            problems |= run_task(task, store)
    return plan.results(store, problems)


@pytest.fixture
def run_here(tmp_path):
    def run(dataset, folder="store", **settings):
        return finished_here(Plan(Experiment(dataset, Settings.of(**settings))), tmp_path / folder)

    return run


@pytest.fixture
def finish(tmp_path):
    return lambda plan: finished_here(plan, tmp_path / "store")


@pytest.fixture
def table_here(run_here):
    return lambda dataset, **settings: leaderboard(run_here(dataset, **settings))


@pytest.fixture(scope="module")
def manager(tmp_path_factory):
    with JobManager(open_store(tmp_path_factory.mktemp("store")), jobs=2) as running:
        yield running
