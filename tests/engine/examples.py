import numpy as np

from mammobench.core.data.dataset import Dataset


def table(features, truth, **more):
    names = tuple(f"x{column}" for column in range(features.shape[1]))
    about = {"name": "made-up", "label": "Made up", "positive": "ill", "negative": "well"} | more
    return Dataset(
        kind="table", features=features, truth=np.asarray(truth, np.int8), feature_names=names, **about
    )


def made_up(rows=80, columns=6, signal=1.0, seed=0, **more):
    random = np.random.default_rng(seed)
    truth = np.arange(rows) % 2
    return table(random.normal(size=(rows, columns)) + signal * truth[:, None], truth, **more)


def all_scores(results):
    return [np.concatenate([fit.scores for fit in outcome.fits]).tolist() for outcome in results.outcomes]
