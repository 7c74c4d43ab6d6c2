"""Sweeps and nested tuning on WDBC, against GridSearchCV with Pipeline(memory=...).

    python -m benchmarks.sharing [sweeps] [tuning]

Both sides have warm workers, one a core, and nothing cached. It stops if their answers differ.
"""

import argparse
from itertools import product
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from joblib import cpu_count
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.grid import plain_steps
from benchmarks.timing import empty_cache, report, timed
from mammobench.core import api
from mammobench.core.analysis.compare.leaderboard import BASELINE
from mammobench.core.analysis.compare.sweep import sweep_table
from mammobench.core.methods import catalogue

MOST_ROUNDS, SWEEP_SECONDS = 9, 5  # a sweep is repeated until it has had this long
TREES = list(range(20, 201, 20))
SWEEPS = (  # with how many times as fast we mean to be
    ("random-forest", {"trees": TREES}, 4),
    ("xgboost", {"trees": TREES}, 4),
    ("svm-rbf", {"C": [0.01, 0.1, 1, 10, 100, 1000], "gamma": [1e-4, 1e-3, 0.01, 0.03, 0.1, 1]}, 4),
    ("knn", {"neighbours": list(range(1, 51))}, 15),
)
TUNED = ("logistic", "svm-rbf", "knn", "random-forest", "xgboost")
COUNTS = (5, 10)  # of PCA's components, which are tuned too
PLAIN_NAMES = {"trees": "n_estimators", "depth": "max_depth", "neighbours": "n_neighbors"}


def folds(seed):
    return StratifiedKFold(5, shuffle=True, random_state=seed)


def searched(X, y, seed, name, lists, counts=(), refit=False):
    """A fitted GridSearchCV, with its candidates in the order that mammobench lists them."""
    names = [f"classify__{PLAIN_NAMES.get(each, each)}" for each in lists]
    reducers = [PCA(count, svd_solver="full") for count in counts] or ["passthrough"]
    grid = [
        {"reduce": [reducer]}
        | {key: [None if each == "unlimited" else each] for key, each in zip(names, values, strict=True)}
        for reducer, *values in product(reducers, *lists.values())
    ]
    steps = [
        ("scale", StandardScaler()),
        ("reduce", "passthrough"),
        ("classify", clone(plain_steps(seed)[1][name])),
    ]
    with TemporaryDirectory() as memory:
        pipeline = Pipeline(steps, memory=memory)
        return GridSearchCV(pipeline, grid, cv=folds(seed), scoring="roc_auc", refit=refit, n_jobs=-1).fit(
            X, y
        )


def first_of_the_best(results):
    """GridSearchCV's own rule, except that rounding breaks no tie."""
    means = results["mean_test_score"]
    return int(np.argmax(means >= means.max() - 1e-12))


def nested(data, seed, name):
    """Each outer fold's scores."""
    X, y, entry, scores = data.features, data.truth, catalogue.classifier(name), []
    for train, test in folds(seed).split(X, y):
        best = searched(X[train], y[train], seed, name, entry.space, COUNTS, first_of_the_best)
        scores.append(
            best.predict_proba(X[test])[:, 1] if entry.probabilities else best.decision_function(X[test])
        )
    return scores


def swept(data, seed, name, lists):
    """Each point's AUC, from the table that the Sweep page draws: every ranking metric, with its interval."""
    params = {f"{name}.{key}": values for key, values in lists.items()}
    results = api.run(data, reducers="none", classifiers=name, params=params, seed=seed)
    return sweep_table(results, ()).drop(BASELINE)["auc"].to_numpy()


def sweeps(data):
    for name, lists, target in SWEEPS:
        ours, theirs = [], []
        for seed in range(1, MOST_ROUNDS + 1):  # a new seed gives new splits, of which nothing is stored
            aucs = timed(ours, swept, data, seed, name, lists)
            search = timed(theirs, searched, data.features, data.truth, seed, name, lists)
            np.testing.assert_allclose(aucs, search.cv_results_["mean_test_score"], rtol=0, atol=1e-9)
            if sum(theirs) > SWEEP_SECONDS:
                break
        what = f"{name}, {len(aucs)} points of {' x '.join(lists)}"
        report(what, median(ours), median(theirs), "GridSearchCV", target)


def tuning(data):
    """Ours all go first, since a worker that has waited for a minute leaves, and must start anew."""
    ours, theirs, outcomes = [], [], []
    seeds = {name: seed for seed, name in enumerate(TUNED, MOST_ROUNDS + 1)}  # so none finds a PCA stored
    for name, seed in seeds.items():
        request = {"reducers": "pca", "features": COUNTS, "classifiers": name, "seed": seed}
        outcomes += timed(ours, api.run, data, tune=True, metric="auc", **request).outcomes
    for (name, seed), outcome, seconds in zip(seeds.items(), outcomes, ours, strict=True):
        for fit, scores in zip(outcome.fits, timed(theirs, nested, data, seed, name), strict=True):
            np.testing.assert_allclose(fit.scores, scores, rtol=0, atol=1e-6)
        report(f"Nested tuning of {name}", seconds, theirs[-1], "GridSearchCV", 3)
    report("Nested tuning of all five", sum(ours), sum(theirs), "GridSearchCV", 3)


def main():
    parts = {"sweeps": sweeps, "tuning": tuning}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sharing", description=__doc__)
    parser.add_argument("parts", nargs="*", help="sweeps, tuning, or by default both")
    chosen = [parts[name] for name in parser.parse_args().parts or parts]
    data = api.load("wdbc")
    print(f"{cpu_count()} cores; both sides give the same answers.")
    with empty_cache():
        for name in TUNED:  # one at a time, so that every worker on each side loads every library
            api.compare(data, reducers="pca", classifiers=name)
            searched(data.features, data.truth, 0, name, {})
        for part in chosen:
            part(data)


if __name__ == "__main__":
    main()
