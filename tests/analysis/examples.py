"""Small held-out results for the tests of the statistics."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from mammobench.core.stats.held_out import HeldOut


def from_scores(truth, scores, *, folds=1, patient=None) -> HeldOut:
    """One round of k-fold in file order. Scores above 0 are called positive."""
    n = len(truth)
    scores = np.array(scores, dtype=float, ndmin=2)
    return HeldOut(
        scheme="kfold",
        repeats=1,
        split=np.arange(n) * folds // max(n, 1),
        case=np.arange(n),
        patient=np.arange(n) if patient is None else np.asarray(patient),
        truth=np.asarray(truth, dtype=bool),
        scores=scores,
        predicted=scores > 0,
        train_sizes=np.full(folds, n),
    )


def with_errors(n, *wrong) -> HeldOut:
    """Cases of alternating class, and one method for each list of the cases it gets wrong."""
    truth = np.arange(n) % 2 == 1
    return from_scores(truth, [np.where(truth ^ np.isin(np.arange(n), cases), 1, -1) for cases in wrong])


def empty(methods=2) -> HeldOut:
    return from_scores([], np.empty((methods, 0)), folds=0)


def take_rows(held_out, rows) -> HeldOut:
    by_row = ("split", "case", "patient", "truth", "scores", "predicted")
    return replace(held_out, **{name: getattr(held_out, name)[..., rows] for name in by_row})


def take_methods(held_out, methods) -> HeldOut:
    return replace(held_out, scores=held_out.scores[methods], predicted=held_out.predicted[methods])


def shuffled(held_out) -> HeldOut:
    """The rows of each split in another order."""
    noise = np.random.default_rng(0).random(len(held_out.split))
    return take_rows(held_out, np.lexsort((noise, held_out.split)))


def swapped(held_out) -> HeldOut:
    """The other class as the disease."""
    return replace(held_out, truth=~held_out.truth, scores=1 - held_out.scores, predicted=~held_out.predicted)


def repeated(held_out, times) -> HeldOut:
    """The same splits again, with the same results."""
    copies = take_rows(held_out, np.tile(np.arange(len(held_out.split)), times))
    return replace(
        copies,
        repeats=held_out.repeats * times,
        split=copies.split + held_out.n_splits * np.arange(times).repeat(len(held_out.split)),
        train_sizes=np.tile(held_out.train_sizes, times),
    )


def _awkward(seed: int) -> HeldOut:
    rng = np.random.default_rng(seed)
    n, splits = rng.choice([2, 5, 20, 60]), rng.integers(1, 5)
    truth = rng.random(n) < rng.choice([0.1, 0.5, 0.9])
    tested = rng.random((splits, n)) < 0.6
    tested[np.arange(splits), rng.integers(n, size=splits)] = True
    split, case = np.nonzero(tested)
    noisy = rng.normal(size=len(case)) + 2 * truth[case] - 1
    scores = np.array([noisy, (noisy + rng.normal(size=len(case))).round(), 0 * noisy, truth[case] - 0.5])
    return HeldOut(
        scheme=("holdout", "bootstrap")[seed % 2],
        repeats=int(splits),
        split=split,
        case=case,
        patient=case // rng.integers(1, 4),
        truth=truth[case],
        scores=scores,
        predicted=scores > 0,
        train_sizes=np.full(splits, n),
    )


# A continuous, a tied, a constant and a perfect method; splits may be tiny and lack a class.
awkward = st.integers(0, 10_000).map(_awkward)
