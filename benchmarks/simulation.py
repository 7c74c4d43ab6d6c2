"""Made-up patients whose truth is known, with models really fitted on every split."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from mammobench.core.stats.held_out import HeldOut, ratio
from mammobench.core.stats.metric_kinds import Counts, FromCounts
from mammobench.core.stats.metrics import METRICS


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
    candidates: int = 1  # equally good ones, of which each method picks one on inner folds


class Fitted(NamedTuple):
    """Models on every split: their (methods, splits, cases) probabilities, then their true performance."""

    scores: np.ndarray
    sensitivity: np.ndarray  # (methods, splits), as are the rest
    specificity: np.ndarray
    auc: np.ndarray
    ap: np.ndarray
    brier: np.ndarray


INNER_FOLDS = 5
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(16)  # for means over a normal distribution
WEIGHTS /= WEIGHTS.sum()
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
    shift = ndtri(ideal.repeat(setting.candidates)) * np.sqrt(2 / setting.features)  # in every feature
    x = _noise(setting, patient, rng) + shift[:, None, None] * sick[:, None]

    train = _training_weights(setting, diagnosis, rng)[:, patient]
    fitted = LEARNERS[setting.learner](x, sick, train, shift, setting.prevalence, rng)
    if setting.candidates > 1:
        fitted = _tuned(fitted, _inner_hits(x, sick, train, _turns(diagnosis, 1, rng)[0, patient]), setting)
    split, case = np.nonzero(train == 0)
    held_out = HeldOut(
        scheme=setting.scheme,
        repeats=setting.repeats,
        split=split,
        case=case,
        patient=patient[case],
        truth=sick[case],
        scores=fitted.scores[:, split, case],
        predicted=fitted.scores[:, split, case] > 0.5,
        train_sizes=train.sum(axis=1),
        tuned=setting.candidates > 1,
    )
    truth = {name: getattr(fitted, name).mean(axis=1) for name in Fitted._fields[1:]}
    sick_share, found, cleared = setting.prevalence, truth["sensitivity"], truth["specificity"]
    shares = Counts(
        sick_share * found,
        (1 - sick_share) * (1 - cleared),
        (1 - sick_share) * cleared,
        sick_share * (1 - found),
    )
    counted = {name: each.rate(shares) for name, each in METRICS.items() if isinstance(each, FromCounts)}
    return held_out, truth | counted


def _inner_hits(x: np.ndarray, sick: np.ndarray, train: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """(methods x candidates, splits): LDA's right calls in a cross-validation of each training part."""
    hits = []
    for weights in train:
        fold = np.unique(np.where(weights > 0, turn, -1), return_inverse=True)[1] % INNER_FOLDS
        inner = weights * (fold != np.arange(INNER_FOLDS)[:, None])
        slope, offset = _discriminant(x, sick, inner)
        hits.append((((slope @ x.mT + offset[..., None] > 0) == sick) * (weights - inner)).sum(axis=(1, 2)))
    return np.transpose(hits)


def _tuned(fitted: Fitted, hits: np.ndarray, setting: Setting) -> Fitted:
    """In each split, each method's candidate with the most inner hits."""
    chosen = hits.reshape(setting.methods, setting.candidates, -1).argmax(axis=1)
    chosen += setting.candidates * np.arange(setting.methods)[:, None]
    return Fitted(*(each[chosen, np.arange(chosen.shape[1])] for each in fitted))


def _turns(diagnosis: np.ndarray, repeats: int, rng: np.random.Generator) -> np.ndarray:
    """(repeats, patients): dealing from a shuffle that is sorted by diagnosis stratifies the splits."""
    return (diagnosis + rng.random((repeats, len(diagnosis)))).argsort(axis=1).argsort(axis=1)


def _noise(setting: Setting, patient: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(methods x candidates, cases, features), standard normal."""
    noise = rng.standard_normal((setting.methods * setting.candidates + 1, len(patient), setting.features))
    if setting.most_cases > 1:
        own = rng.standard_normal(
            (setting.methods * setting.candidates + 1, setting.patients, setting.features)
        )
        noise = np.sqrt(WITHIN_PATIENT) * own[:, patient] + np.sqrt(1 - WITHIN_PATIENT) * noise
    return np.sqrt(setting.alike) * noise[0] + np.sqrt(1 - setting.alike) * noise[1:]


def _training_weights(setting: Setting, diagnosis: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(splits, patients): how often each patient is in the training part. Those with 0 are tested."""
    n = len(diagnosis)
    if setting.scheme == "bootstrap":
        return rng.multinomial(n, np.full(n, 1 / n), setting.repeats)
    turn = _turns(diagnosis, setting.repeats, rng)
    if setting.scheme == "holdout":
        return (turn * TEST_SHARE % 1 >= TEST_SHARE - 1e-9).astype(int)
    return (turn[:, None] % setting.folds != np.arange(setting.folds)[:, None]).reshape(-1, n).astype(int)


def _discriminant(x: np.ndarray, sick: np.ndarray, train: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """LDA's (methods, splits, features) slopes and (methods, splits) offsets."""
    n_well, n_sick = train @ ~sick, train @ sick
    well_mean = (train * ~sick / n_well[:, None]) @ x
    sick_mean = (train * sick / n_sick[:, None]) @ x
    scatter = np.stack([(x.mT * weights) @ x for weights in train], axis=1)
    for size, mean in ((n_well, well_mean), (n_sick, sick_mean)):
        scatter -= size[:, None, None] * mean[..., None] * mean[..., None, :]
    covariance = scatter / (n_well + n_sick)[:, None, None]
    slope = np.linalg.solve(covariance, (sick_mean - well_mean)[..., None])[..., 0]
    return slope, np.log(n_sick / n_well) - np.vecdot(slope, sick_mean + well_mean) / 2


def _lda(
    x: np.ndarray,
    sick: np.ndarray,
    train: np.ndarray,
    shift: np.ndarray,
    share: float,
    _: np.random.Generator,
) -> Fitted:
    """`share` is the prevalence. A linear score of normal features is normal, so the truth is exact."""
    slope, offset = _discriminant(x, sick, train)
    spread, gap = np.linalg.norm(slope, axis=-1), slope.sum(axis=-1) * shift[:, None]
    well = offset[..., None] + spread[..., None] * NODES
    found, flagged = share * ndtr(-NODES), (1 - share) * ndtr(-NODES - (gap / spread)[..., None])
    return Fitted(
        scores=expit(slope @ x.mT + offset[..., None]),
        sensitivity=ndtr((offset + gap) / spread),
        specificity=ndtr(-offset / spread),
        auc=ndtr(gap / spread / np.sqrt(2)),
        ap=found / (found + flagged) @ WEIGHTS,
        brier=(share * expit(-well - gap[..., None]) ** 2 + (1 - share) * expit(well) ** 2) @ WEIGHTS,
    )


def _nearest_neighbour(
    x: np.ndarray,
    sick: np.ndarray,
    train: np.ndarray,
    shift: np.ndarray,
    share: float,
    rng: np.random.Generator,
) -> Fitted:
    """As `_lda`, for a learner that changes with every training case. Scores are 0 or 1."""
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
    found, false_alarms = share * sensitivity, (1 - share) * (1 - specificity)
    return Fitted(
        scores=calls[..., :cases].astype(float),
        sensitivity=sensitivity,
        specificity=specificity,
        auc=(sensitivity + specificity) / 2,
        ap=sensitivity * ratio(found, found + false_alarms) + (1 - sensitivity) * share,
        brier=share - found + false_alarms,
    )


LEARNERS = {"lda": _lda, "1-nn": _nearest_neighbour}
