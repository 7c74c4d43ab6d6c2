import numpy as np
import pytest

from mammobench.core.methods.estimators.stda import TwoSidedSTDA


def unit(vector):
    return vector / np.linalg.norm(vector)


ROW, COLUMN = unit(np.sin(np.arange(12))), unit(np.linspace(-1, 2, 9))


def planted(seed, cases=1000):
    rng = np.random.default_rng(seed)
    labels = (rng.random(cases) < 0.3).astype(int)
    images = 0.5 + rng.normal(0, 0.05, (cases, 12, 9)) + 0.3 * labels[:, None, None] * np.outer(ROW, COLUMN)
    return images.astype(np.float32), labels


def test_recovers_planted_row_and_column_directions():
    stda = TwoSidedSTDA(3).fit(*planted(0))
    assert abs(unit(stda.row_directions_[:, 0]) @ ROW) > 0.98
    assert abs(unit(stda.column_directions_[:, 0]) @ COLUMN) > 0.98


def test_scatter_is_measured_about_each_classs_own_mean():
    # The classes lie six deviations apart, so scatter about the overall mean would shrink this spread.
    images, labels = planted(0)
    feature = TwoSidedSTDA(1).fit_transform(images, labels)[:, 0]
    assert [feature[labels == label].std() for label in (0, 1)] == pytest.approx([1, 1], abs=0.1)


def test_ignores_a_strong_pattern_that_overlaps_the_signal_but_says_nothing():
    def with_glare(seed):
        images, labels = planted(seed)
        strength = np.random.default_rng(seed + 10).normal(size=(len(images), 1, 1))
        return images + strength * np.outer(unit(ROW + 0.5), COLUMN), labels

    stda = TwoSidedSTDA(1).fit(*with_glare(0))
    images, labels = with_glare(1)
    assert abs(np.corrcoef(stda.transform(images)[:, 0], labels)[0, 1]) > 0.85


def test_each_feature_is_the_dot_product_with_its_basis_image():
    images, labels = planted(0, cases=100)
    stda = TwoSidedSTDA(3).fit(images, labels)
    assert stda.components_.shape == (9, 108)
    assert stda.transform(images) == pytest.approx(images.reshape(100, -1) @ stda.components_.T, abs=1e-3)


def test_refuses_one_class_and_too_many_vectors():
    images, labels = planted(0, cases=20)
    with pytest.raises(ValueError, match="at least two classes"):
        TwoSidedSTDA(2).fit(images, np.zeros(20))
    with pytest.raises(ValueError, match="1 to 9 vectors a side for these ROIs, not 10"):
        TwoSidedSTDA(10).fit(images, labels)
