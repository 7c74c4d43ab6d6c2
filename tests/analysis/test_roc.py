import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from sklearn.metrics import roc_curve

from mammobench.core.stats.metrics import measured
from mammobench.core.stats.roc import mean_roc
from tests.analysis.examples import awkward, empty, from_scores


@given(awkward)
def test_the_curve_is_the_average_of_scikit_learns_and_its_area_the_auc(held_out):
    between_steps = np.random.default_rng(0).random(50)
    splits = [rows for rows in held_out.split_rows if len(set(held_out.truth[rows])) == 2]
    for (fpr, tpr), scores, auc in zip(
        mean_roc(held_out), held_out.scores, measured(held_out)["auc"], strict=True
    ):
        if not splits:
            assert len(fpr) == len(tpr) == 0
            continue
        curves = [roc_curve(held_out.truth[rows], scores[rows])[:2] for rows in splits]
        expected = np.mean([np.interp(between_steps, *curve) for curve in curves], axis=0)
        assert_allclose(np.interp(between_steps, fpr, tpr), expected, atol=1e-12)
        assert np.trapezoid(tpr, fpr) == pytest.approx(auc, abs=1e-12)
        assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)


@given(awkward)
def test_the_curve_never_falls_and_every_point_is_a_corner(held_out):
    for fpr, tpr in mean_roc(held_out):
        right, up = np.diff(fpr), np.diff(tpr)
        assert (right >= 0).all()
        assert (up >= 0).all()
        assert (np.abs(right[1:] * up[:-1] - right[:-1] * up[1:]) > 1e-12).all()


def test_ties_in_equal_proportion_make_one_straight_line():
    [(fpr, tpr)] = mean_roc(from_scores([0, 1] * 3, [1, 1, 2, 2, 3, 3]))
    assert fpr.tolist() == tpr.tolist() == [0, 1]


def test_empty_input():
    assert [len(fpr) for fpr, _ in mean_roc(empty())] == [0, 0]
