"""A loopback cluster of separate processes, which cannot see the store."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.data.wisconsin import wbc, wdbc
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.hardware import Hardware
from mammobench.core.engine.jobs.manager import JobManager
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.store import open_store
from mammobench.core.engine.tasks import Task
from mammobench.core.errors import InputError
from mammobench.core.methods.adopting import names_of
from tests.engine.examples import CELL, all_scores, cell, expected_scores
from tests.pages.browser import free_port, wait_until

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A manager on the cluster, and the workers' processes."""
    address, elsewhere = f"tcp://127.0.0.1:{free_port()}", tmp_path_factory.mktemp("elsewhere")
    env = os.environ | {"MAMMOBENCH_CACHE": str(elsewhere / "cache")}
    with ExitStack() as stack:

        def start(*words):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *words, *local]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=elsewhere, env=env, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", address.rpartition(":")[2])
        workers = [
            start("worker", address, "--no-nanny", "--nthreads", "1", "--name", name, *more)
            for name, more in (("plain", []), ("gpu", ["--resources", "GPU=1"]))
        ]
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, 60)
        yield (
            stack.enter_context(JobManager(open_store(tmp_path_factory.mktemp("store")), scheduler=address)),
            workers,
        )
    assert not (elsewhere / "cache").exists()


def on(manager, dataset, **settings):
    job = manager.submit(manager.plan(Experiment(dataset, Settings.of(**settings))))
    assert job.wait(90)
    return job.results()


def test_results_equal_the_local_ones_and_data_is_sent_once(cluster, run_here):
    manager, _ = cluster
    settings = {
        "reducers": ["none", "pca", "rfe", "kmeans"],
        "classifiers": ["logistic", "svm-rbf"],
        "features": [2, 4],
    }
    assert all_scores(on(manager, wbc(), **settings)) == all_scores(run_here(wbc(), **settings))
    first = manager.pool.data(wbc()).key
    rois, settings = (
        phantoms(15).dataset(),
        {"reducers": ["pca", "texture"], "classifiers": "lda", "folds": 2},
    )
    assert all_scores(on(manager, rois, **settings)) == all_scores(run_here(rois, **settings))
    on(manager, wbc(), reducers="none", classifiers="lda")
    assert manager.pool.data(wbc()).key == first
    assert len(manager.store.results) == 5 * (2 + 3 * 2 * 2 + 1) + 2 * 2


def test_a_tuned_run_chooses_as_it_does_locally(cluster, run_here):
    settings = {"reducers": "pca", "classifiers": "logistic", "features": [1, 4], "folds": 2}
    settings |= {"tune": True, "calibrate": True, "params": {"logistic.C": [0.001, 10]}}
    there, here = on(cluster[0], wbc(), **settings), run_here(wbc(), **settings)
    assert all_scores(there) == all_scores(here)
    assert [fit.chosen for fit in there.outcomes[0].fits] == [fit.chosen for fit in here.outcomes[0].fits]


def test_a_notebooks_class_runs_where_its_code_is_not(cluster):
    notebook = cell(CELL)
    for notebook["POWER"] in (1, 2):
        mine = notebook["Mine"]()
        classifiers = names_of({"mine": mine}, "classifier")
        results = on(cluster[0], wdbc(), classifiers=classifiers, reducers="none", scale=False, folds=2)
        assert all_scores(results) == [expected_scores(mine, results).tolist()]


def test_networks_go_to_the_worker_with_a_gpu(cluster, monkeypatch):
    manager, _ = cluster
    monkeypatch.setattr(manager.pool, "hardware", lambda device: Hardware("cuda", "bfloat16", 1))
    monkeypatch.setattr(Task, "versions", [])  # so that the worker refuses before it looks for the GPU
    with distributed.get_task_stream(manager.pool.client) as stream:
        results = on(manager, phantoms(15).dataset(), classifiers="cnn", folds=2, repeats=3)
    names = {
        address: worker["name"] for address, worker in manager.pool.client.scheduler_info()["workers"].items()
    }
    assert [names[task["worker"]] for task in stream.data] == ["gpu"] * 6
    assert results.outcomes[0].note.startswith("The cluster has other versions than this computer")


def test_a_killed_worker_loses_nothing(cluster, run_here):
    manager, workers = cluster
    settings = {"reducers": "pca", "classifiers": "random-forest", "repeats": 4}
    job = manager.submit(manager.plan(Experiment(wbc(), Settings.of(**settings))))
    wait_until(lambda: job.units_left < 18)
    workers[0].kill()
    assert job.units_left > 0
    assert job.wait(90)
    assert all_scores(job.results()) == all_scores(run_here(wbc(), **settings))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_no_scheduler_gives_a_plain_message(tmp_path, monkeypatch):
    monkeypatch.setattr("mammobench.core.engine.jobs.cluster.CONNECT_SECONDS", 0.2)
    with pytest.raises(InputError, match="No dask scheduler answers"):
        JobManager(open_store(tmp_path), scheduler=f"tcp://127.0.0.1:{free_port()}")
