import tracemalloc

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.decomposition import NMF, PCA

from mammobench.core.methods.estimators.sketch import SketchNMF, SketchPCA


@pytest.fixture(scope="module")
def images():
    """Smooth patterns with grain, and more cases and pixels than the sketch holds."""
    rng = np.random.default_rng(0)
    smooth = gaussian_filter(rng.normal(size=(300, 24, 24)), (0, 3, 3))
    return np.clip(0.5 + smooth + rng.normal(0, 0.02, smooth.shape), 0, 1).astype(np.float32)


def test_pca_matches_the_exact_decomposition_on_new_cases(images):
    train, test = images[:250], images[250:]
    exact = PCA(20, svd_solver="full").fit(train.reshape(250, -1).astype(float))
    sketch = SketchPCA().fit(train)
    assert sketch.components_.shape == (128, 576)
    assert sketch.explained_variance_ratio_[:20] == pytest.approx(exact.explained_variance_ratio_, rel=1e-3)
    assert sketch.transform(test)[:, :20] == pytest.approx(exact.transform(test.reshape(50, -1)), abs=1e-3)


def test_variance_shares_are_of_the_whole_not_of_the_sketch(images):
    exact = PCA(3, svd_solver="full").fit(images.reshape(300, -1)).explained_variance_ratio_
    assert exact.sum() < 0.6
    assert SketchPCA(rank=3).fit(images).explained_variance_ratio_ == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize(("cases", "side", "components"), [(10, 24, 9), (300, 4, 16)])
def test_pca_of_small_data_gives_every_component(images, cases, side, components):
    shares = SketchPCA().fit(images[:cases, :side, :side]).explained_variance_ratio_
    assert len(shares) == components
    assert shares.sum() == pytest.approx(1, abs=1e-4)


def test_pca_does_not_copy_the_pixels():
    images = np.random.default_rng(0).random((1000, 64, 64), np.float32)
    tracemalloc.start()
    SketchPCA(rank=8).fit_transform(images)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < images.nbytes / 4


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_nmf_error_is_within_one_percent_of_scikit_learns(images):
    pixels = images.reshape(300, -1)
    nmf = SketchNMF(12)
    codes = nmf.fit_transform(images)
    assert min(codes.min(), nmf.components_.min()) >= 0
    reference = NMF(12, random_state=0).fit(pixels).reconstruction_err_
    assert np.linalg.norm(pixels - codes @ nmf.components_) == pytest.approx(reference, rel=0.01)


def test_nmf_recovers_the_code_of_a_mix_of_its_parts(images):
    nmf = SketchNMF(4).fit(images[:40])
    codes = np.array([[0.2, 0, 0.1, 0.4], [0, 0.3, 0, 0]])
    assert nmf.transform((codes @ nmf.components_).reshape(2, 24, 24)) == pytest.approx(codes, abs=1e-4)


def test_nmf_refuses_more_components_than_cases(images):
    with pytest.raises(ValueError, match="1 to 5 components for these ROIs, not 6"):
        SketchNMF(6).fit(images[:5])
