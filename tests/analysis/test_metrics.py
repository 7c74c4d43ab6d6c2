import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as sk

from benchmarks.simulation import Setting, simulate
from mammobench.core.stats.metric_kinds import Counts, counts, split_counts
from mammobench.core.stats.metrics import METRICS, measured, rate
from tests.analysis.examples import awkward, empty, from_scores, repeated, shuffled, swapped, take_methods

ORACLES = {
    "accuracy": sk.accuracy_score,
    "sensitivity": sk.recall_score,
    "specificity": lambda truth, calls: sk.recall_score(~truth, ~calls),
    "balanced_accuracy": sk.balanced_accuracy_score,
    "ppv": sk.precision_score,
    "npv": lambda truth, calls: sk.precision_score(~truth, ~calls),
    "f1": sk.f1_score,
    "mcc": sk.matthews_corrcoef,
}
MIRRORS = {"sensitivity": "specificity", "specificity": "sensitivity", "ppv": "npv", "npv": "ppv"}


@pytest.fixture(scope="module")
def held_out():
    return simulate(Setting(patients=80, methods=3, repeats=2), np.random.default_rng(0))[0]


@pytest.mark.parametrize("metric", ORACLES)
def test_count_metrics_equal_scikit_learns(held_out, metric):
    expected = [ORACLES[metric](held_out.truth, calls) for calls in held_out.predicted]
    assert_allclose(measured(held_out)[metric], expected)
    assert_allclose(rate(counts(held_out), metric), expected)


def test_counts_are_per_repeat_and_split_counts_per_split(held_out):
    assert_allclose(sum(counts(held_out)), 80)
    assert_allclose(np.sum(split_counts(held_out), axis=2) / 2, counts(held_out))
    rows = held_out.split == 3
    tn, fp, fn, tp = sk.confusion_matrix(held_out.truth[rows], held_out.predicted[1, rows]).ravel()
    assert [count[1, 3] for count in split_counts(held_out)] == [tp, fp, tn, fn]


@given(awkward)
def test_aucs_equal_scikit_learns_and_skip_splits_of_one_class(held_out):
    expected = np.full((4, held_out.n_splits), np.nan)
    for method, split in np.ndindex(expected.shape):
        rows = held_out.split == split
        if len(set(held_out.truth[rows])) == 2:
            expected[method, split] = sk.roc_auc_score(held_out.truth[rows], held_out.scores[method, rows])
    assert_allclose(held_out.split_aucs, expected, atol=1e-12)
    defined = expected[:, ~np.isnan(expected[0])]
    assert_allclose(measured(held_out)["auc"], defined.mean(axis=1) if defined.size else np.nan, atol=1e-12)


def test_infinite_scores_rank_like_any_other():
    assert measured(from_scores([0, 0, 1, 1], [-np.inf, np.inf, np.inf, 0]))["auc"] == 0.625


def test_undefined_is_empty_not_zero():
    found = measured(from_scores([0, 0, 1], [-1, -1, -1]))
    assert [name for name in METRICS if np.isnan(found[name])] == ["ppv", "mcc"]
    assert found["sensitivity"] == found["f1"] == 0


def test_mcc_of_large_counts_does_not_overflow():
    assert rate(Counts(*np.array([[900_000], [100_000]] * 2)), "mcc") == pytest.approx(0.8)


@given(awkward)
def test_row_order_repeats_and_other_methods_change_nothing(held_out):
    found = measured(held_out)
    assert [name for name in found if name in METRICS] == list(METRICS)
    mixed, thrice, alone = map(
        measured, (shuffled(held_out), repeated(held_out, 3), take_methods(held_out, [1]))
    )
    for metric in METRICS:
        assert_allclose(mixed[metric], found[metric], atol=1e-12)
        assert_allclose(thrice[metric], found[metric], atol=1e-12)
        assert_array_equal(alone[metric], found[metric][[1]])


@given(awkward)
def test_swapping_the_classes_mirrors_the_metrics(held_out):
    found, mirrored = measured(held_out), measured(swapped(held_out))
    for metric in METRICS.keys() - {"f1", "ap"}:  # these ignore true negatives, so they have no mirror
        assert_allclose(mirrored[MIRRORS.get(metric, metric)], found[metric], atol=1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_empty_input(held_out, metric):
    assert_array_equal(measured(empty())[metric], [np.nan, np.nan])
    assert measured(take_methods(held_out, []))[metric].shape == (0,)
