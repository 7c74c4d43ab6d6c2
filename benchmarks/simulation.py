"""Made-up patients whose truth is known, with models really fitted on every split."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from mammobench.core.analysis.stats.held_out import HeldOut


@dataclass(frozen=True, kw_only=True)
class Setting:
    """Features are normal, and shifted by the disease. Every method has its own, so all are equally good."""

    auc: float = 0.85  # of the ideal rule; fitted models reach a little less
    patients: int = 300
    prevalence: float = 0.4
    most_cases: int = 1  # a patient has from 1 to this many, with the same diagnosis
    features: int = 5
    learner: Literal["lda", "1-nn"] = "lda"
    scheme: Literal["kfold", "holdout", "bootstrap"] = "kfold"
    folds: int = 5
    repeats: int = 1
    methods: int = 10
    alike: float = 0.0  # the correlation between two methods' features
    handicap: float = 0.0  # taken off the last method's ideal AUC


WITHIN_PATIENT = 0.7  # the correlation between the features of one patient's cases
TEST_SHARE = 1 / 3
NEW_CASES = 500  # of each class for each split, where the truth has no formula


def simulate(setting: Setting, rng: np.random.Generator) -> tuple[HeldOut, dict[str, np.ndarray]]:
    """One study: its held-out scores, and what its fitted models score, on average, on new patients."""
    diagnosis = rng.random(setting.patients) < setting.prevalence
    patient = np.arange(setting.patients).repeat(rng.integers(1, setting.most_cases + 1, setting.patients))
    sick = diagnosis[patient]
    ideal = np.full(setting.methods, setting.auc)
    ideal[-1] -= setting.handicap
    shift = ndtri(ideal) * np.sqrt(2 / setting.features)  # (methods,), in every feature
    x = _noise(setting, patient, rng) + shift[:, None, None] * sick[:, None]

    train = _training_weights(setting, diagnosis, rng)[:, patient]
    scores, sensitivity, specificity, auc = LEARNERS[setting.learner](x, sick, train, shift, rng)
    split, case = np.nonzero(train == 0)
    held_out = HeldOut(
        scheme=setting.scheme,
        repeats=setting.repeats,
        split=split,
        case=case,
        patient=patient[case],
        truth=sick[case],
        scores=scores[:, split, case],
        predicted=scores[:, split, case] > 0,
        train_sizes=train.sum(axis=1),
    )
    accuracy = setting.prevalence * sensitivity + (1 - setting.prevalence) * specificity
    truth = {"accuracy": accuracy, "sensitivity": sensitivity, "specificity": specificity, "auc": auc}
    return held_out, {name: by_split.mean(axis=1) for name, by_split in truth.items()}


def _noise(setting: Setting, patient: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(methods, cases, features), standard normal."""
    noise = rng.standard_normal((setting.methods + 1, len(patient), setting.features))
    if setting.most_cases > 1:
        own = rng.standard_normal((setting.methods + 1, setting.patients, setting.features))
        noise = np.sqrt(WITHIN_PATIENT) * own[:, patient] + np.sqrt(1 - WITHIN_PATIENT) * noise
    return np.sqrt(setting.alike) * noise[0] + np.sqrt(1 - setting.alike) * noise[1:]


def _training_weights(setting: Setting, diagnosis: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(splits, patients): how often each patient is in the training part. Those with 0 are tested."""
    n = len(diagnosis)
    if setting.scheme == "bootstrap":
        return rng.multinomial(n, np.full(n, 1 / n), setting.repeats)
    # Dealing from a shuffle that is sorted by diagnosis stratifies the splits.
    turn = (diagnosis + rng.random((setting.repeats, n))).argsort(axis=1).argsort(axis=1)
    if setting.scheme == "holdout":
        return (turn * TEST_SHARE % 1 >= TEST_SHARE - 1e-9).astype(int)
    return (turn[:, None] % setting.folds != np.arange(setting.folds)[:, None]).reshape(-1, n).astype(int)


def _lda(
    x: np.ndarray, sick: np.ndarray, train: np.ndarray, shift: np.ndarray, _rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """Scores (methods, splits, cases), then the true sensitivity, specificity and AUC (methods, splits)."""
    n_well, n_sick = train @ ~sick, train @ sick
    well_mean = (train * ~sick / n_well[:, None]) @ x
    sick_mean = (train * sick / n_sick[:, None]) @ x
    scatter = np.stack([(x.mT * weights) @ x for weights in train], axis=1)
    for size, mean in ((n_well, well_mean), (n_sick, sick_mean)):
        scatter -= size[:, None, None] * mean[..., None] * mean[..., None, :]
    covariance = scatter / (n_well + n_sick)[:, None, None]
    slope = np.linalg.solve(covariance, (sick_mean - well_mean)[..., None])[..., 0]
    offset = np.log(n_sick / n_well) - np.vecdot(slope, sick_mean + well_mean) / 2
    # A linear score of normal features is normal, so the truth is exact.
    spread, gap = np.linalg.norm(slope, axis=-1), slope.sum(axis=-1) * shift[:, None]
    scores = slope @ x.mT + offset[..., None]
    return scores, ndtr((offset + gap) / spread), ndtr(-offset / spread), ndtr(gap / spread / np.sqrt(2))


def _nearest_neighbour(
    x: np.ndarray, sick: np.ndarray, train: np.ndarray, shift: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """As `_lda`, for a learner that changes with every training case. Scores are -1 or 1."""
    methods, cases, features = x.shape
    calls = np.empty((methods, len(train), cases + 2 * NEW_CASES), dtype=bool)
    for method, split in np.ndindex(calls.shape[:2]):
        new = rng.standard_normal((2 * NEW_CASES, features))
        new[NEW_CASES:] += shift[method]
        seen = train[split] > 0
        known = x[method, seen].astype(np.float32)
        closeness = np.vstack((x[method], new), dtype=np.float32) @ known.T
        closeness -= (known**2).sum(axis=1) / 2
        calls[method, split] = sick[seen][closeness.argmax(axis=1)]
    specificity = 1 - calls[..., cases:-NEW_CASES].mean(axis=-1)
    sensitivity = calls[..., -NEW_CASES:].mean(axis=-1)
    return 2.0 * calls[..., :cases] - 1, sensitivity, specificity, (sensitivity + specificity) / 2


LEARNERS = {"lda": _lda, "1-nn": _nearest_neighbour}
