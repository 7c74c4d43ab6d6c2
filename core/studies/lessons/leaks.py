"""Two leaks, each beside the right way. These fit in the calling process, and nothing is ever stored."""

import numpy as np
import pandas as pd

from mammobench.core.analysis.compare.headline import Headline
from mammobench.core.engine.settings import DEFAULT_FOLDS
from mammobench.core.engine.splits import Protocol, Split, make_splits
from mammobench.core.memory import remembered
from mammobench.core.words import plural

CASES, KEPT, DRAWS = 100, 10, 5
NOISE_FEATURES = (10, 30, 100, 300, 1000, 3000, 10_000)
PATIENTS, MOST_VIEWS, SHUFFLES = 60, 4, 5


def _folds(truth: np.ndarray, patients: np.ndarray, seed: int) -> tuple[Split, ...]:
    return make_splits(Protocol("kfold", DEFAULT_FOLDS), truth, patients, np.arange(len(truth)), seed)


@remembered
def noise(features: int) -> pd.DataFrame:
    """The accuracy on each of several tables of random numbers, with selection before and after splitting."""
    from sklearn.feature_selection import SelectKBest
    from sklearn.naive_bayes import GaussianNB

    truth = np.arange(CASES) % 2
    rows = []
    for draw in range(DRAWS):
        table = np.random.default_rng(draw).standard_normal((features, CASES)).T
        leaky = SelectKBest(k=KEPT).fit(table, truth)  # wrong: it has seen the test cases' outcomes
        right = dict.fromkeys(("Select, then split", "Split, then select"), 0)
        for split in _folds(truth, np.arange(CASES), draw):
            honest = SelectKBest(k=KEPT).fit(table[split.train], truth[split.train])
            for way, selector in zip(right, (leaky, honest), strict=True):
                kept = table[:, selector.get_support()]
                model = GaussianNB().fit(kept[split.train], truth[split.train])
                right[way] += (model.predict(kept[split.test]) == truth[split.test]).sum()
        rows += [(way, draw, count / CASES) for way, count in right.items()]
    return pd.DataFrame(rows, columns=["procedure", "run", "accuracy"])


def noise_in_words(table: pd.DataFrame, features: int) -> Headline:
    wrong, right = means(table)
    if features == KEPT:
        answer = f"With only {KEPT} features there is nothing to select, and both ways score {right:.0%}."
    else:
        answer = f"Selecting first scores {wrong:.0%} on pure noise; splitting first scores {right:.0%}."
    return Headline(
        answer,
        f"{CASES} cases get {features:,} random numbers each, and half are called diseased. Naive Bayes sees "
        f"the {KEPT} features that follow the outcome best, and is tested on five folds.",
    )


@remembered
def _phantoms() -> tuple[np.ndarray, np.ndarray]:
    """Thumbnails as (patients, views, pixels), and whether each patient's mass is malignant."""
    from mammobench.core.data.rois.phantom_drawing import draw_views

    truth = np.arange(PATIENTS) % 2
    images = np.array(
        [
            list(draw_views(("benign", "malignant")[sick], MOST_VIEWS, np.random.default_rng([0, patient])))
            for patient, sick in enumerate(truth)
        ]
    )
    thumbnails = images.reshape(PATIENTS, MOST_VIEWS, 16, 8, 16, 8).mean(axis=(3, 5))
    return thumbnails.reshape(PATIENTS, MOST_VIEWS, -1), truth


@remembered
def shared_patients(views: int) -> pd.DataFrame:
    """The accuracy on each of several shuffles, with folds drawn by image and by patient."""
    from sklearn.neighbors import KNeighborsClassifier

    thumbnails, outcomes = _phantoms()
    pixels, truth = np.concatenate(thumbnails[:, :views]), outcomes.repeat(views)
    ways = {
        "Split by image": np.arange(len(truth)),  # wrong: each image passes for a patient of its own
        "Split by patient": np.arange(PATIENTS).repeat(views),
    }
    rows = []
    for seed in range(SHUFFLES):
        for way, patients in ways.items():
            right = 0
            for split in _folds(truth, patients, seed):
                model = KNeighborsClassifier(1).fit(pixels[split.train], truth[split.train])
                right += (model.predict(pixels[split.test]) == truth[split.test]).sum()
            rows.append((way, seed, right / len(truth)))
    return pd.DataFrame(rows, columns=["procedure", "run", "accuracy"])


def shared_patients_in_words(table: pd.DataFrame, views: int) -> Headline:
    wrong, right = means(table)
    if views == 1:
        answer = f"With one image a patient there is nothing to leak, and both ways score {right:.0%}."
    else:
        answer = f"Split by image, the model scores {wrong:.0%}; on new patients, {right:.0%}."
    return Headline(
        answer,
        f"{PATIENTS} synthetic patients, half with a malignant mass, give {plural(views, 'image')} each. "
        "Each test image gets the diagnosis of the most similar training image, on five folds.",
    )


def means(table: pd.DataFrame) -> tuple[float, float]:
    """The accuracy of the wrong way and of the right way."""
    wrong, right = table.groupby("procedure", sort=False)["accuracy"].mean()
    return wrong, right
